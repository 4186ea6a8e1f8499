//! `Dom\Document`, and `Dom\Implementation`, which makes documents.

use std::rc::Rc;

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_ext_libxml::builder::empty_document;
use phpr_ext_libxml::dtd::Dtd;
use phpr_ext_libxml::syntax::is_qualified_name;
use phpr_ext_libxml::tree::ExternalId;
use phpr_ext_libxml::{Kind, Node};

use super::collections;
use super::mutation::{self, node_class};
use super::names::{self, HTML_URI};
use super::node::StandardNode;
use crate::document::{DomDocument, register_node_class};
use crate::exception::{Refusal, demand, granted};
use crate::objects::{node_of, object_of, optional_node};

/// Makes a document of the classic kind, that no object stands for, one of this kind.
pub fn convert(document: &Node) {
    document.info(|info| {
        info.settings.follows_standard = true;
        info.encoding.get_or_insert(static_str!("UTF-8"));
    });
    names::declare_by_attributes(document);
}

pub fn new_xml_document() -> Node {
    let document = empty_document(None);
    convert(&document);
    document
}

pub fn new_html_document(encoding: Str) -> Node {
    let document = new_xml_document();
    document.info(|info| (info.is_html, info.standalone, info.encoding) = (true, Some(true), Some(encoding)));
    document
}

pub fn new_html_element(name: Str) -> Node {
    let element = Node::named(Kind::Element, name);
    element.namespace.set(Some(names::default_namespace(HTML_URI)));
    element
}

pub fn new_doctype(name: Str, public: &[u8], system: &[u8]) -> Node {
    let given = |id: &[u8]| (!id.is_empty()).then(|| Str::new(id));
    Rc::new(Dtd { name, id: ExternalId { public: given(public), system: given(system) }, ..Dtd::default() }).into_node()
}

fn new_in(vm: &mut Vm, kind: Kind, namespace: Option<&Str>, name: &Str) -> Result<Node> {
    let (namespace, local) = granted(vm, names::extracted(namespace, name))?;
    let node = Node::named(kind, local);
    node.namespace.set(namespace);
    Ok(node)
}

/// Gives a new node to the document, and its object to the script.
fn create(vm: &mut Vm, this: &Object, node: &Node) -> Result<Object> {
    node.move_to_document_of(&node_of(vm, this)?);
    object_of(vm, node)
}

fn refuse_sequence(vm: &mut Vm, data: &[u8], sequence: &str, place: &str) -> Result {
    if data.windows(sequence.len()).any(|part| part == sequence.as_bytes()) {
        let message = format!("Invalid character sequence \"{sequence}\" in {place}");
        return Err(Refusal::InvalidCharacter.throw_saying(vm, message));
    }
    Ok(())
}

/// The node that is to be saved: the argument, which must be this document's, or the document.
pub fn saved_node(vm: &mut Vm, this: &Object, argument: &Value) -> Result<Node> {
    let document = node_of(vm, this)?;
    let node = optional_node(vm, argument)?.unwrap_or_else(|| document.clone());
    demand(vm, node.document() == Some(document), Refusal::WrongDocument).map(|()| node)
}

pub fn check_options(vm: &mut Vm, options: i64, allowed: &[(&str, i64)]) -> Result {
    if allowed.iter().fold(options, |rest, (_, bit)| rest & !bit) == 0 {
        return Ok(());
    }
    let names: Vec<_> = allowed.iter().map(|&(name, _)| name).collect();
    Err(vm.argument_error(2, format_args!("contains invalid flags (allowed flags: {})", names.join(", "))))
}

pub fn cannot_open(vm: &mut Vm, path: &Str) -> Throw {
    vm.throw_new("Exception", format_args!("Cannot open file '{path}'"))
}

pub struct Document;

