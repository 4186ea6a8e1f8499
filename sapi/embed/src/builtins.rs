//! The extensions that Cargo's features chose.

use phpr_engine::builtin::Extension;

#[rustfmt::skip]
pub static TABLES: &[&Extension] = &[
    &phpr_engine::CORE,
    &phpr_ext_core::EXTENSION,
    &phpr_ext_core::SPL_EXTENSION,
    &phpr_ext_core::STANDARD,
    &phpr_variables::CORE,
    &phpr_variables::EXTENSION,
    &phpr_ext_runtime::CORE,
    &phpr_ext_runtime::EXTENSION,
    #[cfg(feature = "standard")] &phpr_ext_arrays::EXTENSION,
    #[cfg(feature = "standard")] &phpr_ext_strings::CORE,
    #[cfg(feature = "standard")] &phpr_ext_strings::EXTENSION,
    #[cfg(feature = "standard")] &phpr_ext_math::EXTENSION,
    #[cfg(feature = "std")] &phpr_ext_files::CORE,
    #[cfg(feature = "std")] &phpr_ext_files::EXTENSION,
    #[cfg(feature = "std")] &phpr_ext_files::STANDARD_STREAMS,
    #[cfg(feature = "std")] &phpr_ext_system::CORE,
    #[cfg(feature = "std")] &phpr_ext_system::EXTENSION,
    #[cfg(feature = "std")] &phpr_ext_date::EXTENSION,
    #[cfg(feature = "spl")] &phpr_ext_spl::EXTENSION,
    #[cfg(feature = "json")] &phpr_json::EXTENSION,
    #[cfg(feature = "ctype")] &phpr_ext_ctype::EXTENSION,
    #[cfg(feature = "hash")] &phpr_ext_hash::EXTENSION,
    #[cfg(feature = "hash")] &phpr_ext_hash::STANDARD,
    #[cfg(all(feature = "hash", feature = "std"))] &phpr_ext_hash::files::EXTENSION,
    #[cfg(all(feature = "hash", feature = "std"))] &phpr_ext_hash::files::STANDARD,
    #[cfg(feature = "random")] &phpr_ext_random::EXTENSION,
    #[cfg(feature = "random")] &phpr_ext_random::STANDARD,
    #[cfg(feature = "reflection")] &phpr_ext_reflection::EXTENSION,
    #[cfg(feature = "bcmath")] &phpr_ext_bcmath::EXTENSION,
    #[cfg(feature = "mbstring")] &phpr_ext_mbstring::EXTENSION,
    #[cfg(feature = "tokenizer")] &phpr_ext_tokenizer::EXTENSION,
    #[cfg(feature = "tokenizer")] &phpr_ext_tokenizer::STANDARD,
    #[cfg(feature = "unstable-http")] &phpr_request::CORE,
    #[cfg(feature = "unstable-http")] &phpr_request::EXTENSION,
    #[cfg(feature = "unstable-http")] &phpr_request::SERVER,
    #[cfg(feature = "pcre")] &phpr_ext_pcre::EXTENSION,
];

/// A function or class of `added` that one of `tables` already declares.
pub fn first_clash(tables: &[&Extension], added: &Extension) -> Option<&'static str> {
    let has_function = |name: &&str| tables.iter().flat_map(|table| table.functions).any(|known| known.name == *name);
    let has_class =
        |name: &&str| tables.iter().flat_map(|table| table.classes).any(|known| known.name.eq_ignore_ascii_case(name));
    let function = added.functions.iter().map(|function| function.name).find(has_function);
    function.or_else(|| added.classes.iter().map(|class| class.name).find(has_class))
}
