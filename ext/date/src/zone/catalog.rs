//! The names of zones: abbreviations, and the list of regions.

use phpr_engine::prelude::*;

use super::Rule;

pub const CONTINENTS: [&str; 10] = [
    "Africa/",
    "America/",
    "Antarctica/",
    "Arctic/",
    "Asia/",
    "Atlantic/",
    "Australia/",
    "Europe/",
    "Indian/",
    "Pacific/",
];
pub const GROUP_UTC: i64 = 1 << CONTINENTS.len();
pub const GROUP_ALL: i64 = 2047;
pub const GROUP_ALL_WITH_ALIASES: i64 = 4095;
pub const GROUP_BY_COUNTRY: i64 = 4096;

/// Names under a continent that the zone database keeps only for old users.
const ALIASES: &str = "\
    Africa/Asmera Africa/Timbuktu America/Argentina/ComodRivadavia America/Atka America/Buenos_Aires \
    America/Catamarca America/Coral_Harbour America/Cordoba America/Ensenada America/Fort_Wayne America/Godthab \
    America/Indianapolis America/Jujuy America/Knox_IN America/Louisville America/Mendoza America/Montreal \
    America/Nipigon America/Pangnirtung America/Porto_Acre America/Rainy_River America/Rosario \
    America/Santa_Isabel America/Shiprock America/Thunder_Bay America/Virgin America/Yellowknife \
    Antarctica/South_Pole Asia/Ashkhabad Asia/Calcutta Asia/Choibalsan Asia/Chongqing Asia/Chungking Asia/Dacca \
    Asia/Harbin Asia/Istanbul Asia/Kashgar Asia/Katmandu Asia/Macao Asia/Rangoon Asia/Saigon Asia/Tel_Aviv \
    Asia/Thimbu Asia/Ujung_Pandang Asia/Ulan_Bator Atlantic/Faeroe Atlantic/Jan_Mayen Australia/ACT \
    Australia/Canberra Australia/Currie Australia/LHI Australia/North Australia/NSW Australia/Queensland \
    Australia/South Australia/Tasmania Australia/Victoria Australia/West Australia/Yancowinna Europe/Belfast \
    Europe/Kiev Europe/Nicosia Europe/Tiraspol Europe/Uzhgorod Europe/Zaporozhye Pacific/Enderbury \
    Pacific/Johnston Pacific/Ponape Pacific/Samoa Pacific/Truk Pacific/Yap";

