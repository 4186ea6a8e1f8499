//! Reading and writing ASN.1's distinguished encoding, whose shape is often known only as it is read.

pub const BOOLEAN: u8 = 0x01;
pub const INTEGER: u8 = 0x02;
pub const BITS: u8 = 0x03;
pub const OCTETS: u8 = 0x04;
pub const OID: u8 = 0x06;
pub const UTF8: u8 = 0x0C;
pub const SEQUENCE: u8 = 0x30;
pub const SET: u8 = 0x31;
pub const NULL: &[u8] = &[0x05, 0x00];

/// The tag of a constructed `[number]`.
pub const fn tagged(number: u8) -> u8 {
    0xA0 | number
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub tag: u8,
    pub content: &'a [u8],
    /// With its tag and length.
    pub whole: &'a [u8],
}

/// A run of elements. It ends at the first malformed one.
#[derive(Clone, Copy, Default)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Iterator for Reader<'a> {
    type Item = Element<'a>;

    fn next(&mut self) -> Option<Element<'a>> {
        let (start, length) = match *self.0.get(1)? {
            short @ ..=0x7F => (2, short.into()),
            long @ 0x81..=0x84 => {
                let start = 2 + usize::from(long & 7);
                (start, self.0.get(2..start)?.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))
            }
            _ => return None,
        };
        let whole = self.0.split_off(..start.checked_add(length)?)?;
        Some(Element { tag: whole[0], content: &whole[start..], whole })
    }
}

impl<'a> Reader<'a> {
    /// The content of the next element. One with another tag stays unread, so this serves optional ones too.
    pub fn read(&mut self, tag: u8) -> Option<&'a [u8]> {
        if self.0.first() == Some(&tag) { self.next().map(|element| element.content) } else { None }
    }

    pub fn enter(&mut self, tag: u8) -> Option<Reader<'a>> {
        self.read(tag).map(Reader)
    }

    pub fn sequence(&mut self) -> Option<Reader<'a>> {
        self.enter(SEQUENCE)
    }

    /// Every sequence up to the first other element.
    pub fn sequences(mut self) -> impl Iterator<Item = Reader<'a>> {
        std::iter::from_fn(move || self.sequence())
    }

    /// The bytes of an integer that is not negative, without leading zeros.
    pub fn magnitude(&mut self) -> Option<&'a [u8]> {
        self.read(INTEGER).filter(|bytes| bytes.first().is_some_and(|&first| first < 0x80)).map(trimmed)
    }

    pub fn small(&mut self) -> Option<u32> {
        self.magnitude()?.iter().try_fold(0u32, |sum, &byte| sum.checked_mul(256).map(|sum| sum | u32::from(byte)))
    }

    /// A bit string, without the count of its unused bits.
    pub fn bits(&mut self) -> Option<&'a [u8]> {
        self.read(BITS)?.get(1..)
    }

    pub fn oid(&mut self) -> Option<String> {
        self.read(OID).and_then(dotted)
    }
}

pub fn trimmed(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..]
}

/// `None` if it needs more than `length` bytes.
pub fn padded(number: &[u8], length: usize) -> Option<Vec<u8>> {
    let number = trimmed(number);
    Some([&vec![0; length.checked_sub(number.len())?], number].concat())
}

pub fn dotted(oid: &[u8]) -> Option<String> {
    let mut arcs = oid
        .split_inclusive(|&byte| byte < 0x80)
        .map(|digits| digits.iter().fold(0u128, |sum, &digit| sum << 7 | u128::from(digit & 0x7F)));
    let joined = arcs.next()?;
    let first = (joined / 40).min(2);
    Some(arcs.fold(format!("{first}.{}", joined - 40 * first), |text, arc| format!("{text}.{arc}")))
}

pub fn element(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    let digits = content.len().to_be_bytes();
    match trimmed(&digits) {
        _ if content.len() < 0x80 => [&[tag, content.len() as u8], &content[..]].concat(),
        digits => [&[tag, 0x80 | digits.len() as u8], digits, &content].concat(),
    }
}

pub fn sequence(parts: &[&[u8]]) -> Vec<u8> {
    element(SEQUENCE, parts)
}

pub fn octets(bytes: &[u8]) -> Vec<u8> {
    element(OCTETS, &[bytes])
}

pub fn bits(bytes: &[u8]) -> Vec<u8> {
    element(BITS, &[&[0], bytes])
}

pub fn integer(magnitude: &[u8]) -> Vec<u8> {
    let magnitude = trimmed(magnitude);
    element(INTEGER, &[if magnitude.first().is_none_or(|&first| first >= 0x80) { &[0] } else { &[] }, magnitude])
}

pub fn oid(dotted: &str) -> Vec<u8> {
    let mut arcs = dotted.split('.').filter_map(|arc| arc.parse::<u32>().ok());
    let joined = arcs.by_ref().take(2).fold(0, |sum, arc| sum * 40 + arc);
    let digits = |arc: u32| {
        let places = (0..5).rev().filter(move |place| *place == 0 || arc >> (7 * place) != 0);
        places.map(move |place| (arc >> (7 * place)) as u8 & 0x7F | if place > 0 { 0x80 } else { 0 })
    };
    element(OID, &[&std::iter::once(joined).chain(arcs).flat_map(digits).collect::<Vec<_>>()])
}
