//! The `@` operator.

use phpr_value::Tag;

use super::Builder;
use super::places::Place;
use crate::runtime;

impl Builder<'_> {
    pub(super) fn begin_silence(&mut self) -> Option<()> {
        let (index, vm) = (self.index_of(self.site.instr.dst)?, self.vm_pointer());
        let level = self.call_helper(runtime::begin_silence as _, &[vm]);
        let level = self.typed(Tag::Int, level);
        self.put(Place::Frame(index), level);
        Some(())
    }

    pub(super) fn end_silence(&mut self) -> Option<()> {
        let level = self.take(self.index_of(self.site.instr.a)?);
        let args = [self.vm_pointer(), self.word(level), level.tag];
        self.call_helper(runtime::end_silence as _, &args);
        Some(())
    }
}
