//! The lexer, the parser and the compiler, over the suite's own workloads.

use std::fs;
use std::hint::black_box;
use std::path::Path;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use phpr_compiler::Start;
use phpr_syntax::{Arena, Lexer};

fn workloads() -> Vec<Vec<u8>> {
    let entries =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("workloads")).expect("the suite's folder is readable");
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "php"));
    paths.sort();
    assert!(!paths.is_empty(), "the suite has workloads");
    paths.iter().map(|path| fs::read(path).expect("a workload is readable")).collect()
}

fn front_end(criterion: &mut Criterion) {
    let sources = workloads();
    let options = phpr_compiler::Options::new(b"workload.php", Start::Shebang);
    let mut group = criterion.benchmark_group("front end");
    group.throughput(Throughput::Bytes(sources.iter().map(|source| source.len() as u64).sum()));
    let mut stage = |name: &str, run: &dyn Fn(&[u8])| {
        group.bench_function(name, |bencher| bencher.iter(|| sources.iter().for_each(|source| run(source))));
    };
    stage("lex", &|source| _ = black_box(Lexer::new(source, &options.syntax).count()));
    stage("parse", &|source| {
        black_box(phpr_syntax::parse(source, &options.syntax, &Arena::new()).statements.expect("a workload parses"));
    });
    stage("compile", &|source| _ = black_box(phpr_compiler::compile(source, &options).expect("a workload compiles")));
    group.finish();
}

criterion_group!(benches, front_end);
criterion_main!(benches);
