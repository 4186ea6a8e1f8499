//! The `phar://` wrapper.

use phpr_engine::prelude::*;
use phpr_ext_files::protocol::{Protocol, Tree};
use phpr_ext_files::stat::{self, Links, Stat};
use phpr_ext_files::stream::Stream;
use phpr_ext_files::wrapper::{self, Opened, Request};

use crate::archive::{Archive, Entry, Outcome, below, is_magic, normalized};
use crate::intercept::{self, Interception};
use crate::registry::{self, Shared};
use crate::stream::EntryStream;

pub static PHAR: Protocol =
    Protocol { scheme: "phar", label: "phar", is_remote: false, open, tree: Some(&Tree { stat, list, change }) };

const READ_ONLY: &str = "phar error: write operations disabled by the php.ini setting phar.readonly";

fn not_found(url: &[u8]) -> String {
    format!("phar error: invalid url or non-existent phar \"{}\"", Str::new(url))
}

fn find(vm: &mut Vm, url: &[u8]) -> Outcome<(Shared, Str)> {
    // Mounts may lead back to themselves.
    vm.require_native_stack().map_err(|_| "operation failed")?;
    let found = match phpr_engine::runtime::url_scheme(url) {
        Some(_) => registry::find(vm, url),
        None => intercept::resolve(vm, url).map(Ok),
    };
    found.unwrap_or_else(|| Err(not_found(url)))
}

fn find_writable(vm: &mut Vm, url: &[u8]) -> Outcome<(Shared, Str)> {
    let is_data = matches!(registry::find(vm, url), Some(Ok((archive, _))) if archive.borrow().is_data);
    if !is_data && vm.ini_bool("phar.readonly") {
        return Err(READ_ONLY.into());
    }
    registry::find_for_writing(vm, url).unwrap_or_else(|| Err(not_found(url)))
}

fn open_for_writing(vm: &mut Vm, request: Request<'_>) -> Outcome<EntryStream> {
    let (archive, name) = find_writable(vm, request.path)?;
    if archive.borrow().has_directory(&name) || is_magic(&name) {
        return Err(format!("phar error: file \"{name}\" could not be created in phar \"{}\"", archive.borrow().path));
    }
    let keeps = matches!(request.mode.first(), Some(b'r' | b'c'));
    let draft = if keeps { archive.borrow().contents_of(&name)?.to_vec() } else { Vec::new() };
    Ok(EntryStream { archive, name, original: Default::default(), draft: Some(draft), is_unsaved: !keeps, position: 0 })
}

fn open(vm: &mut Vm, request: Request<'_>) -> Opened {
    let stream_of = |backend| Stream::new(backend, Some(PHAR.label), request.mode);
    match request.mode {
        [b'a', ..] => return Err("phar error: open mode append not supported".into()),
        [b'w' | b'x' | b'c', ..] => return open_for_writing(vm, request).map(stream_of),
        mode if mode.contains(&b'+') => return open_for_writing(vm, request).map(stream_of),
        _ => {}
    }
    let (shared, name) = find(vm, request.path)?;
    let mounted = shared.borrow().mounted(&name);
    if let Some(path) = mounted {
        return wrapper::open(vm, Request { path: &path, ..request })
            .ok()
            .flatten()
            .ok_or_else(|| "operation failed".into());
    }
    let archive = shared.borrow();
    let is_stub = name == ".phar/stub.php" || name.is_empty() && request.is_for_include;
    let original = match archive.entries.get(&name) {
        Some(entry) if entry.is_directory => return Err(format!("phar error: path \"{name}\" is a directory")),
        Some(_) => archive.contents_of(&name)?,
        None if is_stub && !archive.is_data => archive.stub.clone(),
        None if name.is_empty() => {
            return Err(format!("phar error: file \"\" in phar \"{}\" must not be empty", archive.path));
        }
        None => return Err(format!("phar error: \"{name}\" is not a file in phar \"{}\"", archive.path)),
    };
    // A script is known by one name, whatever alias or dots led to it.
    let uri =
        request.is_for_include.then(|| if name.is_empty() { archive.path.clone() } else { archive.url_of(&name) });
    if request.is_for_include && !is_stub {
        vm.state::<Interception>().directory.get_or_insert_with(|| normalized(&[&name[..], b"/.."].concat()));
    }
    let mut stream =
        stream_of(EntryStream { archive: shared.clone(), name, original, draft: None, is_unsaved: false, position: 0 });
    stream.uri = uri;
    Ok(stream)
}

