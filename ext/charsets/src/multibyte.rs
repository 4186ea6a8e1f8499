//! The East Asian encodings, as the WHATWG defines them. Related encodings share one definition.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use encoding_rs::DecoderResult;

use crate::pivot;

#[derive(Clone, Copy)]
pub enum Multibyte {
    ShiftJis,
    EucJp,
    Iso2022Jp,
    Gbk,
    Gb18030,
    Big5,
    EucKr,
}

impl Multibyte {
    fn codec(self) -> &'static encoding_rs::Encoding {
        match self {
            Self::ShiftJis => encoding_rs::SHIFT_JIS,
            Self::EucJp => encoding_rs::EUC_JP,
            Self::Iso2022Jp => encoding_rs::ISO_2022_JP,
            Self::Gbk => encoding_rs::GBK,
            Self::Gb18030 => encoding_rs::GB18030,
            Self::Big5 => encoding_rs::BIG5,
            Self::EucKr => encoding_rs::EUC_KR,
        }
    }

    pub fn decode(self, mut bytes: &[u8], text: &mut Vec<u8>) {
        let (mut decoder, mut buffer) = (self.codec().new_decoder_without_bom_handling(), [0; 512]);
        loop {
            let (result, read, written) = decoder.decode_to_utf8_without_replacement(bytes, &mut buffer, true);
            text.extend_from_slice(&buffer[..written]);
            bytes = &bytes[read..];
            match result {
                DecoderResult::InputEmpty => return,
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(..) => pivot::push(text, None),
            }
        }
    }

    pub fn has(self, character: char) -> bool {
        !self.codec().encode(character.encode_utf8(&mut [0; 4])).2
    }

    pub fn encode(self, text: &str) -> Cow<'_, [u8]> {
        self.codec().encode(text).0
    }
}
