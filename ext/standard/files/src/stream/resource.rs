//! Streams as resources, and their closing.
//!
//! Dropping a value runs no PHP code, yet closing a stream may have to: a wrapper's or a filter's. Such a stream's
//! resource hands it, when released, to a hidden object whose destructor closes it.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_engine::value::ResourceData;

use super::Stream;

type Shared = Rc<RefCell<Stream>>;

struct Handle {
    stream: Shared,
    /// Set if dropping the stream is not enough to close it.
    closer: Option<&'static Class>,
}

impl ResourceData for Handle {
    fn type_name(&self) -> &'static str {
        "stream"
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(class) = self.closer {
            class.allocate(&[]).set_native(Box::new(Released(self.stream.clone())));
        }
    }
}

struct Released(Shared);

impl NativeData for Released {}

static CLOSER_HANDLERS: ObjectHandlers = ObjectHandlers {
    destruct: Some(|vm, closer| {
        if let Some(stream) = closer.native::<Released>().map(|released| released.0.clone()) {
            close_shared(vm, &stream);
        }
        vm.check()
    }),
    ..ObjectHandlers::DEFAULT
};

struct StreamCloser;

#[php_class(final, handlers = CLOSER_HANDLERS)]
impl StreamCloser {}

/// The streams that must be closed even if the script never lets go of them.
#[derive(Default)]
struct Unclosed(Vec<Weak<RefCell<Stream>>>);

fn close_shared(vm: &mut Vm, stream: &Shared) -> i64 {
    vm.state::<Unclosed>().0.retain(|other| other.as_ptr() != Rc::as_ptr(stream));
    stream.try_borrow_mut().map_or(0, |mut stream| stream.close(vm))
}

pub fn close_all(vm: &mut Vm) {
    while let Some(stream) = vm.state::<Unclosed>().0.pop() {
        stream.upgrade().map(|stream| close_shared(vm, &stream));
    }
}

/// Makes sure that [`Stream::close`] runs.
pub fn close_when_released(vm: &mut Vm, resource: &Resource) {
    if let Some(mut handle) = resource.data::<Handle>().filter(|handle| handle.closer.is_none()) {
        handle.closer = Some(vm.builtin_class(StreamCloser::CLASS));
        vm.state::<Unclosed>().0.push(Rc::downgrade(&handle.stream));
    }
}

impl Stream {
    /// For the standard streams, which come before any other resource.
    pub fn into_bare_resource(self) -> Resource {
        Resource::new(Handle { stream: Rc::new(RefCell::new(self)), closer: None })
    }

    pub fn must_be_closed(&self) -> bool {
        self.backend.must_be_closed() || !self.read_filters.is_empty() || !self.write_filters.is_empty()
    }

    pub fn into_resource(mut self, vm: &mut Vm) -> Resource {
        self.line_ending.take_if(|_| vm.ini_bool("auto_detect_line_endings"));
        crate::wrapper::standard_streams(vm);
        let must_be_closed = self.must_be_closed();
        let resource = self.into_bare_resource();
        if must_be_closed {
            close_when_released(vm, &resource);
        }
        resource
    }
}

fn shared(vm: &mut Vm, resource: &Resource) -> Result<Shared> {
    let stream = resource.data::<Handle>().map(|handle| handle.stream.clone());
    stream.ok_or_else(|| vm.argument_type_error(1, "must be an open stream resource"))
}

/// The streams whose filters are running, each with its resource.
#[derive(Default)]
struct Lent(Vec<(Resource, Shared)>);

/// Lets the script reach `stream`, which is in use, for as long as `run` takes.
pub(super) fn lend<T>(vm: &mut Vm, stream: &mut Stream, run: impl FnOnce(&mut Vm) -> T) -> T {
    let Some(resource) = crate::filter::user::current_stream(vm) else { return run(vm) };
    let stand_in = Rc::new(RefCell::new(Stream::new(crate::backend::memory::Output, None, b"")));
    std::mem::swap(stream, &mut stand_in.borrow_mut());
    vm.state::<Lent>().0.push((resource, stand_in.clone()));
    let outcome = run(vm);
    vm.state::<Lent>().0.retain(|(_, lent)| !Rc::ptr_eq(lent, &stand_in));
    // A fiber that is suspended inside a call on it keeps it.
    if let Ok(mut lent) = stand_in.try_borrow_mut() {
        std::mem::swap(stream, &mut lent);
    }
    outcome
}

#[cold]
fn lent_for(vm: &mut Vm, resource: &Resource) -> Option<Shared> {
    vm.state::<Lent>().0.iter().rfind(|(owner, _)| owner.is_same(resource)).map(|(_, stream)| stream.clone())
}

fn busy(vm: &mut Vm) -> Throw {
    vm.error("A stream cannot be used by its own wrapper")
}

#[inline]
pub fn with_stream<T>(vm: &mut Vm, resource: &Resource, action: impl FnOnce(&mut Vm, &mut Stream) -> T) -> Result<T> {
    let mut stream = shared(vm, resource)?;
    if stream.try_borrow_mut().is_err() {
        stream = lent_for(vm, resource).unwrap_or(stream);
    }
    let mut stream = stream.try_borrow_mut().map_err(|_| busy(vm))?;
    let has_filters = !stream.read_filters.is_empty() || !stream.write_filters.is_empty();
    let outer = has_filters.then(|| crate::filter::user::exchange_current_stream(vm, Some(resource.clone())));
    let outcome = action(vm, &mut stream);
    outer.map(|outer| crate::filter::user::exchange_current_stream(vm, outer));
    vm.check().map(|()| outcome)
}

/// Looks at a resource, if it is an open stream that is not in use.
pub fn inspect<T>(resource: &Resource, look: impl FnOnce(&mut Stream) -> T) -> Option<T> {
    WeakStream::new(resource).with(look)
}

pub fn refuse_closing(vm: &mut Vm) {
    vm.function_warning("cannot close the provided stream, as it must not be manually closed");
}

/// Returns a process's exit status, or zero; `None`, after a warning, if the stream is in use.
pub fn close(vm: &mut Vm, resource: &Resource) -> Result<Option<i64>> {
    let stream = shared(vm, resource)?;
    if stream.try_borrow_mut().is_err() {
        refuse_closing(vm);
        return Ok(None);
    }
    if let Some(mut handle) = resource.data::<Handle>() {
        handle.closer = None;
    }
    let outer = crate::filter::user::exchange_current_stream(vm, Some(resource.clone()));
    let status = close_shared(vm, &stream);
    crate::filter::user::exchange_current_stream(vm, outer);
    resource.close();
    vm.check().map(|()| Some(status))
}

/// Leads to a stream without keeping it open.
#[derive(Clone)]
pub struct WeakStream(Weak<RefCell<Stream>>);

impl WeakStream {
    pub fn new(resource: &Resource) -> WeakStream {
        WeakStream(resource.data::<Handle>().map(|handle| Rc::downgrade(&handle.stream)).unwrap_or_default())
    }

    /// `None` if the stream is closed or in use.
    pub fn with<T>(&self, action: impl FnOnce(&mut Stream) -> T) -> Option<T> {
        let stream = self.0.upgrade()?;
        let mut stream = stream.try_borrow_mut().ok()?;
        Some(action(&mut stream))
    }
}
