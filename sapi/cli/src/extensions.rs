//! What is built in.

use phpr_engine::builtin::Extension;

#[rustfmt::skip]
pub static EXTENSIONS: &[&Extension] = &[
    &phpr_engine::CORE,
    &phpr_ext_core::EXTENSION,
    &phpr_ext_fiber::EXTENSION,
    &phpr_ext_core::SPL_EXTENSION,
    &phpr_ext_reflection::EXTENSION,
    &phpr_ext_fiber::REFLECTION,
    &phpr_ext_spl::EXTENSION,
    &phpr_ext_simplexml::EXTENSION,
    &phpr_ext_libxml::EXTENSION,
    &phpr_ext_dom::EXTENSION,
    &phpr_ext_xml::EXTENSION,
    &phpr_ext_xmlreader::EXTENSION,
    &phpr_ext_xmlwriter::EXTENSION,
    &phpr_json::EXTENSION,
    &phpr_variables::CORE,
    &phpr_variables::EXTENSION,
    &phpr_ext_date::EXTENSION,
    // Before the streams, which a save handler may still need when the request ends.
    &phpr_ext_session::EXTENSION,
    &phpr_ext_files::EXTENSION,
    &phpr_ext_network::EXTENSION,
    &phpr_ext_openssl::EXTENSION,
    &phpr_ext_phar::EXTENSION,
    &phpr_ext_unicode::EXTENSION,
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
    &phpr_ext_zlib::EXTENSION,
    &phpr_ext_zlib::STREAM_FUNCTIONS,
    &phpr_ext_pdo::EXTENSION,
    &phpr_ext_pdo::SQLITE,
    &phpr_ext_posix::EXTENSION,
    &phpr_ext_iconv::EXTENSION,
    &phpr_ext_iconv::streaming::EXTENSION,
    &phpr_ext_filter::EXTENSION,
    &phpr_ext_bcmath::EXTENSION,
    &phpr_ext_mbstring::EXTENSION,
&phpr_ext_mbstring::http::EXTENSION,
&phpr_ext_mbregex::EXTENSION,
&phpr_ext_password::EXTENSION,
    &phpr_ext_ctype::EXTENSION,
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
