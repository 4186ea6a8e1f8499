//! Unicode's normalization forms.

use phpr_engine::prelude::*;
use unicode_normalization::UnicodeNormalization;

const FORM_D: i64 = 4;
const FORM_KD: i64 = 8;
const FORM_C: i64 = 16;
const FORM_KC: i64 = 32;

#[php_function(pure)]
fn normalizer_normalize(
    vm: &mut Vm,
    string: &Str,
    #[default(FORM_C)]
    #[constant("Normalizer::FORM_C")]
    form: i64,
) -> Result<OrFalse<Str>> {
    let normalize: fn(&str) -> String = match form {
        FORM_D => |text| text.nfd().collect(),
        FORM_KD => |text| text.nfkd().collect(),
        FORM_C => |text| text.nfc().collect(),
        FORM_KC => |text| text.nfkc().collect(),
        _ => return Err(vm.argument_error(2, "must be a a valid normalization form")),
    };
    Ok(if string.is_ascii() {
        Some(string.clone())
    } else {
        str::from_utf8(string).ok().map(|text| normalize(text).into())
    })
}

#[php_function(pure)]
fn normalizer_is_normalized(
    vm: &mut Vm,
    string: &Str,
    #[default(FORM_C)]
    #[constant("Normalizer::FORM_C")]
    form: i64,
) -> Result<bool> {
    Ok(normalizer_normalize(vm, string, form)?.is_some_and(|normal| normal == *string))
}

pub struct Normalizer;

#[php_class]
impl Normalizer {
    const FORM_D: i64 = FORM_D;
    const NFD: i64 = FORM_D;
    const FORM_KD: i64 = FORM_KD;
    const NFKD: i64 = FORM_KD;
    const FORM_C: i64 = FORM_C;
    const NFC: i64 = FORM_C;
    const FORM_KC: i64 = FORM_KC;
    const NFKC: i64 = FORM_KC;

    fn normalize(
        vm: &mut Vm,
        string: &Str,
        #[default(FORM_C)]
        #[constant("Normalizer::FORM_C")]
        form: i64,
    ) -> Result<OrFalse<Str>> {
        normalizer_normalize(vm, string, form)
    }

    fn is_normalized(
        vm: &mut Vm,
        string: &Str,
        #[default(FORM_C)]
        #[constant("Normalizer::FORM_C")]
        form: i64,
    ) -> Result<bool> {
        normalizer_is_normalized(vm, string, form)
    }
}
