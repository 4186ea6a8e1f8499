//! Constant folding, algebraic simplification and strength reduction.

use phpr_value::Tag;

use super::*;

/// The multiplier and shift that divide a signed word by `divisor`, which is at least 3 and no power of two.
fn reciprocal(divisor: i64) -> (u64, u32) {
    let divisor = divisor as u128;
    // The error of the rounded-up multiplier, times the largest dividend, has to stay below one step.
    let is_exact = |shift: u32| divisor - (1 << (64 + shift)) % divisor <= 1 << (shift + 1);
    let shift = (0..63).find(|&shift| is_exact(shift)).unwrap_or(62);
    (((1u128 << (64 + shift)) / divisor + 1) as u64, shift)
}

fn evaluate(op: Binary, left: i64, right: i64) -> Option<i64> {
    let float =
        |apply: fn(f64, f64) -> f64| apply(f64::from_bits(left as u64), f64::from_bits(right as u64)).to_bits() as i64;
    Some(match op {
        Binary::Add => left.wrapping_add(right),
        Binary::Sub => left.wrapping_sub(right),
        Binary::Mul => left.wrapping_mul(right),
        Binary::Div => left.checked_div(right)?,
        Binary::Rem => left.checked_rem(right)?,
        Binary::MulHigh => ((i128::from(left) * i128::from(right)) >> 64) as i64,
        Binary::And => left & right,
        Binary::Or => left | right,
        Binary::Xor => left ^ right,
        Binary::ShiftLeft => left.wrapping_shl(right as u32),
        Binary::ShiftRight => left.wrapping_shr(right as u32),
        Binary::ShiftRightUnsigned => (left as u64).wrapping_shr(right as u32) as i64,
        Binary::FloatAdd => float(|a, b| a + b),
        Binary::FloatSub => float(|a, b| a - b),
        Binary::FloatMul => float(|a, b| a * b),
        Binary::FloatDiv => float(|a, b| a / b),
    })
}

impl Emitter {
    fn constant_of(&mut self, ty: Type, bits: i64) -> ValueId {
        match ty {
            Type::Float => self.float(f64::from_bits(bits as u64)),
            Type::Bool => self.bool(bits != 0),
            _ => self.int(bits),
        }
    }

    pub fn binary_with(&mut self, op: Binary, left: ValueId, right: i64) -> ValueId {
        let right = self.int(right);
        self.binary(op, left, right)
    }

    pub fn binary(&mut self, op: Binary, left: ValueId, right: ValueId) -> ValueId {
        use Binary::*;
        let (ty, bounds) = (self.trace[left].ty, self.range(left));
        match (op, self.constant(left), self.constant(right)) {
            (_, Some(a), Some(b)) if let Some(bits) = evaluate(op, a, b) => self.constant_of(ty, bits),
            (Add | Mul | And | Or | Xor, Some(_), None) => self.binary(op, right, left),
            (Add | Sub | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned, _, Some(0))
            | (Mul | Div, _, Some(1)) => left,
            (Mul | And, _, Some(0)) | (Rem, _, Some(1)) => self.constant_of(ty, 0),
            (Or, _, Some(1)) if ty == Type::Bool => self.bool(true),
            (Xor, _, Some(1)) if ty == Type::Bool => self.unary(Unary::Not, left),
            (And, _, Some(mask))
                if mask & mask.wrapping_add(1) == 0 && (mask < 0 || bounds.within(Range::new(0, mask))) =>
            {
                left
            }
            (Mul, _, Some(factor @ 2..)) if factor.count_ones() == 1 => {
                self.binary_with(ShiftLeft, left, factor.ilog2().into())
            }
            (Rem, _, Some(divisor @ 2..)) if bounds.within(Range::new(0, divisor - 1)) => left,
            (Rem, _, Some(divisor @ 2..)) if divisor.count_ones() == 1 && bounds.low >= 0 => {
                self.binary_with(And, left, divisor - 1)
            }
            (Rem, _, Some(divisor @ 2..)) => {
                let quotient = self.divide_by(left, divisor);
                let multiple = self.binary_with(Mul, quotient, divisor);
                let remainder = self.binary(Sub, left, multiple);
                self.at.facts.remember(Op::Binary(Rem, left, right), remainder);
                self.bounded(remainder, Range::of_binary(Rem, bounds, self.range(right)))
            }
            (Div, _, Some(divisor @ 2..)) => self.divide_by(left, divisor),
            (FloatDiv, _, Some(bits)) if bits << 12 == 0 && (0x100..0x700).contains(&(bits >> 52 & 0x7FF)) => {
                let reciprocal = self.float(1.0 / f64::from_bits(bits as u64));
                self.binary(FloatMul, left, reciprocal)
            }
            (_, _, known) => {
                let right = known.map_or(right, |bits| self.constant_of(ty, bits));
                let range = match ty {
                    Type::Int => Range::of_binary(op, bounds, self.range(right)),
                    Type::Bool => Range::new(0, 1),
                    _ => Range::FULL,
                };
                self.share(Op::Binary(op, left, right), ty, range)
            }
        }
    }

