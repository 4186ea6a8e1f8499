//! From PHP source to the optimized op array, including the cases that must be left alone.

use insta::assert_snapshot;
use phpr_bytecode::{FunctionDecl, Instr, Listing, Op, OpArray, Operand, Pc, Script};
use phpr_compiler::{Options, Start, compile};
use phpr_opt::ops::{Violation, is_worth_optimizing, verify};
use phpr_opt::optimize;

fn script(source: &str) -> Script {
    compile(source.as_bytes(), &Options::new(b"test.php", Start::Code)).unwrap()
}

fn listing(function: &FunctionDecl) -> String {
    let code = optimize(function);
    assert_eq!(verify(function, &code), Ok(()));
    format!("{}temporaries: {}", Listing { code: &code, variables: &function.tables.variables }, code.temporaries)
}

/// The first function in `source`.
fn optimized(source: &str) -> String {
    listing(&script(source).functions[0])
}

#[test]
fn top_level_code_keeps_its_variables_and_shares_temporaries() {
    let main = script("$five = 5; $total = (int) $argv[1] + 5; echo $total, $five, PHP_EOL;").main;
    assert_snapshot!(listing(&main), @r#"
    0000 Enter
    0001 $five = Copy 5
    0002 T0 = FetchDim(Read) $argv 1
    0003 T0 = Cast(Int) T0
    0004 $total = Binary(Add) T0 5
    0005 Echo $total
    0006 Echo $five
    0007 T0 = FetchConstant "PHP_EOL"
    0008 Echo T0
    0009 Return(Unchecked) null
    temporaries: 1
    "#);
}

#[test]
fn constants_reach_their_uses_past_a_dead_branch() {
    let source = "function f(int $n): int { $base = 5; if (false) { echo 'never'; $base = 6; } $sum = $n + $base; return $sum; }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 $sum = Binary(Add) $n 5
    0002 Return(Checked) $sum
    temporaries: 0
    ");
}

#[test]
fn a_branch_on_a_propagated_constant_goes() {
    let source = "function f($x) { $level = 2; $verbose = $level > 3; if ($verbose) { echo $x; } return $level * 10; }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 Return(Unchecked) 20
    temporaries: 0
    ");
}

#[test]
fn a_constant_survives_a_loop_whose_dead_branch_would_change_it() {
    let source =
        "function f($n) { $step = 1; while ($n > 0) { if ($step !== 1) { $step = 2; } $n -= $step; } return $step; }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 Test(Less, JumpIfFalse) 0 $n -> 0004
    0002 $n = Binary(Sub) $n 1
    0003 Loop -> 0001
    0004 Return(Unchecked) 1
    temporaries: 0
    ");
}

#[test]
fn a_switch_on_a_constant_keeps_one_case() {
    let source = "function f() { $mode = 'b'; return match ($mode) { 'a' => 1, 'b' => 2, 'c' => 3 }; }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 Return(Unchecked) 2
    temporaries: 0
    ");
}

#[test]
fn types_decide_tests_and_return_checks() {
    let source =
        "function f(float $x, string $s): float|string { if (is_int($x)) { return []; } return $x > 0 ? $x * 2 : $s; }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 Test(Less, JumpIfFalse) 0 $x -> 0004
    0002 T0 = Binary(Mul) $x 2
    0003 Return(Unchecked) T0
    0004 Return(Unchecked) $s
    temporaries: 1
    ");
}

#[test]
fn a_return_check_stays_where_an_integer_may_overflow() {
    let source = "function f(int $n): int { return $n + 1; }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 T0 = Binary(Add) $n 1
    0002 Return(Checked) T0
    temporaries: 1
    ");
}

#[test]
fn a_variable_that_only_feeds_itself_is_dead() {
    let source = "function f(int $n) { $unused = 0; while ($n > 0) { $unused = $unused ^ 5; $n--; } }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 Test(Less, JumpIfFalse) 0 $n -> 0004
    0002 Assign(Step(PreDecrement)) $n
    0003 Loop -> 0001
    0004 Return(Unchecked)
    temporaries: 0
    ");
}

#[test]
fn jumps_to_jumps_are_threaded() {
    let source = "function f($a, $b) { if ($a) { if ($b) { echo 1; } else { echo 2; } } else { echo 3; } echo 4; }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 Test(Truthy, JumpIfFalse) $a -> 0007
    0002 Test(Truthy, JumpIfFalse) $b -> 0005
    0003 Echo 1
    0004 Jump -> 0008
    0005 Echo 2
    0006 Jump -> 0008
    0007 Echo 3
    0008 Echo 4
    0009 Return(Unchecked)
    temporaries: 0
    ");
}

#[test]
fn a_result_goes_straight_to_its_variable() {
    let source = "function f($a) { $fast = true; $x = $fast ? $a + 1 : $a - 1; echo $x; }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 $x = Binary(Add) $a 1
    0002 Echo $x
    0003 Return(Unchecked)
    temporaries: 0
    ");
}

#[test]
fn what_would_warn_throw_or_follow_a_setting_is_not_folded() {
    let source = "function f() { $zero = 0; $text = '3 apples'; $third = 0.3; $a = 1 / $zero; $b = $text + 1; $c = $third . ''; $d = $missing; }";
    assert_snapshot!(optimized(source), @r#"
    0000 Enter
    0001 $a = Binary(Div) 1 0
    0002 $b = Binary(Add) "3 apples" 1
    0003 $c = Binary(Concat) 0.3 ""
    0004 $d = Copy $missing
    0005 Return(Unchecked)
    temporaries: 0
    "#);
}

#[test]
fn a_reference_ends_what_is_known() {
    let source = "function f() { $a = 1; echo $a; unknown($a); $a = 2; other(); return $a; }";
    assert_snapshot!(optimized(source), @r#"
    0000 Enter
    0001 $a = Copy 1
    0002 Echo 1
    0003 T0 = InitFunction "unknown" #1
    0004 T4 = SendVariable $a T0(0)
    0005 Call(Value) T0 #0
    0006 $a = Copy 2
    0007 T0 = InitFunction "other" #0
    0008 Call(Value) T0 #0
    0009 Return(Unchecked) $a
    temporaries: 5
    "#);
}

#[test]
fn captures_are_uses_and_may_be_references() {
    let source = "function f() { $a = 1; $b = 2; $g = function () use ($a, &$b) { $b++; }; $g(); return $a + $b; }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 $a = Copy 1
    0002 $b = Copy 2
    0003 $g = MakeClosure #0
    0004 T0 = InitDynamic $g #0
    0005 Call(Value) T0 #0
    0006 T0 = Binary(Add) 1 $b
    0007 Return(Unchecked) T0
    temporaries: 4
    ");
}

#[test]
fn stores_that_hold_or_release_an_object_stay() {
    let source = "function f($object) { $keep = $object; $object = null; $keep = 1; echo 'after'; }";
    assert_snapshot!(optimized(source), @r#"
    0000 Enter
    0001 $keep = Copy $object
    0002 $object = Copy null
    0003 $keep = Copy 1
    0004 Echo "after"
    0005 Return(Unchecked)
    temporaries: 0
    "#);
}

#[test]
fn variables_reached_by_name_are_left_alone() {
    let source = "function f() { $a = 1; extract(['a' => 2]); $b = 3; return [$a, compact('b')]; }";
    assert_snapshot!(optimized(source), @r#"
    0000 Enter
    0001 $a = Copy 1
    0002 T0 = InitFunction "extract" #1
    0003 T4 = Copy {"a": 2}
    0004 Call(Value) T0 #0
    0005 $b = Copy 3
    0006 T0 = Copy $a
    0007 T1 = InitFunction "compact" #1
    0008 T5 = Copy "b"
    0009 T1 = Call(Value) T1 #0
    0010 T0 = MakeList T0 #2
    0011 Return(Unchecked) T0
    temporaries: 6
    "#);
}

#[test]
fn a_handler_sees_every_store_in_its_range() {
    let source = "function f() { $outer = 7; $step = 0; try { $step = 1; risky(); $step = 2; } finally { echo $step, $outer; } }";
    assert_snapshot!(optimized(source), @r#"
    0000 Enter
    0001 $step = Copy 0
    0002 $step = Copy 1
    0003 T2 = InitFunction "risky" #0
    0004 Call(Value) T2 #0
    0005 $step = Copy 2
    0006 T0 = Copy null
    0007 T1 = Copy 1
    0008 Jump -> 0010
    0009 T1 = Copy 0
    0010 Echo $step
    0011 Echo 7
    0012 Test(Identical, JumpIfTrue) &T1 1 -> 0020
    0013 Free T1
    0014 Rethrow T0
    0015 Test(Identical, JumpIfFalse) &T1 0 -> 0017
    0016 ChainException &T2 &T0
    0017 Free T1
    0018 Free T0
    0019 Rethrow T2
    0020 Free T1
    0021 Free T0
    0022 Return(Unchecked)
    Finally 0002..0006 -> 0009 T0
    Catch 0010..0012 -> 0015 T2
    temporaries: 6
    "#);
}

#[test]
fn an_empty_foreach_leaves_its_variable_as_it_was() {
    let source =
        "function f($items) { $last = 0; $key = 1; foreach ($items as $key => $last) {} return $last + $key; }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 $last = Copy 0
    0002 $key = Copy 1
    0003 T0 = IterInit(ByValue) $items
    0004 $last = IterNext(ByValue) &T0 $key -> 0006
    0005 Loop -> 0004
    0006 IterFree T0
    0007 T0 = Binary(Add) $last $key
    0008 Return(Unchecked) T0
    temporaries: 2
    ");
}

#[test]
fn a_goto_into_a_loop_brings_its_values() {
    let source =
        "function f($n) { $a = 1; if ($n) { $a = 2; goto inside; } top: echo $a; inside: if (++$n < 3) { goto top; } }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 $a = Copy 1
    0002 Test(Truthy, JumpIfFalse) $n -> 0005
    0003 $a = Copy 2
    0004 Jump -> 0006
    0005 Echo $a
    0006 Assign(Step(PreIncrement)) $n
    0007 Test(Less, JumpIfFalse) $n 3 -> 0009
    0008 Loop -> 0005
    0009 Return(Unchecked)
    temporaries: 0
    ");
}

#[test]
fn an_array_stored_into_itself_keeps_its_copy() {
    let source = "function f(array $a) { $a[0][1] = $a; return $a; }";
    assert_snapshot!(optimized(source), @r"
    0000 Enter
    0001 T0 = Copy $a
    0002 T1 = FetchDim(Write) $a 0
    0003 AssignDim(Set) T1 1 T0
    0004 Return(Unchecked) $a
    temporaries: 2
    ");
}

#[test]
fn the_verifier_names_what_is_broken() {
    let script = script("function f($a) { return ($a + 1) * 2; }");
    let function = &script.functions[0];
    let after = |damage: fn(&mut OpArray)| {
        let mut code = optimize(function);
        damage(&mut code);
        verify(function, &code).unwrap_err()
    };
    assert_eq!(after(|code| code.instrs[0].op = Op::Nop), Violation::MisplacedEnter(Pc(0)));
    assert_eq!(after(|code| code.temporaries = 0), Violation::OperandOutOfRange(Pc(1)));
    assert_eq!(after(|code| code.instrs[1].dst = Operand::Unused), Violation::UnownedTemporary(Pc(2)));
    assert_eq!(after(|code| code.instrs.truncate(3)), Violation::FallsOffTheEnd);
    assert_eq!(after(|code| code.instrs[1].op = Op::Yield), Violation::MissingResume(Pc(1)));
    assert_eq!(
        after(|code| code.instrs[2] = Instr { c: Operand::Label(Pc(1)), ..Instr::new(Op::Jump, 1) }),
        Violation::WrongDirection(Pc(2))
    );
}

#[test]
fn only_a_constant_variable_or_a_small_loop_is_worth_the_time() {
    for (body, expected) in [
        ("$base = 5; return $n + $base;", true),
        ("while ($n > 0) { $n--; }", true),
        ("return g($n) + 1;", false),
        ("$found = false; if ($n) { $found = true; } return $found;", false),
        ("$count = 0; $count++; return $count;", false),
        ("$base = 5; return compact('base');", false),
    ] {
        let script = script(&format!("function f($n) {{ {body} }}"));
        assert_eq!(is_worth_optimizing(&script.functions[0]), expected, "{body}");
    }
}
