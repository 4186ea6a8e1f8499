//! Keywords and casts, which PHP spells in either case.

use crate::TokenKind::{self, *};

const LONGEST: usize = "__halt_compiler".len();

fn lowercase<'b>(word: &[u8], buffer: &'b mut [u8; LONGEST]) -> Option<&'b [u8]> {
    let lower = buffer.get_mut(..word.len())?;
    lower.iter_mut().zip(word).for_each(|(to, from)| *to = from.to_ascii_lowercase());
    Some(lower)
}

pub(super) fn keyword(word: &[u8]) -> Option<TokenKind> {
    Some(match lowercase(word, &mut [0; LONGEST])? {
        b"include" => Include,
        b"include_once" => IncludeOnce,
        b"eval" => Eval,
        b"require" => Require,
        b"require_once" => RequireOnce,
        b"or" => Or,
        b"xor" => Xor,
        b"and" => And,
        b"print" => Print,
        b"yield" => Yield,
        b"instanceof" => Instanceof,
        b"new" => New,
        b"clone" => Clone,
        b"exit" => Exit,
        b"if" => If,
        b"elseif" => Elseif,
        b"else" => Else,
        b"endif" => Endif,
        b"echo" => Echo,
        b"do" => Do,
        b"while" => While,
        b"endwhile" => Endwhile,
        b"for" => For,
        b"endfor" => Endfor,
        b"foreach" => Foreach,
        b"endforeach" => Endforeach,
        b"declare" => Declare,
        b"enddeclare" => Enddeclare,
        b"as" => As,
        b"switch" => Switch,
        b"endswitch" => Endswitch,
        b"case" => Case,
        b"default" => Default,
        b"match" => Match,
        b"break" => Break,
        b"continue" => Continue,
        b"goto" => Goto,
        b"function" => Function,
        b"fn" => Fn,
        b"const" => Const,
        b"return" => Return,
        b"try" => Try,
        b"catch" => Catch,
        b"finally" => Finally,
        b"throw" => Throw,
        b"use" => Use,
        b"insteadof" => Insteadof,
        b"global" => Global,
        b"static" => Static,
        b"abstract" => Abstract,
        b"final" => Final,
        b"private" => Private,
        b"protected" => Protected,
        b"public" => Public,
        b"readonly" => Readonly,
        b"var" => Var,
        b"unset" => Unset,
        b"isset" => Isset,
        b"empty" => Empty,
        b"__halt_compiler" => HaltCompiler,
        b"class" => Class,
        b"trait" => Trait,
        b"interface" => Interface,
        b"enum" => Enum,
        b"extends" => Extends,
        b"implements" => Implements,
        b"namespace" => Namespace,
        b"list" => List,
        b"array" => Array,
        b"callable" => Callable,
        b"__line__" => MagicLine,
        b"__file__" => MagicFile,
        b"__dir__" => MagicDir,
        b"__class__" => MagicClass,
        b"__trait__" => MagicTrait,
        b"__method__" => MagicMethod,
        b"__function__" => MagicFunction,
        b"__property__" => MagicProperty,
        b"__namespace__" => MagicNamespace,
        b"die" => Exit,
        _ => return None,
    })
}

/// The cast that `word` spells between parentheses.
pub(super) fn cast(word: &[u8]) -> Option<TokenKind> {
    Some(match lowercase(word, &mut [0; LONGEST])? {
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
