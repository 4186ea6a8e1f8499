//! Keywords and casts, which PHP spells in either case.

use crate::TokenKind::{self, *};

const KEYWORDS: &[(&str, TokenKind)] = &[
    ("include", Include),
    ("include_once", IncludeOnce),
    ("eval", Eval),
    ("require", Require),
    ("require_once", RequireOnce),
    ("or", Or),
    ("xor", Xor),
    ("and", And),
    ("print", Print),
    ("yield", Yield),
    ("instanceof", Instanceof),
    ("new", New),
    ("clone", Clone),
    ("exit", Exit),
    ("if", If),
    ("elseif", Elseif),
    ("else", Else),
    ("endif", Endif),
    ("echo", Echo),
    ("do", Do),
    ("while", While),
    ("endwhile", Endwhile),
    ("for", For),
    ("endfor", Endfor),
    ("foreach", Foreach),
    ("endforeach", Endforeach),
    ("declare", Declare),
    ("enddeclare", Enddeclare),
    ("as", As),
    ("switch", Switch),
    ("endswitch", Endswitch),
    ("case", Case),
    ("default", Default),
    ("match", Match),
    ("break", Break),
    ("continue", Continue),
    ("goto", Goto),
    ("function", Function),
    ("fn", Fn),
    ("const", Const),
    ("return", Return),
    ("try", Try),
    ("catch", Catch),
    ("finally", Finally),
    ("throw", Throw),
    ("use", Use),
    ("insteadof", Insteadof),
    ("global", Global),
    ("static", Static),
    ("abstract", Abstract),
    ("final", Final),
    ("private", Private),
    ("protected", Protected),
    ("public", Public),
    ("readonly", Readonly),
    ("var", Var),
    ("unset", Unset),
    ("isset", Isset),
    ("empty", Empty),
    ("__halt_compiler", HaltCompiler),
    ("class", Class),
    ("trait", Trait),
    ("interface", Interface),
    ("enum", Enum),
    ("extends", Extends),
    ("implements", Implements),
    ("namespace", Namespace),
    ("list", List),
    ("array", Array),
    ("callable", Callable),
    ("__line__", MagicLine),
    ("__file__", MagicFile),
    ("__dir__", MagicDir),
    ("__class__", MagicClass),
    ("__trait__", MagicTrait),
    ("__method__", MagicMethod),
    ("__function__", MagicFunction),
    ("__property__", MagicProperty),
    ("__namespace__", MagicNamespace),
    ("die", Exit),
];

const VACANT: u8 = u8::MAX;

/// Where the search for a word starts, whatever its case.
const fn home(word: &[u8]) -> u8 {
    let [first, middle, last] = [word[0] | 0x20, word[word.len() / 2] | 0x20, word[word.len() - 1] | 0x20];
    (word.len() * 31 + first as usize * 7 + middle as usize * 19 + last as usize * 3) as u8
}

/// Positions in [`KEYWORDS`], each at its home or the first place after it that was vacant.
static PLACES: [u8; 256] = {
    let (mut places, mut index) = ([VACANT; 256], 0);
    while index < KEYWORDS.len() {
        let mut place = home(KEYWORDS[index].0.as_bytes());
        while places[place as usize] != VACANT {
            place = place.wrapping_add(1);
        }
        places[place as usize] = index as u8;
        index += 1;
    }
    places
};

/// For a word that is not empty.
#[inline]
pub(super) fn keyword(word: &[u8]) -> Option<TokenKind> {
    let mut place = home(word);
    loop {
        let &(spelling, kind) = KEYWORDS.get(usize::from(PLACES[usize::from(place)]))?;
        // Of the bytes that a word can have, only a letter's capital differs from it in this bit alone.
        if spelling.len() == word.len() && spelling.bytes().zip(word).all(|(known, byte)| (known ^ byte) & !0x20 == 0) {
            return Some(kind);
        }
        place = place.wrapping_add(1);
    }
}

/// The cast that `word` spells between parentheses.
pub(super) fn cast(word: &[u8]) -> Option<TokenKind> {
    let mut buffer = [0; "boolean".len()];
    let lower = buffer.get_mut(..word.len())?;
    lower.iter_mut().zip(word).for_each(|(to, from)| *to = from.to_ascii_lowercase());
    Some(match &*lower {
        b"int" | b"integer" => IntCast,
        b"float" | b"double" | b"real" => FloatCast,
        b"string" | b"binary" => StringCast,
        b"array" => ArrayCast,
        b"object" => ObjectCast,
        b"bool" | b"boolean" => BoolCast,
        b"unset" => UnsetCast,
        b"void" => VoidCast,
        _ => return None,
    })
}
