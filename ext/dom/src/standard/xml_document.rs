//! `Dom\XMLDocument`.

use phpr_engine::prelude::*;
use phpr_ext_libxml::builder::parse_document;
use phpr_ext_libxml::errors::Style;
use phpr_ext_libxml::files;
use phpr_ext_libxml::options::*;
use phpr_ext_libxml::parse::encoding_named;

use super::document::{cannot_open, check_options, convert, new_xml_document, saved_node};
use super::{markup, names, xml_writer};
use crate::document::DomDocument;
use crate::exception::Refusal;
use crate::load::{check_path, format_of};
use crate::objects::{node_of, object_of};

const MARK: &[u8] = "\u{FEFF}".as_bytes();
const OPTIONS: [(&str, i64); 17] = [
    ("LIBXML_RECOVER", LIBXML_RECOVER),
    ("LIBXML_NOENT", LIBXML_NOENT),
    ("LIBXML_NO_XXE", LIBXML_NO_XXE),
    ("LIBXML_DTDLOAD", LIBXML_DTDLOAD),
    ("LIBXML_DTDATTR", LIBXML_DTDATTR),
    ("LIBXML_DTDVALID", LIBXML_DTDVALID),
    ("LIBXML_NOERROR", LIBXML_NOERROR),
    ("LIBXML_NOWARNING", LIBXML_NOWARNING),
    ("LIBXML_NOBLANKS", LIBXML_NOBLANKS),
    ("LIBXML_XINCLUDE", LIBXML_XINCLUDE),
    ("LIBXML_NSCLEAN", LIBXML_NSCLEAN),
    ("LIBXML_NOCDATA", LIBXML_NOCDATA),
    ("LIBXML_NONET", LIBXML_NONET),
    ("LIBXML_PEDANTIC", LIBXML_PEDANTIC),
    ("LIBXML_COMPACT", LIBXML_COMPACT),
    ("LIBXML_PARSEHUGE", LIBXML_PARSEHUGE),
    ("LIBXML_BIGLINES", LIBXML_BIGLINES),
];

fn load(vm: &mut Vm, source: &Str, file: Option<Str>, options: i64, label: Option<&Str>) -> Result<Object> {
    let known =
        |label: &Str| encoding_named(label).ok_or_else(|| vm.argument_error(3, "must be a valid document encoding"));
    // A byte-order mark outweighs what the declaration says.
    let marked = |text: &[u8]| Str::concat(&[MARK, text.strip_prefix(MARK).unwrap_or(text)]);
    let source = &label.map(known).transpose()?.map_or(source.clone(), |encoding| marked(&encoding.decode(source)));
    let document = parse_document(vm, source, file.as_ref(), Options(options), Style::Located)?;
    let document = document.ok_or_else(|| markup::refuse_malformed(vm))?;
    let uri = if file.is_some() { file } else { files::working_directory(vm)? };
    document.info(|info| (info.uri, info.encoding) = (uri, label.cloned().or(info.encoding.take())));
    convert(&document);
    object_of(vm, &document)
}

pub struct XmlDocument;

#[php_class(name = "Dom\\XMLDocument", final, extends = "Dom\\Document")]
#[property(name = "xmlEncoding", ty = "string", virtual)]
#[property(name = "xmlStandalone", ty = "bool", virtual)]
#[property(name = "xmlVersion", ty = "string", virtual)]
#[property(name = "formatOutput", ty = "bool", virtual)]
impl XmlDocument {
    #[php(returns = "Dom\\XMLDocument")]
    fn create_empty(
        vm: &mut Vm,
        #[default("1.0")] version: &Str,
        #[default("UTF-8")] encoding: &Str,
    ) -> Result<Object> {
        if encoding_named(encoding).is_none() {
            return Err(vm.argument_error(2, "is not a valid document encoding"));
        }
        let document = new_xml_document();
        document.info(|info| (info.version, info.encoding) = (Some(version.clone()), Some(encoding.clone())));
        object_of(vm, &document)
    }

    #[php(returns = "Dom\\XMLDocument")]
    fn create_from_file(
        vm: &mut Vm,
        path: &Str,
        #[default(0)] options: i64,
        override_encoding: Option<&Str>,
    ) -> Result<Object> {
        check_path(vm, path)?;
        check_options(vm, options, &OPTIONS)?;
        let uri = files::absolute(vm, path)?;
        let source = files::read(vm, &uri, Options::default())?.ok_or_else(|| cannot_open(vm, path))?;
        let uri = if files::has_scheme(&uri) { uri } else { Str::concat(&[b"file://", &uri]) };
        load(vm, &source, Some(uri), options, override_encoding)
    }

    #[php(returns = "Dom\\XMLDocument")]
    fn create_from_string(
        vm: &mut Vm,
        source: &Str,
        #[default(0)] options: i64,
        override_encoding: Option<&Str>,
    ) -> Result<Object> {
        if source.is_empty() {
            return Err(vm.argument_error(1, "must not be empty"));
        }
        check_options(vm, options, &OPTIONS)?;
        load(vm, source, None, options, override_encoding)
    }

    #[php(returns = "Dom\\EntityReference")]
    fn create_entity_reference(vm: &mut Vm, this: &Object, name: &Str) -> Result<Value> {
        DomDocument::create_entity_reference(vm, this, name)
    }

    fn validate(vm: &mut Vm, this: &Object) -> Result<bool> {
        names::with_declarations(&node_of(vm, this)?, || DomDocument::validate(vm, this))
    }

    fn xinclude(vm: &mut Vm, this: &Object, #[default(0)] options: i64) -> Result<i64> {
        let count = DomDocument::xinclude(vm, this, options);
        names::declare_by_attributes(&node_of(vm, this)?);
        Some(count?.unwrap_or(0)).filter(|&count| count >= 0).ok_or_else(|| Refusal::InvalidModification.throw(vm))
    }

    pub fn save_xml(
        vm: &mut Vm,
        this: &Object,
        #[ty("?Dom\\Node")]
        #[default(null)]
        node: &Value,
        #[default(0)] options: i64,
    ) -> Result<OrFalse<Str>> {
        saved_node(vm, this, node).map(|node| xml_writer::saved(&node, format_of(&node, options)))
    }

    pub fn save_xml_file(
        vm: &mut Vm,
        this: &Object,
        filename: &Str,
        #[default(0)] options: i64,
    ) -> Result<OrFalse<i64>> {
        check_path(vm, filename)?;
        Self::save_xml(vm, this, &Value::NULL, options)?.map_or(Ok(None), |text| files::write(vm, filename, text))
    }
}
