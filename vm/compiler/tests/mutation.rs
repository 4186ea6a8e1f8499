//! Damaged programs get an error or valid code, never a panic.

use std::fs;
use std::path::Path;

use phpr_bytecode::FunctionDecl;
use phpr_compiler::{Options, Start, compile};
use phpr_syntax::Lexer;

const SEED: u64 = 85;
const MUTANTS_OF_EACH: usize = 400;

fn verify(function: &FunctionDecl, source: &[u8]) {
    if !function.code.instrs.is_empty() {
        let verdict = phpr_opt::ops::verify(function, &function.code);
        assert_eq!(verdict, Ok(()), "in {} of {}", function.name, String::from_utf8_lossy(source));
    }
    let methods = function.tables.classes.iter().flat_map(|class| &class.methods);
    function.tables.functions.iter().chain(methods).for_each(|inner| verify(inner, source));
}

fn mutate(random: &mut fastrand::Rng, tokens: &[&[u8]]) -> Vec<u8> {
    let mut tokens = tokens.to_vec();
    let (at, other) = (random.usize(1..tokens.len()), random.usize(1..tokens.len()));
    match random.u8(..5) {
        0 => drop(tokens.remove(at)),
        1 => tokens.insert(at, tokens[other]),
        2 => tokens[at] = tokens[other],
        3 => drop(tokens.drain(at..tokens.len().min(at + random.usize(..12)))),
        _ => {
            let mut text = tokens.concat();
            text.truncate(random.usize(..text.len()));
            return text;
        }
    }
    tokens.concat()
}

#[test]
fn mutants_compile_to_valid_code_or_fail_cleanly() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/php/syntax");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "php"));
    paths.sort();
    let (options, mut random) = (Options::new(b"mutant.php", Start::Text), fastrand::Rng::with_seed(SEED));
    let (mut accepted, mut rejected) = (0, 0);
    for source in paths.iter().map(|path| fs::read(path).unwrap()) {
        let tokens: Vec<_> = Lexer::new(&source, &options.syntax).map(|token| token.text(&source)).collect();
        for _ in 0..MUTANTS_OF_EACH {
            let mutant = mutate(&mut random, &tokens);
            let relexed: Vec<_> = Lexer::new(&mutant, &options.syntax).map(|token| token.text(&mutant)).collect();
            assert_eq!(relexed.concat(), mutant, "tokens cover the source");
            let Ok(script) = compile(&mutant, &options) else {
                rejected += 1;
                continue;
            };
            accepted += 1;
            script.functions.iter().chain([&script.main]).for_each(|function| verify(function, &mutant));
        }
    }
    assert!(accepted > MUTANTS_OF_EACH && rejected > MUTANTS_OF_EACH, "{accepted} accepted, {rejected} rejected");
}
