//! The encodings by name.

#[cfg(feature = "large-tables")]
use crate::mapped::catalog;
use crate::single_byte::{self, SingleByte};
use crate::units::{Order, Units};
use crate::utf7::Utf7;
use crate::{Encoding, Form};

type Names = &'static [&'static str];

const fn named(name: &'static str, aliases: Names, form: Form) -> Encoding {
    Encoding { name, aliases, mime_name: Some(name), form }
}

pub(crate) const fn single(table: &'static SingleByte) -> Encoding {
    named(table.name, table.aliases, Form::SingleByte(table))
}

/// UTF-32 checks its units, and UCS-2 and UCS-4 do not.
const fn fixed(name: &'static str, aliases: Names, size: usize, order: Order) -> Encoding {
    named(name, aliases, Form::Units(Units { size, order, has_pairs: false, is_checked: name.as_bytes()[1] == b'T' }))
}

const fn utf16(name: &'static str, aliases: Names, order: Order) -> Encoding {
    named(name, aliases, Form::Units(Units { size: 2, order, has_pairs: true, is_checked: true }))
}

pub static UTF_8: Encoding = named("UTF-8", &["utf8"], Form::Utf8);
pub static ASCII: Encoding = Encoding { mime_name: Some("US-ASCII"), ..single(&single_byte::ASCII) };

#[rustfmt::skip]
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
    #[cfg(feature = "large-tables")] &catalog::EUC_JP,
    #[cfg(feature = "large-tables")] &catalog::SHIFT_JIS,
    #[cfg(feature = "large-tables")] &catalog::EUCJP_WIN,
    #[cfg(feature = "large-tables")] &catalog::EUC_JP_2004,
    #[cfg(feature = "large-tables")] &catalog::SHIFT_JIS_MOBILE_DOCOMO,
    #[cfg(feature = "large-tables")] &catalog::SHIFT_JIS_MOBILE_KDDI,
    #[cfg(feature = "large-tables")] &catalog::SHIFT_JIS_MOBILE_SOFTBANK,
    #[cfg(feature = "large-tables")] &catalog::SHIFT_JIS_MAC,
    #[cfg(feature = "large-tables")] &catalog::SHIFT_JIS_2004,
    #[cfg(feature = "large-tables")] &catalog::UTF_8_MOBILE_DOCOMO,
    #[cfg(feature = "large-tables")] &catalog::UTF_8_MOBILE_KDDI_A,
    #[cfg(feature = "large-tables")] &catalog::UTF_8_MOBILE_KDDI_B,
    #[cfg(feature = "large-tables")] &catalog::UTF_8_MOBILE_SOFTBANK,
    #[cfg(feature = "large-tables")] &catalog::CP932,
    #[cfg(feature = "large-tables")] &catalog::SHIFT_JIS_WIN,
    #[cfg(feature = "large-tables")] &catalog::CP51932,
    #[cfg(feature = "large-tables")] &catalog::JIS,
    #[cfg(feature = "large-tables")] &catalog::ISO_2022_JP,
    #[cfg(feature = "large-tables")] &catalog::ISO_2022_JP_MS,
    #[cfg(feature = "large-tables")] &catalog::GB18030,
    #[cfg(feature = "large-tables")] &catalog::GB18030_2022,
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
    #[cfg(feature = "large-tables")] &catalog::EUC_CN,
    #[cfg(feature = "large-tables")] &catalog::CP936,
    #[cfg(feature = "large-tables")] &catalog::HZ,
    #[cfg(feature = "large-tables")] &catalog::EUC_TW,
    #[cfg(feature = "large-tables")] &catalog::BIG_5,
    #[cfg(feature = "large-tables")] &catalog::CP950,
    #[cfg(feature = "large-tables")] &catalog::EUC_KR,
    #[cfg(feature = "large-tables")] &catalog::UHC,
    #[cfg(feature = "large-tables")] &catalog::ISO_2022_KR,
    &single(&single_byte::WINDOWS_1251),
    &single(&single_byte::CP866),
    &single(&single_byte::KOI8_R),
    &single(&single_byte::KOI8_U),
    #[cfg(feature = "large-tables")] &catalog::ARMSCII_8,
    &single(&single_byte::CP850),
    #[cfg(feature = "large-tables")] &catalog::ISO_2022_JP_2004,
    #[cfg(feature = "large-tables")] &catalog::ISO_2022_JP_MOBILE_KDDI,
    #[cfg(feature = "large-tables")] &catalog::CP50220,
    #[cfg(feature = "large-tables")] &catalog::CP50221,
    #[cfg(feature = "large-tables")] &catalog::CP50222,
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
