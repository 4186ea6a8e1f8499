//! PHP's string functions.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod bytes;
pub mod compare;
pub mod format;
mod hebrew;
pub mod html;
mod layout;
mod letters;
mod locale;
pub mod mime;
mod pack;
pub mod path;
mod phonetic;
mod replace;
pub mod scan;
mod search;
pub mod slashes;
pub mod slice;
pub mod transfer;
mod unique;
pub mod url;
pub mod version;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "standard",
    functions: functions![
        compare::{substr_compare, strnatcmp, strnatcasecmp, levenshtein, similar_text},
        format::{sprintf, vsprintf, printf, vprintf},
        html::{htmlspecialchars, htmlspecialchars_decode, htmlentities, html_entity_decode},
        html::{get_html_translation_table, tags::strip_tags},
        layout::{str_repeat, str_pad, wordwrap, nl2br, str_word_count},
        letters::{ord, chr, strtolower, strtoupper, ucfirst, lcfirst, ucwords, strrev, str_rot13},
        letters::{str_increment, str_decrement, count_chars, utf8_encode, utf8_decode},
        hebrew::hebrev,
        locale::{setlocale, localeconv, strcoll, nl_langinfo},
        url::rewriter::{output_add_rewrite_var, output_reset_rewrite_vars},
        pack::{pack, unpack},
        path::{basename, dirname, pathinfo},
        phonetic::{soundex, metaphone},
        scan::sscanf,
        replace::{str_replace, str_ireplace, strtr},
        search::{strpos, stripos, strrpos, strripos, strstr, strstr as strchr, stristr, strrchr, strpbrk},
        search::{str_contains, str_starts_with, str_ends_with, substr_count, strspn, strcspn},
        slashes::{addslashes, stripslashes, addcslashes, stripcslashes, quotemeta},
        slice::{substr, substr_replace, trim, ltrim, rtrim, rtrim as chop, str_split, chunk_split},
        slice::{explode, implode, implode as join, strtok},
        transfer::{bin2hex, hex2bin, base64_encode, base64_decode, convert_uuencode, convert_uudecode},
        transfer::{quoted_printable_encode, quoted_printable_decode},
        unique::uniqid,
        url::{urlencode, urldecode, rawurlencode, rawurldecode, parse_url, query::{parse_str, http_build_query}},
        version::version_compare,
    ],
    constants: constants![
        DIRECTORY_SEPARATOR = "/",
        PATH_SEPARATOR = ":",
        path::{PATHINFO_DIRNAME, PATHINFO_BASENAME, PATHINFO_EXTENSION, PATHINFO_FILENAME, PATHINFO_ALL},
        html::{HTML_SPECIALCHARS, HTML_ENTITIES, ENT_COMPAT, ENT_QUOTES, ENT_NOQUOTES, ENT_IGNORE, ENT_SUBSTITUTE},
        html::{ENT_DISALLOWED, ENT_HTML401, ENT_XML1, ENT_XHTML, ENT_HTML5},
        layout::{STR_PAD_LEFT, STR_PAD_RIGHT, STR_PAD_BOTH},
        locale::{CHAR_MAX, LC_CTYPE, LC_NUMERIC, LC_TIME, LC_COLLATE, LC_MONETARY, LC_MESSAGES, LC_ALL},
        ABDAY_1 = 0x20000, ABDAY_2 = 0x20001, ABDAY_3 = 0x20002, ABDAY_4 = 0x20003, ABDAY_5 = 0x20004,
        ABDAY_6 = 0x20005, ABDAY_7 = 0x20006, DAY_1 = 0x20007, DAY_2 = 0x20008, DAY_3 = 0x20009, DAY_4 = 0x2000a,
        DAY_5 = 0x2000b, DAY_6 = 0x2000c, DAY_7 = 0x2000d, ABMON_1 = 0x2000e, ABMON_2 = 0x2000f, ABMON_3 = 0x20010,
        ABMON_4 = 0x20011, ABMON_5 = 0x20012, ABMON_6 = 0x20013, ABMON_7 = 0x20014, ABMON_8 = 0x20015,
        ABMON_9 = 0x20016, ABMON_10 = 0x20017, ABMON_11 = 0x20018, ABMON_12 = 0x20019, MON_1 = 0x2001a, MON_2 = 0x2001b,
        MON_3 = 0x2001c, MON_4 = 0x2001d, MON_5 = 0x2001e, MON_6 = 0x2001f, MON_7 = 0x20020, MON_8 = 0x20021,
        MON_9 = 0x20022, MON_10 = 0x20023, MON_11 = 0x20024, MON_12 = 0x20025, AM_STR = 0x20026, PM_STR = 0x20027,
        D_T_FMT = 0x20028, D_FMT = 0x20029, T_FMT = 0x2002a, T_FMT_AMPM = 0x2002b, ERA = 0x2002c, ERA_YEAR = 0x2002d,
        ERA_D_T_FMT = 0x20030, ERA_D_FMT = 0x2002e, ERA_T_FMT = 0x20031, ALT_DIGITS = 0x2002f,
        INT_CURR_SYMBOL = 0x40000, CURRENCY_SYMBOL = 0x40001, CRNCYSTR = 0x4000f, MON_DECIMAL_POINT = 0x40002,
        MON_THOUSANDS_SEP = 0x40003, MON_GROUPING = 0x40004, POSITIVE_SIGN = 0x40005, NEGATIVE_SIGN = 0x40006,
        INT_FRAC_DIGITS = 0x40007, FRAC_DIGITS = 0x40008, P_CS_PRECEDES = 0x40009, P_SEP_BY_SPACE = 0x4000a,
        N_CS_PRECEDES = 0x4000b, N_SEP_BY_SPACE = 0x4000c, P_SIGN_POSN = 0x4000d, N_SIGN_POSN = 0x4000e,
        DECIMAL_POINT = 0x10000, RADIXCHAR = 0x10000, THOUSANDS_SEP = 0x10001, THOUSEP = 0x10001, GROUPING = 0x10002,
        YESEXPR = 0x50000, NOEXPR = 0x50001, YESSTR = 0x50002, NOSTR = 0x50003, CODESET = 0xe,
        url::{PHP_URL_SCHEME, PHP_URL_HOST, PHP_URL_PORT, PHP_URL_USER, PHP_URL_PASS, PHP_URL_PATH, PHP_URL_QUERY},
        url::{PHP_URL_FRAGMENT, query::{PHP_QUERY_RFC1738, PHP_QUERY_RFC3986}},
    ],
    ini: &[
        ("session.trans_sid_hosts", Some("")),
        ("session.trans_sid_tags", Some(url::rewriter::SESSION_TAGS)),
        ("url_rewriter.hosts", Some("")),
        ("url_rewriter.tags", Some("form=")),
    ],
    ini_validators: &[
        ("session.trans_sid_hosts", |vm, value| {
            url::rewriter::accepts_session_setting(vm, "session.trans_sid_hosts", value, "")
        }),
        ("session.trans_sid_tags", |vm, value| {
            url::rewriter::accepts_session_setting(vm, "session.trans_sid_tags", value, url::rewriter::SESSION_TAGS)
        }),
    ],
    ..Extension::EMPTY
};

/// The functions here that PHP counts as its core's.
pub static CORE: Extension = Extension {
    name: "Core",
    functions: functions![compare::{strlen, strcmp, strncmp, strcasecmp, strncasecmp}],
    ini: &[("max_input_vars", Some("1000")), ("max_input_nesting_level", Some("64"))],
    ini_access: &[("max_input_vars", 6), ("max_input_nesting_level", 6)],
    ..Extension::EMPTY
};
