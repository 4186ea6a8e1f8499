//! Locales. Only `C` and `C.UTF-8` exist, so no function's result depends on the choice.

use phpr_engine::prelude::*;

pub const LC_CTYPE: i64 = 0;
pub const LC_NUMERIC: i64 = 1;
pub const LC_TIME: i64 = 2;
pub const LC_COLLATE: i64 = 3;
pub const LC_MONETARY: i64 = 4;
pub const LC_MESSAGES: i64 = 5;
pub const LC_ALL: i64 = 6;
pub const CHAR_MAX: i64 = 127;

/// By number, with none for `LC_ALL`.
const CATEGORIES: [&str; 13] = [
    "CTYPE",
    "NUMERIC",
    "TIME",
    "COLLATE",
    "MONETARY",
    "MESSAGES",
    "",
    "PAPER",
    "NAME",
    "ADDRESS",
    "TELEPHONE",
    "MEASUREMENT",
    "IDENTIFICATION",
];

struct Locales([&'static str; CATEGORIES.len()]);

impl Default for Locales {
    fn default() -> Self {
        Self(core::array::from_fn(|category| if category == LC_CTYPE as usize { "C.UTF-8" } else { "C" }))
    }
}

fn known(name: &[u8]) -> Option<&'static str> {
    let name = if matches!(name, b"" | b"POSIX") { b"C" } else { name };
    ["C", "C.UTF-8", "C.utf8"].into_iter().find(|known| known.as_bytes() == name)
}

impl Locales {
    fn name(&self, category: usize) -> Str {
        if category != LC_ALL as usize {
            return self.0[category].into();
        }
        let settings = CATEGORIES.iter().zip(self.0).filter(|(category, _)| !category.is_empty());
        if settings.clone().all(|(_, name)| name == self.0[0]) {
            return self.0[0].into();
        }
        let mut list = StrBuf::new();
        settings.for_each(|(category, name)| write!(list, ";LC_{category}={name}"));
        Str::new(&list[1..])
    }

    fn set(&mut self, category: i64, name: &[u8]) -> Option<Str> {
        let index = usize::try_from(category).ok().filter(|&index| index < CATEGORIES.len())?;
        match category {
            _ if name == b"0" => {}
            LC_ALL if name.starts_with(b"LC_") => {
                let mut chosen = self.0;
                for setting in name.split(|&byte| byte == b';') {
                    let (category, name) = setting.strip_prefix(b"LC_")?.split_at(memchr::memchr(b'=', setting)? - 3);
                    chosen[CATEGORIES.iter().position(|known| known.as_bytes() == category)?] = known(&name[1..])?;
                }
                self.0 = chosen;
            }
            LC_ALL => self.0.fill(known(name)?),
            _ => self.0[index] = known(name)?,
        }
        Some(self.name(index))
    }
}

#[php_function]
fn setlocale(
    vm: &mut Vm,
    category: i64,
    #[ty("array|string|null")] locales: &Value,
    #[ty("array|string|null")] rest: &[Value],
) -> Result<OrFalse<Str>> {
    for choice in core::iter::once(locales).chain(rest) {
        let names = choice.as_array().cloned().unwrap_or_else(|| Array::from_iter([choice.clone()]));
        for name in names.values() {
            let name = vm.to_str(name)?;
            if name.len() >= 255 {
                vm.function_warning("Specified locale name is too long");
            } else if let Some(chosen) = vm.state::<Locales>().set(category, &name) {
                return Ok(Some(chosen));
            }
        }
    }
    Ok(None)
}

#[php_function]
fn localeconv() -> Array {
    let mut conventions = Array::new();
    conventions.set_named("decimal_point", ".");
    let texts =
        "thousands_sep int_curr_symbol currency_symbol mon_decimal_point mon_thousands_sep positive_sign negative_sign";
    texts.split(' ').for_each(|name| conventions.set_named(name, ""));
    let numbers =
        "int_frac_digits frac_digits p_cs_precedes p_sep_by_space n_cs_precedes n_sep_by_space p_sign_posn n_sign_posn";
    numbers.split(' ').for_each(|name| conventions.set_named(name, CHAR_MAX));
    ["grouping", "mon_grouping"].into_iter().for_each(|name| conventions.set_named(name, Array::new()));
    conventions
}

#[php_function]
fn strcoll(string1: &[u8], string2: &[u8]) -> i64 {
    let byte = |text: &[u8], index: usize| i64::from(text.get(index).copied().unwrap_or(0));
    let pairs = (0..=string1.len()).map(|index| (byte(string1, index), byte(string2, index)));
    pairs.into_iter().find(|(left, right)| left != right || *left == 0).map_or(0, |(left, right)| left - right)
}

/// An item is numbered as in the GNU C library: its category in the high half, and its index there in the low.
#[php_function]
fn nl_langinfo(vm: &mut Vm, item: i64) -> OrFalse<Str> {
    const CODESET: usize = 14;
    const TIME: &str = "Sun|Mon|Tue|Wed|Thu|Fri|Sat|Sunday|Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|\
        Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|January|February|March|April|May|June|July|August|September|\
        October|November|December|AM|PM|%a %b %e %H:%M:%S %Y|%m/%d/%y|%H:%M:%S|%I:%M:%S %p||||||";
    let index = (item & 0xFFFF) as usize;
    let listed = |items: &str| items.split('|').nth(index).map(Str::from);
    let answer = match item >> 16 {
        LC_CTYPE if index == CODESET => {
            Some(if vm.state::<Locales>().0[LC_CTYPE as usize] == "C" { "ANSI_X3.4-1968" } else { "UTF-8" }.into())
        }
        LC_NUMERIC => listed(".||"),
        LC_TIME => listed(TIME),
        LC_MONETARY if (7..15).contains(&index) => Some(Str::new(b"\xFF")),
        LC_MONETARY => listed("|||||||||||||||-"),
        LC_MESSAGES => listed("^[yY]|^[nN]||"),
        _ => None,
    };
    if answer.is_none() {
        vm.function_warning(format_args!("Item '{item}' is not valid"));
    }
    answer
}
