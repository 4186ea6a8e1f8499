//! Time zones, in PHP's three kinds.

pub mod catalog;
pub mod location;

use std::cell::Cell;
use std::rc::Rc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use phpr_engine::NameTable;
use phpr_engine::prelude::*;

/// Of the Gregorian calendar's 400 years, after which every yearly rule repeats.
const CYCLE: i64 = 146_097 * 86_400;
const NEARBY: u64 = 86_400;

pub struct Region {
    pub name: Str,
    rules: TimeZone,
    /// One operation on a date asks about several instants near it, and the next one mostly does too.
    recent: Cell<Option<Period>>,
    last_miss: Cell<i64>,
}

/// From one change of rule until the next.
#[derive(Clone, Copy)]
struct Period {
    start: i64,
    end: i64,
    rule: Rule,
}

#[derive(Clone)]
pub enum Zone {
    /// Seconds east of UTC.
    Offset(i64),
    Abbreviation(Str, Rule),
    Region(Rc<Region>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Rule {
    /// Summer time included.
    pub offset: i64,
    pub is_summer: bool,
}

/// An instant that jiff can hold and that has the same rule.
fn in_range(timestamp: i64) -> Timestamp {
    let latest = Timestamp::MAX.as_second();
    let timestamp = if timestamp > latest { latest - CYCLE + (timestamp - latest) % CYCLE } else { timestamp };
    Timestamp::from_second(timestamp).unwrap_or(Timestamp::MIN)
}

/// `+hh:mm`, with `:ss` if asked for and not zero.
pub fn offset_text(offset: i64, separator: &str, with_seconds: bool) -> String {
    let (sign, size) = (if offset < 0 { '-' } else { '+' }, offset.unsigned_abs());
    let seconds = if with_seconds && size % 60 != 0 { format!(":{:02}", size % 60) } else { String::new() };
    format!("{sign}{:02}{separator}{:02}{seconds}", size / 3600, size / 60 % 60)
}

impl Region {
    fn new(name: Str, rules: TimeZone) -> Self {
        Self { name, rules, recent: Cell::new(None), last_miss: Cell::new(i64::MIN) }
    }

    fn rule_at(&self, timestamp: i64) -> Rule {
        if let Some(period) = self.recent.get().filter(|period| (period.start..period.end).contains(&timestamp)) {
            return period.rule;
        }
        let instant = in_range(timestamp);
        let info = self.rules.to_offset_info(instant);
        let rule = Rule { offset: info.offset().seconds().into(), is_summer: info.dst().is_dst() };
        // Finding a period's ends costs more than finding its rule, so scattered instants do without.
        if self.last_miss.replace(timestamp).abs_diff(timestamp) <= NEARBY && timestamp.unsigned_abs() < CYCLE as u64 {
            let start = self.last_transition(timestamp).unwrap_or(-CYCLE);
            let end = self.transitions_after(timestamp).next().unwrap_or(CYCLE);
            self.recent.set(Some(Period { start, end, rule }));
        }
        rule
    }

    /// The instants after `timestamp` at which the rule changes.
    pub fn transitions_after(&self, timestamp: i64) -> impl Iterator<Item = i64> {
        let start = in_range(timestamp.min(Timestamp::MAX.as_second()));
        self.rules.following(start).map(|transition| transition.timestamp().as_second())
    }

    /// The last change at or before `timestamp`.
    pub fn last_transition(&self, timestamp: i64) -> Option<i64> {
        Some(self.rules.preceding(in_range(timestamp.saturating_add(1))).next()?.timestamp().as_second())
    }
}

impl Zone {
    pub const UTC: Zone = Zone::Offset(0);

    /// PHP's `timezone_type`.
    pub fn kind(&self) -> i64 {
        match self {
            Zone::Offset(_) => 1,
            Zone::Abbreviation(..) => 2,
            Zone::Region(_) => 3,
        }
    }

    pub fn name(&self) -> Str {
        match self {
            Zone::Offset(offset) => offset_text(*offset, ":", true).into(),
            Zone::Abbreviation(name, _) => name.clone(),
            Zone::Region(region) => region.name.clone(),
        }
    }

    pub fn rule_at(&self, timestamp: i64) -> Rule {
        match self {
            Zone::Offset(offset) => Rule { offset: *offset, is_summer: false },
            Zone::Abbreviation(_, rule) => *rule,
            Zone::Region(region) => region.rule_at(timestamp),
        }
    }

    pub fn abbreviation_at(&self, timestamp: i64) -> Str {
        match self {
            Zone::Offset(offset) => format!("GMT{}", offset_text(*offset, "", false)).into(),
            Zone::Abbreviation(name, _) => name.clone(),
            Zone::Region(region) => region.rules.to_offset_info(in_range(timestamp)).abbreviation().into(),
        }
    }

    /// When a clock here shows `local`. A reading that is skipped is taken by the rule from before the change.
    pub fn timestamp_of(&self, local: i64, prefers_summer: Option<bool>) -> i64 {
        let rule_by = |offset: i64| self.rule_at(local.wrapping_sub(offset));
        let guess = self.rule_at(local);
        let found = rule_by(guess.offset);
        if found.offset != guess.offset && rule_by(found.offset).offset != found.offset {
            return local.wrapping_sub(found.offset.min(guess.offset));
        }
        let other = prefers_summer.filter(|&summer| summer != found.is_summer).and_then(|summer| {
            let near = rule_by(found.offset + if summer { 7200 } else { -7200 });
            (near.is_summer == summer && rule_by(near.offset) == near).then_some(near)
        });
        local.wrapping_sub(other.unwrap_or(found).offset)
    }

    /// Whether two clocks always agree, as far as PHP looks.
    pub fn is_same(&self, other: &Zone) -> bool {
        match (self, other) {
            (Zone::Region(left), Zone::Region(right)) => left.name == right.name,
            (Zone::Region(_), _) | (_, Zone::Region(_)) => false,
            _ => self.rule_at(0).offset == other.rule_at(0).offset,
        }
    }
}

#[derive(Default)]
struct Zones {
    regions: NameTable<Zone>,
    /// By `date_default_timezone_set`, until the setting changes.
    chosen: Option<Zone>,
    /// With the generation of the settings that it was read from.
    configured: Option<(u64, Zone)>,
}

/// By name in any case; it keeps the name as given.
pub fn region(vm: &mut Vm, name: &Str) -> Option<Zone> {
    let regions = &mut vm.state::<Zones>().regions;
    if let Some(zone) = regions.get(name) {
        return Some(zone.clone());
    }
    let rules = jiff::tz::db().get(str::from_utf8(name).ok()?).ok().filter(|rules| !rules.is_unknown())?;
    Some(regions.entry(name.clone()).or_insert(Zone::Region(Rc::new(Region::new(name.clone(), rules)))).clone())
}

pub fn default_zone(vm: &mut Vm) -> Zone {
    let generation = vm.runtime.settings.generation;
    match vm.state::<Zones>() {
        Zones { chosen: Some(zone), .. } => return zone.clone(),
        Zones { configured: Some((read_at, zone)), .. } if *read_at == generation => return zone.clone(),
        _ => {}
    }
    let zone = vm.ini("date.timezone").and_then(|name| region(vm, &name)).unwrap_or(Zone::UTC);
    vm.state::<Zones>().configured.insert((generation, zone)).1.clone()
}

/// The validator of `date.timezone`.
pub fn accepts_setting(vm: &mut Vm, name: &Str) -> bool {
    let is_known = region(vm, name).is_some();
    if is_known {
        vm.state::<Zones>().chosen = None;
    } else {
        let kept = vm.ini("date.timezone").unwrap_or_default();
        vm.function_warning(format_args!("Invalid date.timezone value '{name}', using '{kept}' instead"));
    }
    is_known
}

#[php_function]
fn date_default_timezone_get(vm: &mut Vm) -> Str {
    default_zone(vm).name()
}

#[php_function]
fn date_default_timezone_set(vm: &mut Vm, #[name("timezoneId")] name: &Str) -> bool {
    let zone = region(vm, name);
    match &zone {
        Some(zone) => vm.state::<Zones>().chosen = Some(zone.clone()),
        None => vm.function_notice(format_args!("Timezone ID '{name}' is invalid")),
    }
    zone.is_some()
}