/// Where an abbreviation has had several meanings, the one that PHP takes: its offset, whether it is summer time, and
/// a region that has used it. Sorted.
const ABBREVIATIONS: &[(&str, i32, bool, &str)] = &[
    ("ACDT", 37800, true, "Australia/Adelaide"),
    ("ACST", 34200, false, "Australia/Adelaide"),
    ("ADDT", -7200, true, "America/Goose_Bay"),
    ("ADT", -10800, true, "America/Halifax"),
    ("AEDT", 39600, true, "Australia/Melbourne"),
    ("AEST", 36000, false, "Australia/Melbourne"),
    ("AHDT", -32400, true, "America/Anchorage"),
    ("AHST", -36000, false, "America/Anchorage"),
    ("AKDT", -28800, true, "America/Anchorage"),
    ("AKST", -32400, false, "America/Anchorage"),
    ("AMT", -13840, false, "America/Asuncion"),
    ("APT", -10800, true, "America/Halifax"),
    ("AST", -14400, false, "America/Anguilla"),
    ("AWDT", 32400, true, "Australia/Perth"),
    ("AWST", 28800, false, "Australia/Perth"),
    ("AWT", -10800, true, "America/Halifax"),
    ("BDST", 7200, true, "Europe/London"),
    ("BDT", -36000, true, "America/Adak"),
    ("BMT", -14309, false, "America/Barbados"),
    ("BST", 3600, true, "Europe/London"),
    ("CAST", 34200, false, "Australia/Adelaide"),
    ("CAT", 7200, false, "Africa/Khartoum"),
    ("CDDT", -14400, true, "America/Rankin_Inlet"),
    ("CDT", -18000, true, "America/Chicago"),
    ("CEMT", 10800, true, "Europe/Berlin"),
    ("CEST", 7200, true, "Europe/Berlin"),
    ("CET", 3600, false, "Europe/Berlin"),
    ("CHST", 36000, false, "Pacific/Guam"),
    ("CMT", -15408, false, "America/Argentina/Buenos_Aires"),
    ("CPT", -18000, true, "America/Chicago"),
    ("CST", -21600, false, "America/Chicago"),
    ("CWT", -18000, true, "America/Chicago"),
    ("DMT", -1521, false, "Europe/Dublin"),
    ("EAT", 10800, false, "Africa/Addis_Ababa"),
    ("EDDT", -10800, true, "America/Iqaluit"),
    ("EDT", -14400, true, "America/New_York"),
    ("EEST", 10800, true, "Europe/Helsinki"),
    ("EET", 7200, false, "Europe/Helsinki"),
    ("EMT", -26248, false, "Chile/EasterIsland"),
    ("EPT", -14400, true, "America/New_York"),
    ("EST", -18000, false, "America/New_York"),
    ("EWT", -14400, true, "America/New_York"),
    ("FFMT", -14660, false, "America/Martinique"),
    ("FMT", -4056, false, "Atlantic/Madeira"),
    ("GDT", 39600, true, "Pacific/Guam"),
    ("GMT", 0, false, "UTC"),
    ("GST", 36000, false, "Pacific/Guam"),
    ("HDT", -34200, true, "Pacific/Honolulu"),
    ("HKST", 32400, true, "Asia/Hong_Kong"),
    ("HKT", 28800, false, "Asia/Hong_Kong"),
    ("HMT", -19776, false, "America/Havana"),
    ("HPT", -34200, true, "Pacific/Honolulu"),
    ("HST", -36000, false, "Pacific/Honolulu"),
    ("HWT", -34200, true, "Pacific/Honolulu"),
    ("IDDT", 14400, true, "Asia/Jerusalem"),
    ("IDT", 10800, true, "Asia/Jerusalem"),
    ("IMT", 25025, false, "Asia/Irkutsk"),
    ("IST", 7200, false, "Asia/Jerusalem"),
    ("JDT", 36000, true, "Asia/Tokyo"),
    ("JMT", 8440, false, "Asia/Jerusalem"),
    ("JST", 32400, false, "Asia/Tokyo"),
    ("KDT", 36000, true, "Asia/Seoul"),
    ("KMT", 5736, false, "Europe/Vilnius"),
    ("KST", 30600, false, "Asia/Seoul"),
    ("LST", 9394, true, "Europe/Riga"),
    ("MDDT", -18000, true, "America/Cambridge_Bay"),
    ("MDST", 16279, true, "Europe/Moscow"),
    ("MDT", -21600, true, "America/Denver"),
    ("MEST", 7200, true, "MET"),
    ("MET", 3600, false, "MET"),
    ("MMT", 9017, false, "Europe/Moscow"),
    ("MPT", -21600, true, "America/Denver"),
    ("MSD", 14400, true, "Europe/Moscow"),
    ("MSK", 10800, false, "Europe/Moscow"),
    ("MST", -25200, false, "America/Denver"),
    ("MWT", -21600, true, "America/Denver"),
    ("NDDT", -5400, true, "America/St_Johns"),
    ("NDT", -9052, true, "America/St_Johns"),
    ("NPT", -9000, true, "America/St_Johns"),
    ("NST", -12600, false, "America/St_Johns"),
    ("NWT", -9000, true, "America/St_Johns"),
    ("NZDT", 46800, true, "Pacific/Auckland"),
    ("NZMT", 41400, false, "Pacific/Auckland"),
    ("NZST", 43200, false, "Pacific/Auckland"),
    ("PDDT", -21600, true, "America/Inuvik"),
    ("PDT", -25200, true, "America/Los_Angeles"),
    ("PKST", 21600, true, "Asia/Karachi"),
    ("PKT", 18000, false, "Asia/Karachi"),
    ("PLMT", 25590, false, "Asia/Ho_Chi_Minh"),
    ("PMT", -13236, false, "America/Paramaribo"),
    ("PPMT", -17340, false, "America/Port-au-Prince"),
    ("PPT", -25200, true, "America/Los_Angeles"),
    ("PST", -28800, false, "America/Los_Angeles"),
    ("PWT", -25200, true, "America/Los_Angeles"),
    ("QMT", -18840, false, "America/Guayaquil"),
    ("RMT", 5794, false, "Europe/Riga"),
    ("SAST", 7200, false, "Africa/Johannesburg"),
    ("SDMT", -16800, false, "America/Santo_Domingo"),
    ("SJMT", -20173, false, "America/Costa_Rica"),
    ("SMT", -13884, false, "Atlantic/Stanley"),
    ("SST", -39600, false, "Pacific/Samoa"),
    ("TBMT", 10751, false, "Asia/Tbilisi"),
    ("TMT", 12344, false, "Asia/Tehran"),
    ("UCT", 0, false, "Etc/UCT"),
    ("UTC", 0, false, "UTC"),
    ("WAST", 7200, true, "Africa/Windhoek"),
    ("WAT", 3600, false, "Africa/Brazzaville"),
    ("WEMT", 7200, true, "Europe/Lisbon"),
    ("WEST", 3600, true, "Europe/Paris"),
    ("WET", 0, false, "Europe/Paris"),
    ("WIB", 25200, false, "Asia/Jakarta"),
    ("WIT", 32400, false, "Asia/Jayapura"),
    ("WITA", 28800, false, "Asia/Makassar"),
    ("WMT", 5040, false, "Europe/Vilnius"),
    ("YDDT", -25200, true, "America/Dawson"),
    ("YDT", -28800, true, "America/Dawson"),
    ("YPT", -28800, true, "America/Dawson"),
    ("YST", -32400, false, "America/Anchorage"),
    ("YWT", -28800, true, "America/Dawson"),
];

