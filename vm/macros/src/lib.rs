//! The macros that turn typed Rust functions into PHP's built-ins. `docs/extensions.md` is their manual.
//!
//! What they emit names `phpr_engine` with no leading `::`, so that a prelude can supply it.

mod class;
mod function;
mod options;
mod param;
mod table;
mod types;

use proc_macro::TokenStream;

fn finish(result: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    result.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares a built-in function.
#[proc_macro_attribute]
pub fn php_function(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(function::expand(options.into(), item.into()))
}

/// Declares a built-in class, interface or enum from an `impl` block.
#[proc_macro_attribute]
pub fn php_class(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(class::expand(options.into(), item.into()))
}

/// Lists functions as `use` would import them; `as` makes an alias.
#[proc_macro]
pub fn functions(list: TokenStream) -> TokenStream {
    finish(table::functions(list.into()))
}

/// Lists constants: `NAME = value`, or Rust constants as `use` would import them.
#[proc_macro]
pub fn constants(list: TokenStream) -> TokenStream {
    finish(table::constants(list.into()))
}
