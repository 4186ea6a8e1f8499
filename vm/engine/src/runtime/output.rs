//! Output, and the stack of buffers that `ob_start` puts before the host.

use alloc::vec::Vec;
use core::mem;

use bitflags::bitflags;
use phpr_value::{Str, StrBuf, static_str};

use super::ErrorLevel;
use crate::{Callable, Result, Throw, Vm};

bitflags! {
    /// Why a handler is called; none of these for a full chunk.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Phase: i64 {
        const START = 1;
        const CLEAN = 2;
        const FLUSH = 4;
        const FINAL = 8;
    }

    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct LayerFlags: i64 {
        const CLEANABLE = 0x10;
        const FLUSHABLE = 0x20;
        const REMOVABLE = 0x40;
        const STARTED = 0x1000;
        const DISABLED = 0x2000;
        const PROCESSED = 0x4000;
    }
}

impl LayerFlags {
    pub const STANDARD: Self = Self::CLEANABLE.union(Self::FLUSHABLE).union(Self::REMOVABLE);
}

pub struct Layer {
    pub name: Str,
    pub handler: Option<Callable>,
    /// The buffer is passed on when it holds this much; zero for never.
    pub chunk_size: usize,
    pub flags: LayerFlags,
    pub buffer: StrBuf,
}

impl Layer {
    /// A layer with no handler.
    pub fn plain(chunk_size: usize, flags: LayerFlags) -> Layer {
        Layer { name: static_str!("default output handler"), handler: None, chunk_size, flags, buffer: StrBuf::new() }
    }
}

/// Provided by the extension that keeps the response's headers.
pub struct ResponseHooks {
    /// Output is about to start, and the script has yet to be told.
    pub complete: fn(&mut Vm),
    /// The headers are final.
    pub send: fn(&mut Vm),
    /// There has been a fatal error before any output.
    pub fail: fn(&mut Vm),
}

#[derive(Default)]
pub struct Output {
    /// The innermost last.
    pub layers: Vec<Layer>,
    /// Where the first byte that reached the host came from.
    pub started_at: Option<(Str, u32)>,
    /// Runs just before that.
    pub before_first_byte: Option<Callable>,
    /// While a handler runs: whether it has written anything, all of which is dropped.
    handler_wrote: Option<bool>,
}

impl Vm {
    #[inline]
    pub fn echo(&mut self, bytes: &[u8]) {
        if !self.try_echo(bytes) {
            self.write_below(self.runtime.output.layers.len(), bytes);
        }
    }

    /// Writes, unless that could run PHP code or needs to know where the script is.
    #[inline(never)]
    pub fn try_echo(&mut self, bytes: &[u8]) -> bool {
        let output = &mut self.runtime.output;
        match output.layers.last_mut() {
            None if output.started_at.is_some() => self.host.write(bytes),
            Some(Layer { chunk_size, flags, buffer, .. })
                if (*chunk_size == 0 || buffer.len() + bytes.len() < *chunk_size)
                    && !flags.contains(LayerFlags::DISABLED)
                    && output.handler_wrote.is_none() =>
            {
                buffer.append(bytes);
            }
            _ => return false,
        }
        true
    }

    /// Writes through the outermost `depth` layers.
    #[inline(never)]
    fn write_below(&mut self, depth: usize, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        if let Some(wrote) = &mut self.runtime.output.handler_wrote {
            *wrote = true;
            return;
        }
        let mut passed: Option<Str> = None;
        for index in (0..depth).rev() {
            let Some(layer) = self.runtime.output.layers.get_mut(index) else { continue };
            if layer.flags.contains(LayerFlags::DISABLED) {
                continue;
            }
            layer.buffer.append(passed.as_deref().unwrap_or(bytes));
            if layer.chunk_size == 0 || layer.buffer.len() < layer.chunk_size {
                return;
            }
            match self.process_layer(index, Phase::empty()) {
                processed if processed.is_empty() => return,
                processed => passed = Some(processed),
            }
        }
        // A complaint about the settings comes before any request, and so before no headers.
        if self.runtime.output.started_at.is_none() && !self.runtime.settings.is_starting {
            self.start_output();
        }
        self.host.write(passed.as_deref().unwrap_or(bytes));
    }

