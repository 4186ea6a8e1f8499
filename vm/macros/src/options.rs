//! The `flag, key = value, list(a, b)` syntax of attributes.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, LitStr, Meta, Result, Token};

pub struct Setting {
    pub key: Ident,
    pub value: TokenStream,
}

impl Parse for Setting {
    fn parse(input: ParseStream) -> Result<Self> {
        let key = Ident::parse_any(input)?;
        let value = if input.parse::<Option<Token![=]>>()?.is_some() {
            input.parse::<Expr>()?.into_token_stream()
        } else if input.peek(syn::token::Paren) {
            input.parse::<proc_macro2::Group>()?.stream()
        } else {
            TokenStream::new()
        };
        Ok(Self { key, value })
    }
}

/// Each reader takes its setting out, so that [`Options::finish`] can refuse what nobody read.
#[derive(Default)]
pub struct Options(pub Vec<Setting>);

pub fn comma_separated<T: Parse>(tokens: TokenStream) -> Result<Vec<T>> {
    Ok(Punctuated::<T, Token![,]>::parse_terminated.parse2(tokens)?.into_iter().collect())
}

/// Removes the attributes with this name, and returns what each has between its brackets.
pub fn take_attributes(attributes: &mut Vec<Attribute>, name: &str) -> Vec<TokenStream> {
    let contents = |attribute: Attribute| match attribute.meta {
        Meta::List(list) => list.tokens,
        Meta::NameValue(pair) => pair.value.into_token_stream(),
        Meta::Path(_) => TokenStream::new(),
    };
    attributes.extract_if(.., |attribute| attribute.path().is_ident(name)).map(contents).collect()
}

impl Options {
    pub fn parse(tokens: TokenStream) -> Result<Self> {
        comma_separated(tokens).map(Self)
    }

    pub fn take(&mut self, key: &str) -> Option<TokenStream> {
        let index = self.0.iter().position(|setting| setting.key == key)?;
        Some(self.0.remove(index).value)
    }

    pub fn flag(&mut self, key: &str) -> bool {
        self.take(key).is_some()
    }

    pub fn text(&mut self, key: &str) -> Result<Option<String>> {
        self.take(key).map(|value| Ok(syn::parse2::<LitStr>(value)?.value())).transpose()
    }

    pub fn visibility(&mut self) -> TokenStream {
        match (self.flag("private"), self.flag("protected")) {
            (true, _) => quote!(phpr_engine::bytecode::Visibility::Private),
            (_, true) => quote!(phpr_engine::bytecode::Visibility::Protected),
            _ => quote!(phpr_engine::bytecode::Visibility::Public),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.0.first().map_or(Ok(()), |unread| Err(Error::new(unread.key.span(), "no such option here")))
    }
}

/// The `Modifiers` that have the named flags whose condition holds.
pub fn modifiers(flags: &[(&str, bool)]) -> TokenStream {
    let names = flags.iter().filter(|(_, on)| *on).map(|(name, _)| quote::format_ident!("{name}"));
    quote!(phpr_engine::bytecode::Modifiers::empty()#(.union(phpr_engine::bytecode::Modifiers::#names))*)
}

pub fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}

/// A `ConstantValue` for `null`, `[]`, `computed(function)` or a Rust constant expression.
pub fn constant(value: &TokenStream) -> TokenStream {
    let path = quote!(phpr_engine::builtin::ConstantValue);
    let mut tokens = value.clone().into_iter();
    match (tokens.next().map(|first| first.to_string()).as_deref(), tokens.next()) {
        (None | Some("null"), None) => quote!(#path::Null),
        (Some("[]"), None) => quote!(#path::EmptyArray),
        (Some("computed"), Some(function)) => quote!(#path::Computed #function),
        (Some("deprecated"), Some(arguments)) => quote!({
            const PARTS: (i64, &str, &str) = #arguments;
            const REASON: phpr_engine::builtin::Deprecation = phpr_engine::builtin::Deprecation { since: Some(PARTS.1), message: Some(PARTS.2) };
            #path::Deprecated(PARTS.0, &REASON)
        }),
        _ => quote!(phpr_engine::builtin::Constant(#value).value()),
    }
}
