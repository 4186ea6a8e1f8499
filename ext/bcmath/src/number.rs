//! `BcMath\Number`: a decimal that remembers how many places it shows. Its two properties are all its state.

use core::cmp::Ordering;

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_engine::value::BinaryOp;
use phpr_ext_math::round::Mode;

use crate::decimal::Decimal;
use crate::{check_divisor, check_whole, checked_scale, raised, round};

/// How many more places a result gets when it may never end.
const EXTRA_PLACES: u32 = 10;

struct Shown {
    exact: Decimal,
    places: u32,
}

/// Where the operands came from, which decides how errors read.
#[derive(Clone, Copy)]
enum Form {
    Method,
    Operator,
}

impl Shown {
    fn parse(text: &[u8]) -> Option<Self> {
        let places = text.iter().position(|&byte| byte == b'.').map_or(0, |point| text.len() - point - 1);
        Some(Self { exact: Decimal::parse(text)?, places: places.try_into().ok()? })
    }

    /// From an instance, an integer or a string.
    fn of(value: &Value) -> Option<Self> {
        match value.view() {
            View::Int(number) => Some(Self { exact: Decimal { units: number.into(), scale: 0 }, places: 0 }),
            View::Object(number) => Self::parse(text_of(number)?),
            _ => Self::parse(value.as_str()?),
        }
    }

    fn argument(vm: &mut Vm, position: usize, value: &Value) -> Result<Self> {
        Self::of(value).ok_or_else(|| vm.argument_error(position, "is not well-formed"))
    }

    fn this(vm: &mut Vm, this: &Object) -> Result<Self> {
        Self::of(&this.into()).ok_or_else(|| vm.error("BcMath\\Number object is not initialized"))
    }

    /// A result that may never end: at the chosen scale, or else with the places that it needs from `least` up.
    fn endless(scale: Option<u32>, least: u32, compute: impl FnOnce(u32) -> Result<Decimal>) -> Result<Self> {
        let most = scale.unwrap_or(least.saturating_add(EXTRA_PLACES).min(i32::MAX as u32));
        let exact = compute(most)?;
        let needed = || Decimal::parse(&exact.text(most)).map_or(most, |trimmed| trimmed.scale.max(least));
        Ok(Self { places: scale.unwrap_or_else(needed), exact })
    }

    fn power(&self, vm: &mut Vm, exponent: &Self, scale: Option<u32>, form: Form) -> Result<Self> {
        let refuse = |vm: &mut Vm, why: &str| match form {
            Form::Method => vm.argument_error(1, why),
            Form::Operator => vm.value_error(why),
        };
        if exponent.exact.scale > 0 {
            return Err(refuse(vm, "exponent cannot have a fractional part"));
        }
        let times = i64::try_from(&exponent.exact.units).map_err(|_| refuse(vm, "exponent is too large"))?;
        let product_places = i64::from(self.places).checked_mul(times.max(0)).and_then(|it| i32::try_from(it).ok());
        let places = scale.or(product_places.map(|places| places as u32));
        let places = places.ok_or_else(|| vm.value_error("scale of the result is too large"))?;
        let mut compute = |scale| {
            raised(vm, &self.exact, times, scale)?
                .ok_or_else(|| refuse(vm, "exponent is too large, the number of digits overflowed"))
        };
        if times < 0 {
            Self::endless(scale, self.places, compute)
        } else {
            Ok(Self { exact: compute(places)?, places })
        }
    }

    fn calculate(&self, vm: &mut Vm, op: BinaryOp, other: &Self, scale: Option<u32>, form: Form) -> Result<Self> {
        let (left, right, wider) = (&self.exact, &other.exact, self.places.max(other.places));
        let (exact, places) = match op {
            BinaryOp::Add => (left.combine(right, |left, right| left + right), wider),
            BinaryOp::Sub => (left.combine(right, |left, right| left - right), wider),
            BinaryOp::Mul => (left.times(right), self.places.saturating_add(other.places)),
            BinaryOp::Mod => {
                check_divisor(vm, right, "Modulo by zero")?;
                (left.combine(right, |left, right| left % right), wider)
            }
            BinaryOp::Div => {
                check_divisor(vm, right, "Division by zero")?;
                return Self::endless(scale, self.places, |scale| Ok(left.divided(right, scale)));
            }
            _ => return self.power(vm, other, scale, form),
        };
        Ok(Self { exact, places: scale.unwrap_or(places) })
    }

