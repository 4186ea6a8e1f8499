//! What Rust types mean in PHP. A macro sees only their spelling, so they are matched by their last name.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, GenericArgument, PathArguments, Result, ReturnType, Type};

/// A type's name (`[u8]` for a slice, `()` for unit) and its first argument, ignoring `&`.
pub fn shape(rust: &Type) -> (String, Option<&Type>) {
    match rust {
        Type::Reference(reference) => shape(&reference.elem),
        Type::Group(group) => shape(&group.elem),
        Type::Slice(slice) => (format!("[{}]", shape(&slice.elem).0), None),
        Type::Tuple(tuple) if tuple.elems.is_empty() => ("()".into(), None),
        Type::Path(path) if let Some(last) = path.path.segments.last() => {
            let argument = match &last.arguments {
                PathArguments::AngleBracketed(list) if let Some(GenericArgument::Type(inner)) = list.args.first() => {
                    Some(inner)
                }
                _ => None,
            };
            (last.ident.to_string(), argument)
        }
        _ => (String::new(), None),
    }
}

pub fn php_name(rust_name: &str) -> Option<&'static str> {
    Some(match rust_name {
        "Str" | "StrBuf" | "String" | "str" | "[u8]" => "string",
        "i64" | "i32" | "u32" | "usize" => "int",
        "f64" => "float",
        "Number" => "int|float",
        "bool" => "bool",
        "Array" => "array",
        "Object" => "object",
        "Resource" => "resource",
        "Callable" => "callable",
        "Value" | "[Value]" => "mixed",
        "Ref" => "",
        "()" => "void",
        _ => return None,
    })
}

pub fn with_member(php: &str, member: &str) -> String {
    let has_it = php.starts_with('?') && member == "null" || php.split('|').any(|known| known == member);
    if has_it || matches!(php, "" | "mixed") { php.into() } else { format!("{php}|{member}") }
}

/// The `TagSet` of the values that have a PHP type with no further check, and whether the type has other members.
pub fn tags(php: &str) -> (TokenStream, bool) {
    let mut has_others = false;
    let members = php.trim_start_matches('?').split('|').chain(php.starts_with('?').then_some("null"));
    let names: Vec<_> = members
        .filter_map(|member| match member {
            "" | "mixed" => Some(format_ident!("MIXED")),
            "string" => Some(format_ident!("STR")),
            "null" | "false" | "true" | "bool" | "int" | "float" | "array" | "object" | "resource" => {
                Some(format_ident!("{}", member.to_uppercase()))
            }
            _ => {
                has_others = true;
                (member == "iterable").then(|| format_ident!("ARRAY"))
            }
        })
        .collect();
    (quote!(phpr_engine::value::TagSet::EMPTY #(.or(phpr_engine::value::TagSet::#names))*), has_others)
}

pub struct Return {
    pub php: String,
    is_fallible: bool,
    none_is_false: bool,
}

impl Return {
    pub fn of(output: &ReturnType, declared: Option<String>) -> Result<Self> {
        let (mut name, mut inner) = match output {
            ReturnType::Default => ("()".into(), None),
            ReturnType::Type(_, rust) => shape(rust),
        };
        let mut unwrap = |wrapper: &str| {
            let is_wrapped = name == wrapper;
            if is_wrapped {
                (name, inner) = inner.map_or(("()".into(), None), shape);
            }
            is_wrapped
        };
        let (is_fallible, none_is_false, is_nullable) = (unwrap("Result"), unwrap("OrFalse"), unwrap("Option"));
        let derived = php_name(&name).map(|php| if php == "resource" { "" } else { php }).map(|php| {
            let php = if none_is_false { with_member(php, "false") } else { php.into() };
            if is_nullable { with_member(&php, "null") } else { php }
        });
        let php = declared.or(derived).ok_or_else(|| Error::new_spanned(output, "add `returns = \"PHP type\"`"))?;
        Ok(Self { php, is_fallible, none_is_false })
    }

    /// The `Result<Value>` of a call.
    pub fn convert(&self, call: TokenStream) -> TokenStream {
        let convert = match self.none_is_false {
            true => quote!(phpr_engine::builtin::or_false),
            false => quote!(::core::convert::Into::into),
        };
        if self.is_fallible { quote!(#call.map(#convert)) } else { quote!(Ok(#convert(#call))) }
    }
}
