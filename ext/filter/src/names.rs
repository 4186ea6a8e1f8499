//! The numbers of the filters and their flags.

use phpr_engine::builtin::{ConstantValue, Deprecation};

const fn constant(name: &str, value: i64) -> ConstantValue {
    const REASON: Deprecation = Deprecation { since: Some("8.1"), message: Some("use htmlspecialchars() instead") };
    match name.as_bytes() {
        b"FILTER_SANITIZE_STRING" | b"FILTER_SANITIZE_STRIPPED" => ConstantValue::Deprecated(value, &REASON),
        _ => ConstantValue::Int(value),
    }
}

macro_rules! numbers {
    ($($name:ident = $value:expr,)*) => {
        $(pub const $name: i64 = $value;)*
        pub const CONSTANTS: &[(&str, ConstantValue)] = &[$((stringify!($name), constant(stringify!($name), $name))),*];
    };
}

numbers! {
    INPUT_POST = 0,
    INPUT_GET = 1,
    INPUT_COOKIE = 2,
    INPUT_ENV = 4,
    INPUT_SERVER = 5,
    FILTER_FLAG_NONE = 0,
    FILTER_REQUIRE_SCALAR = 1 << 25,
    FILTER_REQUIRE_ARRAY = 1 << 24,
    FILTER_FORCE_ARRAY = 1 << 26,
    FILTER_NULL_ON_FAILURE = 1 << 27,
    FILTER_THROW_ON_FAILURE = 1 << 28,
    FILTER_VALIDATE_INT = 257,
    FILTER_VALIDATE_BOOLEAN = 258,
    FILTER_VALIDATE_BOOL = 258,
    FILTER_VALIDATE_FLOAT = 259,
    FILTER_VALIDATE_REGEXP = 272,
    FILTER_VALIDATE_DOMAIN = 277,
    FILTER_VALIDATE_URL = 273,
    FILTER_VALIDATE_EMAIL = 274,
    FILTER_VALIDATE_IP = 275,
    FILTER_VALIDATE_MAC = 276,
    FILTER_DEFAULT = 516,
    FILTER_UNSAFE_RAW = 516,
    FILTER_SANITIZE_STRING = 513,
    FILTER_SANITIZE_STRIPPED = 513,
    FILTER_SANITIZE_ENCODED = 514,
    FILTER_SANITIZE_SPECIAL_CHARS = 515,
    FILTER_SANITIZE_FULL_SPECIAL_CHARS = 522,
    FILTER_SANITIZE_EMAIL = 517,
    FILTER_SANITIZE_URL = 518,
    FILTER_SANITIZE_NUMBER_INT = 519,
    FILTER_SANITIZE_NUMBER_FLOAT = 520,
    FILTER_SANITIZE_ADD_SLASHES = 523,
    FILTER_CALLBACK = 1024,
    FILTER_FLAG_ALLOW_OCTAL = 1,
    FILTER_FLAG_ALLOW_HEX = 1 << 1,
    FILTER_FLAG_STRIP_LOW = 1 << 2,
    FILTER_FLAG_STRIP_HIGH = 1 << 3,
    FILTER_FLAG_STRIP_BACKTICK = 1 << 9,
    FILTER_FLAG_ENCODE_LOW = 1 << 4,
    FILTER_FLAG_ENCODE_HIGH = 1 << 5,
    FILTER_FLAG_ENCODE_AMP = 1 << 6,
    FILTER_FLAG_NO_ENCODE_QUOTES = 1 << 7,
    FILTER_FLAG_EMPTY_STRING_NULL = 1 << 8,
    FILTER_FLAG_ALLOW_FRACTION = 1 << 12,
    FILTER_FLAG_ALLOW_THOUSAND = 1 << 13,
    FILTER_FLAG_ALLOW_SCIENTIFIC = 1 << 14,
    FILTER_FLAG_PATH_REQUIRED = 1 << 18,
    FILTER_FLAG_QUERY_REQUIRED = 1 << 19,
    FILTER_FLAG_IPV4 = 1 << 20,
    FILTER_FLAG_IPV6 = 1 << 21,
    FILTER_FLAG_NO_RES_RANGE = 1 << 22,
    FILTER_FLAG_NO_PRIV_RANGE = 1 << 23,
    FILTER_FLAG_GLOBAL_RANGE = 1 << 29,
    FILTER_FLAG_HOSTNAME = 1 << 20,
    FILTER_FLAG_EMAIL_UNICODE = 1 << 20,
}

/// As `filter_list` gives them.
pub const FILTERS: [(&str, i64); 21] = [
    ("int", FILTER_VALIDATE_INT),
    ("boolean", FILTER_VALIDATE_BOOL),
    ("float", FILTER_VALIDATE_FLOAT),
    ("validate_regexp", FILTER_VALIDATE_REGEXP),
    ("validate_domain", FILTER_VALIDATE_DOMAIN),
    ("validate_url", FILTER_VALIDATE_URL),
    ("validate_email", FILTER_VALIDATE_EMAIL),
    ("validate_ip", FILTER_VALIDATE_IP),
    ("validate_mac", FILTER_VALIDATE_MAC),
    ("string", FILTER_SANITIZE_STRING),
    ("stripped", FILTER_SANITIZE_STRIPPED),
    ("encoded", FILTER_SANITIZE_ENCODED),
    ("special_chars", FILTER_SANITIZE_SPECIAL_CHARS),
    ("full_special_chars", FILTER_SANITIZE_FULL_SPECIAL_CHARS),
    ("unsafe_raw", FILTER_UNSAFE_RAW),
    ("email", FILTER_SANITIZE_EMAIL),
    ("url", FILTER_SANITIZE_URL),
    ("number_int", FILTER_SANITIZE_NUMBER_INT),
    ("number_float", FILTER_SANITIZE_NUMBER_FLOAT),
    ("add_slashes", FILTER_SANITIZE_ADD_SLASHES),
    ("callback", FILTER_CALLBACK),
];