    /// Notes bounds that the caller knows a value to have here.
    pub fn bounded(&mut self, value: ValueId, range: Range) -> ValueId {
        let known = self.range(value);
        if !known.within(range) && self.trace.constant(value).is_none() {
            self.bound(value, known.intersect(range));
        }
        value
    }

    fn divide_by(&mut self, dividend: ValueId, divisor: i64) -> ValueId {
        let bounds = self.range(dividend);
        let sign = self.binary_with(Binary::ShiftRight, dividend, 63);
        let quotient = if divisor.count_ones() == 1 {
            let bias = self.binary_with(Binary::And, sign, divisor - 1);
            let biased = self.binary(Binary::Add, dividend, bias);
            self.binary_with(Binary::ShiftRight, biased, divisor.ilog2().into())
        } else {
            let (multiplier, shift) = reciprocal(divisor);
            let mut high = self.binary_with(Binary::MulHigh, dividend, multiplier as i64);
            if (multiplier as i64) < 0 {
                high = self.binary(Binary::Add, high, dividend);
            }
            let floored = self.binary_with(Binary::ShiftRight, high, shift.into());
            self.binary(Binary::Sub, floored, sign)
        };
        self.bounded(quotient, Range::new(bounds.low / divisor, bounds.high / divisor))
    }

    /// `Add`, `Sub` or `Mul`, and whether it overflowed.
    pub fn checked(&mut self, op: Binary, left: ValueId, right: ValueId) -> (ValueId, ValueId) {
        if !Range::checked(op, self.range(left), self.range(right)).1 {
            return (self.binary(op, left, right), self.bool(false));
        }
        if op != Binary::Sub && self.constant(left).is_some() && self.constant(right).is_none() {
            return self.checked(op, right, left);
        }
        let result = self.share(Op::Checked(op, left, right), Type::Int, Range::FULL);
        if self.trace[result].op != Op::Checked(op, left, right) {
            // It is known to equal a constant, which says nothing of its overflow.
            let fresh = self.push(Op::Checked(op, left, right), Type::Int, Range::FULL);
            return (fresh, self.push(Op::Second(fresh), Type::Bool, Range::new(0, 1)));
        }
        (result, self.share(Op::Second(result), Type::Bool, Range::new(0, 1)))
    }

    pub fn unary(&mut self, op: Unary, value: ValueId) -> ValueId {
        use Unary::*;
        match (op, self.constant(value), self.trace[value].op) {
            (Not, Some(truth), _) => self.bool(truth == 0),
            (BoolToInt | FloatToBits, Some(bits), _) => self.int(bits),
            (BoolToTag, Some(truth), _) => self.int(Tag::False as i64 + truth),
            (IntToFloat, Some(number), _) => self.float(number as f64),
            (BitsToFloat, Some(bits), _) => self.float(f64::from_bits(bits as u64)),
            (Not, _, Op::Unary(Not, inner))
            | (FloatToBits, _, Op::Unary(BitsToFloat, inner))
            | (BitsToFloat, _, Op::Unary(FloatToBits, inner)) => inner,
            (FloatToInt, _, Op::Unary(IntToFloat, inner))
                if self.range(inner).within(Range::new(-1 << 53, 1 << 53)) =>
            {
                inner
            }
            _ => {
                let (ty, range) = match op {
                    Copy => (self.trace[value].ty, self.range(value)),
                    Not => (Type::Bool, Range::new(0, 1)),
                    BoolToInt => (Type::Int, Range::new(0, 1)),
                    BoolToTag => (Type::Int, Range::new(Tag::False as i64, Tag::True as i64)),
                    FloatToInt | FloatToBits => (Type::Int, Range::FULL),
                    IntToFloat | BitsToFloat | Sqrt | Abs | Floor | Ceil => (Type::Float, Range::FULL),
                };
                self.share(Op::Unary(op, value), ty, range)
            }
        }
    }

    pub fn compare_with(&mut self, condition: Condition, left: ValueId, right: i64) -> ValueId {
        let right = self.int(right);
        self.compare(condition, left, right)
    }

