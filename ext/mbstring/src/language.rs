//! What each value of `mbstring.language` implies.

use phpr_engine::prelude::*;
use phpr_engine::runtime::Stage;
use phpr_ext_strings::mime::Scheme::{self, Base64, Quoted};

#[derive(Clone, Copy)]
pub struct Language {
    /// The first is its own.
    pub names: &'static [&'static str],
    /// What `auto` stands for in a list of encodings.
    pub likely_encodings: &'static str,
    pub mail_charset: &'static str,
    pub header_scheme: Scheme,
    pub body_encoding: &'static str,
}

const fn row(
    names: &'static [&'static str],
    likely_encodings: &'static str,
    mail: (&'static str, Scheme, &'static str),
) -> Language {
    Language { names, likely_encodings, mail_charset: mail.0, header_scheme: mail.1, body_encoding: mail.2 }
}

static LANGUAGES: [Language; 12] = [
    row(&["neutral"], "ASCII,UTF-8", ("UTF-8", Base64, "BASE64")),
    row(&["uni", "universal"], "ASCII,UTF-8", ("UTF-8", Base64, "BASE64")),
    row(&["English", "en"], "ASCII,UTF-8", ("ISO-8859-1", Quoted, "8bit")),
    row(&["German", "de", "Deutsch"], "ASCII,UTF-8", ("ISO-8859-15", Quoted, "8bit")),
    row(&["Japanese", "ja"], "ASCII,JIS,UTF-8,EUC-JP,SJIS", ("ISO-2022-JP", Base64, "7bit")),
    row(&["Korean", "ko"], "ASCII,UTF-8,EUC-KR,UHC", ("ISO-2022-KR", Base64, "7bit")),
    row(&["Simplified Chinese", "zh-cn"], "ASCII,UTF-8,EUC-CN,CP936", ("HZ", Base64, "7bit")),
    row(&["Traditional Chinese", "zh-tw"], "ASCII,UTF-8,EUC-TW,BIG-5", ("BIG-5", Base64, "8bit")),
    row(&["Russian", "ru"], "ASCII,UTF-8,KOI8-R,Windows-1251,CP866", ("KOI8-R", Quoted, "8bit")),
    row(&["Armenian", "hy"], "ASCII,UTF-8,ArmSCII-8", ("ArmSCII-8", Quoted, "8bit")),
    row(&["Turkish", "tr"], "ASCII,UTF-8,Windows-1254,ISO-8859-9", ("ISO-8859-9", Quoted, "8bit")),
    row(&["Ukrainian", "ua"], "ASCII,UTF-8,KOI8-U", ("KOI8-U", Quoted, "8bit")),
];

impl Language {
    pub fn named(name: &[u8]) -> Option<Self> {
        LANGUAGES
            .into_iter()
            .find(|language| language.names.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(name)))
    }

    pub fn of_setting(value: Option<Str>) -> Self {
        value.and_then(|name| Self::named(&name)).unwrap_or(LANGUAGES[0])
    }

    pub fn current(vm: &mut Vm) -> Self {
        Self::of_setting(vm.ini("mbstring.language"))
    }
}

#[php_function(returns = "string|bool")]
fn mb_language(vm: &mut Vm, language: Option<&Str>) -> Result<Value> {
    let Some(name) = language else { return Ok(Language::current(vm).names[0].into()) };
    if vm.set_ini(b"mbstring.language", Some(name.clone()), Stage::Running) {
        return Ok(Value::TRUE);
    }
    vm.set_ini(b"mbstring.language", Some(static_str!("neutral")), Stage::Running);
    Err(vm.argument_error(1, format_args!("must be a valid language, \"{name}\" given")))
}