    fn store(&self, vm: &mut Vm, object: &Object) -> Result {
        if text_of(object).is_some() {
            return Err(vm.error("Cannot modify readonly property BcMath\\Number::$value"));
        }
        vm.reserve_memory(self.places as usize)?;
        object.replace_slot(0, self.exact.text(self.places).into());
        object.replace_slot(1, self.places.into());
        Ok(())
    }

    fn into_object(self, vm: &mut Vm) -> Result<Object> {
        let class = vm.builtin_class(BigNumber::CLASS);
        let object = vm.instantiate(class)?;
        self.store(vm, &object).map(|()| object)
    }
}

/// `None` for other objects, and before the constructor has run.
fn text_of(object: &Object) -> Option<&Str> {
    object.slots().first().filter(|_| core::ptr::eq(object.class().handlers, &HANDLERS))?.as_str()
}

/// An operand as an instance, an integer or a string; `None` if it is of no such type.
fn operand(vm: &mut Vm, value: &Value) -> Option<Value> {
    match value.view() {
        View::Object(object) => text_of(object).map(|_| value.copied()),
        View::Int(_) | View::Str(_) => Some(value.copied()),
        View::Float(_) | View::Bool(_) => {
            vm.diagnosed(|diagnostics| ops::weak_int(value, diagnostics)).map(Value::from)
        }
        _ => None,
    }
}