    pub fn compare(&mut self, condition: Condition, left: ValueId, right: ValueId) -> ValueId {
        if self.trace[left].ty == Type::Float {
            if let (Some(a), Some(b)) = (self.constant(left), self.constant(right)) {
                let (a, b) = (f64::from_bits(a as u64), f64::from_bits(b as u64));
                return self.bool(match condition {
                    Condition::Equal => a == b,
                    Condition::LessOrEqual => a <= b,
                    Condition::Less | Condition::Below => a < b,
                });
            }
            return self.share(Op::Compare(condition, left, right), Type::Bool, Range::new(0, 1));
        }
        if left == right {
            return self.bool(matches!(condition, Condition::Equal | Condition::LessOrEqual));
        }
        if let Some(answer) = Range::decide(condition, self.range(left), self.range(right)) {
            return self.bool(answer);
        }
        match (condition, self.trace[left].op, self.trace.constant(right)) {
            (Condition::Equal, _, Some(0)) if let Some((dividend, mask)) = self.as_remainder_by_power(left) => {
                let low_bits = self.binary_with(Binary::And, dividend, mask);
                self.compare(condition, low_bits, right)
            }
            (Condition::Equal, Op::Const(_), None) => self.compare(condition, right, left),
            (Condition::Equal, Op::Unary(op @ (Unary::BoolToTag | Unary::BoolToInt), truth), Some(value)) => {
                let is_true = value == if op == Unary::BoolToTag { Tag::True as i64 } else { 1 };
                if is_true { truth } else { self.unary(Unary::Not, truth) }
            }
            _ => self.share(Op::Compare(condition, left, right), Type::Bool, Range::new(0, 1)),
        }
    }

    /// If `value` is what a remainder by a power of two became: the dividend, and the bits that decide whether it is zero.
    fn as_remainder_by_power(&mut self, value: ValueId) -> Option<(ValueId, i64)> {
        let Op::Binary(Binary::Sub, dividend, multiple) = self.trace[value].op else { return None };
        let Op::Binary(Binary::ShiftLeft, _, shift) = self.trace[multiple].op else { return None };
        let divisor =
            Some(self.trace.constant(shift)?).filter(|shift| (1..63).contains(shift)).map(|shift| 1 << shift)?;
        let remainder = Op::Binary(Binary::Rem, dividend, self.int(divisor));
        (self.at.facts.find(&remainder) == Some(value)).then_some((dividend, divisor - 1))
    }

    pub fn select(&mut self, condition: ValueId, if_true: ValueId, if_false: ValueId) -> ValueId {
        match self.constant(condition) {
            Some(0) => if_false,
            None if if_true != if_false => {
                let range = self.range(if_true).union(self.range(if_false));
                self.share(Op::Select(condition, if_true, if_false), self.trace[if_true].ty, range)
            }
            _ => if_true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the straight-line integer code that led to `id`.
    fn run(trace: &Trace, id: ValueId, input: i64) -> i64 {
        match trace[id].op {
            Op::Const(bits) => bits,
            Op::Binary(op, left, right) => evaluate(op, run(trace, left, input), run(trace, right, input)).unwrap(),
            _ => input,
        }
    }

    #[test]
    fn division_by_a_constant_is_exact_and_has_no_divide() {
        let divisors = (2..200).chain([1000, 65_521, 1_000_000_007, (1 << 31) - 1, 1 << 40, (1 << 62) + 1, i64::MAX]);
        for divisor in divisors {
            let mut emitter = Emitter::default();
            let input = emitter.param(BlockId(0), Type::Int, Range::FULL);
            let [quotient, remainder] = [Binary::Div, Binary::Rem].map(|op| emitter.binary_with(op, input, divisor));
            assert!(
                !emitter.trace.nodes.iter().any(|node| matches!(node.op, Op::Binary(Binary::Div | Binary::Rem, ..)))
            );
            let last = i64::MAX / divisor * divisor;
            for input in [
                0,
                1,
                -1,
                divisor - 1,
                divisor,
                -divisor,
                1 - divisor,
                last,
                last - 1,
                -last,
                1 - last,
                i64::MAX,
                i64::MIN,
            ] {
                assert_eq!(run(&emitter.trace, quotient, input), input / divisor, "{input} / {divisor}");
                assert_eq!(run(&emitter.trace, remainder, input), input % divisor, "{input} % {divisor}");
            }
        }
    }

    #[test]
    fn evenness_needs_no_division() {
        let mut emitter = Emitter::default();
        let input = emitter.param(BlockId(0), Type::Int, Range::FULL);
        let (remainder, low_bits) =
            (emitter.binary_with(Binary::Rem, input, 32), emitter.binary_with(Binary::And, input, 31));
        let [by_remainder, by_bits] =
            [remainder, low_bits].map(|value| emitter.compare_with(Condition::Equal, value, 0));
        assert_eq!(by_remainder, by_bits);
    }

    #[test]
    fn a_counter_below_a_bound_cannot_overflow() {
        let mut emitter = Emitter::default();
        let [counter, bound] = [(); 2].map(|()| emitter.param(BlockId(0), Type::Int, Range::FULL));
        let one = emitter.int(1);
        let (_, unbounded) = emitter.checked(Binary::Add, counter, one);
        assert_eq!(emitter.constant(unbounded), None);
        let is_below = emitter.compare(Condition::Less, counter, bound);
        emitter.assume(is_below, true);
        let (_, bounded) = emitter.checked(Binary::Add, counter, one);
        assert_eq!(emitter.constant(bounded), Some(0));
    }
}