node_class! { parent;
    #[php_class(name = "Dom\\Document", abstract, extends = "Dom\\Node", implements("Dom\\ParentNode"), firm_returns)]
    #[property(name = "children", ty = "Dom\\HTMLCollection", virtual)]
    #[property(name = "firstElementChild", ty = "?Dom\\Element", virtual)]
    #[property(name = "lastElementChild", ty = "?Dom\\Element", virtual)]
    #[property(name = "childElementCount", ty = "int", virtual)]
    #[property(name = "implementation", ty = "Dom\\Implementation", virtual)]
    #[property(name = "URL", ty = "string", virtual)]
    #[property(name = "documentURI", ty = "string", virtual)]
    #[property(name = "characterSet", ty = "string", virtual)]
    #[property(name = "charset", ty = "string", virtual)]
    #[property(name = "inputEncoding", ty = "string", virtual)]
    #[property(name = "doctype", ty = "?Dom\\DocumentType", virtual)]
    #[property(name = "documentElement", ty = "?Dom\\Element", virtual)]
    #[property(name = "body", ty = "?Dom\\HTMLElement", virtual)]
    #[property(name = "head", ty = "?Dom\\HTMLElement", virtual)]
    #[property(name = "title", ty = "string", virtual)]
    impl Document {
        #[php(returns = "Dom\\HTMLCollection")]
        fn get_elements_by_tag_name(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<Object> {
            collections::by_name(vm, this, qualified_name)
        }

        #[php(name = "getElementsByTagNameNS", returns = "Dom\\HTMLCollection")]
        fn get_elements_by_tag_name_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, local_name: &Str) -> Result<Object> {
            DomDocument::get_elements_by_tag_name_ns(vm, this, namespace, local_name)
        }

        #[php(returns = "Dom\\HTMLCollection")]
        fn get_elements_by_class_name(vm: &mut Vm, this: &Object, class_names: &Str) -> Result<Object> {
            collections::by_class(vm, this, class_names)
        }

        #[php(returns = "Dom\\Element")]
        fn create_element(vm: &mut Vm, this: &Object, local_name: &Str) -> Result<Object> {
            granted(vm, names::require_name(local_name))?;
            let element = match names::is_in_html_document(&node_of(vm, this)?) {
                true => new_html_element(local_name.to_lowercase()),
                false => Node::named(Kind::Element, local_name.clone()),
            };
            create(vm, this, &element)
        }

        #[php(name = "createElementNS", returns = "Dom\\Element")]
        fn create_element_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, qualified_name: &Str) -> Result<Object> {
            new_in(vm, Kind::Element, namespace, qualified_name).and_then(|element| create(vm, this, &element))
        }

        #[php(returns = "Dom\\DocumentFragment")]
        fn create_document_fragment(vm: &mut Vm, this: &Object) -> Result<Value> {
            DomDocument::create_document_fragment(vm, this)
        }

        #[php(returns = "Dom\\Text")]
        fn create_text_node(vm: &mut Vm, this: &Object, data: &Str) -> Result<Value> {
            DomDocument::create_text_node(vm, this, data)
        }

        #[php(name = "createCDATASection", returns = "Dom\\CDATASection")]
        fn create_cdata_section(vm: &mut Vm, this: &Object, data: &Str) -> Result<Value> {
            if names::is_in_html_document(&node_of(vm, this)?) {
                return Err(Refusal::NotSupported.throw_saying(vm, "This operation is not supported for HTML documents"));
            }
            refuse_sequence(vm, data, "]]>", "CDATA section")?;
            DomDocument::create_cdata_section(vm, this, data)
        }

        #[php(returns = "Dom\\Comment")]
        fn create_comment(vm: &mut Vm, this: &Object, data: &Str) -> Result<Value> {
            DomDocument::create_comment(vm, this, data)
        }

        #[php(returns = "Dom\\ProcessingInstruction")]
        fn create_processing_instruction(vm: &mut Vm, this: &Object, target: &Str, data: &Str) -> Result<Value> {
            granted(vm, names::require_name(target))?;
            refuse_sequence(vm, data, "?>", "processing instruction")?;
            DomDocument::create_processing_instruction(vm, this, target, data)
        }

        #[php(returns = "Dom\\Node")]
        fn import_node(vm: &mut Vm, this: &Object, #[ty("Dom\\Node")] node: &Object, #[default(false)] deep: bool) -> Result<Object> {
            let (document, node) = (node_of(vm, this)?, node_of(vm, node)?);
            demand(vm, node.kind != Kind::Document, Refusal::NotSupported)?;
            let copy = if node.document().as_ref() == Some(&document) { node } else { node.copy(&document, deep) };
            names::declare_by_attributes(&copy);
            object_of(vm, &copy)
        }

        #[php(returns = "Dom\\Node")]
        fn adopt_node(vm: &mut Vm, this: &Object, #[ty("Dom\\Node")] node: &Object) -> Result<Object> {
            let (document, adopted) = (node_of(vm, this)?, node_of(vm, node)?);
            mutation::adopt(vm, &document, &adopted).map(|()| node.clone())
        }

        #[php(returns = "Dom\\Attr")]
        fn create_attribute(vm: &mut Vm, this: &Object, local_name: &Str) -> Result<Value> {
            let folds = names::is_in_html_document(&node_of(vm, this)?);
            DomDocument::create_attribute(vm, this, &if folds { local_name.to_lowercase() } else { local_name.clone() })
        }

        #[php(name = "createAttributeNS", returns = "Dom\\Attr")]
        fn create_attribute_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, qualified_name: &Str) -> Result<Object> {
            new_in(vm, Kind::Attribute, namespace, qualified_name).and_then(|attribute| create(vm, this, &attribute))
        }

        #[php(returns = "?Dom\\Element")]
        fn get_element_by_id(vm: &mut Vm, this: &Object, element_id: &Str) -> Result<Value> {
            DomDocument::get_element_by_id(vm, this, element_id)
        }

        fn register_node_class(vm: &mut Vm, this: &Object, base_class: &Str, #[required] extended_class: Option<&Str>) -> Result {
            register_node_class(vm, this, StandardNode::CLASS, base_class, extended_class)
        }

        fn schema_validate(vm: &mut Vm, this: &Object, filename: &Str, #[default(0)] flags: i64) -> Result<bool> {
            names::with_declarations(&node_of(vm, this)?, || DomDocument::schema_validate(vm, this, filename, flags))
        }

        fn schema_validate_source(vm: &mut Vm, this: &Object, source: &Str, #[default(0)] flags: i64) -> Result<bool> {
            names::with_declarations(&node_of(vm, this)?, || DomDocument::schema_validate_source(vm, this, source, flags))
        }

        #[php(returns = "Dom\\Node")]
        fn import_legacy_node(vm: &mut Vm, this: &Object, #[ty("DOMNode")] node: &Object, #[default(false)] deep: bool) -> Result<Object> {
            Self::import_node(vm, this, node, deep)
        }
    }
}