fn operate(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> Result<Option<Value>> {
    use BinaryOp::*;
    if !matches!(op, Add | Sub | Mul | Div | Mod | Pow) {
        return Ok(None);
    }
    let (Some(left), Some(right)) = (operand(vm, left), operand(vm, right)) else { return vm.check().map(|()| None) };
    let mut convert = |side, value| {
        Shown::of(value)
            .ok_or_else(|| vm.value_error(format_args!("{side} string operand cannot be converted to BcMath\\Number")))
    };
    let (left, right) = (convert("Left", &left)?, convert("Right", &right)?);
    Ok(Some(left.calculate(vm, op, &right, None, Form::Operator)?.into_object(vm)?.into()))
}

fn compare(vm: &mut Vm, left: &Value, right: &Value) -> Result<Option<Ordering>> {
    let mut exact = |value| Some(Shown::of(&operand(vm, value)?)?.exact);
    // What is no number is neither less, equal nor greater.
    Ok(Some(exact(left).zip(exact(right)).map_or(Ordering::Greater, |(left, right)| left.compare(&right, u32::MAX))))
}

static HANDLERS: ObjectHandlers = ObjectHandlers {
    operate: Some(operate),
    compare: Some(compare),
    // Casts are as for any object, but fast paths ask for `truth` only beside a handler for them.
    cast: Some(|_, _, _| None),
    truth: Some(|this| text_of(this).is_some_and(|text| text.iter().any(|digit| (b'1'..=b'9').contains(digit)))),
    dynamic_properties: false,
    ..ObjectHandlers::DEFAULT
};

fn chosen_scale(vm: &mut Vm, position: usize, scale: Option<i64>) -> Result<Option<u32>> {
    let scale = scale.map(|scale| checked_scale(vm, position, Some(scale))).transpose()?;
    vm.reserve_memory(scale.unwrap_or(0) as usize).map(|()| scale)
}

fn arithmetic(vm: &mut Vm, this: &Object, op: BinaryOp, other: &Value, scale: Option<i64>) -> Result<Object> {
    let (other, scale) = (Shown::argument(vm, 1, other)?, chosen_scale(vm, 2, scale)?);
    Shown::this(vm, this)?.calculate(vm, op, &other, scale, Form::Method)?.into_object(vm)
}

fn rounded(vm: &mut Vm, this: &Object, precision: i64, mode: Mode) -> Result<Object> {
    let text = round(vm, &BigNumber::__to_string(this), (precision, 1), mode)?;
    Shown::argument(vm, 1, &text.into())?.into_object(vm)
}

macro_rules! number_class {
    ($($method:ident($operand:ident) = $op:ident;)* { $($own:tt)* }) => {
        pub struct BigNumber;

        #[php_class(name = "BcMath\\Number", final, readonly, implements("Stringable"), handlers = HANDLERS)]
        #[property(name = "value", ty = "string", readonly)]
        #[property(name = "scale", ty = "int", readonly)]
        impl BigNumber {
            $(#[php(returns = "BcMath\\Number")]
            fn $method(
                vm: &mut Vm, this: &Object, #[ty("BcMath\\Number|string|int")] $operand: &Value, scale: Option<i64>,
            ) -> Result<Object> {
                arithmetic(vm, this, BinaryOp::$op, $operand, scale)
            })*

            $($own)*
        }
    };
}

number_class! {
    add(num) = Add;
    sub(num) = Sub;
    mul(num) = Mul;
    div(num) = Div;
    r#mod(num) = Mod;
    pow(exponent) = Pow;
    {
        fn __construct(vm: &mut Vm, this: &Object, #[ty("string|int")] num: &Value) -> Result {
            Shown::argument(vm, 1, num)?.store(vm, this)
        }

        fn divmod(vm: &mut Vm, this: &Object, #[ty("BcMath\\Number|string|int")] num: &Value, scale: Option<i64>) -> Result<Array> {
            Shown::argument(vm, 1, num)?;
            chosen_scale(vm, 2, scale)?;
            let quotient = arithmetic(vm, this, BinaryOp::Div, num, Some(0))?;
            Ok(Array::from_iter([quotient, arithmetic(vm, this, BinaryOp::Mod, num, scale)?]))
        }

        #[php(returns = "BcMath\\Number")]
        fn powmod(
            vm: &mut Vm,
            this: &Object,
            #[ty("BcMath\\Number|string|int")] exponent: &Value,
            #[ty("BcMath\\Number|string|int")] modulus: &Value,
            scale: Option<i64>,
        ) -> Result<Object> {
            let (exponent, modulus) = (Shown::argument(vm, 1, exponent)?.exact, Shown::argument(vm, 2, modulus)?.exact);
            let (places, base) = (chosen_scale(vm, 3, scale)?.unwrap_or(0), Shown::this(vm, this)?.exact);
            if base.scale > 0 {
                return Err(vm.value_error("Base number cannot have a fractional part"));
            }
            check_whole(vm, 1, &exponent)?;
            if exponent.is_negative() {
                return Err(vm.argument_error(1, "must be greater than or equal to 0"));
            }
            check_whole(vm, 2, &modulus)?;
            check_divisor(vm, &modulus, "Modulo by zero")?;
            Shown { exact: base.power_modulo(&exponent, &modulus), places }.into_object(vm)
        }

        #[php(returns = "BcMath\\Number")]
        fn sqrt(vm: &mut Vm, this: &Object, scale: Option<i64>) -> Result<Object> {
            let (scale, number) = (chosen_scale(vm, 1, scale)?, Shown::this(vm, this)?);
            if number.exact.is_negative() {
                return Err(vm.value_error("Base number must be greater than or equal to 0"));
            }
            Shown::endless(scale, number.places, |scale| Ok(number.exact.root(scale)))?.into_object(vm)
        }

        #[php(returns = "BcMath\\Number")]
        fn floor(vm: &mut Vm, this: &Object) -> Result<Object> {
            rounded(vm, this, 0, Mode::NegativeInfinity)
        }

        #[php(returns = "BcMath\\Number")]
        fn ceil(vm: &mut Vm, this: &Object) -> Result<Object> {
            rounded(vm, this, 0, Mode::PositiveInfinity)
        }

        #[php(returns = "BcMath\\Number")]
        fn round(
            vm: &mut Vm,
            this: &Object,
            #[default(0)] precision: i64,
            #[optional] #[constant("RoundingMode::HalfAwayFromZero")] #[ty("RoundingMode")] mode: Option<&Value>,
        ) -> Result<Object> {
            rounded(vm, this, precision, mode.and_then(Mode::of).unwrap_or(Mode::HalfAwayFromZero))
        }

        fn compare(vm: &mut Vm, this: &Object, #[ty("BcMath\\Number|string|int")] num: &Value, scale: Option<i64>) -> Result<i64> {
            let other = Shown::argument(vm, 1, num)?;
            let scale = scale.map_or(Ok(u32::MAX), |scale| checked_scale(vm, 2, Some(scale)))?;
            Ok(Shown::this(vm, this)?.exact.compare(&other.exact, scale) as i64)
        }

        fn __to_string(this: &Object) -> Str {
            text_of(this).cloned().unwrap_or_default()
        }

        fn __serialize(this: &Object) -> Array {
            let mut data = Array::new();
            data.set_named("value", Self::__to_string(this));
            data
        }

        fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
            let text = data.get_named("value").and_then(|value| value.target().as_str()).filter(|text| !text.is_empty());
            let number = text.and_then(|text| Shown::parse(text));
            number.ok_or_else(|| vm.throw_new("Exception", "Invalid serialization data for BcMath\\Number object"))?.store(vm, this)
        }
    }
}
