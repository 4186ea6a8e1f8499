//! PHP's array as a list and as a hash table: building, looking up, walking and churning.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use phpr_value::{Array, Key, Str};

/// A record, a table that fits the processor's cache, and one that does not.
const SIZES: [i64; 3] = [8, 1_000, 200_000];

/// Each style gives the key for a number, and different keys for different numbers.
type KeyStyle = fn(i64) -> Key;
const KEY_STYLES: [(&str, KeyStyle); 3] = [
    ("list", Key::Int),
    ("scattered integers", |number| Key::Int(number.wrapping_mul(0x5851_F42D_4C95_7F2D) >> 8)),
    ("strings", |number| Key::normalized(Str::from(format!("user_{number}")))),
];

fn build(keys: &[Key]) -> Array {
    let mut array = Array::new();
    keys.iter().for_each(|key| array.set(key, 1));
    array
}

fn hash_table(criterion: &mut Criterion) {
    for (style, key) in KEY_STYLES {
        let mut group = criterion.benchmark_group(style);
        for size in SIZES {
            let present: Vec<Key> = (0..size).map(key).collect();
            let absent: Vec<Key> = (size..2 * size).map(key).collect();
            let mut array = build(&present);
            let id = |operation| BenchmarkId::new(operation, size);
            let count_found = |keys: &[Key]| keys.iter().filter(|&key| black_box(&array).contains(key)).count();

            group.throughput(Throughput::Elements(size as u64));
            group.bench_function(id("build"), |bencher| bencher.iter(|| build(black_box(&present))));
            group.bench_function(id("hit"), |bencher| bencher.iter(|| count_found(&present)));
            group.bench_function(id("miss"), |bencher| bencher.iter(|| count_found(&absent)));
            group.bench_function(id("walk"), |bencher| {
                bencher.iter(|| black_box(&array).values().filter_map(|value| value.as_int()).sum::<i64>())
            });
            group.bench_function(id("remove and add"), |bencher| {
                bencher.iter(|| {
                    for key in &present {
                        array.remove(key);
                        array.set(key, 1);
                    }
                })
            });
        }
        group.finish();
    }
}

criterion_group!(benches, hash_table);
criterion_main!(benches);
