//! `DatePeriod`.

use phpr_engine::access::{ObjectIterator, Presence, PropertyOverload};
use phpr_engine::bytecode::Access;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use super::date_time::{DateTime, DateTimeImmutable, DateTimeInterface};
use super::interval::{DateInterval, Interval};
use super::{State, called_class, create, peek, state_of, store, uninitialized};
use crate::moment::Moment;
use crate::parse::duration;

const EXCLUDE_START: i64 = 1;
const INCLUDE_END: i64 = 2;
const MALFORMED: &str = "DateMalformedPeriodStringException";

#[derive(Clone)]
struct Period {
    /// Of the start, and so of every date that the period gives out.
    class: &'static Class,
    start: Option<Moment>,
    current: Option<Moment>,
    end: Option<Moment>,
    interval: Interval,
    /// With one more for each end that is included.
    recurrences: i64,
    includes_start: bool,
    includes_end: bool,
}

impl Period {
    fn new(
        vm: &mut Vm,
        start: (&'static Class, Moment),
        interval: Interval,
        end: Option<Moment>,
        count: i64,
        options: i64,
    ) -> Result<Period> {
        const TOO_MANY: i64 = i32::MAX as i64 - 7;
        let (includes_start, includes_end) = (options & EXCLUDE_START == 0, options & INCLUDE_END != 0);
        let recurrences = count.saturating_add(i64::from(includes_start) + i64::from(includes_end));
        let fault = match end {
            None if !(1..TOO_MANY).contains(&count) => Some((MALFORMED, "")),
            _ => (recurrences >= TOO_MANY).then_some(("DateMalformedStringException", " (including options)")),
        };
        if let Some((class, remark)) = fault {
            let function = vm.running_function();
            let demand = format!("Recurrence count must be greater or equal to 1 and lower than {TOO_MANY}");
            return Err(vm.throw_new(class, format_args!("{function}(): {demand}{remark}")));
        }
        Ok(Period {
            class: start.0,
            start: Some(start.1),
            current: None,
            end,
            interval,
            recurrences,
            includes_start,
            includes_end,
        })
    }

    fn from_iso(vm: &mut Vm, class: &'static Class, text: &Str, options: i64) -> Result<Period> {
        let found = duration::parse(text)
            .ok_or_else(|| vm.throw_new(MALFORMED, format_args!("Unknown or bad format ({text})")))?;
        let missing = match (found.start, found.duration) {
            (None, _) => "a start date",
            (_, None) => "an interval",
            _ if found.end.is_none() && found.recurrences < 1 => "an end date or a recurrence count",
            (Some(start), Some(amount)) => {
                return Period::new(vm, (class, start), Interval::of(amount), found.end, found.recurrences, options);
            }
        };
        let function = vm.running_function();
        Err(vm
            .throw_new(MALFORMED, format_args!("{function}(): ISO interval must contain {missing}, \"{text}\" given")))
    }

    fn date(&self, vm: &mut Vm, moment: &Option<Moment>) -> Result<Value> {
        moment.clone().map(|moment| create(vm, self.class, moment)).transpose().map(Value::from)
    }

    fn field(&self, vm: &mut Vm, name: &[u8]) -> Result<Value> {
        Ok(match name {
            b"start" => self.date(vm, &self.start)?,
            b"current" => self.date(vm, &self.current)?,
            b"end" => self.date(vm, &self.end)?,
            b"interval" => {
                let class = vm.builtin_class(DateInterval::CLASS);
                create(vm, class, self.interval.clone().in_numbers())?.into()
            }
            b"recurrences" => self.recurrences.into(),
            b"include_start_date" => self.includes_start.into(),
            _ => self.includes_end.into(),
        })
    }
}

impl State for Period {
    const PROPERTIES: &[&str] =
        &["start", "current", "end", "interval", "recurrences", "include_start_date", "include_end_date"];

    fn describe(&self, vm: &mut Vm, properties: &mut Array) -> Result {
        Self::PROPERTIES
            .iter()
            .try_for_each(|name| self.field(vm, name.as_bytes()).map(|value| properties.set_named(name, value)))
    }