/// The region that stands for an offset in minutes, in winter or in summer.
const BY_OFFSET: &[(i16, bool, &str)] = &[
    (-660, false, "Pacific/Apia"),
    (-600, false, "Pacific/Honolulu"),
    (-540, false, "America/Anchorage"),
    (-480, false, "America/Los_Angeles"),
    (-480, true, "America/Anchorage"),
    (-420, false, "America/Denver"),
    (-420, true, "America/Los_Angeles"),
    (-360, false, "America/Chicago"),
    (-360, true, "America/Denver"),
    (-300, false, "America/New_York"),
    (-300, true, "America/Chicago"),
    (-270, false, "America/Caracas"),
    (-240, false, "America/Halifax"),
    (-240, true, "America/New_York"),
    (-180, false, "America/Sao_Paulo"),
    (-180, true, "America/Halifax"),
    (-120, true, "America/Sao_Paulo"),
    (-60, false, "Atlantic/Azores"),
    (0, false, "Europe/London"),
    (0, true, "Atlantic/Azores"),
    (60, false, "Europe/Paris"),
    (60, true, "Europe/London"),
    (120, false, "Europe/Helsinki"),
    (120, true, "Europe/Paris"),
    (180, false, "Europe/Moscow"),
    (180, true, "Europe/Helsinki"),
    (240, false, "Asia/Dubai"),
    (240, true, "Europe/Moscow"),
    (300, false, "Asia/Karachi"),
    (330, false, "Asia/Kolkata"),
    (345, false, "Asia/Katmandu"),
    (360, true, "Asia/Yekaterinburg"),
    (420, false, "Asia/Krasnoyarsk"),
    (420, true, "Asia/Novosibirsk"),
    (480, false, "Asia/Shanghai"),
    (480, true, "Asia/Krasnoyarsk"),
    (540, false, "Asia/Tokyo"),
    (600, false, "Australia/Melbourne"),
    (630, true, "Australia/Adelaide"),
    (660, true, "Australia/Melbourne"),
    (720, false, "Pacific/Auckland"),
    (780, true, "Pacific/Auckland"),
];

fn entry_for(upper_case: &[u8]) -> Option<(&'static str, i32, bool, &'static str)> {
    ABBREVIATIONS.binary_search_by(|(name, ..)| name.as_bytes().cmp(upper_case)).ok().map(|index| ABBREVIATIONS[index])
}

/// Single letters are the military zones, which skip J.
pub fn abbreviation(upper_case: &[u8]) -> Option<Rule> {
    let hours = match *upper_case {
        [letter @ b'A'..=b'I'] => i64::from(letter - b'A') + 1,
        [letter @ b'K'..=b'M'] => i64::from(letter - b'A'),
        [letter @ b'N'..=b'Y'] => -i64::from(letter - b'M'),
        [b'Z'] => 0,
        _ => return entry_for(upper_case).map(|(_, offset, is_summer, _)| Rule { offset: offset.into(), is_summer }),
    };
    Some(Rule { offset: hours * 3600, is_summer: false })
}

#[php_function]
pub fn timezone_name_from_abbr(
    abbr: &[u8],
    #[name("utcOffset")]
    #[default(-1)]
    offset: i64,
    #[name("isDST")]
    #[default(-1)]
    is_summer: i64,
) -> OrFalse<Str> {
    let by_offset =
        || BY_OFFSET.iter().find(|entry| i64::from(entry.0) * 60 == offset && i64::from(entry.1) == is_summer);
    let by_name = entry_for(&abbr.to_ascii_uppercase()).map(|(.., region)| region);
    by_name.or_else(|| by_offset().map(|&(.., region)| region)).map(Str::from)
}

fn is_in_groups(name: &str, groups: i64) -> bool {
    let continent = CONTINENTS.iter().position(|continent| name.starts_with(continent));
    let group = continent.map_or(if name == "UTC" { GROUP_UTC } else { 0 }, |index| 1 << index);
    groups == GROUP_ALL_WITH_ALIASES || (groups & group != 0 && !ALIASES.split(' ').any(|alias| alias == name))
}

#[php_function]
pub fn timezone_identifiers_list(
    vm: &mut Vm,
    #[name("timezoneGroup")]
    #[default(GROUP_ALL)]
    #[constant("DateTimeZone::ALL")]
    groups: i64,
    #[name("countryCode")] country: Option<&[u8]>,
) -> Result<Array> {
    if groups == GROUP_BY_COUNTRY && country.is_none_or(|code| code.len() != 2) {
        let demand = "must be a two-letter ISO 3166-1 compatible country code \
            when argument #1 ($timezoneGroup) is DateTimeZone::PER_COUNTRY";
        return Err(vm.argument_error(2, demand));
    }
    if groups == GROUP_BY_COUNTRY {
        return Err(vm.error("The built-in zone data does not say which country a zone is in"));
    }
    if !(1..GROUP_BY_COUNTRY).contains(&groups) {
        return Err(vm.argument_error(1, "must be one of the DateTimeZone group constants"));
    }
    let mut names: Vec<String> = jiff::tz::db().available().map(|name| name.to_string()).collect();
    names.sort_by_cached_key(|name| name.to_ascii_lowercase());
    Ok(names.into_iter().filter(|name| is_in_groups(name, groups)).collect())
}
