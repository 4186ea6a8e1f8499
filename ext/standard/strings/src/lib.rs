//! PHP's string functions.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod bytes;
pub mod compare;
pub mod format;
pub mod html;
mod layout;
mod letters;
mod locale;
pub mod mime;
mod pack;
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
        locale::{setlocale, localeconv, strcoll},
        pack::{pack, unpack},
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
        html::{HTML_SPECIALCHARS, HTML_ENTITIES, ENT_COMPAT, ENT_QUOTES, ENT_NOQUOTES, ENT_IGNORE, ENT_SUBSTITUTE},
        html::{ENT_DISALLOWED, ENT_HTML401, ENT_XML1, ENT_XHTML, ENT_HTML5},
        layout::{STR_PAD_LEFT, STR_PAD_RIGHT, STR_PAD_BOTH},
        locale::{CHAR_MAX, LC_CTYPE, LC_NUMERIC, LC_TIME, LC_COLLATE, LC_MONETARY, LC_MESSAGES, LC_ALL},
        url::{PHP_URL_SCHEME, PHP_URL_HOST, PHP_URL_PORT, PHP_URL_USER, PHP_URL_PASS, PHP_URL_PATH, PHP_URL_QUERY},
        url::{PHP_URL_FRAGMENT, query::{PHP_QUERY_RFC1738, PHP_QUERY_RFC3986}},
    ],
    ini: &[("max_input_vars", Some("1000")), ("max_input_nesting_level", Some("64"))],
    ..Extension::EMPTY
};

/// The functions here that PHP counts as its core's.
pub static CORE: Extension = Extension {
    name: "Core",
    functions: functions![compare::{strlen, strcmp, strncmp, strcasecmp, strncasecmp}],
    ..Extension::EMPTY
};