    fn restore(vm: &mut Vm, properties: &Array) -> Option<Period> {
        let field = |name: &str| properties.get_named(name).map(Value::target);
        let date = |name| {
            field(name).and_then(|date| if date.is_null() { Some(None) } else { peek(date.as_object()?).map(Some) })
        };
        Some(Period {
            // Either both ends are unknown, or the start gives the class of the dates.
            class: match field("start")?.as_object() {
                Some(start) => start.class(),
                None => field("end")?.is_null().then(|| vm.builtin_class(DateTime::CLASS))?,
            },
            start: date("start")?,
            current: date("current")?,
            end: date("end")?,
            interval: peek(field("interval")?.as_object()?)?,
            recurrences: field("recurrences")?.as_int().filter(|count| (0..=i32::MAX.into()).contains(count))?,
            includes_start: field("include_start_date")?.as_bool()?,
            includes_end: field("include_end_date")?.as_bool()?,
        })
    }
}

/// The position is kept in the period itself, where scripts can see it.
struct Pass {
    period: Object,
    index: i64,
}

impl NativeData for Pass {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&Value::from(&self.period));
    }
}

impl ObjectIterator for Pass {
    fn rewind(&mut self, vm: &mut Vm) -> Result {
        let period = peek::<Period>(&self.period).filter(|period| period.start.is_some());
        let period = period.ok_or_else(|| vm.error("DatePeriod has not been initialized correctly"))?;
        let skips_start = !period.includes_start;
        store(&self.period, Period { current: period.start.clone(), ..period });
        if skips_start {
            self.next(vm)?;
        }
        self.index = 0;
        Ok(())
    }

    fn current(&mut self, vm: &mut Vm) -> Result<Option<Value>> {
        let period = state_of::<Period>(vm, &self.period)?;
        let is_within = |current: &Moment| match &period.end {
            Some(end) => {
                current.instant() < end.instant() || (period.includes_end && current.instant() == end.instant())
            }
            None => self.index < period.recurrences,
        };
        let current = period.current.clone().filter(is_within);
        current.map(|current| create(vm, period.class.ancestors[0], current).map(Value::from)).transpose()
    }

    fn key(&mut self, _vm: &mut Vm) -> Result<Value> {
        Ok(self.index.into())
    }

    fn next(&mut self, vm: &mut Vm) -> Result {
        let period = state_of::<Period>(vm, &self.period)?;
        self.index += 1;
        let current =
            period.current.as_ref().map(|current| current.with_civil(|civil| period.interval.amount.apply(civil)));
        store(&self.period, Period { current, ..period });
        Ok(())
    }
}

fn refuse_change(vm: &mut Vm, name: &Str) -> Throw {
    vm.error(format_args!("Cannot modify readonly property DatePeriod::${name}"))
}

static FIELDS_AS_PROPERTIES: PropertyOverload = PropertyOverload {
    claims: |_, name| Period::PROPERTIES.iter().any(|field| name == field),
    get: |vm, object, name, access| match access {
        Access::Read | Access::Quiet => match peek::<Period>(object) {
            Some(period) => period.field(vm, name),
            None if name == "recurrences" => Ok(Value::int(0)),
            None => Ok(if name.starts_with(b"include") { Value::FALSE } else { Value::NULL }),
        },
        _ => Err(refuse_change(vm, name)),
    },
    set: |vm, _, name, _| Err(refuse_change(vm, name)),
    has: |vm, object, name, presence| {
        let value = peek::<Period>(object).map_or(Ok(Value::NULL), |period| period.field(vm, name))?;
        Ok(if matches!(presence, Presence::Set) { !value.is_null() } else { ops::is_truthy(&value) })
    },
    unset: |vm, object, name| Err(vm.error(format_args!("Cannot unset {}::${name}", object.class()))),
};

static HANDLERS: ObjectHandlers = ObjectHandlers {
    properties: Some(super::properties::<Period>),
    overload: Some(&FIELDS_AS_PROPERTIES),
    ..ObjectHandlers::DEFAULT
};

