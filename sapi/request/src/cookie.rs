//! `Set-Cookie` headers.

use phpr_engine::prelude::*;
use phpr_ext_runtime::headers::add_header;
use phpr_ext_runtime::http_date::HttpDate;
use phpr_ext_strings::url::rawurlencode;

const SEPARATORS: &[u8] = b",; \t\r\n\x0b\x0c";
const SEPARATORS_IN_WORDS: &str = r#"",", ";", " ", "\t", "\r", "\n", "\013", or "\014""#;
const FIRST_SECOND_OF_YEAR_10000: i64 = 253_402_300_800;

#[derive(Default)]
struct Attributes {
    expires: i64,
    path: Str,
    domain: Str,
    same_site: Str,
    is_secure: bool,
    is_http_only: bool,
    is_partitioned: bool,
}

fn option_error(vm: &mut Vm, message: impl core::fmt::Display) -> Throw {
    let function = vm.running_function();
    vm.value_error(format_args!("{function}(): {message}"))
}

fn has_separator(text: &[u8]) -> bool {
    text.iter().any(|byte| SEPARATORS.contains(byte))
}

impl Attributes {
    fn new(vm: &mut Vm, first: &Value, texts: [&Str; 2], switches: [bool; 2], count: usize) -> Result<Attributes> {
        let ([path, domain], [is_secure, is_http_only]) = (texts.map(Str::clone), switches);
        let Some(options) = first.as_array() else {
            let expires = vm.to_int(first);
            return Ok(Attributes { expires, path, domain, is_secure, is_http_only, ..Attributes::default() });
        };
        if count != 3 {
            let function = vm.running_function();
            let rule = "Expects exactly 3 arguments when argument #3 ($expires_or_options) is an array";
            return Err(vm.throw_new("ArgumentCountError", format_args!("{function}(): {rule}")));
        }
        let mut attributes = Attributes::default();
        for (key, value) in options {
            let KeyRef::Str(name) = key else { return Err(option_error(vm, "option array cannot have numeric keys")) };
            let value = &value.copied();
            match &name.to_lowercase()[..] {
                b"expires" => attributes.expires = vm.to_int(value),
                b"path" => attributes.path = vm.to_str(value)?,
                b"domain" => attributes.domain = vm.to_str(value)?,
                b"samesite" => attributes.same_site = vm.to_str(value)?,
                b"secure" => attributes.is_secure = vm.to_bool(value),
                b"httponly" => attributes.is_http_only = vm.to_bool(value),
                b"partitioned" => attributes.is_partitioned = vm.to_bool(value),
                _ => return Err(option_error(vm, format_args!("option \"{name}\" is invalid"))),
            }
        }
        Ok(attributes)
    }

    fn check(&self, vm: &mut Vm) -> Result {
        for (option, text) in [("path", &self.path), ("domain", &self.domain)] {
            if has_separator(text) {
                return Err(option_error(vm, format_args!("\"{option}\" option cannot contain {SEPARATORS_IN_WORDS}")));
            }
        }
        if self.expires >= FIRST_SECOND_OF_YEAR_10000 {
            return Err(option_error(vm, "\"expires\" option cannot have a year greater than 9999"));
        }
        if self.is_partitioned && !self.is_secure {
            return Err(option_error(vm, "\"partitioned\" option cannot be used without \"secure\" option"));
        }
        Ok(())
    }
}

fn set_cookie(vm: &mut Vm, name: &[u8], value: &[u8], attributes: &Attributes) -> Result<bool> {
    if name.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    if name.contains(&b'=') || has_separator(name) {
        return Err(vm.argument_error(1, format_args!("cannot contain \"=\", {SEPARATORS_IN_WORDS}")));
    }
    if has_separator(value) {
        return Err(vm.argument_error(2, format_args!("cannot contain {SEPARATORS_IN_WORDS}")));
    }
    attributes.check(vm)?;
    let mut line = StrBuf::new();
    [b"Set-Cookie: ", name, b"=", value].into_iter().for_each(|part| line.append(part));
    if value.is_empty() {
        write!(line, "deleted; expires={}; Max-Age=0", HttpDate(1));
    } else if attributes.expires > 0 {
        let age = (attributes.expires - vm.host.now().as_secs() as i64).max(0);
        write!(line, "; expires={}; Max-Age={age}", HttpDate(attributes.expires));
    }
    let Attributes { path, domain, same_site, .. } = attributes;
    let suffixes: [(bool, &str, &[u8]); 6] = [
        (!path.is_empty(), "; path=", path),
        (!domain.is_empty(), "; domain=", domain),
        (attributes.is_secure, "; secure", b""),
        (attributes.is_http_only, "; HttpOnly", b""),
        (!same_site.is_empty(), "; SameSite=", same_site),
        (attributes.is_partitioned, "; Partitioned", b""),
    ];
    for (_, label, text) in suffixes.into_iter().filter(|&(is_present, ..)| is_present) {
        line.append(label);
        line.append(text);
    }
    Ok(add_header(vm, &line, false))
}

macro_rules! cookie_function {
    ($name:ident, $encode:expr) => {
        #[php_function]
        #[allow(clippy::too_many_arguments)]
        fn $name(
            vm: &mut Vm,
            frame: &Frame,
            name: &[u8],
            #[default("")] value: &Str,
            #[ty("array|int")]
            #[default(0)]
            expires_or_options: &Value,
            #[default("")] path: &Str,
            #[default("")] domain: &Str,
            #[default(false)] secure: bool,
            #[default(false)] httponly: bool,
        ) -> Result<bool> {
            let count = frame.argc as usize;
            let attributes = Attributes::new(vm, expires_or_options, [path, domain], [secure, httponly], count)?;
            set_cookie(vm, name, &$encode(value), &attributes)
        }
    };
}

cookie_function!(setcookie, rawurlencode);
cookie_function!(setrawcookie, Str::clone);
