//! The encodings by name.

use crate::multibyte::Multibyte;
use crate::single_byte::{self, SingleByte};
use crate::units::{Order, Units};
use crate::utf7::Utf7;
use crate::{Encoding, Form};

type Names = &'static [&'static str];

const fn named(name: &'static str, aliases: Names, form: Form) -> Encoding {
    Encoding { name, aliases, mime_name: Some(name), form }
}

const fn single(table: &'static SingleByte) -> Encoding {
    named(table.name, table.aliases, Form::SingleByte(table))
}

const fn fixed(name: &'static str, aliases: Names, size: usize, order: Order) -> Encoding {
    named(name, aliases, Form::Units(Units { size, order, has_pairs: false }))
}

const fn utf16(name: &'static str, aliases: Names, order: Order) -> Encoding {
    named(name, aliases, Form::Units(Units { size: 2, order, has_pairs: true }))
}

const fn asian(name: &'static str, aliases: Names, mime_name: &'static str, form: Multibyte) -> Encoding {
    Encoding { name, aliases, mime_name: Some(mime_name), form: Form::Multibyte(form) }
}

pub static UTF_8: Encoding = named("UTF-8", &["utf8"], Form::Utf8);
pub static ASCII: Encoding = Encoding { mime_name: Some("US-ASCII"), ..single(&single_byte::ASCII) };

static ALL: &[&Encoding] = &[
    &named("7bit", &[], Form::SingleByte(&single_byte::ASCII)),
    &named("8bit", &["binary"], Form::SingleByte(&single_byte::ISO_8859_1)),
    &fixed("UCS-4", &["ISO-10646-UCS-4", "UCS4"], 4, Order::Marked),
    &fixed("UCS-4BE", &["byte4be"], 4, Order::Big),
    &fixed("UCS-4LE", &["byte4le"], 4, Order::Little),
    &fixed("UCS-2", &["ISO-10646-UCS-2", "UCS2", "UNICODE"], 2, Order::Marked),
    &fixed("UCS-2BE", &["byte2be"], 2, Order::Big),
    &fixed("UCS-2LE", &["byte2le"], 2, Order::Little),
    &fixed("UTF-32", &["utf32"], 4, Order::Marked),
    &fixed("UTF-32BE", &[], 4, Order::Big),
    &fixed("UTF-32LE", &[], 4, Order::Little),
    &utf16("UTF-16", &["utf16"], Order::Marked),
    &utf16("UTF-16BE", &[], Order::Big),
    &utf16("UTF-16LE", &[], Order::Little),
    &UTF_8,
    &named("UTF-7", &["utf7"], Form::Utf7(Utf7::Standard)),
    &Encoding { mime_name: None, ..named("UTF7-IMAP", &["mUTF-7"], Form::Utf7(Utf7::Imap)) },
    &ASCII,
    &asian("EUC-JP", &["EUC", "EUC_JP", "eucJP", "x-euc-jp"], "EUC-JP", Multibyte::EucJp),
    &asian("SJIS", &["x-sjis", "SHIFT-JIS"], "Shift_JIS", Multibyte::ShiftJis),
    &asian("eucJP-win", &["eucJP-open", "eucJP-ms"], "EUC-JP", Multibyte::EucJp),
    &asian("CP932", &["MS932", "Windows-31J", "MS_Kanji"], "Shift_JIS", Multibyte::ShiftJis),
    &asian("SJIS-win", &["SJIS-ms", "SJIS-open"], "Shift_JIS", Multibyte::ShiftJis),
    &asian("CP51932", &["cp51932"], "CP51932", Multibyte::EucJp),
    &asian("JIS", &[], "ISO-2022-JP", Multibyte::Iso2022Jp),
    &asian("ISO-2022-JP", &[], "ISO-2022-JP", Multibyte::Iso2022Jp),
    &asian("GB18030", &["gb-18030", "gb-18030-2000"], "GB18030", Multibyte::Gb18030),
    &asian("EUC-CN", &["CN-GB", "EUC_CN", "eucCN", "x-euc-cn", "gb2312"], "CN-GB", Multibyte::Gbk),
    &asian("CP936", &["CP-936", "GBK"], "CP936", Multibyte::Gbk),
    &asian("BIG-5", &["CN-BIG5", "BIG-FIVE", "BIGFIVE"], "BIG5", Multibyte::Big5),
    &asian("CP950", &[], "BIG5", Multibyte::Big5),
    &asian("EUC-KR", &["EUC_KR", "eucKR", "x-euc-kr"], "EUC-KR", Multibyte::EucKr),
    &asian("UHC", &["CP949"], "UHC", Multibyte::EucKr),
    &single(&single_byte::WINDOWS_1252),
    &single(&single_byte::WINDOWS_1254),
    &single(&single_byte::ISO_8859_1),
    &single(&single_byte::ISO_8859_2),
    &single(&single_byte::ISO_8859_3),
    &single(&single_byte::ISO_8859_4),
    &single(&single_byte::ISO_8859_5),
    &single(&single_byte::ISO_8859_6),
    &single(&single_byte::ISO_8859_7),
    &single(&single_byte::ISO_8859_8),
    &single(&single_byte::ISO_8859_9),
    &single(&single_byte::ISO_8859_10),
    &single(&single_byte::ISO_8859_13),
    &single(&single_byte::ISO_8859_14),
    &single(&single_byte::ISO_8859_15),
    &single(&single_byte::ISO_8859_16),
    &single(&single_byte::WINDOWS_1251),
    &single(&single_byte::CP866),
    &single(&single_byte::KOI8_R),
    &single(&single_byte::KOI8_U),
    &single(&single_byte::CP850),
];

impl Encoding {
    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        ALL.iter().copied()
    }

    /// By its name, its MIME name or an alias, in any case.
    #[inline]
    pub fn named(name: &[u8]) -> Option<&'static Self> {
        let is_it = |known: &str| known.as_bytes().eq_ignore_ascii_case(name);
        if is_it(UTF_8.name) {
            return Some(&UTF_8);
        }
        let by_other_name = |it: &&Self| it.mime_name.is_some_and(is_it) || it.aliases.iter().copied().any(is_it);
        Self::all().find(|encoding| is_it(encoding.name)).or_else(|| Self::all().find(by_other_name))
    }
}
