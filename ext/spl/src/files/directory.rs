//! The directory iterators.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

use super::info::{SplFileInfo, info_for, test};
use super::{UNCLONEABLE, call_throwing, derive, not_constructed, not_initialized, pathname, require_path, with_entry};
use crate::state::{call, is_instance};

const CURRENT_AS_SELF: i64 = 0x10;
const CURRENT_AS_PATHNAME: i64 = 0x20;
const KEY_AS_FILENAME: i64 = 0x100;
const SKIP_DOTS: i64 = 0x1000;
const FOLLOW_SYMLINKS: i64 = 0x4000;
const PUBLIC_FLAGS: i64 = 0x7FF0;
const GLOB_SCHEME: &[u8] = b"glob://";

/// A directory is read whole, so that a deep walk holds no descriptors open.
#[derive(Clone, Default)]
pub(super) struct Listing {
    /// Names; for a pattern, whole paths.
    names: Vec<Str>,
    index: usize,
    /// Nothing has asked for a rewind since it was read, so the first one need not read it again.
    is_fresh: bool,
    pub is_glob: bool,
    pub sub_path: Str,
}

fn is_dot(name: &[u8]) -> bool {
    matches!(name, b"." | b"..")
}

impl Listing {
    pub fn is_valid(&self) -> bool {
        self.index < self.names.len()
    }

    pub fn name(&self) -> Str {
        let name = self.names.get(self.index).cloned().unwrap_or_default();
        name.slice(name.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)..name.len())
    }

    pub fn directory(&self, opened: Str) -> Str {
        if !self.is_glob {
            return opened;
        }
        let path = self.names.get(self.index).cloned().unwrap_or_default();
        path.slice(0..path.iter().rposition(|&byte| byte == b'/').unwrap_or(0))
    }
}

fn read_names(vm: &mut Vm, path: &Str, flags: i64) -> Result<Vec<Str>> {
    let mut names = Vec::new();
    if let Some(pattern) = path.strip_prefix(GLOB_SCHEME) {
        let found = vm.call_on_behalf("glob", &[pattern.into()])?.into_array().unwrap_or_default();
        names.extend(found.values().filter_map(Value::as_str).cloned());
    } else {
        let handle = [call_throwing(vm, "UnexpectedValueException", "opendir", &[path.into()])?];
        while let Some(name) = vm.call_on_behalf("readdir", &handle)?.into_str() {
            names.push(name);
        }
        vm.call_on_behalf("closedir", &handle)?;
    }
    names.retain(|name| flags & SKIP_DOTS == 0 || !is_dot(name));
    Ok(names)
}

fn open(vm: &mut Vm, this: &Object, path: &Str, flags: i64) -> Result {
    require_path(vm, path)?;
    if path.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    if with_entry(this, |entry| entry.path.is_some()) {
        return Err(vm.error("Directory object is already initialized"));
    }
    let (names, is_glob) = (read_names(vm, path, flags)?, path.starts_with(GLOB_SCHEME));
    let path = path.slice(0..path.len() - usize::from(path.len() > 1 && path.ends_with(b"/")));
    let listing = Listing { names, is_glob, is_fresh: true, ..Listing::default() };
    with_entry(this, |entry| (entry.path, entry.flags, entry.listing) = (Some(path), flags, Some(listing)));
    Ok(())
}

fn with_listing<T>(vm: &mut Vm, this: &Object, action: impl FnOnce(&mut Listing) -> T) -> Result<T> {
    with_entry(this, |entry| entry.listing.as_mut().map(action)).ok_or_else(|| {
        if is_instance(vm, this, GlobIterator::CLASS) { not_constructed(vm) } else { not_initialized(vm) }
    })
}

fn flags_of(this: &Object) -> i64 {
    with_entry(this, |entry| entry.flags)
}

pub struct DirectoryIterator;