pub fn stat_of(vm: &mut Vm, archive: &Archive, name: &Str) -> Option<Stat> {
    const DEVICE: i64 = 12;
    const FILE: u32 = 0o100000;
    const DIRECTORY: u32 = 0o040000;
    let (mode, size, time) = match archive.entries.get(name) {
        Some(entry) => {
            (entry.permissions | if entry.is_directory { DIRECTORY } else { FILE }, entry.size as i64, entry.time)
        }
        None if archive.has_directory(name) => {
            (0o777 | DIRECTORY, 0, archive.entries.values().map(|entry| entry.time).max().unwrap_or(0))
        }
        None => return None,
    };
    let mode = if archive.is_read_only(vm) { mode & !0o222 } else { mode };
    let inode = crc32fast::hash(&archive.url_of(name)).into();
    Some(Stat([DEVICE, inode, mode.into(), 1, 0, 0, -1, size, time, time, time, -1, -1]))
}

fn stat(vm: &mut Vm, url: &[u8]) -> Option<Stat> {
    let (archive, name) = find(vm, url).ok()?;
    let mounted = archive.borrow().mounted(&name);
    match mounted {
        Some(path) => stat::stat_of(vm, &path, Links::Follow, true),
        None => stat_of(vm, &archive.borrow(), &name),
    }
}

fn list(vm: &mut Vm, url: &[u8]) -> Outcome<Vec<Str>> {
    let (archive, name) = find(vm, url)?;
    let archive = archive.borrow();
    match archive.mounted(&name) {
        Some(path) if !phpr_ext_files::basedir::allows(vm, &path) => Err("operation failed".into()),
        Some(path) => {
            let entries = phpr_ext_files::system::as_path(&path).read_dir().map_err(|_| "operation failed")?;
            Ok(entries.flatten().map(|entry| entry.file_name().as_encoded_bytes().into()).collect())
        }
        None if archive.has_directory(&name) => Ok(archive.children_of(&name)),
        None => Err("operation failed".into()),
    }
}

fn rename(archive: &mut Archive, from: &Str, to: &Str) {
    let moved = |name: Str| match below(from, &name) {
        Some(rest) => Str::concat(&[to, b"/", rest]),
        None => {
            if name == *from {
                to.clone()
            } else {
                name
            }
        }
    };
    if from != to {
        archive.entries.shift_remove(to);
    }
    archive.entries =
        std::mem::take(&mut archive.entries).into_iter().map(|(name, entry)| (moved(name), entry)).collect();
}

fn try_change(vm: &mut Vm, url: &[u8], method: &str, argument: Option<&Str>) -> Outcome {
    let (shared, name) = find_writable(vm, url)?;
    let target = argument.filter(|_| method == "rename").map(|to| find(vm, to)).transpose()?;
    let (archive, url) = (&mut *shared.borrow_mut(), Str::new(url));
    let (path, is_directory) = (archive.path.clone(), archive.has_directory(&name));
    let failure = |verb, why| Err(format!("phar error: cannot {verb} directory \"{name}\" in phar \"{path}\", {why}"));
    match (method, target) {
        ("unlink", _) if is_directory || !archive.has(&name) => {
            return Err(format!("unlink of \"{url}\" failed, file does not exist"));
        }
        ("mkdir", _) if is_directory => return failure("create", "directory already exists"),
        ("mkdir", _) if archive.has(&name) => return failure("create", "file already exists"),
        ("mkdir", _) => drop(archive.entries.insert(name, Entry::directory(vm))),
        ("rmdir", _) if !is_directory => return failure("remove", "directory does not exist"),
        ("rmdir", _) if !archive.children_of(&name).is_empty() => return Err("phar error: Directory not empty".into()),
        (_, Some((other, to))) => {
            let refusal = |why| {
                format!("phar error: cannot rename \"{url}\" to \"{}\"{why}", argument.cloned().unwrap_or_default())
            };
            if !std::rc::Rc::ptr_eq(&shared, &other) {
                return Err(refusal(", not within the same phar archive"));
            }
            if !archive.has(&name) || name.is_empty() || to.is_empty() {
                return Err(refusal(" from extracted phar archive, source does not exist"));
            }
            rename(archive, &name, &to);
        }
        _ => drop(archive.entries.shift_remove(&name)),
    }
    archive.commit(vm)
}

fn change(vm: &mut Vm, url: &[u8], method: &str, arguments: &[Value]) -> Option<bool> {
    matches!(method, "unlink" | "rename" | "mkdir" | "rmdir").then(|| {
        let outcome = try_change(vm, url, method, arguments.first().and_then(Value::as_str));
        outcome.map_err(|why| vm.function_warning(why)).is_ok()
    })
}
