//! Types.

use alloc::string::{String, ToString};
use alloc::vec;

use phpr_engine::bytecode::{PseudoTypes, TypeDecl};
use phpr_engine::prelude::*;
use phpr_engine::value::TagSet;

use crate::reflector::{HANDLERS, Subject, refuse_clone};

#[derive(Clone)]
struct Type(TypeDecl);

impl NativeData for Type {}
impl Subject for Type {}

/// `iterable` or `?iterable`, which keep their name; in a union it is spelled out.
fn is_iterable(declared: &TypeDecl) -> bool {
    declared.pseudo == PseudoTypes::ITERABLE
        && declared.classes.len() == 1
        && declared.tags.without(TagSet::NULL) == TagSet::ARRAY
}

fn allows_null(declared: &TypeDecl) -> bool {
    declared.tags.overlaps(TagSet::NULL) && !declared.pseudo.contains(PseudoTypes::VOID)
}

/// The members of a union, in PHP's order.
fn members(declared: &TypeDecl) -> impl Iterator<Item = TypeDecl> {
    let classes = declared.classes.iter().map(|names| TypeDecl { classes: vec![names.clone()], ..TypeDecl::default() });
    let pseudo =
        [PseudoTypes::STATIC, PseudoTypes::CALLABLE].into_iter().filter(|&pseudo| declared.pseudo.contains(pseudo));
    let tags = [TagSet::OBJECT, TagSet::ARRAY, TagSet::STR, TagSet::INT, TagSet::FLOAT, TagSet::BOOL, TagSet::NULL];
    let tags = tags.into_iter().map(|tags| declared.tags.and(tags)).filter(|tags| !tags.is_empty());
    classes.chain(pseudo.map(|pseudo| TypeDecl { pseudo, ..TypeDecl::default() })).chain(tags.map(TypeDecl::of))
}

pub fn reflect_type(vm: &mut Vm, declared: &TypeDecl) -> Result<Object> {
    let nullable = allows_null(declared);
    let is_single = members(declared).count() <= 1 + usize::from(nullable);
    let descriptor = match declared.classes.first() {
        Some(names) if names.len() > 1 && is_single && !nullable => ReflectionIntersectionType::CLASS,
        Some(names) if names.len() > 1 => ReflectionUnionType::CLASS,
        _ if is_single || is_iterable(declared) || TagSet::MIXED.within(declared.tags) => ReflectionNamedType::CLASS,
        _ => ReflectionUnionType::CLASS,
    };
    Type(declared.clone()).reflect_as(vm, descriptor)
}

pub fn reflect_optional_type(vm: &mut Vm, declared: Option<&TypeDecl>) -> Result<Option<Object>> {
    declared.map(|declared| reflect_type(vm, declared)).transpose()
}

fn spelling(declared: &TypeDecl) -> String {
    match is_iterable(declared) {
        true if allows_null(declared) => "?iterable".into(),
        true => "iterable".into(),
        false => declared.to_string(),
    }
}

pub struct ReflectionType;

#[php_class(abstract, implements("Stringable"), handlers = HANDLERS)]
impl ReflectionType {
    #[php(private, firm_return)]
    fn __clone(vm: &mut Vm, this: &Object) -> Result {
        refuse_clone(vm, this)
    }

    fn allows_null(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(allows_null(&Type::of(vm, this)?.0))
    }

    fn __to_string(vm: &mut Vm, this: &Object) -> Result<String> {
        Ok(spelling(&Type::of(vm, this)?.0))
    }
}

pub struct ReflectionNamedType;

#[php_class(extends = "ReflectionType")]
impl ReflectionNamedType {
    fn get_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        let Type(declared) = Type::of(vm, this)?;
        let class = declared.classes.iter().flatten().next().filter(|_| !is_iterable(&declared));
        Ok(class.cloned().unwrap_or_else(|| spelling(&declared).trim_start_matches('?').into()))
    }

    fn is_builtin(vm: &mut Vm, this: &Object) -> Result<bool> {
        let Type(declared) = Type::of(vm, this)?;
        Ok(is_iterable(&declared) || declared.classes.is_empty() && !declared.pseudo.contains(PseudoTypes::STATIC))
    }
}

pub struct ReflectionUnionType;

#[php_class(extends = "ReflectionType", firm_returns)]
impl ReflectionUnionType {
    fn get_types(vm: &mut Vm, this: &Object) -> Result<Array> {
        members(&Type::of(vm, this)?.0).map(|member| reflect_type(vm, &member)).collect()
    }
}

pub struct ReflectionIntersectionType;

#[php_class(extends = "ReflectionType", firm_returns)]
impl ReflectionIntersectionType {
    fn get_types(vm: &mut Vm, this: &Object) -> Result<Array> {
        let names = Type::of(vm, this)?.0.classes.into_iter().flatten();
        names.map(|name| reflect_type(vm, &TypeDecl { classes: vec![vec![name]], ..TypeDecl::default() })).collect()
    }
}
