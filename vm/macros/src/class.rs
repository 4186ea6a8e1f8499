//! Classes, interfaces and enums.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, ImplItemConst, LitStr, Result, Token, Type, Visibility};

use crate::function::{Function, Owner};
use crate::options::{Options, comma_separated, constant, modifiers, optional, take_attributes};
use crate::types::shape;

struct Block {
    attributes: Vec<Attribute>,
    rust_type: Type,
    constants: Vec<ImplItemConst>,
    methods: Vec<Function>,
}

impl Parse for Block {
    fn parse(input: ParseStream) -> Result<Self> {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<Token![impl]>()?;
        let mut block = Self { attributes, rust_type: input.parse()?, constants: Vec::new(), methods: Vec::new() };
        let items;
        syn::braced!(items in input);
        while !items.is_empty() {
            let ahead = items.fork();
            Attribute::parse_outer(&ahead)?;
            ahead.parse::<Visibility>()?;
            if ahead.peek(Token![const]) {
                block.constants.push(items.parse()?);
            } else {
                block.methods.push(items.parse()?);
            }
        }
        Ok(block)
    }
}

fn property(tokens: TokenStream) -> Result<TokenStream> {
    let mut options = Options::parse(tokens.clone())?;
    let name = options.text("name")?.ok_or_else(|| Error::new_spanned(tokens, "needs `name = \"...\"`"))?;
    let (type_name, visibility) = (options.text("ty")?.unwrap_or_default(), options.visibility());
    let default = optional(options.take("default").as_ref().map(constant));
    let modifiers = modifiers(&[("STATIC", options.flag("static")), ("READONLY", options.flag("readonly"))]);
    let is_virtual = options.flag("virtual");
    options.finish()?;
    Ok(quote!(phpr_engine::builtin::BuiltinProperty {
        name: #name, type_name: #type_name, visibility: #visibility, modifiers: #modifiers, default: #default,
        is_virtual: #is_virtual,
    }))
}

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mut options = Options::parse(options)?;
    let Block { mut attributes, rust_type, constants, mut methods } = syn::parse2(item)?;
    let name = options.text("name")?.unwrap_or_else(|| shape(&rust_type).0);
    let cases = options.take("cases").map(Options::parse).transpose()?;
    let kind = match (options.flag("interface"), &cases) {
        (true, _) => quote!(Interface),
        (_, Some(_)) => quote!(Enum),
        _ => quote!(Class),
    };
    let is_final = options.flag("final") || cases.is_some();
    let modifiers = modifiers(&[
        ("FINAL", is_final),
        ("ABSTRACT", options.flag("abstract")),
        ("READONLY", options.flag("readonly")),
    ]);
    let (parent, handlers) = (optional(options.text("extends")?), options.take("handlers"));
    let handlers = optional(handlers.map(|handlers| quote!(&#handlers)));
    let interfaces = comma_separated::<LitStr>(options.take("implements").unwrap_or_default())?;
    let owner = Owner { rust_type: &rust_type, has_firm_returns: options.flag("firm_returns") || is_final };
    options.finish()?;

    let properties =
        take_attributes(&mut attributes, "property").into_iter().map(property).collect::<Result<Vec<_>>>()?;
    let cases = cases.unwrap_or_default().0.into_iter().map(|case| (case.key, case.value));
    let named = constants.iter().map(|ImplItemConst { ident, .. }| (ident.clone(), quote!(<#rust_type>::#ident)));
    let constant_entries = cases.chain(named).map(|(name, value)| {
        let (name, value) = (name.unraw().to_string(), constant(&value));
        quote!((#name, #value))
    });
    let mut descriptors = Vec::new();
    for method in &mut methods {
        let options = Options::parse(take_attributes(&mut method.attributes, "php").pop().unwrap_or_default())?;
        descriptors.push(method.descriptor(options, Some(&owner))?);
    }
    Ok(quote! {
        #(#attributes)*
        #[allow(clippy::wrong_self_convention, clippy::new_ret_no_self, clippy::should_implement_trait)]
        impl #rust_type {
            #(#constants)*
            #(#methods)*
        }

        const _: () = {
            static DESCRIPTOR: phpr_engine::builtin::BuiltinClass = phpr_engine::builtin::BuiltinClass {
                name: #name, kind: phpr_engine::bytecode::ClassKind::#kind, modifiers: #modifiers, parent: #parent,
                interfaces: &[#(#interfaces),*], constants: &[#(#constant_entries),*],
                properties: &[#(#properties),*], methods: &[#(&#descriptors),*], handlers: #handlers,
            };

            impl #rust_type {
                pub const CLASS: &'static phpr_engine::builtin::BuiltinClass = &DESCRIPTOR;
            }
        };
    })
}
