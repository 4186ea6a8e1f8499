//! One parameter: its descriptor, and the code that takes its argument from a frame.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Error, LitStr, PatType, Result, Type};

use crate::options::{constant, optional, take_attributes};
use crate::types::{php_name, shape, tags, with_member};

/// What `None` stands for in an `Option` parameter.
#[derive(Clone, Copy, PartialEq)]
enum NoneMeans {
    Null,
    Absent,
}

pub struct Param {
    name: String,
    /// The Rust type's name, inside any `Option`.
    rust_name: String,
    is_borrowed: bool,
    none_means: Option<NoneMeans>,
    php_type: String,
    /// The type that the handler insists on. It is `php_type`, unless the function does its own checking.
    checked_type: String,
    default: Option<TokenStream>,
    default_name: Option<LitStr>,
    is_required: bool,
    by_reference: bool,
    prefers_reference: bool,
    is_sensitive: bool,
}

/// The three steps from a frame's argument to a Rust one.
pub struct Extraction {
    /// Runs first, and holds a default.
    pub prelude: TokenStream,
    /// A `let` condition that fails if the argument needs coercing.
    pub condition: TokenStream,
    /// Checks that may load classes, after all the conditions hold.
    pub resolution: TokenStream,
    pub argument: TokenStream,
}

impl Param {
    /// Removes the attributes that it reads.
    pub fn parse(input: &mut PatType, name: String) -> Result<Self> {
        let mut take = |attribute| take_attributes(&mut input.attrs, attribute).pop();
        let text = |tokens: Option<TokenStream>| tokens.map(syn::parse2::<LitStr>).transpose();
        let name = text(take("name"))?.map_or(name, |name| name.value());
        let default_name = text(take("constant"))?;
        let (declared, default) = (text(take("ty"))?, take("default"));
        let [is_optional, is_required, by_reference, prefers_reference, is_sensitive] =
            ["optional", "required", "by_reference", "prefers_reference", "sensitive"].map(|flag| take(flag).is_some());
        let is_unchecked = take("unchecked").is_some();
        let (rust, none_means) = match shape(&input.ty) {
            (outer, Some(inner)) if outer == "Option" => {
                (inner, Some(if is_optional { NoneMeans::Absent } else { NoneMeans::Null }))
            }
            _ => (&*input.ty, None),
        };
        let rust_name = shape(rust).0;
        let derived = php_name(&rust_name).ok_or_else(|| Error::new_spanned(rust, "not a type of PHP argument"))?;
        let php_type = declared.map_or(derived.into(), |declared| declared.value());
        let is_nullable = none_means == Some(NoneMeans::Null);
        let php_type = if is_nullable { with_member(&php_type, "null") } else { php_type };
        Ok(Self {
            name,
            is_borrowed: matches!(rust, Type::Reference(_)),
            none_means,
            checked_type: if is_unchecked { String::new() } else { php_type.clone() },
            php_type,
            is_required: is_required || (default.is_none() && none_means.is_none() && rust_name != "[Value]"),
            default_name,
            default: default.or(is_nullable.then(|| quote!(null))),
            by_reference: by_reference || prefers_reference || rust_name == "Ref",
            prefers_reference,
            is_sensitive,
            rust_name,
        })
    }

    pub fn is_variadic(&self) -> bool {
        self.rust_name == "[Value]"
    }

    pub fn is_required(&self) -> bool {
        self.is_required
    }

    pub fn require(&mut self) {
        self.is_required = true;
    }

    fn default(&self) -> Option<&TokenStream> {
        self.default.as_ref().filter(|_| !self.is_required)
    }

    pub fn descriptor(&self) -> TokenStream {
        let Self { name, php_type, by_reference, prefers_reference, is_sensitive, .. } = self;
        let (tags, default) = (tags(&self.checked_type).0, optional(self.default().map(constant)));
        let default_name = optional(self.default_name.as_ref().map(|name| quote!(#name)));
        let (is_optional, variadic) = (!self.is_required, self.is_variadic());
        quote!(phpr_engine::builtin::BuiltinParam {
            name: #name, type_name: #php_type, tags: #tags, default: #default, optional: #is_optional,
            by_reference: #by_reference, prefers_reference: #prefers_reference, variadic: #variadic,
            sensitive: #is_sensitive, default_name: #default_name,
        })
    }

    pub fn extraction(&self, index: usize) -> Extraction {
        let support = quote!(phpr_engine::builtin::extract);
        let (binding, fallback): (Ident, Ident) = (format_ident!("arg{index}"), format_ident!("default{index}"));
        let (tags, needs_resolving) = tags(&self.checked_type);
        let (prelude, source) = match self.default() {
            Some(default) => {
                let value = match syn::parse2::<LitStr>(default.clone()) {
                    Ok(text) => quote!(phpr_engine::value::Value::from(phpr_engine::value::static_str!(#text))),
                    Err(_) => {
                        let constant = constant(default);
                        quote!(#constant.plain())
                    }
                };
                (
                    quote!(let #fallback = ::core::mem::ManuallyDrop::new(#value);),
                    quote!(#support::or(args, #index, &#fallback)),
                )
            }
            None => (quote!(), quote!(#support::at(args, #index))),
        };
        let filter = match needs_resolving {
            true if self.php_type.contains("callable") => quote!(phpr_engine::value::TagSet::MIXED),
            true => quote!(#tags.or(phpr_engine::value::TagSet::OBJECT)),
            false => tags,
        };
        let reader = match self.rust_name.as_str() {
            "Value" => quote!(|value| #support::tagged(value, const { #filter })),
            "Callable" => quote!(|value| #support::tagged(value, phpr_engine::value::TagSet::MIXED)),
            "Ref" => quote!(|value| #support::reference(value, const { #filter })),
            _ => quote!(#support::FromArgument::from_argument),
        };
        let taken = match self.none_means {
            _ if self.is_variadic() => quote!(#support::rest(args, #index, const { #filter })),
            Some(NoneMeans::Null) => quote!(#support::nullable(#source, #reader)),
            Some(NoneMeans::Absent) => quote!(#support::optional(#source, #reader)),
            None => quote!(#support::plain(#source, #reader)),
        };
        let (resolution, argument) = match (self.rust_name.as_str(), self.none_means, self.is_borrowed) {
            ("Callable", None, is_borrowed) => (
                quote!(let #binding = #support::callable(vm, #index, #binding)?;),
                if is_borrowed { quote!(&#binding) } else { quote!(#binding) },
            ),
            ("Callable", Some(_), is_borrowed) => (
                quote!(let #binding = #binding.map(|value| #support::callable(vm, #index, value)).transpose()?;),
                if is_borrowed { quote!(#binding.as_ref()) } else { quote!(#binding) },
            ),
            _ if needs_resolving => (quote!(#support::check_declared(vm, frame, args, #index)?;), quote!(#binding)),
            _ => (quote!(), quote!(#binding)),
        };
        Extraction { prelude, condition: quote!(let Some(#binding) = #taken), resolution, argument }
    }
}