fn period_from_arguments(vm: &mut Vm, arguments: [Option<&Value>; 4]) -> Result<Period> {
    let (date, interval) = (vm.builtin_class(DateTimeInterface::CLASS), vm.builtin_class(DateInterval::CLASS));
    let object = |index: usize, class| arguments[index]?.as_object().filter(|object| object.class().is_a(class));
    let number = |index: usize| arguments[index].map_or(Some(0), |value| ops::weak_int(value, &mut Vec::new()));
    match (object(0, date), object(1, interval), object(2, date), arguments, number(3)) {
        (Some(start), Some(interval), end, [_, _, Some(_), _], Some(options))
            if end.is_some() || number(2).is_some() =>
        {
            let mut moment = |date| peek(date).ok_or_else(|| uninitialized(vm, "DateTimeInterface"));
            let (start, end) = ((start.class(), moment(start)?), end.map(moment).transpose()?);
            let interval = state_of(vm, interval)?;
            Period::new(vm, start, interval, end, number(2).unwrap_or(0), options)
        }
        (_, _, _, [Some(text), _, None, None], _) if text.tag() <= Tag::Str && number(1).is_some() => {
            vm.deprecated(
                "Calling DatePeriod::__construct(string $isostr, int $options = 0) is deprecated, \
                 use DatePeriod::createFromISO8601String() instead",
            );
            let (text, class) = (vm.to_str(text)?, vm.builtin_class(DateTime::CLASS));
            Period::from_iso(vm, class, &text, number(1).unwrap_or(0))
        }
        _ => Err(vm.type_error(
            "DatePeriod::__construct() accepts (DateTimeInterface, DateInterval, int [, int]), \
             or (DateTimeInterface, DateInterval, DateTime [, int]), or (string [, int]) as arguments",
        )),
    }
}

pub struct DatePeriod;

#[php_class(implements("IteratorAggregate"), handlers = HANDLERS)]
#[property(name = "start", ty = "?DateTimeInterface", virtual)]
#[property(name = "current", ty = "?DateTimeInterface", virtual)]
#[property(name = "end", ty = "?DateTimeInterface", virtual)]
#[property(name = "interval", ty = "?DateInterval", virtual)]
#[property(name = "recurrences", ty = "int", virtual)]
#[property(name = "include_start_date", ty = "bool", virtual)]
#[property(name = "include_end_date", ty = "bool", virtual)]
impl DatePeriod {
    const EXCLUDE_START_DATE: i64 = EXCLUDE_START;
    const INCLUDE_END_DATE: i64 = INCLUDE_END;

    #[php(name = "createFromISO8601String", returns = "static", firm_return)]
    fn create_from_iso(vm: &mut Vm, frame: &Frame, specification: &Str, #[default(0)] options: i64) -> Result<Object> {
        let (class, dates) = (called_class(vm, frame)?, vm.builtin_class(DateTimeImmutable::CLASS));
        let object = vm.instantiate(class)?;
        store(&object, Period::from_iso(vm, dates, specification, options)?);
        Ok(object)
    }

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[ty("")]
        #[optional]
        #[required]
        start: Option<&Value>,
        #[ty("")]
        #[optional]
        interval: Option<&Value>,
        #[ty("")]
        #[optional]
        end: Option<&Value>,
        #[ty("")]
        #[optional]
        options: Option<&Value>,
    ) -> Result {
        period_from_arguments(vm, [start, interval, end, options]).map(|period| store(this, period))
    }

    #[php(returns = "DateTimeInterface")]
    fn get_start_date(vm: &mut Vm, this: &Object) -> Result<Value> {
        state_of::<Period>(vm, this)?.field(vm, b"start")
    }

    #[php(returns = "?DateTimeInterface")]
    fn get_end_date(vm: &mut Vm, this: &Object) -> Result<Value> {
        peek::<Period>(this).map_or(Ok(Value::NULL), |period| period.field(vm, b"end"))
    }

    #[php(returns = "DateInterval")]
    fn get_date_interval(vm: &mut Vm, this: &Object) -> Result<Value> {
        state_of::<Period>(vm, this)?.field(vm, b"interval")
    }

    fn get_recurrences(this: &Object) -> Option<i64> {
        let period = peek::<Period>(this)?;
        Some(period.recurrences - i64::from(period.includes_start) - i64::from(period.includes_end))
            .filter(|&count| count != 0)
    }

    #[php(returns = "Iterator", firm_return)]
    fn get_iterator(vm: &mut Vm, this: &Object) -> Result<Object> {
        vm.wrap_iterator(Box::new(Pass { period: this.clone(), index: 0 }))
    }

    #[php(firm_return)]
    fn __serialize(vm: &mut Vm, this: &Object) -> Result<Array> {
        super::serialize::<Period>(vm, this)
    }

    #[php(firm_return)]
    fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
        super::unserialize::<Period>(vm, this, data)
    }

    #[php(deprecated(
        since = "8.5",
        message = "this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()"
    ))]
    fn __wakeup(vm: &mut Vm, this: &Object) -> Result {
        super::wake_up::<Period>(vm, this)
    }

    #[php(name = "__set_state", returns = "DatePeriod")]
    fn set_state(vm: &mut Vm, frame: &Frame, array: &Array) -> Result<Object> {
        super::from_exported::<Period>(vm, frame, array)
    }
}
