//! What some source must become.

use phpr_bytecode::Listing;
use phpr_compiler::{Options, Start, compile};

/// The instructions between `Enter` and the final `Return`, without their addresses.
fn code_of(source: &str) -> Vec<String> {
    let main = compile(source.as_bytes(), &Options::new(b"test.php", Start::Code)).unwrap().main;
    let listing = Listing { code: &main.code, variables: &main.tables.variables }.to_string();
    let body = listing.lines().take(main.code.instrs.len() - 1).skip(1);
    body.map(|line| line["0000 ".len()..].to_owned()).collect()
}

#[test]
fn literal_arithmetic_folds() {
    assert_eq!(code_of("$a = 2 ** 16 - -1;"), ["$a = Copy 65537"]);
}

#[test]
fn arithmetic_that_would_throw_is_left_to_run() {
    assert_eq!(code_of("$a = 1 % 0;"), ["$a = Binary(Mod) 1 0"]);
}

#[test]
fn a_constant_array_is_one_literal() {
    let code = code_of("$a = [1, 'k' => [2 * 3], ...[4]];");
    assert!(matches!(&code[..], [only] if only.starts_with("$a = Copy ")), "{code:?}");
}

#[test]
fn a_counted_loop_needs_no_temporary() {
    let expected = [
        "$i = Copy 0",
        "Test(Less, JumpIfFalse) $i $n -> 0006",
        "$sum = Binary(Add) $sum $i",
        "Assign(Step(PreIncrement)) $i",
        "Loop -> 0002",
    ];
    assert_eq!(code_of("for ($i = 0; $i < $n; $i++) $sum += $i;"), expected);
}

#[test]
fn a_swap_builds_no_array() {
    assert_eq!(code_of("[$a, $b] = [$b, $a];"), ["T0 = Copy $b", "T1 = Copy $a", "$a = Copy T0", "$b = Copy T1"]);
}

#[test]
fn match_on_literals_is_a_table_and_no_comparisons() {
    let code = code_of("$b = match ($a) { 1, 2 => 3, 'x' => 4, default => 5 };");
    assert_eq!(code[0], "Switch $a #0");
    assert!(!code.iter().any(|line| line.starts_with("Test")), "{code:?}");
}

#[test]
fn switch_on_numeric_strings_compares_loosely() {
    let code = code_of("switch ($a) { case '1': case '2': case '3': }");
    assert!(!code.iter().any(|line| line.starts_with("Switch")), "{code:?}");
}
