//! `DeflateContext` and `InflateContext`: compressing and expanding piece by piece.

use std::ops::RangeInclusive;

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use crate::codec::{Deflater, Flush, Format, Inflater, Status, Tuning};
use crate::whole::{format_argument, within_memory_limit};

static HANDLERS: ObjectHandlers = ObjectHandlers {
    create: Some(|vm, object| {
        let class = object.class();
        let direction = if *class.name() == "DeflateContext" { "deflate" } else { "inflate" };
        Err(vm.error(format_args!("Cannot directly construct {class}, use {direction}_init() instead")))
    }),
    compare: Some(|_, _, _| Ok(None)),
    cloneable: false,
    serializable: false,
    dynamic_properties: false,
    ..ObjectHandlers::DEFAULT
};

pub struct DeflateContext(Deflater);

impl NativeData for DeflateContext {}

#[php_class(final, handlers = HANDLERS)]
impl DeflateContext {}

pub struct InflateContext {
    inflater: Inflater,
    /// Kept until the data asks for it.
    dictionary: Vec<u8>,
    status: Status,
}

impl NativeData for InflateContext {}

#[php_class(final, handlers = HANDLERS)]
impl InflateContext {}

fn dictionary_option(vm: &mut Vm, options: &Array) -> Result<Vec<u8>> {
    let Some(option) = options.get_named("dictionary").map(Value::copied) else { return Ok(Vec::new()) };
    let words = match option.view() {
        View::Str(text) => return Ok(text.to_vec()),
        View::Array(words) => words,
        _ => {
            let given = ops::value_name(&option);
            let message = format_args!("must be of type zero-terminated string or array, {given} given");
            return Err(vm.argument_type_error(2, message));
        }
    };
    let mut dictionary = Vec::new();
    for word in words.values() {
        match &vm.to_str(word)?[..] {
            [] => return Err(vm.argument_error(2, "must not contain empty strings")),
            word if word.contains(&0) => return Err(vm.argument_error(2, "must not contain strings with null bytes")),
            word => dictionary.extend(word.iter().chain(&[0])),
        }
    }
    Ok(dictionary)
}

fn number_option(vm: &mut Vm, options: &Array, name: &str, default: i32) -> i64 {
    options.get_named(name).map_or(default.into(), |value| vm.to_int(value))
}

fn ranged_option(vm: &mut Vm, options: &Array, name: &str, default: i32, range: RangeInclusive<i64>) -> Result<i32> {
    let (number, least, most) = (number_option(vm, options, name, default), range.start(), range.end());
    if !range.contains(&number) {
        return Err(
            vm.value_error(format_args!("deflate_init(): \"{name}\" option must be between {least} and {most}"))
        );
    }
    Ok(number as i32)
}

fn flush_argument(vm: &mut Vm, flush_mode: i64) -> Result<Flush> {
    const CHOICES: &str = "must be one of ZLIB_NO_FLUSH, ZLIB_PARTIAL_FLUSH, ZLIB_SYNC_FLUSH, ZLIB_FULL_FLUSH, ZLIB_BLOCK, or ZLIB_FINISH";
    Flush::from_constant(flush_mode).ok_or_else(|| vm.argument_error(3, CHOICES))
}

#[php_function(returns = "DeflateContext|false")]
fn deflate_init(
    vm: &mut Vm,
    encoding: i64,
    #[ty("array|object")]
    #[default([])]
    options: &Value,
) -> Result<OrFalse<Object>> {
    let options = vm.to_array(options)?;
    let level = ranged_option(vm, &options, "level", -1, -1..=9)?;
    let memory = ranged_option(vm, &options, "memory", Tuning::USUAL_MEMORY, 1..=9)?;
    let window_bits = ranged_option(vm, &options, "window", 15, 8..=15)?;
    let strategy @ 0..=4 = number_option(vm, &options, "strategy", 0) else {
        return Err(vm.value_error(
            "deflate_init(): \"strategy\" option must be one of ZLIB_FILTERED, ZLIB_HUFFMAN_ONLY, ZLIB_RLE, \
             ZLIB_FIXED, or ZLIB_DEFAULT_STRATEGY",
        ));
    };
    let dictionary = dictionary_option(vm, &options)?;
    let window = format_argument(vm, 1, encoding)?.window_of(window_bits);
    let Some(mut deflater) = Deflater::new(Tuning { level, window, memory, strategy: strategy as i32 }) else {
        vm.function_warning("Failed allocating zlib.deflate context");
        return Ok(None);
    };
    if !dictionary.is_empty() {
        // The gzip format has no place for one, and goes without.
        deflater.set_dictionary(&dictionary);
    }
    let context = vm.builtin_class(DeflateContext::CLASS).allocate(&[]);
    context.set_native(Box::new(DeflateContext(deflater)));
    Ok(Some(context))
}

