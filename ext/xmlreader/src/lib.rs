//! XMLReader.

#![forbid(unsafe_code)]

mod properties;
mod reader;

use phpr_engine::prelude::*;
use phpr_ext_dom::{node_name, node_of, object_of};
use phpr_ext_libxml::options::{LIBXML_DTDATTR, LIBXML_DTDLOAD, LIBXML_DTDVALID, LIBXML_NOENT, Options};
use phpr_ext_libxml::parse::encoding_named;
use phpr_ext_libxml::schema::Schema;
use phpr_ext_libxml::write::{Format, to_xml};
use phpr_ext_libxml::{Node, files};
use properties::{HANDLERS, local_name, uri};
use reader::{Input, Reader};

pub static EXTENSION: Extension = Extension { name: "xmlreader", classes: &[XmlReader::CLASS], ..Extension::EMPTY };

struct Closed;

impl NativeData for Closed {}

/// The reader is out of its object meanwhile, since streams and error handlers run PHP code. `None` if there is none.
fn drive<T>(vm: &mut Vm, this: &Object, action: impl FnOnce(&mut Vm, &mut Reader) -> Result<T>) -> Result<Option<T>> {
    let is_open = this.native::<Reader>().is_some();
    let taken: Option<Box<dyn std::any::Any>> =
        this.extras().filter(|_| is_open).and_then(|extras| Some(extras.native.take()?.into_box() as _));
    let Some(mut reader) = taken.and_then(|native| native.downcast::<Reader>().ok()) else { return Ok(None) };
    let outcome = action(vm, &mut reader);
    this.set_native(reader);
    outcome.map(Some)
}

fn require_text(vm: &mut Vm, position: usize, text: &Str) -> Result {
    if text.is_empty() { Err(vm.argument_error(position, "must not be empty")) } else { Ok(()) }
}

fn new_reader(vm: &mut Vm, input: Input, encoding: Option<&Str>, flags: i64, uri: Option<Str>) -> Result<Box<Reader>> {
    let mut reader = Reader::new(input, Options(flags), uri);
    let known =
        |name: &Str| encoding_named(name).ok_or_else(|| vm.argument_error(2, "must be a valid character encoding"));
    reader.parser.decoder.encoding = encoding.map(known).transpose()?;
    Ok(reader.into())
}

fn reader_of_file(vm: &mut Vm, uri: &Str, encoding: Option<&Str>, flags: i64) -> Result<Option<Box<Reader>>> {
    require_text(vm, 1, uri)?;
    let uri = files::absolute(vm, uri)?;
    files::open_to_read(vm, &uri)?
        .map(|stream| new_reader(vm, Input::Stream(stream), encoding, flags, Some(uri)))
        .transpose()
}

fn reader_of_text(vm: &mut Vm, source: &Str, encoding: Option<&Str>, flags: i64) -> Result<Box<Reader>> {
    require_text(vm, 1, source)?;
    let directory = files::working_directory(vm)?;
    new_reader(vm, Input::Text(source.clone(), 0), encoding, flags, directory)
}

/// An instance of the class that a static method was called on.
fn instance(vm: &mut Vm, frame: &Frame, reader: Box<Reader>) -> Result<Object> {
    let class = frame.called_class().unwrap_or_else(|| vm.builtin_class(XmlReader::CLASS));
    vm.construct(class, &[]).inspect(|object| object.set_native(reader))
}

/// `open` and `XML` fill the object that they are called on, or make one.
fn install(vm: &mut Vm, frame: &Frame, reader: Box<Reader>) -> Result<Value> {
    let Some(this) = frame.this_object() else { return instance(vm, frame, reader).map(Value::from) };
    this.set_native(reader);
    Ok(true.into())
}

fn find(this: &Object, test: impl Fn(usize, &Node) -> bool) -> Option<(usize, Node)> {
    this.native::<Reader>()?.attributes().into_iter().enumerate().find(|(index, attribute)| test(*index, attribute))
}

fn move_to(this: &Object, found: Option<(usize, Node)>) -> bool {
    this.native::<Reader>().filter(|_| found.is_some()).map(|mut reader| reader.attribute = found).is_some()
}

fn find_in(vm: &mut Vm, this: &Object, name: &Str, namespace: &Str) -> Result<Option<(usize, Node)>> {
    require_text(vm, 1, name)?;
    require_text(vm, 2, namespace)?;
    Ok(find(this, |_, attribute| local_name(attribute) == *name && uri(attribute) == *namespace))
}

fn option_bit(vm: &mut Vm, property: i64) -> Result<i64> {
    match property {
        XmlReader::LOADDTD => Ok(LIBXML_DTDLOAD),
        XmlReader::DEFAULTATTRS => Ok(LIBXML_DTDATTR),
        XmlReader::VALIDATE => Ok(LIBXML_DTDVALID),
        XmlReader::SUBST_ENTITIES => Ok(LIBXML_NOENT),
        _ => Err(vm.argument_error(1, "must be a valid parser property")),
    }
}

fn whole_node(vm: &mut Vm, this: &Object) -> Result<Option<Node>> {
    drive(vm, this, |vm, reader| reader.whole_node(vm)).map(Option::flatten)
}

