//! The pieces that serialized text is made of.

/// A position in the text. Methods that give `None` may have moved it.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub text: &'a [u8],
    pub at: usize,
}

impl<'a> Scanner<'a> {
    pub fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.rest().get(..len).inspect(|_| self.at += len)
    }

    /// Stops at the first byte that differs.
    pub fn expect(&mut self, bytes: &[u8]) -> Option<()> {
        bytes.iter().try_for_each(|byte| (self.rest().first() == Some(byte)).then(|| self.at += 1))
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let len = self.rest().iter().take_while(|&&byte| wanted(byte)).count();
        self.take(len).unwrap_or_default()
    }

    /// The value saturates.
    pub fn digits(&mut self) -> Option<u64> {
        let digits = Some(self.take_while(|byte| byte.is_ascii_digit())).filter(|digits| !digits.is_empty())?;
        Some(digits.iter().fold(0, |sum: u64, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into())))
    }

    pub fn signed(&mut self) -> Option<i128> {
        let sign = if self.expect(b"+").is_none() && self.expect(b"-").is_some() { -1 } else { 1 };
        self.digits().map(|size| sign * i128::from(size))
    }

    /// A length or a count, and the bytes that must follow it.
    pub fn size(&mut self, then: &[u8]) -> Option<usize> {
        let size = usize::try_from(self.digits()?).unwrap_or(usize::MAX);
        self.expect(then).map(|()| size)
    }

    pub fn float(&mut self) -> Option<f64> {
        match self.take_while(|byte| byte != b';') {
            b"NAN" => Some(f64::NAN),
            b"INF" => Some(f64::INFINITY),
            b"-INF" => Some(f64::NEG_INFINITY),
            text if text.iter().all(|byte| b"0123456789+-.eE".contains(byte)) => {
                core::str::from_utf8(text).ok()?.parse().ok()
            }
            _ => None,
        }
    }

    /// `len` bytes, of which any may be written as a backslash and two hexadecimal digits.
    pub fn escaped(&mut self, len: usize) -> Option<alloc::vec::Vec<u8>> {
        let mut next = || match *self.take(1)? {
            [b'\\'] => {
                self.take(2)?.iter().try_fold(0, |sum, &digit| Some(sum * 16 + char::from(digit).to_digit(16)? as u8))
            }
            [byte] => Some(byte),
            _ => None,
        };
        (0..len).map(|_| next()).collect()
    }
}
