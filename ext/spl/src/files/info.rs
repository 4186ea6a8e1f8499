//! `SplFileInfo`.

use phpr_engine::builtin::BuiltinClass;
use phpr_engine::prelude::*;

use super::file::SplFileObject;
use super::{HANDLERS, call_throwing, derive, filename, pathname, require_path, with_entry, without_trailing_slashes};

fn status(vm: &mut Vm, this: &Object, function: &str) -> Result<Value> {
    let path = pathname(vm, this)?;
    call_throwing(vm, "RuntimeException", function, &[path.into()])
}

pub(super) fn test(vm: &mut Vm, this: &Object, function: &str) -> Result<bool> {
    status(vm, this, function).map(|answer| ops::is_truthy(&answer))
}

fn subclass(vm: &mut Vm, name: &Str, base: &'static BuiltinClass, or_null: &str) -> Result<&'static Class> {
    let base = vm.builtin_class(base);
    vm.find_class(name)?.filter(|class| class.is_a(base)).ok_or_else(|| {
        vm.argument_type_error(1, format_args!("must be a class name derived from {base}{or_null}, {name} given"))
    })
}

pub(super) fn info_for(vm: &mut Vm, this: &Object, class: Option<&Str>, path: Str) -> Result<Object> {
    let named = class.map(|name| subclass(vm, name, SplFileInfo::CLASS, " or null")).transpose()?;
    let class =
        named.or(with_entry(this, |entry| entry.info_class)).unwrap_or_else(|| vm.builtin_class(SplFileInfo::CLASS));
    derive(vm, this, class, &[path.into()])
}

/// Declares the class with its own methods, and those that only ask a file function about its path.
macro_rules! with_status_methods {
    (numbers($($number:ident = $asks:tt as $php:tt),*) tests($($test:ident = $tests:tt),*) $($own:tt)*) => {
        #[php_class(implements("Stringable"), handlers = HANDLERS)]
        impl SplFileInfo {
            $($own)*
            $(
                #[php(name = $php, returns = "int|false")]
                fn $number(vm: &mut Vm, this: &Object) -> Result<Value> {
                    status(vm, this, $asks)
                }
            )*
            $(
                fn $test(vm: &mut Vm, this: &Object) -> Result<bool> {
                    test(vm, this, $tests)
                }
            )*
        }
    };
}

pub struct SplFileInfo;

with_status_methods! {
    numbers(
        get_perms = "fileperms" as "getPerms",
        get_inode = "fileinode" as "getInode",
        get_size = "filesize" as "getSize",
        get_owner = "fileowner" as "getOwner",
        get_group = "filegroup" as "getGroup",
        get_access_time = "fileatime" as "getATime",
        get_modification_time = "filemtime" as "getMTime",
        get_change_time = "filectime" as "getCTime"
    )
    tests(
        is_writable = "is_writable",
        is_readable = "is_readable",
        is_executable = "is_executable",
        is_file = "is_file",
        is_dir = "is_dir",
        is_link = "is_link"
    )

    fn __construct(vm: &mut Vm, this: &Object, filename: &Str) -> Result {
        require_path(vm, filename)?;
        with_entry(this, |entry| entry.path = Some(without_trailing_slashes(filename)));
        Ok(())
    }

    fn get_path(this: &Object) -> Str {
        with_entry(this, |entry| entry.directory())
    }

    fn get_filename(vm: &mut Vm, this: &Object) -> Result<Str> {
        filename(vm, this)
    }

    pub fn get_extension(vm: &mut Vm, this: &Object) -> Result<Str> {
        let name = Self::get_basename(vm, this, &Str::empty())?;
        Ok(name.iter().rposition(|&byte| byte == b'.').map_or(Str::empty(), |dot| name.slice(dot + 1..name.len())))
    }

    pub fn get_basename(vm: &mut Vm, this: &Object, #[default("")] suffix: &Str) -> Result<Str> {
        let name = filename(vm, this)?;
        Ok(vm.call_on_behalf("basename", &[name.into(), suffix.into()])?.into_str().unwrap_or_default())
    }

    fn get_pathname(this: &Object) -> Str {
        with_entry(this, |entry| entry.pathname().filter(|_| entry.listing.as_ref().is_none_or(|listing| listing.is_valid())))
            .unwrap_or_default()
    }

    #[php(returns = "string|false")]
    fn get_type(vm: &mut Vm, this: &Object) -> Result<Value> {
        status(vm, this, "filetype")
    }

    #[php(returns = "string|false")]
    fn get_link_target(vm: &mut Vm, this: &Object) -> Result<Value> {
        let path = pathname(vm, this)?;
        let target = call_throwing(vm, "RuntimeException", "readlink", &[(&path).into()]);
        let Some(phpr_engine::Unwind::Exception(failure)) = vm.unwinding.take_if(|_| target.is_err()) else { return target };
        let message = crate::state::call(vm, &failure, &static_str!("getmessage"), &[])?.into_str().unwrap_or_default();
        let reason = Str::new(message.rsplit(|&byte| byte == b':').next().unwrap_or_default().trim_ascii());
        Err(vm.throw_new("RuntimeException", format_args!("Unable to read link {path}, error: {reason}")))
    }

    #[php(returns = "string|false")]
    fn get_real_path(vm: &mut Vm, this: &Object) -> Result<Value> {
        with_entry(this, |entry| entry.pathname()).map_or(Ok(Value::FALSE), |path| vm.call_on_behalf("realpath", &[path.into()]))
    }

    #[php(returns = "SplFileInfo")]
    fn get_file_info(vm: &mut Vm, this: &Object, class: Option<&Str>) -> Result<Object> {
        pathname(vm, this).and_then(|path| info_for(vm, this, class, path))
    }

    #[php(returns = "?SplFileInfo")]
    fn get_path_info(vm: &mut Vm, this: &Object, class: Option<&Str>) -> Result<Option<Object>> {
        let Some(path) = Some(Self::get_pathname(this)).filter(|path| !path.is_empty()) else { return Ok(None) };
        let parent = vm.call_on_behalf("dirname", &[path.into()])?.into_str().unwrap_or_default();
        info_for(vm, this, class, parent).map(Some)
    }

    #[php(returns = "SplFileObject")]
    fn open_file(
        vm: &mut Vm,
        this: &Object,
        #[default("r")] mode: &Str,
        #[default(false)] use_include_path: bool,
        #[ty("")] #[default(null)] context: &Value,
    ) -> Result<Object> {
        let (path, base) = (pathname(vm, this)?, vm.builtin_class(SplFileObject::CLASS));
        let class = with_entry(this, |entry| entry.file_class).unwrap_or(base);
        if class.magic.construct != base.magic.construct {
            return derive(vm, this, class, &[path.into(), mode.into()]);
        }
        let file = vm.instantiate(class)?;
        super::file::open(vm, &file, &path, mode, use_include_path, context).map(|()| file)
    }

    fn set_file_class(vm: &mut Vm, this: &Object, #[default("SplFileObject")] #[constant("SplFileObject::class")] class: &Str) -> Result {
        subclass(vm, class, SplFileObject::CLASS, "").map(|class| with_entry(this, |entry| entry.file_class = Some(class)))
    }

    fn set_info_class(vm: &mut Vm, this: &Object, #[default("SplFileInfo")] #[constant("SplFileInfo::class")] class: &Str) -> Result {
        subclass(vm, class, Self::CLASS, "").map(|class| with_entry(this, |entry| entry.info_class = Some(class)))
    }

    #[php(name = "_bad_state_ex", final, deprecated(since = "8.2"))]
    fn bad_state(vm: &mut Vm, _this: &Object) -> Result {
        Err(super::not_constructed(vm))
    }

    fn __to_string(this: &Object) -> Str {
        Self::get_pathname(this)
    }

    fn __debug_info(this: &Object) -> Array {
        let (entry, mut shown) = (with_entry(this, |entry| entry.clone()), Vm::stored_properties(this));
        let mut show = |class: &str, name: &str, value: Value| shown.set_named(&alloc::format!("\0{class}\0{name}"), value);
        show("SplFileInfo", "pathName", entry.pathname().map_or(Value::FALSE, Value::from));
        entry.filename().into_iter().for_each(|name| show("SplFileInfo", "fileName", name.into()));
        if let Some(listing) = entry.listing {
            show("DirectoryIterator", "glob", entry.path.filter(|_| listing.is_glob).map_or(Value::FALSE, Value::from));
            show("RecursiveDirectoryIterator", "subPathName", listing.sub_path.into());
        }
        if let Some(stream) = entry.stream {
            let [separator, enclosure, _] = stream.csv;
            show("SplFileObject", "openMode", stream.mode.into());
            show("SplFileObject", "delimiter", separator.into());
            show("SplFileObject", "enclosure", enclosure.into());
        }
        shown
    }
}