fn markup(node: Node) -> Str {
    to_xml(&node.copy(&node, true), Format::default()).unwrap_or_default()
}

pub struct XmlReader;

#[php_class(name = "XMLReader", handlers = HANDLERS)]
#[property(name = "attributeCount", ty = "int", virtual)]
#[property(name = "baseURI", ty = "string", virtual)]
#[property(name = "depth", ty = "int", virtual)]
#[property(name = "hasAttributes", ty = "bool", virtual)]
#[property(name = "hasValue", ty = "bool", virtual)]
#[property(name = "isDefault", ty = "bool", virtual)]
#[property(name = "isEmptyElement", ty = "bool", virtual)]
#[property(name = "localName", ty = "string", virtual)]
#[property(name = "name", ty = "string", virtual)]
#[property(name = "namespaceURI", ty = "string", virtual)]
#[property(name = "nodeType", ty = "int", virtual)]
#[property(name = "prefix", ty = "string", virtual)]
#[property(name = "value", ty = "string", virtual)]
#[property(name = "xmlLang", ty = "string", virtual)]
impl XmlReader {
    const NONE: i64 = 0;
    const ELEMENT: i64 = 1;
    const ATTRIBUTE: i64 = 2;
    const TEXT: i64 = 3;
    const CDATA: i64 = 4;
    const ENTITY_REF: i64 = 5;
    const ENTITY: i64 = 6;
    const PI: i64 = 7;
    const COMMENT: i64 = 8;
    const DOC: i64 = 9;
    const DOC_TYPE: i64 = 10;
    const DOC_FRAGMENT: i64 = 11;
    const NOTATION: i64 = 12;
    const WHITESPACE: i64 = 13;
    const SIGNIFICANT_WHITESPACE: i64 = 14;
    const END_ELEMENT: i64 = 15;
    const END_ENTITY: i64 = 16;
    const XML_DECLARATION: i64 = 17;
    const LOADDTD: i64 = 1;
    const DEFAULTATTRS: i64 = 2;
    const VALIDATE: i64 = 3;
    const SUBST_ENTITIES: i64 = 4;

    #[php(returns = "true")]
    fn close(this: &Object) -> bool {
        this.set_native(Box::new(Closed));
        true
    }

    fn get_attribute(vm: &mut Vm, this: &Object, name: &Str) -> Result<Option<Str>> {
        require_text(vm, 1, name)?;
        Ok(find(this, |_, attribute| node_name(attribute) == *name).map(|(_, attribute)| attribute.text()))
    }

    fn get_attribute_no(this: &Object, index: i64) -> Option<Str> {
        find(this, |place, _| place as i64 == index).map(|(_, attribute)| attribute.text())
    }

    fn get_attribute_ns(vm: &mut Vm, this: &Object, name: &Str, namespace: &Str) -> Result<Option<Str>> {
        Ok(find_in(vm, this, name, namespace)?.map(|(_, attribute)| attribute.text()))
    }

    fn get_parser_property(vm: &mut Vm, this: &Object, property: i64) -> Result<bool> {
        let options = this.native::<Reader>().map(|reader| reader.parser.options);
        Ok(options
            .ok_or_else(|| vm.error("Cannot access parser properties before loading data"))?
            .has(option_bit(vm, property)?))
    }

    fn is_valid(this: &Object) -> bool {
        this.native::<Reader>().is_some_and(|reader| reader.is_valid)
    }

    fn lookup_namespace(vm: &mut Vm, this: &Object, prefix: &Str) -> Result<Option<Str>> {
        require_text(vm, 1, prefix)?;
        Ok(this
            .native::<Reader>()
            .and_then(|reader| reader.node.as_ref()?.namespace_with_prefix(prefix))
            .map(|found| found.uri))
    }

    fn move_to_attribute(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
        require_text(vm, 1, name)?;
        Ok(move_to(this, find(this, |_, attribute| node_name(attribute) == *name)))
    }

    fn move_to_attribute_no(this: &Object, index: i64) -> bool {
        move_to(this, find(this, |place, _| place as i64 == index))
    }

    fn move_to_attribute_ns(vm: &mut Vm, this: &Object, name: &Str, namespace: &Str) -> Result<bool> {
        Ok(move_to(this, find_in(vm, this, name, namespace)?))
    }

    fn move_to_element(this: &Object) -> bool {
        this.native::<Reader>().is_some_and(|mut reader| reader.attribute.take().is_some())
    }

    fn move_to_first_attribute(this: &Object) -> bool {
        Self::move_to_attribute_no(this, 0)
    }

    fn move_to_next_attribute(this: &Object) -> bool {
        let next = this.native::<Reader>().and_then(|reader| Some(reader.attribute.as_ref()?.0 + 1));
        Self::move_to_attribute_no(this, next.unwrap_or(0) as i64)
    }

    fn read(vm: &mut Vm, this: &Object) -> Result<bool> {
        drive(vm, this, |vm, reader| reader.advance(vm, true))?
            .ok_or_else(|| vm.error("Data must be loaded before reading"))
    }

