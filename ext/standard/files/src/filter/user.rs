//! Filters that are classes of the script's, and the buckets in which they get their bytes.

use std::collections::VecDeque;

use phpr_engine::prelude::*;
use phpr_engine::value::ResourceData;

use super::{Filter, Flush};
use crate::backend::user::Instance;
use crate::system::wrong_resource;

pub const PSFS_ERR_FATAL: i64 = 0;
pub const PSFS_FEED_ME: i64 = 1;
pub const PSFS_PASS_ON: i64 = 2;

const UNPROCESSED: &str = "Unprocessed filter buckets remaining on input brigade";

/// The stream whose filters may be running, for their `stream` property.
#[derive(Default)]
struct CurrentStream(Option<Resource>);

pub fn current_stream(vm: &mut Vm) -> Option<Resource> {
    vm.state::<CurrentStream>().0.clone()
}

pub fn exchange_current_stream(vm: &mut Vm, stream: Option<Resource>) -> Option<Resource> {
    std::mem::replace(&mut vm.state::<CurrentStream>().0, stream)
}

#[derive(Default)]
struct Brigade(VecDeque<Str>);

impl ResourceData for Brigade {
    fn type_name(&self) -> &'static str {
        "userfilter.bucket brigade"
    }
}

/// A bucket's bytes are in its object's `data`.
struct Bucket;

impl ResourceData for Bucket {
    fn type_name(&self) -> &'static str {
        "userfilter.bucket"
    }
}

struct UserFilter(Instance);

pub fn create(vm: &mut Vm, class_name: &Str, name: &Str, params: Option<&Value>) -> Option<Box<dyn Filter>> {
    let Some(class) = vm.find_class(class_name).ok()? else {
        vm.function_warning(format_args!(
            "User-filter \"{name}\" requires class \"{class_name}\", but that class is not defined"
        ));
        return None;
    };
    let instance = Instance(vm.instantiate(class).ok()?);
    vm.write_property(&instance.0, &static_str!("filtername"), name.into()).ok()?;
    params.map_or(Ok(()), |params| vm.write_property(&instance.0, &static_str!("params"), params.clone())).ok()?;
    let refuses = instance.try_call(vm, "onCreate", &[]).is_some_and(|answer| answer.as_bool() == Some(false));
    (!refuses).then(|| Box::new(UserFilter(instance)) as _)
}

impl UserFilter {
    /// The property is set only while the filter runs, or the stream would own itself.
    fn show_stream(&self, vm: &mut Vm, stream: Value) -> Option<()> {
        let (object, name) = (&self.0.0, static_str!("stream"));
        let is_declared = object.class().properties.contains_key(&name)
            || object.with_dynamic_properties(|all| all.get(&name).is_some());
        if is_declared {
            vm.write_property_in(object, &name, stream, Some(object.class())).ok().map(drop)
        } else {
            Some(())
        }
    }
}

impl Filter for UserFilter {
    fn apply(&mut self, vm: &mut Vm, input: Vec<u8>, flush: Flush) -> Option<Vec<u8>> {
        let incoming =
            Resource::new(Brigade(Some(Str::from(input)).into_iter().filter(|bytes| !bytes.is_empty()).collect()));
        let outgoing = Resource::new(Brigade::default());
        let args =
            [Value::from(&incoming), Value::from(&outgoing), Ref::new(0.into()).into(), (flush == Flush::Close).into()];
        // A stream that is being released, or that one function opens and closes, has no resource of its own.
        let stream = current_stream(vm).unwrap_or_else(|| Resource::new(Bucket));
        if self.show_stream(vm, stream.into()).is_none() {
            if !incoming.data::<Brigade>()?.0.is_empty() {
                vm.function_warning(UNPROCESSED);
            }
            return None;
        }
        let answer = self.0.try_call(vm, "filter", &args);
        self.show_stream(vm, Value::NULL)?;
        if answer.is_none() {
            vm.function_warning("Failed to call filter function");
        }
        if !incoming.data::<Brigade>()?.0.is_empty() && vm.check().is_ok() {
            vm.function_warning(UNPROCESSED);
        }
        match vm.to_int(&answer?) {
            PSFS_PASS_ON => {
                Some(outgoing.data::<Brigade>()?.0.iter().flat_map(|bytes| bytes.iter().copied()).collect())
            }
            PSFS_FEED_ME => Some(Vec::new()),
            _ => None,
        }
    }

    fn runs_code(&self) -> bool {
        true
    }

    fn close(&mut self, vm: &mut Vm) {
        self.0.try_call(vm, "onClose", &[]);
    }
}

pub struct UserFilterBase;

#[php_class(name = "php_user_filter")]
#[property(name = "filtername", ty = "string", default = "")]
#[property(name = "params", ty = "mixed", default = "")]
#[property(name = "stream", default = null)]
impl UserFilterBase {
    fn filter(_this: &Object, _in: &Resource, _out: &Resource, _consumed: &Ref, _closing: bool) -> i64 {
        PSFS_ERR_FATAL
    }

    fn on_create(_this: &Object) -> bool {
        true
    }

    fn on_close(_this: &Object) {}
}

pub struct StreamBucket;

#[php_class(final)]
#[property(name = "bucket", default = null)]
#[property(name = "data", ty = "string")]
#[property(name = "datalen", ty = "int")]
#[property(name = "dataLength", ty = "int")]
impl StreamBucket {}

fn bucket_of(vm: &mut Vm, data: &Str) -> Object {
    let slots = [Resource::new(Bucket).into(), data.into(), data.len().into(), data.len().into()];
    vm.builtin_class(StreamBucket::CLASS).allocate(&slots)
}

fn with_brigade<T>(vm: &mut Vm, brigade: &Resource, action: impl FnOnce(&mut VecDeque<Str>) -> T) -> Result<T> {
    let found = brigade.data::<Brigade>().map(|mut brigade| action(&mut brigade.0));
    found.ok_or_else(|| wrong_resource(vm, "userfilter.bucket brigade"))
}

#[php_function(returns = "?StreamBucket")]
fn stream_bucket_make_writeable(vm: &mut Vm, brigade: &Resource) -> Result<Option<Object>> {
    Ok(with_brigade(vm, brigade, VecDeque::pop_front)?.map(|data| bucket_of(vm, &data)))
}

#[php_function(returns = "StreamBucket")]
fn stream_bucket_new(vm: &mut Vm, _stream: &Resource, buffer: &Str) -> Object {
    bucket_of(vm, buffer)
}

fn data_of(vm: &mut Vm, bucket: &Object) -> Result<Str> {
    vm.read_property(bucket, &static_str!("data")).and_then(|data| vm.to_str(&data))
}

#[php_function]
fn stream_bucket_append(vm: &mut Vm, brigade: &Resource, #[ty("StreamBucket")] bucket: &Object) -> Result {
    data_of(vm, bucket).and_then(|data| with_brigade(vm, brigade, |buckets| buckets.push_back(data)))
}

#[php_function]
fn stream_bucket_prepend(vm: &mut Vm, brigade: &Resource, #[ty("StreamBucket")] bucket: &Object) -> Result {
    data_of(vm, bucket).and_then(|data| with_brigade(vm, brigade, |buckets| buckets.push_front(data)))
}
