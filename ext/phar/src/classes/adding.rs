//! Putting files into an archive.

use phpr_engine::prelude::*;
use phpr_ext_files::system::{as_path, text_of};

use super::handle::{BAD_CALL, READ_ONLY, RUNTIME, UNEXPECTED, archive_of, edit, refuse_if, writable};
use crate::archive::{Entry, below, is_magic, normalized};
use crate::registry::Shared;

const MAGIC: &str = "magic \".phar\" directory";

fn for_adding(vm: &mut Vm, this: &Object, name: &Str) -> Result<Shared> {
    let archive = archive_of(vm, this)?;
    let (path, is_read_only) = (archive.borrow().path.clone(), archive.borrow().is_read_only(vm));
    let refusal = format_args!(
        "Entry {name} does not exist and cannot be created: phar error: file \"{name}\" in phar \"{path}\" cannot be \
         opened for writing, disabled by ini setting"
    );
    refuse_if(vm, is_read_only, BAD_CALL, refusal).map(|()| archive)
}

pub fn add_string(vm: &mut Vm, this: &Object, name: &Str, contents: &[u8], permissions: Option<u32>) -> Result {
    let (archive, inside) = (for_adding(vm, this, name)?, normalized(name));
    refuse_if(vm, is_magic(&inside), BAD_CALL, format_args!("Cannot create any files in {MAGIC}"))?;
    let added = edit(vm, &archive, |vm, archive| {
        if archive.has_directory(&inside) || inside.contains(&0) {
            return Err(format!(
                "Entry {name} does not exist and cannot be created: phar error: path \"{name}\" is a directory"
            ));
        }
        archive.put(vm, inside.clone(), contents.into());
        archive.entries[&inside].permissions = permissions.unwrap_or(archive.entries[&inside].permissions);
        Ok(())
    });
    added.map(drop)
}

/// The contents and the permissions.
fn read(vm: &mut Vm, path: &Str) -> Result<Option<(Str, Option<u32>)>> {
    let silence = vm.begin_silence();
    let [contents, mode] = ["file_get_contents", "fileperms"]
        .map(|function| vm.check().and_then(|()| vm.call_on_behalf(function, &[path.into()])));
    vm.end_silence(&silence);
    let permissions = mode?.as_int().map(|mode| mode as u32 & 0o777);
    Ok(contents?.into_str().map(|contents| (contents, permissions)))
}

pub fn add_file(vm: &mut Vm, this: &Object, path: &Str, name: Option<&Str>) -> Result {
    let complaint = format!("phar error: unable to open file \"{path}\" to add to phar archive");
    if phpr_engine::runtime::url_scheme(path).is_none() && !phpr_ext_files::basedir::allows(vm, path) {
        return Err(vm.throw_new(RUNTIME, format_args!("{complaint}, open_basedir restrictions prevent this")));
    }
    let (contents, permissions) = read(vm, path)?.ok_or_else(|| vm.throw_new(RUNTIME, complaint))?;
    add_string(vm, this, name.unwrap_or(path), &contents, permissions)
}

fn contents_of_stream(vm: &mut Vm, stream: &Value) -> Result<Str> {
    Ok(vm.call_on_behalf("stream_get_contents", std::slice::from_ref(stream))?.into_str().unwrap_or_default())
}

/// A string, or a stream.
pub fn text_of_value(vm: &mut Vm, value: &Value) -> Result<Str> {
    if value.as_resource().is_some() { contents_of_stream(vm, value) } else { vm.to_str(value) }
}

pub fn set(vm: &mut Vm, this: &Object, name: &Str, value: &Value) -> Result {
    let path = writable(vm, this, [BAD_CALL, READ_ONLY])?.borrow().path.clone();
    for (file, what, method) in [(".phar/stub.php", "stub", "setStub"), (".phar/alias.txt", "alias", "setAlias")] {
        refuse_if(
            vm,
            *name == file,
            BAD_CALL,
            format_args!("Cannot set {what} \"{file}\" directly in phar \"{path}\", use {method}"),
        )?;
    }
    refuse_if(vm, is_magic(name), BAD_CALL, format_args!("Cannot set any files or directories in {MAGIC}"))?;
    let contents = text_of_value(vm, value)?;
    add_string(vm, this, name, &contents, None)
}

pub fn add_directory(vm: &mut Vm, this: &Object, name: &Str) -> Result {
    let (archive, inside) = (for_adding(vm, this, name)?, normalized(name));
    refuse_if(vm, is_magic(&inside), BAD_CALL, format_args!("Cannot create a directory in {MAGIC}"))?;
    let added = edit(vm, &archive, |vm, archive| {
        match archive.entries.entry(inside).or_insert(Entry::directory(vm)).is_directory {
            true => Ok(()),
            false => Err(format!("Directory {name} does not exist and cannot be created: a file has that name")),
        }
    });
    added.map(drop)
}

