//! Syntax errors and the limit on nesting.

use phpr_syntax::{Arena, Options, Start, parse};

fn error_of(code: &str) -> Option<(String, u32)> {
    let options = Options { start: Start::Code, max_nesting: 100, ..Options::default() };
    parse(code.as_bytes(), &options, &Arena::new()).statements.err().map(|error| (error.message, error.line))
}

#[test]
fn errors_have_phps_wording_and_line() {
    for (code, message, line) in [
        ("echo 1 2;", r#"syntax error, unexpected integer "2", expecting "," or ";""#, 1),
        ("$a->;", r#"syntax error, unexpected token ";", expecting identifier or variable or "{" or "$""#, 1),
        ("1 < 2 < 3;", r#"syntax error, unexpected token "<""#, 1),
        ("1 'a\nb'", r#"syntax error, unexpected single-quoted string "a""#, 2),
        ("{\n)", "Unclosed '{' on line 1 does not match ')'", 2),
        ("if (1) )", "Unmatched ')'", 1),
        ("1;\n/* a\n", "Unterminated comment starting line 2", 2),
        ("f(new);", r#"syntax error, unexpected token ")", expecting ":""#, 1),
        ("089;", "Invalid numeric literal", 1),
        ("<<<A\n  a\n b\n  A;", "Invalid body indentation level (expecting an indentation level of at least 2)", 3),
        ("class A { public public $a; }", "Multiple access type modifiers are not allowed", 1),
    ] {
        assert_eq!(error_of(code), Some((message.into(), line)), "{code}");
    }
}

#[test]
fn runs_of_a_left_associative_operator_do_not_nest() {
    for operator in [".", "+", "&&", "or", "|"] {
        assert_eq!(error_of(&format!("$a{};", format!(" {operator} $b").repeat(10_000))), None, "{operator}");
    }
}

#[test]
fn whatever_nests_is_limited() {
    for (start, opening, middle, closing) in [
        ("", "(", "1", ")"),
        ("", "[", "1", "]"),
        ("", "{", "", "}"),
        ("", "!", "1", ""),
        ("", "$", "a", ""),
        ("", "if (1) ", "", ""),
        ("", "fn() => ", "1", ""),
        ("", "\"{$a[", "1", "]}\""),
        ("", "list(", "$a", ")"),
        ("", "new class { const A = ", "1", "; }"),
        ("class A { public $a ", "{ set($a ", "", "); }"),
        ("$a", "", "", "->b()"),
        ("$a", "", "", " |> $b"),
        ("$a", "", "", " ?? $b"),
        ("$a", "", "", " ** $b"),
        ("new $a", "", "", "[0]"),
    ] {
        let code = format!("{start}{}{middle}{};", opening.repeat(10_000), closing.repeat(10_000));
        let (message, _) = error_of(&code).unwrap_or_default();
        assert_eq!(message, "Maximum nesting depth of 100 reached. Try splitting expression", "{opening}{closing}");
    }
}

#[test]
fn short_chains_inside_one_another_add_up() {
    let code = format!("{}$a{};", "(".repeat(20), "->b->b->b->b->b->b->b->b->b->b)".repeat(20));
    assert!(error_of(&code).is_some_and(|(message, _)| message.starts_with("Maximum nesting depth")));
}
