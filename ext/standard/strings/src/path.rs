//! Taking paths apart.

use phpr_engine::prelude::*;
use phpr_engine::value::ops::directory_of;

pub const PATHINFO_DIRNAME: i64 = 1;
pub const PATHINFO_BASENAME: i64 = 2;
pub const PATHINFO_EXTENSION: i64 = 4;
pub const PATHINFO_FILENAME: i64 = 8;
pub const PATHINFO_ALL: i64 = 15;

pub fn last_component(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').find(|component| !component.is_empty()).unwrap_or_default()
}

#[php_function(pure)]
fn basename(path: &[u8], #[default("")] suffix: &[u8]) -> Str {
    let name = last_component(path);
    name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name).into()
}

#[php_function(pure)]
fn dirname(vm: &mut Vm, path: &[u8], #[default(1)] levels: i64) -> Result<Str> {
    if levels < 1 {
        return Err(vm.argument_error(2, "must be greater than or equal to 1"));
    }
    Ok((0..levels.min(path.len() as i64)).fold(path, |path, _| directory_of(path)).into())
}

#[php_function(pure, returns = "array|string")]
fn pathinfo(
    path: &[u8],
    #[default(PATHINFO_ALL)]
    #[constant("PATHINFO_ALL")]
    flags: i64,
) -> Value {
    let name = last_component(path);
    let dot = memchr::memrchr(b'.', name);
    let parts = [
        (PATHINFO_DIRNAME, "dirname", Some(directory_of(path)).filter(|directory| !directory.is_empty())),
        (PATHINFO_BASENAME, "basename", Some(name)),
        (PATHINFO_EXTENSION, "extension", dot.map(|dot| &name[dot + 1..])),
        (PATHINFO_FILENAME, "filename", Some(&name[..dot.unwrap_or(name.len())])),
    ];
    let mut wanted = parts.iter().filter_map(|&(flag, key, part)| Some((key, part.filter(|_| flags & flag != 0)?)));
    if flags != PATHINFO_ALL {
        return wanted.next().map_or(&[][..], |(_, part)| part).into();
    }
    let mut info = Array::new();
    wanted.for_each(|(key, part)| info.set_named(key, part));
    info.into()
}
