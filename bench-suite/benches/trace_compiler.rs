//! The trace compiler, on a loop of about 300 operations: emitting and optimizing it, and lowering it.

use criterion::{Criterion, criterion_group, criterion_main};
use phpr_jit::{Backend, Links};
use phpr_opt::trace::{
    Binary, Condition, Emitter, End, Range, Region, Snapshot, Trace, Type, Width, eliminate_dead_code,
};
use phpr_value::Tag;

/// Sums thirty elements at each step, with the guards on bounds, tags and overflow that PHP code would need.
fn summing_loop() -> Trace {
    let mut ir = Emitter::default();
    let (header, zero) = (ir.new_block(), ir.int(0));
    let array = ir.load(Width::Word, ir.address(Emitter::FRAME, 64, Region::Volatile));
    ir.end(End::Jump(header, vec![zero, zero]));
    (ir.at.block, ir.at.is_dead) = (header, false);
    let [mut index, mut sum] = [Range::NON_NEGATIVE, Range::FULL].map(|range| ir.param(header, Type::Int, range));
    for _ in 0..30 {
        let exit = ir.snapshot(Snapshot { stores: vec![(Width::Word, 80, index), (Width::Word, 96, sum)] });
        let len = ir.load(Width::Half, ir.address(array, 8, Region::ArrayShape));
        let is_inside = ir.compare(Condition::Below, index, len);
        ir.guard(is_inside, true, exit);
        let (data, offset) =
            (ir.load(Width::Word, ir.address(array, 16, Region::ArrayShape)), ir.binary_with(Binary::Mul, index, 16));
        let element = ir.binary(Binary::Add, data, offset);
        let tag = ir.load(Width::Byte, ir.address(element, 8, Region::Element));
        let is_int = ir.compare_with(Condition::Equal, tag, Tag::Int as i64);
        ir.guard(is_int, true, exit);
        let value = ir.load(Width::Word, ir.address(element, 0, Region::Element));
        let (total, overflowed) = ir.checked(Binary::Add, sum, value);
        ir.guard(overflowed, false, exit);
        (index, sum) = (ir.binary_with(Binary::Add, index, 1), total);
    }
    ir.end(End::Jump(header, vec![index, sum]));
    eliminate_dead_code(&mut ir.trace);
    ir.trace
}

fn trace_compiler(criterion: &mut Criterion) {
    criterion.bench_function("trace/emit", |bencher| bencher.iter(summing_loop));
    let Some(mut backend) = Backend::new(false, false) else { return };
    let (trace, links) = (summing_loop(), Links { vm: 1 << 40, tree: 1 << 41, detour: Default::default() });
    criterion.bench_function("trace/lower", |bencher| {
        bencher.iter(|| backend.compile(&trace, &Default::default(), links).unwrap())
    });
}

criterion_group!(benches, trace_compiler);
criterion_main!(benches);
