//! Listing directories.

use std::io;

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_engine::runtime::ErrorLevel;

use crate::backend::user::Instance;
use crate::backend::{Backend, Chunk};
use crate::context;
use crate::protocol::Protocol;
use crate::stream::{self, Stream, with_stream};
use crate::system::{as_path, reason, refuse_nul, text_of};
use crate::wrapper::{self, Wrapper};

pub const SCANDIR_SORT_ASCENDING: i64 = 0;
pub const SCANDIR_SORT_DESCENDING: i64 = 1;
pub const SCANDIR_SORT_NONE: i64 = 2;

pub fn entries_of(path: &[u8]) -> io::Result<Vec<Str>> {
    let Some(bundled) = crate::bundle::names_in(path) else { return entries_on_disk(path) };
    let mut names = entries_on_disk(path).unwrap_or_else(|_| vec![".".into(), "..".into()]);
    names.retain(|name| bundled.binary_search_by(|other| other[..].cmp(name)).is_err());
    names.extend(bundled);
    Ok(names)
}

fn entries_on_disk(path: &[u8]) -> io::Result<Vec<Str>> {
    let names = as_path(path).read_dir()?.map(|entry| entry.map(|entry| text_of(entry.file_name())));
    [".", ".."].into_iter().map(|name| Ok(name.into())).chain(names).collect()
}

enum Listing {
    Plain { path: Str, names: std::vec::IntoIter<Str> },
    Provided { names: Vec<Str>, next: usize },
    User(Instance),
}

/// A directory's handle is a stream that can only be rewound.
impl Backend for Listing {
    fn name(&self) -> &'static str {
        if self.object().is_some() { "user-space-dir" } else { "dir" }
    }

    fn read(&mut self, _vm: &mut Vm, _into: &mut [u8]) -> Option<Chunk> {
        None
    }

    fn write(&mut self, vm: &mut Vm, _bytes: &[u8]) -> Option<usize> {
        vm.function_notice("Stream is not writable");
        None
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&mut self, vm: &mut Vm, _to: io::SeekFrom) -> Option<u64> {
        self.rewind(vm);
        Some(0)
    }

    fn object(&self) -> Option<&Object> {
        if let Listing::User(instance) = self { Some(&instance.0) } else { None }
    }

    fn close(&mut self, vm: &mut Vm) -> i64 {
        if let Listing::User(instance) = self {
            instance.try_call(vm, "dir_closedir", &[]);
        }
        0
    }
}

fn listing_of(stream: &mut Stream) -> Option<&mut Listing> {
    (&mut *stream.backend as &mut dyn std::any::Any).downcast_mut()
}

pub fn is_directory(handle: &Resource) -> bool {
    stream::inspect(handle, |stream| listing_of(stream).is_some()) == Some(true)
}

impl Listing {
    /// The error, which has been reported, is the system's if it gave one.
    fn open(vm: &mut Vm, path: &[u8], context: &Resource) -> std::result::Result<Listing, Option<io::Error>> {
        let opened = match wrapper::locate(vm, path) {
            Some((Wrapper::File, local)) if !crate::basedir::allows(vm, local) => {
                Err(("Operation not permitted".into(), Some(nix::Error::EPERM.into())))
            }
            Some((Wrapper::File, local)) => {
                let path = std::path::absolute(as_path(local)).map_or(local.into(), text_of);
                let names = entries_of(local).map_err(|error| (reason(&error), Some(error)));
                names.map(|names| Listing::Plain { path, names: names.into_iter() })
            }
            Some((Wrapper::User { class, .. }, _)) => {
                let instance =
                    wrapper::open_instance(vm, class, Some(context), "dir_opendir", &[path.into(), 0.into()]);
                instance.map(Listing::User).map_err(|why| (why, None))
            }
            Some((Wrapper::Provided(Protocol { tree: Some(tree), .. }), _)) => {
                (tree.list)(vm, path).map(|names| Listing::Provided { names, next: 0 }).map_err(|why| (why, None))
            }
            _ => Err(("not implemented".into(), None)),
        };
        opened.map_err(|(why, error)| {
            if vm.check().is_ok() {
                vm.raise_in_function(ErrorLevel::WARNING, path, format_args!("Failed to open directory: {why}"));
            }
            error
        })
    }

    fn next(&mut self, vm: &mut Vm) -> Option<Str> {
        match self {
            Listing::Plain { names, .. } => names.next(),
            Listing::Provided { names, next } => names.get(*next).cloned().inspect(|_| *next += 1),
            Listing::User(instance) => {
                let answer = instance.call(vm, "dir_readdir", &[]).filter(|answer| answer.as_bool().is_none())?;
                vm.to_str(&answer).ok()
            }
        }
    }

    fn rewind(&mut self, vm: &mut Vm) {
        match self {
            Listing::Plain { path, names } => *names = entries_of(path).unwrap_or_default().into_iter(),
            Listing::Provided { next, .. } => *next = 0,
            Listing::User(instance) => drop(instance.try_call(vm, "dir_rewinddir", &[])),
        }
    }
}

/// What the functions act on when they are given no handle.
#[derive(Default)]
struct LastOpened(Option<Resource>);