#[php_class(extends = "SplFileInfo", implements("SeekableIterator"))]
impl DirectoryIterator {
    fn __construct(vm: &mut Vm, this: &Object, directory: &Str) -> Result {
        open(vm, this, directory, CURRENT_AS_SELF)
    }

    fn get_filename(vm: &mut Vm, this: &Object) -> Result<Str> {
        with_listing(vm, this, |listing| listing.name())
    }

    fn get_extension(vm: &mut Vm, this: &Object) -> Result<Str> {
        SplFileInfo::get_extension(vm, this)
    }

    fn get_basename(vm: &mut Vm, this: &Object, #[default("")] suffix: &Str) -> Result<Str> {
        SplFileInfo::get_basename(vm, this, suffix)
    }

    fn is_dot(vm: &mut Vm, this: &Object) -> Result<bool> {
        with_listing(vm, this, |listing| is_dot(&listing.name()))
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        if with_listing(vm, this, |listing| core::mem::take(&mut listing.is_fresh) && listing.index == 0)? {
            return Ok(());
        }
        let names = read_names(vm, &with_entry(this, |entry| entry.path.clone().unwrap_or_default()), flags_of(this))?;
        with_listing(vm, this, |listing| (listing.names, listing.index) = (names, 0))
    }

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        with_listing(vm, this, |listing| listing.is_valid())
    }

    fn key(vm: &mut Vm, this: &Object) -> Result<Value> {
        with_listing(vm, this, |listing| listing.index.into())
    }

    fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
        with_listing(vm, this, |_| this.into())
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        with_listing(vm, this, |listing| listing.index += 1)
    }

    fn seek(vm: &mut Vm, this: &Object, offset: i64) -> Result {
        let index = |vm: &mut Vm| with_listing(vm, this, |listing| listing.index as i64);
        if index(vm)? > offset {
            call(vm, this, &static_str!("rewind"), &[])?;
        }
        for _ in index(vm)?..offset {
            if !ops::is_truthy(&call(vm, this, &static_str!("valid"), &[])?) {
                return Err(
                    vm.throw_new("OutOfBoundsException", format_args!("Seek position {offset} is out of range"))
                );
            }
            call(vm, this, &static_str!("next"), &[])?;
        }
        Ok(())
    }

    fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
        Self::get_filename(vm, this)
    }
}

pub struct FilesystemIterator;

#[php_class(extends = "DirectoryIterator")]
impl FilesystemIterator {
    const CURRENT_MODE_MASK: i64 = 0xF0;
    const CURRENT_AS_PATHNAME: i64 = CURRENT_AS_PATHNAME;
    const CURRENT_AS_FILEINFO: i64 = 0;
    const CURRENT_AS_SELF: i64 = CURRENT_AS_SELF;
    const KEY_MODE_MASK: i64 = 0xF00;
    const KEY_AS_PATHNAME: i64 = 0;
    const FOLLOW_SYMLINKS: i64 = FOLLOW_SYMLINKS;
    const KEY_AS_FILENAME: i64 = KEY_AS_FILENAME;
    const NEW_CURRENT_AND_KEY: i64 = KEY_AS_FILENAME;
    const OTHER_MODE_MASK: i64 = 0x7000;
    const SKIP_DOTS: i64 = SKIP_DOTS;
    const UNIX_PATHS: i64 = 0x2000;

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        directory: &Str,
        #[default(SKIP_DOTS)]
        #[constant(
            "FilesystemIterator::KEY_AS_PATHNAME | FilesystemIterator::CURRENT_AS_FILEINFO | FilesystemIterator::SKIP_DOTS"
        )]
        flags: i64,
    ) -> Result {
        open(vm, this, directory, flags)
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        DirectoryIterator::rewind(vm, this)
    }

    #[php(returns = "string|SplFileInfo|FilesystemIterator")]
    fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
        let path = pathname(vm, this)?;
        match flags_of(this) & Self::CURRENT_MODE_MASK {
            mode if mode & CURRENT_AS_PATHNAME != 0 => Ok(path.into()),
            0 if !DirectoryIterator::valid(vm, this)? => Err(vm.throw_new("RuntimeException", "Could not open file")),
            0 => info_for(vm, this, None, path).map(Value::from),
            _ => Ok(this.into()),
        }
    }

    fn key(vm: &mut Vm, this: &Object) -> Result<Str> {
        if flags_of(this) & KEY_AS_FILENAME != 0 {
            DirectoryIterator::get_filename(vm, this)
        } else {
            pathname(vm, this)
        }
    }

    fn get_flags(this: &Object) -> i64 {
        flags_of(this) & PUBLIC_FLAGS
    }

    fn set_flags(this: &Object, flags: i64) {
        with_entry(this, |entry| {
            entry.flags = flags & PUBLIC_FLAGS;
            entry.listing.iter_mut().for_each(|listing| listing.is_fresh = false);
        });
    }
}

