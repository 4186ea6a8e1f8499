//! `Phar` and `PharData`, which have the same methods.

mod adding;
mod converting;
mod extracting;
mod handle;
pub mod info;
mod opening;
mod settings;

use converting::{Conversion, convert};
use handle::{BAD_CALL, PHAR_ERROR, READ_ONLY, UNEXPECTED, archive_of, edit, look, or_throw, refuse_if, writable};
use opening::Wanted;
use phpr_engine::prelude::*;

use crate::archive::{Compression, Format, is_magic, normalized};
use crate::intercept::{self, Interception};
use crate::signature::{KINDS, has_openssl};
use crate::{registry, stub};

/// `FilesystemIterator::SKIP_DOTS | FilesystemIterator::UNIX_PATHS`
const DEFAULT_FLAGS: i64 = 0x3000;

pub struct PharException;

#[php_class(extends = "Exception")]
impl PharException {}

fn set_serialized(vm: &mut Vm, this: &Object, metadata: Str) -> Result<bool> {
    let archive = writable(vm, this, [BAD_CALL, READ_ONLY])?;
    edit(vm, &archive, |_, archive| {
        archive.metadata = metadata;
        Ok(())
    })
}

fn entry_info(vm: &mut Vm, this: &Object, name: &Str) -> Result<Object> {
    let inside = normalized(name);
    refuse_if(
        vm,
        is_magic(&inside),
        BAD_CALL,
        "Cannot directly get any files or directories in magic \".phar\" directory",
    )?;
    let (exists, url) = look(vm, this, |archive| (archive.has(&inside), archive.url_of(&inside)))?;
    refuse_if(vm, !exists, BAD_CALL, format_args!("Entry {name} does not exist"))?;
    // Only SPL knows the class that `setInfoClass` chose, and this is how to have it make one.
    let model = handle::call_inherited(vm, this, ["SplFileInfo", "getPathInfo"], &[]).ok().and_then(Value::into_object);
    let class = model.map_or_else(|| vm.builtin_class(info::PharFileInfo::CLASS), |model| model.class());
    vm.check().and_then(|()| vm.construct(class, &[url.into()]))
}

