use phpr_firmware::extension::*;

pub static EXTENSION: Extension = Extension { name: "thermometer", functions: functions![to_kelvin], ..Extension::EMPTY };

#[php_function]
fn to_kelvin(celsius: f64) -> f64 {
    celsius + 273.15
}