#[php_function]
fn deflate_add(
    vm: &mut Vm,
    #[ty("DeflateContext")] context: &Object,
    data: &[u8],
    #[default(Flush::Sync as i64)]
    #[constant("ZLIB_SYNC_FLUSH")]
    flush_mode: i64,
) -> Result<OrFalse<Str>> {
    let (flush, mut output) = (flush_argument(vm, flush_mode)?, Vec::new());
    let Some(mut context) = context.native::<DeflateContext>() else { return Ok(None) };
    if (!data.is_empty() || flush == Flush::Finish) && context.0.add(data, flush, &mut output) == Status::END {
        context.0.reset();
    }
    Ok(Some(output.into()))
}

#[php_function(returns = "InflateContext|false")]
fn inflate_init(
    vm: &mut Vm,
    encoding: i64,
    #[ty("array|object")]
    #[default([])]
    options: &Value,
) -> Result<OrFalse<Object>> {
    let options = vm.to_array(options)?;
    let window_bits = number_option(vm, &options, "window", 15);
    if !(8..=15).contains(&window_bits) {
        return Err(vm.value_error(format_args!("zlib window size (logarithm) ({window_bits}) must be within 8..15")));
    }
    let dictionary = dictionary_option(vm, &options)?;
    let format = Format::from_constant(encoding).ok_or_else(|| {
        vm.value_error("Encoding mode must be ZLIB_ENCODING_RAW, ZLIB_ENCODING_GZIP or ZLIB_ENCODING_DEFLATE")
    })?;
    let Some(mut inflater) = Inflater::new(format.window_of(window_bits as i32)) else {
        vm.function_warning("Failed allocating zlib.inflate context");
        return Ok(None);
    };
    if format == Format::Raw && !dictionary.is_empty() {
        inflater.set_dictionary(&dictionary);
    }
    let context = vm.builtin_class(InflateContext::CLASS).allocate(&[]);
    context.set_native(Box::new(InflateContext { inflater, dictionary, status: Status::OK }));
    Ok(Some(context))
}

impl InflateContext {
    /// The error is the warning to give.
    fn add(&mut self, vm: &mut Vm, mut data: &[u8], flush: Flush) -> std::result::Result<Vec<u8>, String> {
        if self.status == Status::END {
            self.status = Status::OK;
            self.inflater.reset();
        }
        let mut output = Vec::new();
        if data.is_empty() && flush != Flush::Finish {
            return Ok(output);
        }
        loop {
            self.status = self.inflater.add(&mut data, flush, &mut output, within_memory_limit(vm));
            let complaint = match self.status {
                Status::OK | Status::END | Status::STALLED => return Ok(output),
                Status::NEEDS_DICTIONARY if self.dictionary.is_empty() => {
                    "Inflating this data requires a preset dictionary, please specify it in the options array of \
                     inflate_init()"
                }
                Status::NEEDS_DICTIONARY => match self.inflater.set_dictionary(&std::mem::take(&mut self.dictionary)) {
                    Status::OK => continue,
                    _ => "Dictionary does not match expected dictionary (incorrect adler32 hash)",
                },
                status => return Err(status.to_string()),
            };
            return Err(complaint.into());
        }
    }
}

#[php_function]
fn inflate_add(
    vm: &mut Vm,
    #[ty("InflateContext")] context: &Object,
    data: &[u8],
    #[default(Flush::Sync as i64)]
    #[constant("ZLIB_SYNC_FLUSH")]
    flush_mode: i64,
) -> Result<OrFalse<Str>> {
    let flush = flush_argument(vm, flush_mode)?;
    let outcome = context.native::<InflateContext>().map(|mut context| context.add(vm, data, flush));
    vm.check()?;
    Ok(outcome.and_then(|outcome| outcome.map(Str::from).map_err(|complaint| vm.function_warning(complaint)).ok()))
}

#[php_function]
fn inflate_get_status(#[ty("InflateContext")] context: &Object) -> i64 {
    context.native::<InflateContext>().map_or(0, |context| context.status.0.into())
}

#[php_function]
fn inflate_get_read_len(#[ty("InflateContext")] context: &Object) -> usize {
    context.native::<InflateContext>().map_or(0, |context| context.inflater.bytes_read())
}
