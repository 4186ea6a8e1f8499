//! Compressing the response: `ob_gzhandler` and `zlib.output_compression`.

use phpr_engine::prelude::*;
use phpr_engine::runtime::{Layer, LayerFlags, Phase, parse_quantity, parse_switch};
use phpr_ext_runtime::headers;

use crate::codec::{Deflater, Flush, Format, Tuning};

const LAYER_NAME: &str = "zlib output compression";
const DEFAULT_CHUNK_SIZE: usize = 1 << 14;

#[derive(Default)]
struct Compression {
    /// What the client accepts, once that has been asked and found.
    format: Option<Format>,
    deflater: Option<Deflater>,
    has_sent_bytes: bool,
}

fn accepted_format(vm: &mut Vm) -> Option<Format> {
    if let known @ Some(_) = vm.state::<Compression>().format {
        return known;
    }
    let server = vm.global(&static_str!("_SERVER"))?.into_target().into_array()?;
    let accepted = server.get_named("HTTP_ACCEPT_ENCODING")?.target().as_str()?;
    let names = |format: &Format| memchr::memmem::find(accepted, coding_name(*format).as_bytes()).is_some();
    vm.state::<Compression>().format = [Format::Gzip, Format::Zlib].into_iter().find(names);
    vm.state::<Compression>().format
}

fn coding_name(format: Format) -> &'static str {
    if format == Format::Gzip { "gzip" } else { "deflate" }
}

/// Tells whether the client could still be told.
fn announce(vm: &mut Vm, format: Option<Format>) -> bool {
    if vm.runtime.output.started_at.is_some() {
        return false;
    }
    if let Some(format) = format {
        headers::header(vm, format!("Content-Encoding: {}", coding_name(format)).as_bytes(), true, 0);
    }
    headers::header(vm, b"Vary: Accept-Encoding", false, 0);
    true
}

/// `None` passes the output on as it is, from now on.
fn compress(vm: &mut Vm, data: &[u8], phase: Phase) -> Option<Str> {
    let is_called_directly = !vm.is_in_output_handler();
    let Some(format) = accepted_format(vm) else {
        if phase.contains(Phase::START) && !phase.contains(Phase::CLEAN | Phase::FINAL) && !is_called_directly {
            announce(vm, None);
        }
        return None;
    };
    if phase.intersects(Phase::START | Phase::CLEAN) || vm.state::<Compression>().deflater.is_none() {
        let level = vm.ini_int("zlib.output_compression_level") as i32;
        let compression = vm.state::<Compression>();
        if phase.contains(Phase::START) || !compression.has_sent_bytes {
            (compression.deflater, compression.has_sent_bytes) = (Deflater::new(Tuning::new(format, level)), false);
        }
    }
    if phase.contains(Phase::CLEAN) {
        return Some(Str::empty());
    }
    if !std::mem::replace(&mut vm.state::<Compression>().has_sent_bytes, true) {
        // A script that gives the length has counted the bytes before compression.
        let is_length_given = headers::header_value(vm, b"Content-Length").is_some();
        if (is_length_given || !announce(vm, Some(format))) && !is_called_directly {
            return None;
        }
        if let Some(layer) = vm.runtime.output.layers.iter_mut().rfind(|layer| is_compressing(layer)) {
            layer.flags.remove(LayerFlags::CLEANABLE | LayerFlags::REMOVABLE);
        }
    }
    let flush = match phase {
        _ if phase.contains(Phase::FINAL) => Flush::Finish,
        _ if phase.contains(Phase::FLUSH) => Flush::Full,
        _ => Flush::Sync,
    };
    let mut output = Vec::new();
    vm.state::<Compression>().deflater.as_mut()?.add(data, flush, &mut output);
    Some(output.into())
}

fn is_compressing(layer: &Layer) -> bool {
    layer.name == LAYER_NAME || layer.name == "ob_gzhandler"
}

#[php_function]
fn ob_gzhandler(vm: &mut Vm, data: &[u8], flags: i64) -> OrFalse<Str> {
    // The two would share one stream, and no client expects a body that is compressed twice.
    if vm.runtime.output.layers.iter().filter(|layer| is_compressing(layer)).count() > 1 {
        return None;
    }
    compress(vm, data, Phase::from_bits_truncate(flags))
}

/// Holds the handler of the layer that the setting starts, which scripts cannot name.
struct OutputCompression;

#[php_class(final)]
impl OutputCompression {
    fn handle(vm: &mut Vm, data: &[u8], flags: i64) -> OrFalse<Str> {
        let is_still_wanted =
            vm.ini("zlib.output_compression").is_some_and(|setting| chunk_size_for(&setting).is_some());
        is_still_wanted.then(|| compress(vm, data, Phase::from_bits_truncate(flags))).flatten()
    }
}

#[php_function]
fn zlib_get_coding_type(vm: &mut Vm) -> OrFalse<&'static str> {
    vm.state::<Compression>().format.map(coding_name)
}

/// `None` if the setting is off.
fn chunk_size_for(setting: &[u8]) -> Option<usize> {
    match parse_quantity(setting).0 {
        size @ 2.. => Some(size as usize),
        _ => parse_switch(setting).then_some(DEFAULT_CHUNK_SIZE),
    }
}

fn start(vm: &mut Vm, setting: &[u8]) -> Result {
    let Some(chunk_size) = chunk_size_for(setting) else { return Ok(()) };
    if accepted_format(vm).is_none() || vm.runtime.output.layers.iter().any(is_compressing) {
        return Ok(());
    }
    let class = vm.builtin_class(OutputCompression::CLASS);
    let this = phpr_engine::frame::class_as_this(class);
    let handler = class.method(&static_str!("handle")).map(|method| Callable::new(method, this));
    vm.push_output_layer(Layer { name: LAYER_NAME.into(), handler, ..Layer::plain(chunk_size, LayerFlags::STANDARD) })?;
    match vm.ini("zlib.output_handler").filter(|name| !name.is_empty()) {
        Some(name) => vm.call_on_behalf("ob_start", &[name.into(), chunk_size.into()]).map(drop),
        None => Ok(()),
    }
}

pub fn start_request(vm: &mut Vm) -> Result {
    let setting = vm.ini("zlib.output_compression").unwrap_or_default();
    start(vm, &setting)
}

/// Warns if it is too late for the setting to change.
pub fn precedes_output(vm: &mut Vm, setting: &str) -> bool {
    if vm.runtime.output.started_at.is_some() {
        vm.function_warning(format_args!("Cannot change {setting} - headers already sent"));
    }
    vm.runtime.output.started_at.is_none()
}

pub fn accepts_compression(vm: &mut Vm, setting: &Str) -> bool {
    vm.runtime.settings.is_starting || (precedes_output(vm, "zlib.output_compression") && start(vm, setting).is_ok())
}