fn handle_of(vm: &mut Vm, given: Option<&Resource>) -> Result<Resource> {
    if given.is_none() {
        vm.function_deprecated(
            "Passing null is deprecated, instead the last opened directory stream should be provided",
        );
    }
    match given.cloned().or_else(|| vm.state::<LastOpened>().0.clone()) {
        Some(handle) if is_directory(&handle) => Ok(handle),
        Some(handle) if handle.is_closed() => Err(vm.argument_type_error(1, "must be an open stream resource")),
        Some(_) => Err(vm.argument_type_error(1, "must be a valid Directory resource")),
        None => Err(vm.type_error("No resource supplied")),
    }
}

fn with_listing<T: Default>(vm: &mut Vm, handle: &Resource, action: fn(&mut Listing, &mut Vm) -> T) -> Result<T> {
    with_stream(vm, handle, |vm, stream| listing_of(stream).map(|listing| action(listing, vm)).unwrap_or_default())
}

fn close(vm: &mut Vm, handle: &Resource) -> Result {
    stream::close(vm, handle)?;
    vm.state::<LastOpened>().0.take_if(|last| last.is_same(handle));
    Ok(())
}

#[php_function(returns = "")]
fn opendir(vm: &mut Vm, directory: &[u8], context: Option<&Resource>) -> Result<Value> {
    refuse_nul(vm, 1, directory)?;
    let context = context::chosen(vm, context)?;
    let listing = (!directory.is_empty()).then(|| Listing::open(vm, directory, &context).ok()).flatten();
    let Some(listing) = listing else { return vm.check().map(|()| Value::FALSE) };
    let label = wrapper::locate(vm, directory).map(|(wrapper, _)| wrapper.label());
    let mode: &[u8] = if listing.object().is_some() { b"rb" } else { b"r" };
    let handle = Stream::new(listing, label, mode).into_resource(vm);
    Ok(Value::from(&*vm.state::<LastOpened>().0.insert(handle)))
}

#[php_function]
fn readdir(vm: &mut Vm, dir_handle: Option<&Resource>) -> Result<OrFalse<Str>> {
    handle_of(vm, dir_handle).and_then(|handle| with_listing(vm, &handle, Listing::next))
}

#[php_function]
fn rewinddir(vm: &mut Vm, dir_handle: Option<&Resource>) -> Result {
    handle_of(vm, dir_handle).and_then(|handle| with_listing(vm, &handle, Listing::rewind))
}

#[php_function]
fn closedir(vm: &mut Vm, dir_handle: Option<&Resource>) -> Result {
    handle_of(vm, dir_handle).and_then(|handle| close(vm, &handle))
}

#[php_function]
fn scandir(
    vm: &mut Vm,
    directory: &[u8],
    #[default(SCANDIR_SORT_ASCENDING)]
    #[constant("SCANDIR_SORT_ASCENDING")]
    sorting_order: i64,
    context: Option<&Resource>,
) -> Result<OrFalse<Array>> {
    refuse_nul(vm, 1, directory)?;
    if directory.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    let context = context::chosen(vm, context)?;
    let mut listing = match Listing::open(vm, directory, &context) {
        Ok(listing) => listing,
        Err(error) => {
            let error = error.unwrap_or(io::Error::from_raw_os_error(0));
            vm.function_warning(format_args!("(errno {}): {}", error.raw_os_error().unwrap_or(0), reason(&error)));
            return Ok(None);
        }
    };
    let mut names: Vec<Str> = std::iter::from_fn(|| listing.next(vm)).collect();
    listing.close(vm);
    match sorting_order {
        SCANDIR_SORT_NONE => {}
        SCANDIR_SORT_ASCENDING => names.sort_by(|left, right| left[..].cmp(right)),
        _ => names.sort_by(|left, right| right[..].cmp(left)),
    }
    Ok(Some(names.into_iter().collect()))
}

static HANDLERS: ObjectHandlers = ObjectHandlers {
    create: Some(|vm, _| Err(vm.error("Cannot directly construct Directory, use dir() instead"))),
    cloneable: false,
    serializable: false,
    dynamic_properties: false,
    ..ObjectHandlers::DEFAULT
};

pub struct Directory;

#[php_class(final, handlers = HANDLERS)]
#[property(name = "path", ty = "string", readonly)]
#[property(name = "handle", ty = "mixed", readonly)]
impl Directory {
    fn close(vm: &mut Vm, this: &Object) -> Result {
        Self::handle(vm, this).and_then(|handle| close(vm, &handle))
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        Self::handle(vm, this).and_then(|handle| with_listing(vm, &handle, Listing::rewind))
    }

    fn read(vm: &mut Vm, this: &Object) -> Result<OrFalse<Str>> {
        Self::handle(vm, this).and_then(|handle| with_listing(vm, &handle, Listing::next))
    }
}

impl Directory {
    fn handle(vm: &mut Vm, this: &Object) -> Result<Resource> {
        let handle = vm.read_property(this, &static_str!("handle"))?;
        let handle = handle.as_resource().filter(|handle| handle.is_closed() || is_directory(handle));
        let handle = Some(handle.ok_or_else(|| vm.error("Internal directory stream has been altered"))?);
        let handle = handle.filter(|handle| !handle.is_closed());
        handle.cloned().ok_or_else(|| {
            let method = vm.running_function();
            vm.type_error(format_args!("{method}(): cannot use Directory resource after it has been closed"))
        })
    }
}

#[php_function(returns = "Directory|false")]
fn dir(vm: &mut Vm, directory: &[u8], context: Option<&Resource>) -> Result<Value> {
    Ok(match opendir(vm, directory, context)? {
        failed if failed.as_resource().is_none() => failed,
        handle => vm.builtin_class(Directory::CLASS).allocate(&[directory.into(), handle]).into(),
    })
}
