//! Functions, classes and their members.

mod attribute;
mod class;
mod function;
mod initializer;
mod magic_method;
mod method;
mod parameter;
mod property;
mod types;

use phpr_bytecode::{Modifiers, Visibility};
use phpr_syntax::ast;
use phpr_value::Str;

pub(crate) use attribute::Target;
pub(crate) use class::ClassContext;
pub(crate) use initializer::Context;

fn written_visibility(modifiers: ast::Modifiers) -> Option<Visibility> {
    match modifiers & ast::Modifiers::VISIBILITY {
        ast::Modifiers::PUBLIC => Some(Visibility::Public),
        ast::Modifiers::PROTECTED => Some(Visibility::Protected),
        ast::Modifiers::PRIVATE => Some(Visibility::Private),
        _ => None,
    }
}

fn visibility(modifiers: ast::Modifiers) -> Visibility {
    written_visibility(modifiers).unwrap_or_default()
}

fn set_visibility(modifiers: ast::Modifiers) -> Option<Visibility> {
    match modifiers & ast::Modifiers::SET_VISIBILITY {
        ast::Modifiers::PUBLIC_SET => Some(Visibility::Public),
        ast::Modifiers::PROTECTED_SET => Some(Visibility::Protected),
        ast::Modifiers::PRIVATE_SET => Some(Visibility::Private),
        _ => None,
    }
}

fn modifiers(written: ast::Modifiers) -> Modifiers {
    let pairs = [
        (ast::Modifiers::STATIC, Modifiers::STATIC),
        (ast::Modifiers::ABSTRACT, Modifiers::ABSTRACT),
        (ast::Modifiers::FINAL, Modifiers::FINAL),
        (ast::Modifiers::READONLY, Modifiers::READONLY),
    ];
    pairs.into_iter().filter(|&(keyword, _)| written.contains(keyword)).map(|(_, modifier)| modifier).collect()
}

fn doc_comment(text: Option<ast::Text>) -> Option<Str> {
    text.map(Str::intern)
}
