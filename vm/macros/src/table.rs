//! The lists in an extension's table.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Result, Token, UseTree};

use crate::function::static_name;
use crate::options::{Setting, comma_separated, constant};

/// One leaf of a `use` tree.
struct Import {
    /// Ends with `::` unless it is empty.
    module: TokenStream,
    item: Ident,
    alias: Option<Ident>,
}

fn flatten(tree: UseTree, module: TokenStream, imports: &mut Vec<Import>) -> Result<()> {
    match tree {
        UseTree::Path(syn::UsePath { ident, tree, .. }) => flatten(*tree, quote!(#module #ident::), imports)?,
        UseTree::Group(group) => group.items.into_iter().try_for_each(|tree| flatten(tree, module.clone(), imports))?,
        UseTree::Name(name) => imports.push(Import { module, item: name.ident, alias: None }),
        UseTree::Rename(pair) => imports.push(Import { module, item: pair.ident, alias: Some(pair.rename) }),
        UseTree::Glob(glob) => return Err(Error::new_spanned(glob, "name each item")),
    }
    Ok(())
}

pub fn functions(list: TokenStream) -> Result<TokenStream> {
    let mut imports = Vec::new();
    comma_separated(list)?.into_iter().try_for_each(|tree| flatten(tree, quote!(), &mut imports))?;
    let entries = imports.into_iter().map(|Import { module, item, alias }| {
        let descriptor = static_name(&item);
        match alias.map(|alias| alias.unraw().to_string()) {
            Some(name) => quote!(&phpr_engine::builtin::BuiltinFunction { name: #name, ..#module #descriptor }),
            None => quote!(&#module #descriptor),
        }
    });
    Ok(quote!(&[#(#entries),*]))
}

/// The attributes, such as `cfg`, apply to each.
struct Constants(Vec<Attribute>, Vec<Setting>);

impl Parse for Constants {
    fn parse(input: ParseStream) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        if input.peek2(Token![=]) {
            return Ok(Self(attributes, vec![input.parse()?]));
        }
        let mut imports = Vec::new();
        flatten(input.parse()?, quote!(), &mut imports)?;
        let setting =
            |Import { module, item, alias }| Setting { value: quote!(#module #item), key: alias.unwrap_or(item) };
        Ok(Self(attributes, imports.into_iter().map(setting).collect()))
    }
}

pub fn constants(list: TokenStream) -> Result<TokenStream> {
    let groups = comma_separated::<Constants>(list)?;
    let entries = groups.iter().flat_map(|Constants(attributes, settings)| {
        settings.iter().map(move |setting| {
            let (name, value) = (setting.key.unraw().to_string(), constant(&setting.value));
            quote!(#(#attributes)* (#name, #value))
        })
    });
    Ok(quote!(&[#(#entries),*]))
}