macro_rules! archive_class {
    ($class:ident, $or_null:tt, $($own:tt)*) => {
        pub struct $class;

        #[php_class(extends = "RecursiveDirectoryIterator", implements("Countable", "ArrayAccess"))]
        impl $class {
            $($own)*

            fn add_empty_dir(vm: &mut Vm, this: &Object, directory: &Str) -> Result {
                adding::add_directory(vm, this, directory)
            }

            fn add_file(vm: &mut Vm, this: &Object, filename: &Str, local_name: Option<&Str>) -> Result {
                adding::add_file(vm, this, filename, local_name)
            }

            fn add_from_string(vm: &mut Vm, this: &Object, local_name: &Str, contents: &[u8]) -> Result {
                adding::add_string(vm, this, local_name, contents, None)
            }

            fn build_from_directory(vm: &mut Vm, this: &Object, directory: &Str, #[default("")] pattern: &Str) -> Result<Array> {
                adding::build_from_directory(vm, this, directory, pattern)
            }

            fn build_from_iterator(
                vm: &mut Vm,
                this: &Object,
                #[ty("Traversable")] iterator: &Object,
                base_directory: Option<&Str>,
            ) -> Result<Array> {
                adding::build_from_iterator(vm, this, iterator, base_directory)
            }

            fn compress_files(vm: &mut Vm, this: &Object, compression: i64) -> Result {
                let unknown = "Unknown compression specified, please pass one of Phar::GZ or Phar::BZ2";
                refuse_if(vm, compression == Compression::None as i64, BAD_CALL, unknown)?;
                converting::compress_files(vm, this, compression).map(drop)
            }

            #[php(returns = "true")]
            fn decompress_files(vm: &mut Vm, this: &Object) -> Result<bool> {
                converting::compress_files(vm, this, Compression::None as i64)
            }

            #[php(returns = $or_null)]
            fn compress(vm: &mut Vm, this: &Object, compression: i64, extension: Option<&Str>) -> Result<Object> {
                convert(vm, this, Conversion { is_data: None, format: None, compression: Some(compression), extension })
            }

            #[php(returns = $or_null)]
            fn decompress(vm: &mut Vm, this: &Object, extension: Option<&Str>) -> Result<Object> {
                Self::compress(vm, this, Compression::None as i64, extension)
            }

            #[php(returns = "?Phar")]
            fn convert_to_executable(
                vm: &mut Vm,
                this: &Object,
                format: Option<i64>,
                compression: Option<i64>,
                extension: Option<&Str>,
            ) -> Result<Object> {
                convert(vm, this, Conversion { is_data: Some(false), format, compression, extension })
            }

            #[php(returns = "?PharData")]
            fn convert_to_data(
                vm: &mut Vm,
                this: &Object,
                format: Option<i64>,
                compression: Option<i64>,
                extension: Option<&Str>,
            ) -> Result<Object> {
                convert(vm, this, Conversion { is_data: Some(true), format, compression, extension })
            }

            #[php(returns = "true")]
            fn copy(vm: &mut Vm, this: &Object, from: &Str, to: &Str) -> Result<bool> {
                adding::copy(vm, this, from, to)
            }

            fn count(
                vm: &mut Vm,
                this: &Object,
                #[default(0)]
                #[constant("COUNT_NORMAL")]
                _mode: i64,
            ) -> Result<usize> {
                look(vm, this, crate::format::file_count)
            }

            #[php(returns = "true")]
            fn delete(vm: &mut Vm, this: &Object, local_name: &Str) -> Result<bool> {
                let archive = writable(vm, this, [BAD_CALL, "Cannot write out phar archive, phar is read only"])?;
                let missing = || format!("Entry {local_name} does not exist and cannot be deleted");
                edit(vm, &archive, |_, archive| archive.entries.shift_remove(&normalized(local_name)).map(drop).ok_or_else(missing))
            }

            #[php(returns = "true")]
            fn del_metadata(vm: &mut Vm, this: &Object) -> Result<bool> {
                set_serialized(vm, this, Str::empty())
            }

            fn extract_to(
                vm: &mut Vm,
                this: &Object,
                directory: &Str,
                #[ty("array|string|null")]
                #[default(null)]
                files: &Value,
                #[default(false)] overwrite: bool,
            ) -> Result<bool> {
                extracting::extract_to(vm, this, directory, files, overwrite)
            }

            fn get_alias(vm: &mut Vm, this: &Object) -> Result<Option<Str>> {
                let (own, path) = look(vm, this, |archive| (archive.alias.clone(), archive.path.clone()))?;
                Ok(own.or_else(|| registry::alias_of(vm, &path)).or(Some(path)))
            }

            fn get_path(vm: &mut Vm, this: &Object) -> Result<Str> {
                look(vm, this, |archive| archive.path.clone())
            }

            fn get_metadata(vm: &mut Vm, this: &Object, #[default([])] unserialize_options: &Array) -> Result<Value> {
                let metadata = look(vm, this, |archive| archive.metadata.clone())?;
                handle::unserialized(vm, metadata, unserialize_options)
            }

            fn get_modified(vm: &mut Vm, this: &Object) -> Result<bool> {
                look(vm, this, |archive| archive.is_modified)
            }

            fn get_signature(vm: &mut Vm, this: &Object) -> Result<OrFalse<Array>> {
                settings::signature_of(vm, this)
            }

            fn get_stub(vm: &mut Vm, this: &Object) -> Result<Str> {
                look(vm, this, |archive| Str::new(&archive.stub))
            }

            fn get_version(vm: &mut Vm, this: &Object) -> Result<Str> {
                look(vm, this, |archive| match archive.format {
                    Format::Phar if archive.entries.values().any(|entry| entry.is_directory) => "1.1.1".into(),
                    Format::Phar => "1.1.0".into(),
                    Format::Tar | Format::Zip => Str::empty(),
                })
            }

            fn has_metadata(vm: &mut Vm, this: &Object) -> Result<bool> {
                look(vm, this, |archive| !archive.metadata.is_empty())
            }

            fn is_buffering(vm: &mut Vm, this: &Object) -> Result<bool> {
                look(vm, this, |archive| archive.is_buffering)
            }

            fn is_compressed(vm: &mut Vm, this: &Object) -> Result<OrFalse<i64>> {
                look(vm, this, |archive| (archive.compression != Compression::None).then_some(archive.compression as i64))
            }

            fn is_file_format(vm: &mut Vm, this: &Object, format: i64) -> Result<bool> {
                let is_known = (Format::Phar as i64..=Format::Zip as i64).contains(&format);
                refuse_if(vm, !is_known, PHAR_ERROR, "Unknown file format specified")?;
                look(vm, this, |archive| archive.format as i64 == format)
            }

            fn is_writable(vm: &mut Vm, this: &Object) -> Result<bool> {
                let archive = archive_of(vm, this)?;
                let file = phpr_ext_files::system::as_path(&archive.borrow().path).metadata();
                Ok(!archive.borrow().is_read_only(vm) && !file.is_ok_and(|file| file.permissions().readonly()))
            }

            fn offset_exists(vm: &mut Vm, this: &Object, #[ty("")] local_name: &Value) -> Result<bool> {
                let name = vm.to_str(local_name)?;
                look(vm, this, |archive| !name.is_empty() && !is_magic(&name) && archive.has(&name))
            }

            #[php(returns = "SplFileInfo")]
            fn offset_get(vm: &mut Vm, this: &Object, #[ty("")] local_name: &Value) -> Result<Object> {
                vm.to_str(local_name).and_then(|name| entry_info(vm, this, &name))
            }

            fn offset_set(vm: &mut Vm, this: &Object, #[ty("")] local_name: &Value, #[ty("")] value: &Value) -> Result {
                vm.to_str(local_name).and_then(|name| adding::set(vm, this, &name, value))
            }

            fn offset_unset(vm: &mut Vm, this: &Object, #[ty("")] local_name: &Value) -> Result {
                let (name, archive) = (vm.to_str(local_name)?, writable(vm, this, [BAD_CALL, READ_ONLY])?);
                let exists = archive.borrow().entries.contains_key(&name);
                if exists { Self::delete(vm, this, &name).map(drop) } else { Ok(()) }
            }

            #[php(returns = "true")]
            fn set_alias(vm: &mut Vm, this: &Object, alias: &Str) -> Result<bool> {
                settings::set_alias(vm, this, alias)
            }

            #[php(returns = "true")]
            fn set_default_stub(vm: &mut Vm, this: &Object, index: Option<&[u8]>, web_index: Option<&[u8]>) -> Result<bool> {
                settings::set_default_stub(vm, this, index, web_index)
            }

            fn set_metadata(vm: &mut Vm, this: &Object, metadata: &Value) -> Result {
                handle::serialized(vm, metadata).and_then(|metadata| set_serialized(vm, this, metadata)).map(drop)
            }

            fn set_signature_algorithm(vm: &mut Vm, this: &Object, algo: i64, private_key: Option<&Str>) -> Result {
                settings::set_signature_algorithm(vm, this, algo, private_key)
            }

            #[php(returns = "true")]
            fn set_stub(vm: &mut Vm, this: &Object, #[ty("")] stub: &Value, #[optional] length: Option<i64>) -> Result<bool> {
                let text = adding::text_of_value(vm, stub)?;
                settings::set_stub(vm, this, &text[..text.len().min(length.filter(|&length| length > 0).unwrap_or(i64::MAX) as usize)])
            }

            fn start_buffering(vm: &mut Vm, this: &Object) -> Result {
                archive_of(vm, this).map(|archive| archive.borrow_mut().is_buffering = true)
            }

            fn stop_buffering(vm: &mut Vm, this: &Object) -> Result {
                let archive = writable(vm, this, [UNEXPECTED, "Cannot write out phar archive, phar is read only"])?;
                archive.borrow_mut().is_buffering = false;
                edit(vm, &archive, |_, _| Ok(())).map(drop)
            }

            #[php(final)]
            fn api_version() -> Str {
                "1.1.1".into()
            }

            #[php(final)]
            fn can_compress(#[default(0)] compression: i64) -> bool {
                compression != Compression::Bzip2 as i64
            }

            #[php(final)]
            fn can_write(vm: &mut Vm) -> bool {
                !vm.ini_bool("phar.readonly")
            }

            #[php(final)]
            fn create_default_stub(vm: &mut Vm, index: Option<&[u8]>, web_index: Option<&[u8]>) -> Result<Str> {
                or_throw(vm, PHAR_ERROR, stub::running(index, web_index))
            }

            #[php(final)]
            fn get_supported_compression() -> Array {
                Array::from_iter(["GZ"])
            }

            #[php(final)]
            fn get_supported_signatures(vm: &mut Vm) -> Array {
                KINDS.iter().filter(|kind| !kind.uses_key() || has_openssl(vm)).map(|kind| kind.name).collect()
            }

            #[php(final)]
            fn intercept_file_funcs(vm: &mut Vm) {
                vm.state::<Interception>().covers_functions = true;
            }

            #[php(final)]
            fn is_valid_phar_filename(filename: &[u8], #[default(true)] executable: bool) -> bool {
                registry::is_valid_name(filename, !executable)
            }

            #[php(final)]
            fn load_phar(vm: &mut Vm, filename: &[u8], alias: Option<&Str>) -> Result<bool> {
                opening::load(vm, filename, alias)
            }

            #[php(final)]
            fn map_phar(vm: &mut Vm, alias: Option<&Str>, #[default(0)] _offset: i64) -> Result<bool> {
                opening::map(vm, alias)
            }

            #[php(final)]
            fn running(vm: &mut Vm, #[default(true)] return_phar: bool) -> Str {
                let Some(archive) = intercept::running(vm) else { return Str::empty() };
                if return_phar { archive.borrow().url_of(b"") } else { archive.borrow().path.clone() }
            }

            #[php(final)]
            fn mount(vm: &mut Vm, phar_path: &Str, external_path: &Str) -> Result {
                opening::mount(vm, phar_path, external_path)
            }

            #[php(final, returns = "true")]
            fn unlink_archive(vm: &mut Vm, filename: &Str) -> Result<bool> {
                opening::unlink(vm, filename)
            }

            /// On the command line PHP only maps the archive, and its default stub relies on that.
            #[php(final)]
            fn web_phar(
                vm: &mut Vm,
                alias: Option<&Str>,
                _index: Option<&Str>,
                _file_not_found_script: Option<&Str>,
                #[default([])] _mime_types: &Array,
                #[ty("?callable")]
                #[default(null)]
                _rewrite: &Value,
            ) -> Result {
                opening::map(vm, alias)?;
                let is_web = vm.host.name() != "cli";
                refuse_if(vm, is_web, PHAR_ERROR, "Phar::webPhar() cannot serve requests in this build")
            }
        }
    };
}

