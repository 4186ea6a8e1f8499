//! Each encoding that has a table: its name, MIME name, aliases, file and framing.

use super::plain::Longer::{self, *};
use super::plain::{Bytes, Plain};
use super::shifted::Dialect::{self, *};
use super::shifted::{ASCII, Escapes, KANA, MAIN, ROMAN, SECOND, Shifted, THIRD};
use super::table::Source;
use super::{Framing, Mapped};
use crate::{Encoding, Form};

const HIGH: Bytes = &[0x81..=0xFE];
const UPPER: Bytes = &[0xA1..=0xFE];
const EUC: Bytes = &[0x8E..=0x8E, 0xA1..=0xFE];
const SJIS: Bytes = &[0x81..=0x9F, 0xE0..=0xEF];
const MAC: Bytes = &[0x81..=0x9F, 0xE0..=0xED];
const WINDOWS: Bytes = &[0x81..=0x9F, 0xE0..=0xFC];
const WINDOWS_CUT: Bytes = &[0x81..=0x9F, 0xE0..=0xFF];

#[rustfmt::skip]
const JIS_ESCAPES: Escapes = &[
    (b"\x1B(B", ASCII), (b"\x1B(H", ASCII), (b"\x0F", ASCII), (b"\x1B(J", ROMAN), (b"\x1B(I", KANA), (b"\x0E", KANA),
    (b"\x1B$B", MAIN), (b"\x1B$@", MAIN), (b"\x1B$(B", MAIN), (b"\x1B$(@", MAIN), (b"\x1B$(D", SECOND),
];
/// KDDI has all but the last, which chooses the characters that users define.
#[rustfmt::skip]
const MICROSOFT_ESCAPES: Escapes = &[
    (b"\x1B(B", ASCII), (b"\x1B(J", ASCII), (b"\x1B(I", KANA),
    (b"\x1B$B", MAIN), (b"\x1B$@", MAIN), (b"\x1B$(B", MAIN), (b"\x1B$(@", MAIN), (b"\x1B$(?", SECOND),
];
const ESCAPES_2004: Escapes = &[(b"\x1B(B", ASCII), (b"\x1B$B", MAIN), (b"\x1B$(P", SECOND), (b"\x1B$(Q", THIRD)];
const KOREAN_ESCAPES: Escapes = &[(b"\x0F", ASCII), (b"\x0E", MAIN), (b"\x1B$)C", ASCII)];

const fn plain(leads: Bytes, cutting_leads: Bytes, longer: Longer) -> Framing {
    Framing::Plain(Plain { leads, cutting_leads, longer })
}

const fn shifted(escapes: Escapes, last_row: u8, dialect: Dialect) -> Framing {
    Framing::Shifted(Shifted { escapes, last_row, dialect })
}

macro_rules! encodings {
    ($($item:ident = $name:literal, $mime_name:literal, $aliases:expr, $file:literal, $framing:expr;)*) => {$(
        pub static $item: Encoding = {
            static MAPPED: Mapped =
                Mapped { source: Source::new(include_str!(concat!("../../tables/", $file, ".txt"))), framing: $framing };
            Encoding { name: $name, aliases: &$aliases, mime_name: Some($mime_name), form: Form::Mapped(&MAPPED) }
        };
    )*};
}

