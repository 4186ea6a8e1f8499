//! Loading, saving and validating whole documents.

use phpr_engine::prelude::*;
use phpr_ext_libxml::builder::parse_document;
use phpr_ext_libxml::errors::Style;
use phpr_ext_libxml::options::*;
use phpr_ext_libxml::schema::Schema;
use phpr_ext_libxml::write::Format;
use phpr_ext_libxml::{Node, files, html};

use crate::objects::{bind, bound_node, node_of};

/// The first argument of a method.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Text(&'a Str),
    File(&'a Str),
}

pub fn check_path(vm: &mut Vm, path: &Str) -> Result {
    match path.as_bytes() {
        [] => Err(vm.argument_error(1, "must not be empty")),
        bytes if bytes.contains(&0) => Err(vm.argument_error(1, "must not contain any null bytes")),
        _ => Ok(()),
    }
}

impl Source<'_> {
    /// The text, unless that could not be read, and the file that it is from.
    fn read(self, vm: &mut Vm) -> Result<(Option<Str>, Option<Str>)> {
        match self {
            Self::Text(text) if text.is_empty() => Err(vm.argument_error(1, "must not be empty")),
            Self::Text(text) => Ok((Some(text.clone()), None)),
            Self::File(path) => {
                check_path(vm, path)?;
                let uri = files::absolute(vm, path)?;
                // PHP opens the file before it applies the options.
                Ok((files::read(vm, &uri, Options::default())?, Some(uri)))
            }
        }
    }
}

/// The object's old nodes stay in the document that they had.
fn replace_document(this: &Object, document: &Node) {
    let settings = bound_node(this).map(|old| old.info(|info| info.settings.clone())).unwrap_or_default();
    document.info(|info| info.settings = settings);
    bind(this, document);
}

pub fn load_xml(vm: &mut Vm, this: &Object, source: Source<'_>, options: i64) -> Result<bool> {
    let (Some(text), file) = source.read(vm)? else { return Ok(false) };
    let settings = bound_node(this).map(|old| old.info(|info| info.settings.clone())).unwrap_or_default();
    let options = Options(options)
        .with(LIBXML_DTDVALID, settings.validates_on_parse)
        .with(LIBXML_DTDATTR, settings.resolves_externals)
        .with(LIBXML_NOENT, settings.substitutes_entities)
        .with(LIBXML_NOBLANKS, settings.drops_blanks)
        .with(LIBXML_RECOVER, settings.recovers);
    let Some(document) = parse_document(vm, &text, file.as_ref(), options, Style::Located)? else { return Ok(false) };
    let uri = if file.is_some() { file } else { files::working_directory(vm)? };
    document.info(|info| info.uri = uri);
    replace_document(this, &document);
    Ok(true)
}

pub fn load_html(vm: &mut Vm, this: &Object, source: Source<'_>, options: i64) -> Result<bool> {
    let (Some(text), file) = source.read(vm)? else { return Ok(false) };
    replace_document(this, &html::parse_html(vm, &text, file.as_ref(), Options(options))?);
    Ok(true)
}

pub fn format_of(document: &Node, options: i64) -> Format {
    Format {
        indents: document.info(|info| info.settings.formats_output),
        spells_out_empty_tags: Options(options).has(LIBXML_NOEMPTYTAG),
        omits_declaration: Options(options).has(LIBXML_NOXMLDECL),
    }
}

pub fn validate_by_schema(vm: &mut Vm, this: &Object, source: Source<'_>, flags: i64) -> Result<bool> {
    let (document, (text, file)) = (node_of(vm, this)?, source.read(vm)?);
    let Some(mut schema) = Schema::load(vm, text.as_deref(), file.as_ref())? else {
        vm.function_warning("Invalid Schema");
        return Ok(false);
    };
    schema.validate(vm, &document, Options(flags).has(LIBXML_SCHEMA_CREATE))
}