archive_class! {
    Phar,
    "?Phar",
    const BZ2: i64 = Compression::Bzip2 as i64;
    const GZ: i64 = Compression::Gzip as i64;
    const NONE: i64 = Compression::None as i64;
    const PHAR: i64 = Format::Phar as i64;
    const TAR: i64 = Format::Tar as i64;
    const ZIP: i64 = Format::Zip as i64;
    const COMPRESSED: i64 = 0xF000;
    const PHP: i64 = 0;
    const PHPS: i64 = 1;
    const MD5: i64 = 1;
    const OPENSSL: i64 = 16;
    const OPENSSL_SHA256: i64 = 17;
    const OPENSSL_SHA512: i64 = 18;
    const SHA1: i64 = 2;
    const SHA256: i64 = 3;
    const SHA512: i64 = 4;

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        filename: &Str,
        #[default(DEFAULT_FLAGS)]
        #[constant("FilesystemIterator::SKIP_DOTS | FilesystemIterator::UNIX_PATHS")]
        flags: i64,
        alias: Option<&Str>,
    ) -> Result {
        opening::construct(vm, this, Wanted { filename, flags, alias, data_format: None })
    }
}

archive_class! {
    PharData,
    "?PharData",

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        filename: &Str,
        #[default(DEFAULT_FLAGS)]
        #[constant("FilesystemIterator::SKIP_DOTS | FilesystemIterator::UNIX_PATHS")]
        flags: i64,
        alias: Option<&Str>,
        #[default(0)] format: i64,
    ) -> Result {
        opening::construct(vm, this, Wanted { filename, flags, alias, data_format: Some(format) })
    }
}
