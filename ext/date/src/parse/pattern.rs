//! Regular patterns as constant trees, matched for their longest prefix.
//!
//! Matching carries the set of all positions that the pattern so far can end at, so nothing backtracks.

/// Bit `i` stands for the position `i` bytes into the text, which bounds the length of a token.
type Positions = u128;

#[derive(Clone, Copy)]
pub enum Pattern {
    /// In any case.
    Word(&'static str),
    /// Any of these words, in any case.
    Words(&'static [&'static str]),
    Exactly(&'static str),
    ExactWords(&'static [&'static str]),
    /// From a least to a greatest number of bytes that pass the test. The text ends with one NUL.
    Run(fn(u8) -> bool, u8, u8),
    /// A least and a greatest number of digits, and a least and a greatest value.
    Number(u8, u8, u16, u16),
    Sequence(&'static [Pattern]),
    Either(&'static [Pattern]),
    Optional(&'static Pattern),
    /// Once or more.
    Repeated(&'static Pattern),
}

fn position(index: usize) -> Positions {
    Positions::checked_shl(1, index as u32).unwrap_or(0)
}

#[inline(always)]
fn starts_with_word(text: &[u8], word: &str) -> bool {
    text.len() >= word.len() && text.iter().zip(word.as_bytes()).all(|(one, other)| one.eq_ignore_ascii_case(other))
}

impl Pattern {
    pub fn longest_match(&self, text: &[u8]) -> Option<usize> {
        self.advance(text, 1).checked_ilog2().map(|end| end as usize)
    }

    fn advance(&self, text: &[u8], mut from: Positions) -> Positions {
        let mut ends = 0;
        match *self {
            Pattern::Sequence(parts) => {
                let step = |from, part: &Pattern| Some(part.advance(text, from)).filter(|&ends| ends != 0);
                ends = parts.iter().try_fold(from, step).unwrap_or(0);
            }
            Pattern::Either(choices) => choices.iter().for_each(|choice| ends |= choice.advance(text, from)),
            Pattern::Optional(part) => ends = from | part.advance(text, from),
            Pattern::Repeated(part) => {
                while from != 0 {
                    from = part.advance(text, from) & !ends;
                    ends |= from;
                }
            }
            _ => {
                while from != 0 {
                    let start = from.trailing_zeros() as usize;
                    ends |= text.get(start..).map_or(0, |rest| self.lengths(rest) << start);
                    from &= from - 1;
                }
            }
        }
        ends
    }

    /// For a pattern with no parts.
    #[inline(always)]
    fn lengths(&self, text: &[u8]) -> Positions {
        let is_exactly =
            |word: &str| text.len() >= word.len() && text.iter().zip(word.bytes()).all(|(&one, other)| one == other);
        let ending = |all, word: &&str| all | position(word.len());
        match *self {
            Pattern::Word(word) if starts_with_word(text, word) => position(word.len()),
            Pattern::Words(words) => words.iter().filter(|word| starts_with_word(text, word)).fold(0, ending),
            Pattern::Exactly(word) if is_exactly(word) => position(word.len()),
            Pattern::ExactWords(words) => words.iter().filter(|word| is_exactly(word)).fold(0, ending),
            Pattern::Run(passes, least, most) => {
                let length = text.iter().chain(&[0]).take(most.into()).take_while(|&&byte| passes(byte)).count();
                (least.into()..=length).fold(0, |all, length| all | position(length))
            }
            Pattern::Number(least, most, lowest, highest) => {
                let (mut value, mut all) = (0, 0);
                for (digit, length) in text.iter().take_while(|byte| byte.is_ascii_digit()).zip(1..=most) {
                    value = value * 10 + u16::from(digit - b'0');
                    all |= Positions::from(length >= least && (lowest..=highest).contains(&value)) << length;
                }
                all
            }
            _ => 0,
        }
    }
}
