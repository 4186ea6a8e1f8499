//! When the sun rises and sets, by Paul Schlyter's low-precision orbit. All angles are in degrees.

use phpr_engine::prelude::*;

use crate::moment::{Civil, DAY, Moment};
use crate::zone::default_zone;

pub const AS_TIMESTAMP: i64 = 0;
pub const AS_TEXT: i64 = 1;
pub const AS_HOURS: i64 = 2;
pub const WHY_DEPRECATED: &str = "as date_sunrise() and date_sunset() were deprecated in 8.1";

/// Noon on 1 January 2000.
const EPOCH: i64 = 946_728_000;

fn sin(angle: f64) -> f64 {
    angle.to_radians().sin()
}

fn cos(angle: f64) -> f64 {
    angle.to_radians().cos()
}

/// The same direction, from 0 up to 360.
fn wrapped(angle: f64) -> f64 {
    angle - 360.0 * (angle / 360.0).floor()
}

/// What part of the sun is to be at an altitude.
#[derive(Clone, Copy)]
enum Mark {
    Centre,
    UpperEdge,
}

enum Passage {
    AlwaysAbove,
    AlwaysBelow,
    /// The hours after midnight UTC at which it goes up and comes down.
    Between(f64, f64),
}

/// The sun on one day at one place.
struct Day {
    /// The start of the local date, as if it were in UTC.
    midnight: i64,
    latitude: f64,
    declination: f64,
    /// In astronomical units.
    distance: f64,
    /// The hour at which it is highest.
    transit: f64,
}

impl Day {
    fn new(vm: &mut Vm, timestamp: i64, latitude: f64, longitude: f64) -> Day {
        let date = Moment::at(timestamp, default_zone(vm)).civil();
        let midnight = Civil { hour: 0, minute: 0, second: 0, ..date }.local_seconds();
        let days = midnight.wrapping_sub(EPOCH) as f64 / DAY as f64 + 2.0 - longitude / 360.0;

        let (anomaly, perihelion) = (wrapped(356.0470 + 0.985_600_258_5 * days), 282.9404 + 4.70935e-5 * days);
        let eccentricity = 0.016709 - 1.151e-9 * days;
        let eccentric = anomaly + eccentricity.to_degrees() * sin(anomaly) * (1.0 + eccentricity * cos(anomaly));
        let (x, y) = (cos(eccentric) - eccentricity, (1.0 - eccentricity * eccentricity).sqrt() * sin(eccentric));
        let (distance, ecliptic) = (x.hypot(y), y.atan2(x).to_degrees() + perihelion);

        let obliquity = 23.4393 - 3.563e-7 * days;
        let (x, y) = (distance * cos(ecliptic), distance * sin(ecliptic));
        let (y, z) = (y * cos(obliquity), y * sin(obliquity));
        let (ascension, declination) = (y.atan2(x).to_degrees(), z.atan2(x.hypot(y)).to_degrees());

        let greenwich = wrapped(180.0 + 356.0470 + 282.9404 + (0.985_600_258_5 + 4.70935e-5) * days);
        let hour_angle = wrapped(greenwich + 180.0 + longitude) - ascension;
        let transit = 12.0 - (hour_angle - 360.0 * (hour_angle / 360.0 + 0.5).floor()) / 15.0;
        Day { midnight, latitude, declination, distance, transit }
    }

    fn passage(&self, altitude: f64, mark: Mark) -> Passage {
        let altitude = match mark {
            Mark::Centre => altitude,
            Mark::UpperEdge => altitude - 0.2666 / self.distance,
        };
        let cosine =
            (sin(altitude) - sin(self.latitude) * sin(self.declination)) / (cos(self.latitude) * cos(self.declination));
        let half = cosine.acos().to_degrees() / 15.0;
        match cosine {
            1.0.. => Passage::AlwaysBelow,
            ..=-1.0 => Passage::AlwaysAbove,
            _ => Passage::Between(self.transit - half, self.transit + half),
        }
    }

    fn timestamp(&self, hour: f64) -> i64 {
        (hour * 3600.0 + self.midnight as f64) as i64
    }
}

