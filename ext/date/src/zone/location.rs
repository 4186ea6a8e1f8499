//! Where each region's main city is.

use std::collections::HashMap;
use std::sync::LazyLock;

use phpr_engine::prelude::*;

use super::catalog::records;

#[derive(Clone, Copy)]
pub struct Location {
    pub country: &'static str,
    /// North from the South Pole, and east from 180° W, in 100,000ths of a degree.
    position: [u32; 2],
    remark: &'static str,
}

/// By the region's name in lower case.
static LOCATIONS: LazyLock<HashMap<Vec<u8>, Location>> = LazyLock::new(|| {
    let entry = |[name, country, north, east, remark]: [&'static str; 5]| {
        let position = [north.parse().ok()?, east.parse().ok()?];
        Some((name.to_ascii_lowercase().into_bytes(), Location { country, position, remark }))
    };
    records(include_str!("../../data/locations.txt")).filter_map(entry).collect()
});

impl Location {
    pub fn of(region: &[u8]) -> Location {
        const NOWHERE: Location = Location { country: "??", position: [0, 0], remark: "" };
        LOCATIONS.get(&region.to_ascii_lowercase()).copied().unwrap_or(NOWHERE)
    }

    pub fn describe(&self) -> Array {
        let ([north, east], mut fields) = (self.position.map(|units| f64::from(units) / 1e5), Array::new());
        fields.set_named("country_code", self.country);
        fields.set_named("latitude", north - 90.0);
        fields.set_named("longitude", east - 180.0);
        fields.set_named("comments", self.remark);
        fields
    }
}
