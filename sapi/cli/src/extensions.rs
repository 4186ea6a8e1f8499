//! What is built in.

use phpr_engine::builtin::Extension;

#[rustfmt::skip]
pub static EXTENSIONS: &[&Extension] = &[
    &phpr_engine::CORE,
    &phpr_ext_core::EXTENSION,
    &phpr_ext_fiber::EXTENSION,
    &phpr_ext_core::SPL_EXTENSION,
    &phpr_ext_core::STANDARD,
    &phpr_ext_reflection::EXTENSION,
    &phpr_ext_fiber::REFLECTION,
    &phpr_ext_spl::EXTENSION,
    #[cfg(feature = "simplexml")] &phpr_ext_simplexml::EXTENSION,
    #[cfg(feature = "libxml")] &phpr_ext_libxml::EXTENSION,
    #[cfg(feature = "dom")] &phpr_ext_dom::EXTENSION,
    #[cfg(feature = "dom")] &phpr_ext_dom::STANDARD_DOM,
    #[cfg(feature = "xml")] &phpr_ext_xml::EXTENSION,
    #[cfg(feature = "xmlreader")] &phpr_ext_xmlreader::EXTENSION,
    #[cfg(feature = "xmlwriter")] &phpr_ext_xmlwriter::EXTENSION,
    &phpr_json::EXTENSION,
    &phpr_variables::CORE,
    &phpr_variables::EXTENSION,
    &phpr_ext_date::EXTENSION,
    // Before the streams, which a save handler may still need when the request ends.
    #[cfg(feature = "session")] &phpr_ext_session::EXTENSION,
    &phpr_ext_files::CORE,
    &phpr_ext_files::EXTENSION,
    &phpr_ext_network::EXTENSION,
    #[cfg(feature = "openssl")] &phpr_ext_openssl::EXTENSION,
    #[cfg(feature = "phar")] &phpr_ext_phar::EXTENSION,
    #[cfg(feature = "unicode")] &phpr_ext_unicode::EXTENSION,
    &phpr_ext_files::STANDARD_STREAMS,
    &phpr_ext_files::UPLOADS,
    &phpr_request::CORE,
    &phpr_request::EXTENSION,
    &phpr_ext_runtime::CORE,
    &phpr_ext_runtime::EXTENSION,
    &phpr_ext_arrays::EXTENSION,
    &phpr_ext_strings::CORE,
    &phpr_ext_strings::EXTENSION,
    &phpr_ext_math::EXTENSION,
    &phpr_ext_media::EXTENSION,
    &phpr_ext_pcre::EXTENSION,
    #[cfg(feature = "zlib")] &phpr_ext_zlib::EXTENSION,
    #[cfg(feature = "zlib")] &phpr_ext_zlib::STREAM_FUNCTIONS,
    #[cfg(feature = "pdo")] &phpr_ext_pdo::EXTENSION,
    #[cfg(feature = "pdo")] &phpr_ext_pdo::SQLITE,
    #[cfg(feature = "sqlite3")] &phpr_ext_sqlite3::EXTENSION,
    #[cfg(feature = "posix")] &phpr_ext_posix::EXTENSION,
    #[cfg(feature = "pcntl")] &phpr_ext_pcntl::EXTENSION,
    #[cfg(feature = "iconv")] &phpr_ext_iconv::EXTENSION,
    #[cfg(feature = "iconv")] &phpr_ext_iconv::streaming::EXTENSION,
    #[cfg(feature = "filter")] &phpr_ext_filter::EXTENSION,
    #[cfg(feature = "bcmath")] &phpr_ext_bcmath::EXTENSION,
    #[cfg(feature = "mbstring")] &phpr_ext_mbstring::EXTENSION,
    #[cfg(feature = "mbstring")] &phpr_ext_mbstring::http::EXTENSION,
    #[cfg(feature = "mbstring")] &phpr_ext_mbregex::EXTENSION,
    &phpr_ext_password::EXTENSION,
    #[cfg(feature = "ctype")] &phpr_ext_ctype::EXTENSION,
    &phpr_ext_hash::EXTENSION,
    &phpr_ext_hash::STANDARD,
    &phpr_ext_hash::files::EXTENSION,
    &phpr_ext_hash::files::STANDARD,
    &phpr_ext_random::EXTENSION,
    &phpr_ext_random::STANDARD,
    &phpr_ext_system::CORE,
    &phpr_ext_system::EXTENSION,
    &phpr_ext_tokenizer::EXTENSION,
    &phpr_ext_tokenizer::STANDARD,
    &phpr_opcache::EXTENSION,
];

#[test]
fn no_name_is_declared_twice() {
    let functions = EXTENSIONS.iter().flat_map(|table| table.functions).map(|function| ("function", function.name));
    let classes = EXTENSIONS.iter().flat_map(|table| table.classes).map(|class| ("class", class.name));
    let constants = EXTENSIONS.iter().flat_map(|table| table.constants).map(|constant| ("constant", constant.0));
    let settings = EXTENSIONS.iter().flat_map(|table| table.ini).map(|setting| ("setting", setting.0));
    let mut seen = std::collections::HashSet::new();
    let repeated: Vec<_> =
        functions.chain(classes).chain(constants).chain(settings).filter(|&name| !seen.insert(name)).collect();
    assert_eq!(repeated, []);
}
