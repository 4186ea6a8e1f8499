//! A request's body as `$_POST` and `$_FILES`.

use alloc::format;

use phpr_engine::prelude::*;
use phpr_engine::runtime::parse_quantity;
use phpr_ext_runtime::input::Input;

use crate::multipart;
use crate::reader::{Kind, Reader};

const MULTIPART: &[u8] = b"multipart/form-data";

#[derive(Default)]
pub struct Form {
    pub fields: Array,
    pub files: Array,
}

/// The settings that `request_parse_body` can override. Zero or less is no limit for the sizes.
pub struct BodyLimits {
    pub size: i64,
    pub file_size: i64,
    pub files: i64,
    pub parts: i64,
}

impl BodyLimits {
    pub fn new(vm: &mut Vm) -> BodyLimits {
        BodyLimits {
            size: vm.ini_int("post_max_size"),
            file_size: vm.ini_int("upload_max_filesize"),
            files: vm.ini_int("max_file_uploads"),
            parts: vm.ini_int("max_multipart_body_parts"),
        }
    }
}

fn media_type(content_type: &[u8]) -> Str {
    Str::new(content_type.split(|byte| b";, ".contains(byte)).next().unwrap_or_default()).to_lowercase()
}

/// `None` for a type that is not a form's.
pub fn parse(vm: &mut Vm, reader: &mut Reader, content_type: &[u8], limits: &BodyLimits) -> Option<Form> {
    let shared = vm.state::<Input>().body.clone();
    let body: &[u8] = shared.as_deref().map_or(&[], AsRef::as_ref);
    if limits.size > 0 && body.len() as i64 > limits.size {
        let message = format!("POST Content-Length of {} bytes exceeds the limit of {} bytes", body.len(), limits.size);
        reader.complain(Kind::TooLarge, message);
        return Some(Form::default());
    }
    match &media_type(content_type)[..] {
        b"application/x-www-form-urlencoded" => Some(Form { fields: reader.form(body), files: Array::new() }),
        MULTIPART => Some(multipart::parse(vm, reader, content_type, body, limits)),
        _ => None,
    }
}

fn apply_option(vm: &mut Vm, key: KeyRef<'_>, value: &Value, reader: &mut Reader, limits: &mut BodyLimits) -> Result {
    let KeyRef::Str(name) = key else { return Err(vm.value_error("Invalid integer key in $options argument")) };
    let limit = match &name.to_lowercase()[..] {
        b"" => return Err(vm.value_error("Invalid empty string key in $options argument")),
        b"max_file_uploads" => &mut limits.files,
        b"max_input_vars" => &mut reader.most_variables,
        b"max_multipart_body_parts" => &mut limits.parts,
        b"post_max_size" => &mut limits.size,
        b"upload_max_filesize" => &mut limits.file_size,
        _ => return Err(vm.value_error(format_args!("Invalid key \"{name}\" in $options argument"))),
    };
    *limit = match value.view() {
        View::Int(number) => number,
        View::Str(text) => {
            let (number, complaint) = parse_quantity(text);
            complaint.into_iter().for_each(|complaint| vm.warning(complaint));
            number
        }
        _ => return Err(vm.value_error(format_args!("Invalid {} value in $options argument", ops::value_name(value)))),
    };
    Ok(())
}

#[php_function]
fn request_parse_body(vm: &mut Vm, options: Option<&Array>) -> Result<Array> {
    const FAILURE: &str = "RequestParseBodyException";
    let (mut reader, mut limits) = (Reader::new(vm), BodyLimits::new(vm));
    for (key, value) in options.into_iter().flatten() {
        apply_option(vm, key, value.target(), &mut reader, &mut limits)?;
    }
    let request = crate::current(vm);
    let Some(content_type) = request.as_ref().and_then(|request| request.variables.get("CONTENT_TYPE")) else {
        return Err(vm.throw_new(FAILURE, "Request does not provide a content type"));
    };
    let Some(Form { fields, files }) = parse(vm, &mut reader, content_type, &limits) else {
        return Err(vm.throw_new(FAILURE, format_args!("Content-Type \"{}\" is not supported", Str::new(content_type))));
    };
    for complaint in &reader.complaints {
        match complaint.kind {
            Kind::TooDeep if vm.displays_errors() => {}
            kind if kind == Kind::TooDeep || media_type(content_type)[..] != *MULTIPART => {
                vm.function_warning(&complaint.message)
            }
            _ => return Err(vm.throw_new(FAILURE, &complaint.message)),
        }
    }
    Ok(Array::from_iter([fields, files]))
}