pub struct RecursiveDirectoryIterator;

#[php_class(extends = "FilesystemIterator", implements("RecursiveIterator"))]
impl RecursiveDirectoryIterator {
    fn __construct(
        vm: &mut Vm,
        this: &Object,
        directory: &Str,
        #[default(0)]
        #[constant("FilesystemIterator::KEY_AS_PATHNAME | FilesystemIterator::CURRENT_AS_FILEINFO")]
        flags: i64,
    ) -> Result {
        open(vm, this, directory, flags)
    }

    fn has_children(vm: &mut Vm, this: &Object, #[default(false)] allow_links: bool) -> Result<bool> {
        let follows_links = allow_links || flags_of(this) & FOLLOW_SYMLINKS != 0;
        Ok(with_listing(vm, this, |listing| listing.is_valid() && !is_dot(&listing.name()))?
            && test(vm, this, "is_dir")?
            && (follows_links || !test(vm, this, "is_link")?))
    }

    #[php(returns = "RecursiveDirectoryIterator")]
    fn get_children(vm: &mut Vm, this: &Object) -> Result<Object> {
        let (arguments, sub_path) =
            ([pathname(vm, this)?.into(), flags_of(this).into()], Self::get_sub_pathname(vm, this)?);
        let children = derive(vm, this, this.class(), &arguments)?;
        with_entry(&children, |entry| entry.listing.as_mut().map(|listing| listing.sub_path = sub_path));
        Ok(children)
    }

    fn get_sub_path(vm: &mut Vm, this: &Object) -> Result<Str> {
        with_listing(vm, this, |listing| listing.sub_path.clone())
    }

    fn get_sub_pathname(vm: &mut Vm, this: &Object) -> Result<Str> {
        with_listing(vm, this, |listing| {
            Str::concat(&[&listing.sub_path, if listing.sub_path.is_empty() { b"" } else { b"/" }, &listing.name()])
        })
    }
}

pub struct GlobIterator;

#[php_class(extends = "FilesystemIterator", implements("Countable"), handlers = UNCLONEABLE)]
impl GlobIterator {
    fn __construct(
        vm: &mut Vm,
        this: &Object,
        pattern: &Str,
        #[default(0)]
        #[constant("FilesystemIterator::KEY_AS_PATHNAME | FilesystemIterator::CURRENT_AS_FILEINFO")]
        flags: i64,
    ) -> Result {
        let scheme = if pattern.is_empty() || pattern.starts_with(GLOB_SCHEME) { b"" } else { GLOB_SCHEME };
        open(vm, this, &Str::concat(&[scheme, pattern]), flags)
    }

    fn count(vm: &mut Vm, this: &Object) -> Result<usize> {
        let count = with_entry(this, |entry| entry.listing.as_ref().map(|listing| listing.names.len()));
        count.ok_or_else(|| vm.error("GlobIterator is not initialized"))
    }
}