pub fn copy(vm: &mut Vm, this: &Object, from: &Str, to: &Str) -> Result<bool> {
    let archive = writable(vm, this, [UNEXPECTED, &format!("Cannot copy \"{from}\" to \"{to}\", phar is read only")])?;
    let (path, entry, target) =
        (archive.borrow().path.clone(), archive.borrow().entries.get(&normalized(from)).cloned(), normalized(to));
    let why = match entry {
        _ if is_magic(from) => "cannot copy Phar meta-file in",
        _ if is_magic(&target) => "cannot copy to Phar meta-file in",
        None => "file does not exist in",
        _ if archive.borrow().has(&target) => "file must not already exist in phar",
        Some(entry) => {
            return edit(vm, &archive, |_, archive| {
                archive.entries.insert(target, entry);
                Ok(())
            });
        }
    };
    Err(vm.throw_new(UNEXPECTED, format_args!("file \"{from}\" cannot be copied to file \"{to}\", {why} {path}")))
}

/// Absolute and without dots, but with its links as they are.
fn expanded(path: &Str) -> Str {
    match std::path::absolute(as_path(path)) {
        Ok(absolute) if phpr_engine::runtime::url_scheme(path).is_none() => {
            Str::concat(&[b"/", &normalized(&text_of(absolute))])
        }
        _ => path.clone(),
    }
}

/// The name in the archive and the path outside it; no path for a stream. `None` for a directory.
fn placed(
    vm: &mut Vm,
    class: &Str,
    key: &Value,
    item: &Value,
    base: Option<&Str>,
) -> Result<Option<(Str, Option<Str>)>> {
    let complain = |vm: &mut Vm, kind, what: &str| vm.throw_new(kind, format_args!("Iterator {class} {what}"));
    let info_class = vm.find_class(&"SplFileInfo".into())?;
    let path = match item.view() {
        View::Str(path) => Some(path.clone()),
        View::Resource(_) => None,
        View::Object(info) if info_class.is_some_and(|class| info.class().is_a(class)) => {
            if base.is_none() {
                return Err(complain(
                    vm,
                    BAD_CALL,
                    "returns an SplFileInfo object, so base directory must be specified",
                ));
            }
            let path = super::handle::call_inherited(vm, info, ["SplFileInfo", "getPathname"], &[])?;
            if ops::is_truthy(&vm.call_on_behalf("is_dir", std::slice::from_ref(&path))?) {
                return Ok(None);
            }
            path.into_str().as_ref().map(expanded)
        }
        _ => {
            return Err(complain(
                vm,
                UNEXPECTED,
                "returned an invalid value (must return a string, a stream, or an SplFileInfo object)",
            ));
        }
    };
    let name = match (&path, base.map(expanded)) {
        (Some(path), Some(base)) => {
            below(base.strip_suffix(b"/").unwrap_or(&base), &expanded(path)).map(normalized).ok_or_else(|| {
                complain(
                    vm,
                    UNEXPECTED,
                    &format!("returned a path \"{path}\" that is not in the base directory \"{base}\""),
                )
            })?
        }
        _ => normalized(
            key.as_str().ok_or_else(|| complain(vm, UNEXPECTED, "returned an invalid key (must return a string)"))?,
        ),
    };
    Ok(Some((name, path)).filter(|(name, _)| !is_magic(name) && !name.is_empty()))
}

pub fn build_from_iterator(vm: &mut Vm, this: &Object, iterator: &Object, base: Option<&Str>) -> Result<Array> {
    let archive = writable(vm, this, [UNEXPECTED, "Cannot write out phar archive, phar is read only"])?;
    let (mut items, class, mut sources) = (vm.iterator_of(iterator)?, iterator.class_name(), Array::new());
    items.rewind(vm)?;
    while let Some(item) = items.current(vm)? {
        let key = items.key(vm)?;
        if let Some((name, path)) = placed(vm, class, &key, item.target(), base.filter(|base| !base.is_empty()))? {
            let (contents, permissions) = match &path {
                Some(path) => read(vm, path)?.ok_or_else(|| {
                    vm.throw_new(
                        UNEXPECTED,
                        format_args!("Iterator {class} returned a file that could not be opened \"{path}\""),
                    )
                })?,
                None => (contents_of_stream(vm, item.target())?, None),
            };
            let archive = &mut *archive.borrow_mut();
            archive.put(vm, name.clone(), contents.to_vec());
            archive.entries[&name].permissions = permissions.unwrap_or(archive.entries[&name].permissions);
            sources.set(KeyRef::normalized(&name), path.as_ref().map_or("[stream]".into(), expanded));
        }
        items.next(vm)?;
    }
    edit(vm, &archive, |_, _| Ok(())).map(|_| sources)
}

pub fn build_from_directory(vm: &mut Vm, this: &Object, directory: &Str, pattern: &Str) -> Result<Array> {
    writable(vm, this, [UNEXPECTED, "Cannot write to archive - write operations restricted by INI setting"])?;
    let mut make = |class: &str, args: &[Value]| match vm.find_class(&class.into())? {
        Some(class) => vm.construct(class, args),
        None => Err(vm.error("The Phar classes need the SPL extension")),
    };
    let tree = make("RecursiveDirectoryIterator", &[directory.into(), super::DEFAULT_FLAGS.into()])?;
    let all = make("RecursiveIteratorIterator", &[tree.into()])?;
    let chosen = if pattern.is_empty() { all } else { make("RegexIterator", &[all.into(), pattern.into()])? };
    build_from_iterator(vm, this, &chosen, Some(directory))
}
