use phpr_value::ops::{self, Decimal, FloatText, IntText, Number, Numeric, Precision};

use crate::Dice;

#[test]
fn integers_go_to_text_and_back() {
    let mut dice = Dice(2);
    for value in (0..20_000)
        .map(|_| dice.bits() as i64 >> dice.below(64))
        .chain([i64::MIN, i64::MAX])
        .chain((0..19).flat_map(|power| [10i64.pow(power) - 1, 10i64.pow(power)]))
    {
        let text = IntText::new(value);
        assert_eq!(&*text, value.to_string().as_bytes());
        assert_eq!(ops::int_to_str(value).as_bytes(), &*text);
        assert_eq!(ops::parse_number(&text), Some(Number::Int(value)));
    }
}

#[test]
fn no_other_byte_passes_for_a_digit() {
    for byte in (0..=255u8).filter(|byte| !byte.is_ascii_digit()) {
        for index in 1..17 {
            let mut text = [b'1'; 18];
            text[index] = byte;
            assert!(!matches!(ops::parse_numeric(&text), Numeric::Whole(Number::Int(_))));
        }
    }
}

#[test]
fn numeric_strings_follow_phps_grammar() {
    use {Number::*, Numeric::*};
    let cases = [
        (" 12 ", Whole(Int(12))),
        ("+.5", Whole(Float(0.5))),
        ("5.", Whole(Float(5.0))),
        ("1e3", Whole(Float(1000.0))),
        ("9223372036854775808", Whole(Float(9223372036854775808.0))),
        ("-00000000000000000000012", Whole(Int(-12))),
        ("-9223372036854775809", Whole(Float(-9223372036854775809.0))),
        ("123456789012345678901234567890x", Leading(Float(123456789012345678901234567890.0))),
        ("1e", Leading(Int(1))),
        ("0x1A", Leading(Int(0))),
        ("1 2", Leading(Int(1))),
        (".", No),
        ("-", No),
        (" ", No),
    ];
    cases.iter().for_each(|(text, expected)| assert_eq!(ops::parse_numeric(text.as_bytes()), *expected, "{text}"));
}

#[test]
fn rounding_the_shortest_digits_agrees_with_exact_rounding() {
    let mut dice = Dice(3);
    for round in 0..30_000 {
        let value = match round % 2 {
            0 => f64::from_bits((dice.bits() >> 1) % f64::MAX.to_bits()),
            _ => (1 + (dice.bits() >> dice.below(64) >> 1)) as f64 / 10f64.powi(dice.below(20) as i32),
        };
        let digits = 1 + dice.below(17);
        let exact = format!("{value:.*e}", digits - 1);
        let (mantissa, exponent) = exact.split_once('e').unwrap();
        let decimal = Decimal::new(value, Precision::Digits(digits as u16));
        assert_eq!(decimal.digits(), mantissa.replace('.', "").trim_end_matches('0').as_bytes(), "{value:e}");
        assert_eq!(decimal.point - 1, exponent.parse().unwrap());
    }
}

#[test]
fn floats_are_laid_out_as_php_does() {
    let cases = [
        (1e14, "1.0E+14", "100000000000000"),
        (0.1 + 0.2, "0.3", "0.30000000000000004"),
        (0.0001, "0.0001", "0.0001"),
        (-0.000015, "-1.5E-5", "-1.5E-5"),
        (-0.0, "-0", "-0"),
        (123456789012345.0, "1.2345678901234E+14", "123456789012345"),
        (f64::NEG_INFINITY, "-INF", "-INF"),
    ];
    for (value, echoed, dumped) in cases {
        assert_eq!(ops::float_to_str(value), echoed);
        assert_eq!(FloatText::shortest(value).to_string(), dumped);
    }
}

#[test]
fn large_floats_wrap_to_integers() {
    assert_eq!([1e30, -1e19, f64::NAN].map(ops::float_to_int), [5076964154930102272, 8446744073709551616, 0]);
}