    /// Notes that headers can no longer be sent.
    #[cold]
    pub fn start_output(&mut self) {
        self.provided::<ResponseHooks>().for_each(|hooks| (hooks.complete)(self));
        if let Some(callback) = self.runtime.output.before_first_byte.take().filter(|_| self.unwinding.is_none()) {
            // What it throws stays pending.
            drop(self.call(&callback, &[]));
        }
        if self.runtime.output.started_at.is_none() {
            let here = self.location().map(|(file, line)| (file.clone(), line));
            self.runtime.output.started_at = Some(here.unwrap_or_default());
            self.provided::<ResponseHooks>().for_each(|hooks| (hooks.send)(self));
        }
    }

    /// Empties a layer through its handler, and returns what comes out.
    fn process_layer(&mut self, index: usize, mut phase: Phase) -> Str {
        let Some(layer) = self.runtime.output.layers.get_mut(index) else { return Str::empty() };
        let contents = mem::take(&mut layer.buffer).finish();
        if layer.flags.contains(LayerFlags::DISABLED) {
            return contents;
        }
        phase.set(Phase::START, !layer.flags.contains(LayerFlags::STARTED));
        let (handler, name) = (layer.handler.clone(), layer.name.clone());
        let (processed, wrote) = match handler {
            None => (Some(contents.clone()), false),
            Some(_) if self.unwinding.is_some() => (None, false),
            Some(handler) => self.run_output_handler(&handler, &contents, phase),
        };
        if let Some(layer) = self.runtime.output.layers.get_mut(index) {
            let outcome = if processed.is_some() { LayerFlags::PROCESSED } else { LayerFlags::DISABLED };
            layer.flags |= LayerFlags::STARTED | outcome;
        }
        if wrote && self.unwinding.is_none() {
            self.complain_of_handler_output(index, &name);
        }
        processed.unwrap_or(contents)
    }

    /// The handler's result, or `None` if it failed; and whether it wrote anything.
    fn run_output_handler(&mut self, handler: &Callable, contents: &Str, phase: Phase) -> (Option<Str>, bool) {
        self.runtime.output.handler_wrote = Some(false);
        let answer = self.call(handler, &[contents.into(), phase.bits().into()]).ok();
        let processed = answer.and_then(|answer| match answer.as_bool() {
            Some(succeeded) => succeeded.then(Str::empty),
            None => self.to_str(&answer).ok(),
        });
        (processed, self.runtime.output.handler_wrote.take() == Some(true))
    }

    /// The layer is bypassed meanwhile, or the complaint would itself call the handler.
    fn complain_of_handler_output(&mut self, index: usize, name: &Str) {
        let Some(layer) = self.runtime.output.layers.get_mut(index) else { return };
        let flags = layer.flags;
        layer.flags |= LayerFlags::DISABLED;
        self.function_deprecated(format_args!("Producing output from user output handler {name} is deprecated"));
        if let Some(layer) = self.runtime.output.layers.get_mut(index) {
            layer.flags = flags;
        }
    }

    /// Makes sure that a fatal error's text is seen, whatever was collecting output.
    pub(super) fn discard_output_layers(&mut self) {
        self.runtime.output.layers.clear();
        self.runtime.output.handler_wrote = None;
    }

    pub fn is_in_output_handler(&self) -> bool {
        self.runtime.output.handler_wrote.is_some()
    }

    fn refuse_inside_output_handler(&mut self) -> Result {
        if !self.is_in_output_handler() {
            return Ok(());
        }
        self.raise_in_function(
            ErrorLevel::ERROR,
            b"",
            "Cannot use output buffering in output buffering display handlers",
        );
        Err(Throw)
    }

    pub fn push_output_layer(&mut self, layer: Layer) -> Result {
        self.refuse_inside_output_handler()?;
        if layer.handler.is_some() && layer.chunk_size != 0 {
            phpr_value::heap::note_observer(phpr_value::heap::Observers::ERROR_HANDLER);
        }
        self.runtime.output.layers.push(layer);
        Ok(())
    }

    /// Empties the innermost layer, if there is one. What comes out is dropped under [`Phase::CLEAN`], and the layer
    /// is removed under [`Phase::FINAL`].
    pub fn drain_output_layer(&mut self, phase: Phase) -> Result {
        self.refuse_inside_output_handler()?;
        let Some(index) = self.runtime.output.layers.len().checked_sub(1) else { return Ok(()) };
        let processed = self.process_layer(index, phase);
        if phase.contains(Phase::FINAL) {
            self.runtime.output.layers.truncate(index);
        }
        if !phase.contains(Phase::CLEAN) {
            self.write_below(index, &processed);
        }
        self.check()
    }
}