encodings! {
    EUC_JP = "EUC-JP", "EUC-JP", ["EUC", "EUC_JP", "eucJP", "x-euc-jp"], "euc-jp",
        plain(EUC, EUC, EucJp);
    SHIFT_JIS = "SJIS", "Shift_JIS", ["x-sjis", "SHIFT-JIS"], "sjis",
        plain(SJIS, SJIS, Nothing);
    EUCJP_WIN = "eucJP-win", "EUC-JP", ["eucJP-open", "eucJP-ms"], "eucjp-win",
        plain(EUC, EUC, EucJp);
    EUC_JP_2004 = "EUC-JP-2004", "EUC-JP", ["EUC_JP-2004"], "euc-jp-2004",
        plain(EUC, EUC, EucJp2004);
    SHIFT_JIS_MOBILE_DOCOMO = "SJIS-Mobile#DOCOMO", "Shift_JIS", ["SJIS-DOCOMO", "shift_jis-imode", "x-sjis-emoji-docomo"], "sjis-mobile-docomo",
        plain(WINDOWS, WINDOWS, Nothing);
    SHIFT_JIS_MOBILE_KDDI = "SJIS-Mobile#KDDI", "Shift_JIS", ["SJIS-KDDI", "shift_jis-kddi", "x-sjis-emoji-kddi"], "sjis-mobile-kddi",
        plain(WINDOWS, WINDOWS, Nothing);
    SHIFT_JIS_MOBILE_SOFTBANK = "SJIS-Mobile#SOFTBANK", "Shift_JIS", ["SJIS-SOFTBANK", "shift_jis-softbank", "x-sjis-emoji-softbank"], "sjis-mobile-softbank",
        plain(WINDOWS, WINDOWS, SoftBank);
    SHIFT_JIS_MAC = "SJIS-mac", "Shift_JIS", ["MacJapanese", "x-Mac-Japanese"], "sjis-mac",
        plain(MAC, MAC, Nothing);
    SHIFT_JIS_2004 = "SJIS-2004", "Shift_JIS", ["SJIS2004", "Shift_JIS-2004"], "sjis-2004",
        plain(WINDOWS, WINDOWS, Nothing);
    UTF_8_MOBILE_DOCOMO = "UTF-8-Mobile#DOCOMO", "UTF-8", ["UTF-8-DOCOMO", "UTF8-DOCOMO"], "utf-8-mobile-docomo",
        Framing::Mobile;
    UTF_8_MOBILE_KDDI_A = "UTF-8-Mobile#KDDI-A", "UTF-8", [], "utf-8-mobile-kddi-a",
        Framing::Mobile;
    UTF_8_MOBILE_KDDI_B = "UTF-8-Mobile#KDDI-B", "UTF-8", ["UTF-8-Mobile#KDDI", "UTF-8-KDDI", "UTF8-KDDI"], "utf-8-mobile-kddi-b",
        Framing::Mobile;
    UTF_8_MOBILE_SOFTBANK = "UTF-8-Mobile#SOFTBANK", "UTF-8", ["UTF-8-SOFTBANK", "UTF8-SOFTBANK"], "utf-8-mobile-softbank",
        Framing::Mobile;
    CP932 = "CP932", "Shift_JIS", ["MS932", "Windows-31J", "MS_Kanji"], "cp932",
        plain(WINDOWS, WINDOWS_CUT, Nothing);
    SHIFT_JIS_WIN = "SJIS-win", "Shift_JIS", ["SJIS-ms", "SJIS-open"], "sjis-win",
        plain(WINDOWS, WINDOWS_CUT, Nothing);
    CP51932 = "CP51932", "CP51932", ["cp51932"], "cp51932",
        plain(EUC, EUC, Nothing);
    JIS = "JIS", "ISO-2022-JP", [], "jis",
        shifted(JIS_ESCAPES, 0x7E, Jis);
    ISO_2022_JP = "ISO-2022-JP", "ISO-2022-JP", [], "iso-2022-jp",
        shifted(JIS_ESCAPES, 0x7E, Iso2022Jp);
    ISO_2022_JP_MS = "ISO-2022-JP-MS", "ISO-2022-JP", ["ISO2022JPMS"], "iso-2022-jp-ms",
        shifted(MICROSOFT_ESCAPES, 0x7F, Other);
    GB18030 = "GB18030", "GB18030", ["gb-18030", "gb-18030-2000"], "gb18030",
        plain(HIGH, HIGH, Gb18030);
    GB18030_2022 = "GB18030-2022", "GB18030-2022", [], "gb18030-2022",
        plain(HIGH, HIGH, Gb18030);
    EUC_CN = "EUC-CN", "CN-GB", ["CN-GB", "EUC_CN", "eucCN", "x-euc-cn", "gb2312"], "euc-cn",
        plain(&[0xA1..=0xA9, 0xB0..=0xF7], UPPER, Nothing);
    CP936 = "CP936", "CP936", ["CP-936", "GBK"], "cp936",
        plain(HIGH, HIGH, Nothing);
    HZ = "HZ", "HZ-GB-2312", [], "hz",
        shifted(&[(b"~}", ASCII), (b"~{", MAIN)], 0x7D, Hz);
    EUC_TW = "EUC-TW", "EUC-TW", ["EUC_TW", "eucTW", "x-euc-tw"], "euc-tw",
        plain(&[0xA1..=0xA6, 0xC2..=0xC2, 0xC4..=0xFD], UPPER, EucTw);
    BIG_5 = "BIG-5", "BIG5", ["CN-BIG5", "BIG-FIVE", "BIGFIVE"], "big-5",
        plain(&[0xA1..=0xF9], HIGH, Nothing);
    CP950 = "CP950", "BIG5", [], "cp950",
        plain(HIGH, HIGH, Nothing);
    EUC_KR = "EUC-KR", "EUC-KR", ["EUC_KR", "eucKR", "x-euc-kr"], "euc-kr",
        plain(&[0xA1..=0xAC, 0xB0..=0xC8, 0xCA..=0xFD], UPPER, Nothing);
    UHC = "UHC", "UHC", ["CP949"], "uhc",
        plain(&[0x81..=0xFD], HIGH, Nothing);
    ISO_2022_KR = "ISO-2022-KR", "ISO-2022-KR", [], "iso-2022-kr",
        shifted(KOREAN_ESCAPES, 0x7E, Korean);
    ARMSCII_8 = "ArmSCII-8", "ArmSCII-8", ["ArmSCII8", "ARMSCII-8", "ARMSCII8"], "armscii-8",
        plain(&[], &[], Nothing);
    ISO_2022_JP_2004 = "ISO-2022-JP-2004", "ISO-2022-JP-2004", [], "iso-2022-jp-2004",
        shifted(ESCAPES_2004, 0x7E, Other);
    ISO_2022_JP_MOBILE_KDDI = "ISO-2022-JP-MOBILE#KDDI", "ISO-2022-JP", ["ISO-2022-JP-KDDI"], "iso-2022-jp-mobile-kddi",
        shifted(MICROSOFT_ESCAPES.split_at(7).0, 0x7F, Other);
    CP50220 = "CP50220", "ISO-2022-JP", ["cp50220raw", "cp50220-raw", "JIS-ms"], "cp50220",
        shifted(JIS_ESCAPES, 0x97, Cp5022x);
    CP50221 = "CP50221", "ISO-2022-JP", [], "cp50221",
        shifted(JIS_ESCAPES, 0x97, Cp5022x);
    CP50222 = "CP50222", "ISO-2022-JP", [], "cp50222",
        shifted(JIS_ESCAPES, 0x97, Cp50222);
}