static UNCOPIED: ObjectHandlers = ObjectHandlers { cloneable: false, serializable: false, ..ObjectHandlers::DEFAULT };

pub struct Implementation;

#[php_class(name = "Dom\\Implementation", handlers = UNCOPIED, firm_returns)]
impl Implementation {
    #[php(returns = "Dom\\DocumentType")]
    fn create_document_type(
        vm: &mut Vm,
        _this: &Object,
        qualified_name: &Str,
        public_id: &Str,
        system_id: &Str,
    ) -> Result<Object> {
        demand(vm, is_qualified_name(qualified_name), Refusal::Namespace)?;
        let (home, doctype) = (new_xml_document(), new_doctype(qualified_name.clone(), public_id, system_id));
        doctype.move_to_document_of(&home);
        object_of(vm, &doctype)
    }

    #[php(returns = "Dom\\XMLDocument")]
    fn create_document(
        vm: &mut Vm,
        _this: &Object,
        namespace: Option<&Str>,
        qualified_name: &Str,
        #[ty("?Dom\\DocumentType")]
        #[default(null)]
        doctype: &Value,
    ) -> Result<Object> {
        let root =
            (!qualified_name.is_empty()).then(|| new_in(vm, Kind::Element, namespace, qualified_name)).transpose()?;
        let document = new_xml_document();
        optional_node(vm, doctype)?.iter().chain(&root).for_each(|child| document.append(child));
        object_of(vm, &document)
    }

    #[php(name = "createHTMLDocument", returns = "Dom\\HTMLDocument")]
    fn create_html_document(vm: &mut Vm, _this: &Object, title: Option<&Str>) -> Result<Object> {
        let document = new_html_document(static_str!("UTF-8"));
        let add = |parent: &Node, name: &str| {
            let element = new_html_element(name.into());
            parent.append(&element);
            element
        };
        document.append(&new_doctype(static_str!("html"), b"", b""));
        let root = add(&document, "html");
        let head = add(&root, "head");
        title.iter().for_each(|title| add(&head, "title").set_text(title));
        add(&root, "body");
        object_of(vm, &document)
    }
}