#[php_function]
fn date_sun_info(vm: &mut Vm, timestamp: i64, latitude: f64, longitude: f64) -> Result<Array> {
    if let Some(index) = [latitude, longitude].iter().position(|angle| !angle.is_finite()) {
        return Err(vm.argument_error(index + 2, "must be finite"));
    }
    let (day, mut info) = (Day::new(vm, timestamp, latitude, longitude), Array::new());
    let events = [
        (["sunrise", "sunset"], -35.0 / 60.0, Mark::UpperEdge),
        (["civil_twilight_begin", "civil_twilight_end"], -6.0, Mark::Centre),
        (["nautical_twilight_begin", "nautical_twilight_end"], -12.0, Mark::Centre),
        (["astronomical_twilight_begin", "astronomical_twilight_end"], -18.0, Mark::Centre),
    ];
    for (names, altitude, mark) in events {
        let values = match day.passage(altitude, mark) {
            Passage::AlwaysAbove => [Value::TRUE; 2],
            Passage::AlwaysBelow => [Value::FALSE; 2],
            Passage::Between(up, down) => [up, down].map(|hour| day.timestamp(hour).into()),
        };
        names.into_iter().zip(values).for_each(|(name, value)| info.set_named(name, value));
        info.set_named("transit", day.timestamp(day.transit));
    }
    Ok(info)
}

#[derive(Clone, Copy, PartialEq)]
enum Event {
    Rise,
    Set,
}

/// `place` is the latitude, the longitude and the zenith; what is missing comes from the settings.
fn time_of(
    vm: &mut Vm,
    event: Event,
    timestamp: i64,
    form: i64,
    place: [Option<f64>; 3],
    offset: Option<f64>,
) -> Result<Value> {
    if !(AS_TIMESTAMP..=AS_HOURS).contains(&form) {
        return Err(
            vm.argument_error(2, "must be one of SUNFUNCS_RET_TIMESTAMP, SUNFUNCS_RET_STRING, or SUNFUNCS_RET_DOUBLE")
        );
    }
    let zenith = if event == Event::Rise { "date.sunrise_zenith" } else { "date.sunset_zenith" };
    let settings = ["date.default_latitude", "date.default_longitude", zenith];
    let [latitude, longitude, zenith] = std::array::from_fn(|index| {
        place[index].unwrap_or_else(|| ops::str_to_float(&vm.ini(settings[index]).unwrap_or_default()))
    });
    if !latitude.is_finite() || !longitude.is_finite() {
        return Ok(Value::FALSE);
    }
    let day = Day::new(vm, timestamp, latitude, longitude);
    let Passage::Between(up, down) = day.passage(90.0 - zenith, Mark::UpperEdge) else { return Ok(Value::FALSE) };
    let hour = if event == Event::Rise { up } else { down };
    if form == AS_TIMESTAMP {
        return Ok(day.timestamp(hour).into());
    }
    // PHP takes the zone's offset at the start of 1970, whatever the date.
    let mut hour = hour + offset.unwrap_or_else(|| default_zone(vm).rule_at(0).offset as f64 / 3600.0);
    if !(0.0..=24.0).contains(&hour) {
        hour -= (hour / 24.0).floor() * 24.0;
    }
    Ok(match form {
        _ if !(0.0..=24.0).contains(&hour) => Value::FALSE,
        AS_TEXT => format!("{:02}:{:02}", hour as i64, (60.0 * hour.fract()) as i64).into(),
        _ => hour.into(),
    })
}

macro_rules! event_functions {
    ($($name:ident: $event:expr;)*) => {$(
        #[php_function(returns = "string|int|float|false", deprecated(since = "8.1", message = "use date_sun_info() instead"))]
        fn $name(
            vm: &mut Vm,
            timestamp: i64,
            #[name("returnFormat")] #[default(AS_TEXT)] #[constant("SUNFUNCS_RET_STRING")] form: i64,
            latitude: Option<f64>,
            longitude: Option<f64>,
            zenith: Option<f64>,
            #[name("utcOffset")] offset: Option<f64>,
        ) -> Result<Value> {
            time_of(vm, $event, timestamp, form, [latitude, longitude, zenith], offset)
        }
    )*};
}

event_functions! {
    date_sunrise: Event::Rise;
    date_sunset: Event::Set;
}