    fn next(vm: &mut Vm, this: &Object, name: Option<&Str>) -> Result<bool> {
        let skip = |vm: &mut Vm, reader: &mut Reader| {
            while reader.advance(vm, false)?
                && name.zip(reader.node.as_ref()).is_some_and(|(name, node)| local_name(node) != *name)
            {}
            Ok(reader.node.is_some())
        };
        drive(vm, this, skip)?.ok_or_else(|| vm.error("Data must be loaded before reading"))
    }

    #[php(returns = "")]
    fn open(vm: &mut Vm, frame: &Frame, uri: &Str, encoding: Option<&Str>, #[default(0)] flags: i64) -> Result<Value> {
        let Some(reader) = reader_of_file(vm, uri, encoding, flags)? else {
            vm.function_warning("Unable to open source data");
            return Ok(Value::FALSE);
        };
        install(vm, frame, reader)
    }

    #[php(firm_return, returns = "static")]
    fn from_uri(
        vm: &mut Vm,
        frame: &Frame,
        uri: &Str,
        encoding: Option<&Str>,
        #[default(0)] flags: i64,
    ) -> Result<Object> {
        let reader = reader_of_file(vm, uri, encoding, flags)?.ok_or_else(|| vm.error("Unable to open source data"))?;
        instance(vm, frame, reader)
    }

    #[php(firm_return, returns = "static")]
    fn from_stream(
        vm: &mut Vm,
        frame: &Frame,
        stream: &Resource,
        encoding: Option<&Str>,
        #[default(0)] flags: i64,
        document_uri: Option<&Str>,
    ) -> Result<Object> {
        let reader = new_reader(vm, Input::Stream(stream.clone().into()), encoding, flags, document_uri.cloned())?;
        instance(vm, frame, reader)
    }

    fn read_inner_xml(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(whole_node(vm, this)?
            .iter()
            .flat_map(Node::children)
            .flat_map(|child| markup(child).to_vec())
            .collect::<Vec<_>>()
            .into())
    }

    fn read_outer_xml(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(whole_node(vm, this)?.map(markup).unwrap_or_default())
    }

    fn read_string(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(whole_node(vm, this)?
            .filter(|node| node.is_element() || node.is_text())
            .map(|node| node.text())
            .unwrap_or_default())
    }

    fn set_schema(vm: &mut Vm, this: &Object, #[required] filename: Option<&Str>) -> Result<bool> {
        filename.iter().try_for_each(|filename| require_text(vm, 1, filename))?;
        let load = |vm: &mut Vm, reader: &mut Reader| {
            reader.schema = match filename.filter(|_| !reader.has_started()) {
                Some(file) => files::read(vm, file, Default::default())
                    .and_then(|source| Schema::load(vm, source.as_deref(), Some(file)))?,
                None => None,
            };
            Ok(reader.schema.is_some() || filename.is_none())
        };
        let is_set = drive(vm, this, load)?.ok_or_else(|| vm.error("Schema must be set prior to reading"))?;
        if !is_set {
            vm.function_warning("Schema contains errors");
        }
        Ok(is_set)
    }

    fn set_parser_property(vm: &mut Vm, this: &Object, property: i64, value: bool) -> Result<bool> {
        let bit = option_bit(vm, property)?;
        let set =
            |reader: &mut Reader| reader.parser.options = Options(reader.parser.options.0 & !bit).with(bit, value);
        let outcome = this.native::<Reader>().as_deref_mut().map(set);
        outcome.map(|()| true).ok_or_else(|| vm.argument_error(1, "must be a valid parser property"))
    }

    #[php(name = "XML", returns = "")]
    fn xml(
        vm: &mut Vm,
        frame: &Frame,
        source: &Str,
        encoding: Option<&Str>,
        #[default(0)] flags: i64,
    ) -> Result<Value> {
        reader_of_text(vm, source, encoding, flags).and_then(|reader| install(vm, frame, reader))
    }

    #[php(firm_return, returns = "static")]
    fn from_string(
        vm: &mut Vm,
        frame: &Frame,
        source: &Str,
        encoding: Option<&Str>,
        #[default(0)] flags: i64,
    ) -> Result<Object> {
        reader_of_text(vm, source, encoding, flags).and_then(|reader| instance(vm, frame, reader))
    }

    #[php(returns = "DOMNode|false")]
    fn expand(
        vm: &mut Vm,
        this: &Object,
        #[ty("?DOMNode")]
        #[default(null)]
        base_node: &Value,
    ) -> Result<OrFalse<Object>> {
        let home = base_node.as_object().map(|base| node_of(vm, base)).transpose()?;
        let node = drive(vm, this, |vm, reader| reader.whole_node(vm))?
            .ok_or_else(|| vm.error("Data must be loaded before expanding"))?;
        let Some(node) = node else {
            vm.function_warning("An Error Occurred while expanding");
            return Ok(None);
        };
        let nowhere = Node::named(node.kind, Str::empty());
        object_of(vm, &node.copy(home.as_ref().unwrap_or(&nowhere), true)).map(Some)
    }
}
