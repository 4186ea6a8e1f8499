//! Loading documents.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;

use phpr_engine::prelude::*;

use crate::element::SimpleXmlElement;
use crate::errors::report;
use crate::parse::{Options, parse};
use crate::selection::{Extent, Filter, Selection};

pub const LIBXML_NOERROR: i64 = 32;
pub const LIBXML_NOWARNING: i64 = 64;
pub const LIBXML_NOBLANKS: i64 = 256;
pub const LIBXML_NONET: i64 = 2048;
pub const LIBXML_NOCDATA: i64 = 16384;
pub const LIBXML_COMPACT: i64 = 65536;
pub const LIBXML_PARSEHUGE: i64 = 524288;

pub enum Source<'a> {
    Text(&'a [u8]),
    File(&'a Str),
}

/// The root element; or `None`, with the errors reported.
pub fn load(vm: &mut Vm, source: Source<'_>, flags: i64, filter: Filter) -> Option<Selection> {
    let opened;
    let (text, file) = match source {
        Source::Text(text) => (text, Str::empty()),
        Source::File(path) => {
            opened = vm.open_script(path, None)?;
            (&opened.text[..], path.clone())
        }
    };
    let options = Options {
        drops_blanks: flags & LIBXML_NOBLANKS != 0,
        keeps_character_data: flags & LIBXML_NOCDATA == 0,
        max_depth: if flags & LIBXML_PARSEHUGE == 0 { 256 } else { 2048 },
    };
    let mut faults = Vec::new();
    let document = parse(text, options, &mut faults).map_err(|fatal| faults.push(fatal));
    faults.into_iter().for_each(|fault| report(vm, fault, text, &file, flags & LIBXML_NOERROR != 0));
    let document = document.ok()?;
    Some(Selection {
        node: document.root()?,
        document: Rc::new(RefCell::new(document)),
        extent: Extent::Itself,
        filter,
        cursor: None,
    })
}

fn load_as(
    vm: &mut Vm,
    source: Source<'_>,
    class_name: Option<&Str>,
    flags: i64,
    filter: Filter,
) -> Result<OrFalse<Object>> {
    let base = vm.builtin_class(SimpleXmlElement::CLASS);
    let class = match class_name {
        Some(name) => vm.find_class(name)?.filter(|class| class.is_a(base)).ok_or_else(|| {
            vm.argument_type_error(2, format_args!("must be a class name derived from SimpleXMLElement, {name} given"))
        })?,
        None => base,
    };
    load(vm, source, flags, filter).map(|root| root.into_object(vm, class)).transpose()
}

#[php_function(returns = "SimpleXMLElement|false")]
fn simplexml_load_string(
    vm: &mut Vm,
    data: &[u8],
    #[default("SimpleXMLElement")] class_name: Option<&Str>,
    #[default(0)] options: i64,
    #[default("")] namespace_or_prefix: &Str,
    #[default(false)] is_prefix: bool,
) -> Result<OrFalse<Object>> {
    load_as(vm, Source::Text(data), class_name, options, Filter::new(Some(namespace_or_prefix), is_prefix))
}

#[php_function(returns = "SimpleXMLElement|false")]
fn simplexml_load_file(
    vm: &mut Vm,
    filename: &Str,
    #[default("SimpleXMLElement")] class_name: Option<&Str>,
    #[default(0)] options: i64,
    #[default("")] namespace_or_prefix: &Str,
    #[default(false)] is_prefix: bool,
) -> Result<OrFalse<Object>> {
    if filename.contains(&0) {
        return Err(vm.argument_error(1, "must not contain any null bytes"));
    }
    load_as(vm, Source::File(filename), class_name, options, Filter::new(Some(namespace_or_prefix), is_prefix))
}
