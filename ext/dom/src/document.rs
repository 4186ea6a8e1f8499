//! `DOMDocument`.

use phpr_engine::builtin::BuiltinClass;
use phpr_engine::prelude::*;
use phpr_ext_libxml::errors::Style;
use phpr_ext_libxml::namespace::{Namespace, XMLNS_URI};
use phpr_ext_libxml::options::Options;
use phpr_ext_libxml::syntax::is_name;
use phpr_ext_libxml::tree::DocumentInfo;
use phpr_ext_libxml::write::to_xml;
use phpr_ext_libxml::{Kind, Node, files, html, include, validity};

use crate::attributes::{checked_name, new_element};
use crate::exception::{Allowed, Refusal, require, settle};
use crate::lists::{List, Members};
use crate::load::{Source, check_path, format_of, load_html, load_xml, validate_by_schema};
use crate::mutation::{Placement, adopt, normalize, put};
use crate::node::DomNode;
use crate::objects::{bind, node_of, optional_node, or_false, or_null};

/// Gives a new node to the document, and its object to the script.
fn create(vm: &mut Vm, this: &Object, node: Allowed<Node>) -> Result<Value> {
    let document = node_of(vm, this)?;
    or_false(vm, &document, node.inspect(|node| node.move_to_document_of(&document)))
}

fn well_named(node: Node) -> Allowed<Node> {
    require(is_name(&node.name.get()), Refusal::InvalidCharacter).map(|()| node)
}

/// The node that is to be saved: the argument, if it is this document's, or the document.
fn saved_node(vm: &mut Vm, this: &Object, argument: &Value) -> Result<Option<Node>> {
    let document = node_of(vm, this)?;
    let node = optional_node(vm, argument)?.unwrap_or_else(|| document.clone());
    settle(vm, &document, require(node.document().as_ref() == Some(&document), Refusal::WrongDocument).map(|()| node))
}

/// `root` is the class of all the document's nodes.
pub fn register_node_class(
    vm: &mut Vm,
    this: &Object,
    root: &'static BuiltinClass,
    base_class: &Str,
    extended_class: Option<&Str>,
) -> Result {
    let root = vm.builtin_class(root);
    let base = vm.find_class(base_class)?.filter(|class| class.is_a(root));
    let base = base.ok_or_else(|| {
        vm.argument_type_error(1, format_args!("must be a class name derived from {root}, {base_class} given"))
    })?;
    let checked = |name: &Str| match vm.find_class(name)? {
        None => Err(vm.argument_type_error(2, format_args!("must be a valid class name or null, {name} given"))),
        Some(class) if !class.is_a(base) => Err(vm.argument_exception(
            "Error",
            2,
            format_args!("must be a class name derived from {base} or null, {class} given"),
        )),
        Some(class) if !class.is_concrete() => Err(vm.argument_error(2, "must not be an abstract class")),
        Some(class) => Ok((base, class)),
    };
    let entry = extended_class.map(checked).transpose()?;
    node_of(vm, this)?.info(|info| {
        info.settings.classes.retain(|(replaced, _)| *replaced != base);
        info.settings.classes.extend(entry);
    });
    Ok(())
}

pub struct DomDocument;

#[php_class(name = "DOMDocument", extends = "DOMNode", implements("DOMParentNode"))]
#[property(name = "doctype", ty = "?DOMDocumentType", virtual)]
#[property(name = "implementation", ty = "DOMImplementation", virtual)]
#[property(name = "documentElement", ty = "?DOMElement", virtual)]
#[property(name = "actualEncoding", ty = "?string", virtual)]
#[property(name = "encoding", ty = "?string", virtual)]
#[property(name = "xmlEncoding", ty = "?string", virtual)]
#[property(name = "standalone", ty = "bool", virtual)]
#[property(name = "xmlStandalone", ty = "bool", virtual)]
#[property(name = "version", ty = "?string", virtual)]
#[property(name = "xmlVersion", ty = "?string", virtual)]
#[property(name = "strictErrorChecking", ty = "bool", virtual)]
#[property(name = "documentURI", ty = "?string", virtual)]
#[property(name = "config", ty = "mixed", virtual)]
#[property(name = "formatOutput", ty = "bool", virtual)]
#[property(name = "validateOnParse", ty = "bool", virtual)]
#[property(name = "resolveExternals", ty = "bool", virtual)]
#[property(name = "preserveWhiteSpace", ty = "bool", virtual)]
#[property(name = "recover", ty = "bool", virtual)]
#[property(name = "substituteEntities", ty = "bool", virtual)]
#[property(name = "firstElementChild", ty = "?DOMElement", virtual)]
#[property(name = "lastElementChild", ty = "?DOMElement", virtual)]
#[property(name = "childElementCount", ty = "int", virtual)]
impl DomDocument {
    fn __construct(this: &Object, #[default("1.0")] version: &Str, #[default("")] encoding: &Str) {
        let encoding = Some(encoding.clone()).filter(|encoding| !encoding.is_empty());
        bind(
            this,
            &Node::new_document(DocumentInfo { version: Some(version.clone()), encoding, ..DocumentInfo::default() }),
        );
    }

    #[php(returns = "")]
    pub fn create_attribute(vm: &mut Vm, this: &Object, local_name: &Str) -> Result<Value> {
        create(vm, this, well_named(Node::named(Kind::Attribute, local_name.clone())))
    }

    #[php(name = "createAttributeNS", returns = "")]
    fn create_attribute_ns(vm: &mut Vm, this: &Object, namespace: Option<&Str>, qualified_name: &Str) -> Result<Value> {
        let Some(root) = node_of(vm, this)?.root_element() else {
            vm.function_warning("Document Missing Root Element");
            return Ok(Value::FALSE);
        };
        let uri = namespace.cloned().unwrap_or_default();
        let attribute = checked_name(&uri, qualified_name).map(|(prefix, local)| {
            let attribute = Node::named(Kind::Attribute, local);
            if !(uri.is_empty() || uri == XMLNS_URI && prefix.is_empty()) {
                attribute.namespace.set(Some(root.namespace_for_attribute(&prefix, &uri)));
            }
            attribute
        });
        create(vm, this, attribute)
    }

    #[php(name = "createCDATASection", returns = "")]
    pub fn create_cdata_section(vm: &mut Vm, this: &Object, data: &Str) -> Result<Value> {
        create(vm, this, Ok(Node::holding(Kind::CharacterData, data.clone())))
    }

    #[php(returns = "DOMComment")]
    pub fn create_comment(vm: &mut Vm, this: &Object, data: &Str) -> Result<Value> {
        create(vm, this, Ok(Node::holding(Kind::Comment, data.clone())))
    }

    #[php(returns = "DOMDocumentFragment")]
    pub fn create_document_fragment(vm: &mut Vm, this: &Object) -> Result<Value> {
        create(vm, this, Ok(Node::named(Kind::Fragment, Str::empty())))
    }

    #[php(returns = "")]
    fn create_element(vm: &mut Vm, this: &Object, local_name: &Str, #[default("")] value: &Str) -> Result<Value> {
        create(
            vm,
            this,
            well_named(Node::named(Kind::Element, local_name.clone()))
                .inspect(|element| element.set_escaped_text(value)),
        )
    }

    #[php(name = "createElementNS", returns = "")]
    fn create_element_ns(
        vm: &mut Vm,
        this: &Object,
        namespace: Option<&Str>,
        qualified_name: &Str,
        #[default("")] value: &Str,
    ) -> Result<Value> {
        create(
            vm,
            this,
            new_element(&namespace.cloned().unwrap_or_default(), qualified_name)
                .inspect(|element| element.set_escaped_text(value)),
        )
    }

    #[php(returns = "")]
    pub fn create_entity_reference(vm: &mut Vm, this: &Object, name: &Str) -> Result<Value> {
        let reference = node_of(vm, this)?.new_reference(name.clone());
        create(vm, this, well_named(reference))
    }

    #[php(returns = "")]
    pub fn create_processing_instruction(
        vm: &mut Vm,
        this: &Object,
        target: &Str,
        #[default("")] data: &Str,
    ) -> Result<Value> {
        create(vm, this, well_named(Node::instruction(target.clone(), data.clone())))
    }

    #[php(returns = "DOMText")]
    pub fn create_text_node(vm: &mut Vm, this: &Object, data: &Str) -> Result<Value> {
        create(vm, this, Ok(Node::holding(Kind::Text, data.clone())))
    }

    #[php(returns = "?DOMElement")]
    pub fn get_element_by_id(vm: &mut Vm, this: &Object, element_id: &Str) -> Result<Value> {
        let found = node_of(vm, this)?.element_with_id(element_id);
        or_null(vm, found)
    }

    #[php(returns = "DOMNodeList")]
    fn get_elements_by_tag_name(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<Object> {
        node_of(vm, this).and_then(|base| List::object(vm, &base, Members::tagged(None, qualified_name)))
    }

    #[php(name = "getElementsByTagNameNS", returns = "DOMNodeList")]
    pub fn get_elements_by_tag_name_ns(
        vm: &mut Vm,
        this: &Object,
        namespace: Option<&Str>,
        local_name: &Str,
    ) -> Result<Object> {
        let members = Members::tagged(Some(&namespace.cloned().unwrap_or_default()), local_name);
        node_of(vm, this).and_then(|base| List::object(vm, &base, members))
    }

    #[php(returns = "")]
    fn import_node(
        vm: &mut Vm,
        this: &Object,
        #[ty("DOMNode")] node: &Object,
        #[default(false)] deep: bool,
    ) -> Result<Value> {
        let (document, node) = (node_of(vm, this)?, node_of(vm, node)?);
        if matches!(node.kind, Kind::Document | Kind::Doctype) {
            vm.function_warning("Cannot import: Node Type Not Supported");
            return Ok(Value::FALSE);
        } else if node.document().as_ref() == Some(&document) {
            return or_null(vm, Some(node));
        }
        let copy = node.copy(&document, deep);
        if let (Kind::Attribute, Some(Namespace { prefix, uri }), Some(root)) =
            (copy.kind, copy.namespace.get(), document.root_element())
        {
            copy.namespace.set(Some(root.namespace_for_attribute(&prefix, &uri)));
        }
        or_null(vm, Some(copy))
    }

    fn load(vm: &mut Vm, this: &Object, filename: &Str, #[default(0)] options: i64) -> Result<bool> {
        load_xml(vm, this, Source::File(filename), options)
    }

    #[php(name = "loadXML")]
    fn load_xml(vm: &mut Vm, this: &Object, source: &Str, #[default(0)] options: i64) -> Result<bool> {
        load_xml(vm, this, Source::Text(source), options)
    }

    fn normalize_document(vm: &mut Vm, this: &Object) -> Result {
        node_of(vm, this).map(|document| normalize(&document))
    }

    #[php(returns = "true")]
    fn register_node_class(
        vm: &mut Vm,
        this: &Object,
        base_class: &Str,
        #[required] extended_class: Option<&Str>,
    ) -> Result<bool> {
        register_node_class(vm, this, DomNode::CLASS, base_class, extended_class).map(|()| true)
    }

    fn save(vm: &mut Vm, this: &Object, filename: &Str, #[default(0)] options: i64) -> Result<OrFalse<i64>> {
        check_path(vm, filename)?;
        Self::save_xml(vm, this, &Value::NULL, options)?.map_or(Ok(None), |text| files::write(vm, filename, text))
    }

    #[php(name = "loadHTML")]
    fn load_html(vm: &mut Vm, this: &Object, source: &Str, #[default(0)] options: i64) -> Result<bool> {
        load_html(vm, this, Source::Text(source), options)
    }

    #[php(name = "loadHTMLFile")]
    fn load_html_file(vm: &mut Vm, this: &Object, filename: &Str, #[default(0)] options: i64) -> Result<bool> {
        load_html(vm, this, Source::File(filename), options)
    }

    #[php(name = "saveHTML")]
    fn save_html(
        vm: &mut Vm,
        this: &Object,
        #[ty("?DOMNode")]
        #[default(null)]
        node: &Value,
    ) -> Result<OrFalse<Str>> {
        Ok(saved_node(vm, this, node)?.map(|saved| html::to_html(vm, &saved, node.is_null())))
    }

    #[php(name = "saveHTMLFile")]
    fn save_html_file(vm: &mut Vm, this: &Object, filename: &Str) -> Result<OrFalse<i64>> {
        check_path(vm, filename)?;
        Self::save_html(vm, this, &Value::NULL)?.map_or(Ok(None), |text| files::write(vm, filename, text))
    }

    #[php(name = "saveXML")]
    fn save_xml(
        vm: &mut Vm,
        this: &Object,
        #[ty("?DOMNode")]
        #[default(null)]
        node: &Value,
        #[default(0)] options: i64,
    ) -> Result<OrFalse<Str>> {
        let Some(node) = saved_node(vm, this, node)? else { return Ok(None) };
        let text = to_xml(&node, format_of(&node, options));
        if text.is_none() {
            vm.function_warning("Could not save document");
        }
        Ok(text)
    }

    pub fn schema_validate(vm: &mut Vm, this: &Object, filename: &Str, #[default(0)] flags: i64) -> Result<bool> {
        validate_by_schema(vm, this, Source::File(filename), flags)
    }

    pub fn schema_validate_source(vm: &mut Vm, this: &Object, source: &Str, #[default(0)] flags: i64) -> Result<bool> {
        validate_by_schema(vm, this, Source::Text(source), flags)
    }

    pub fn validate(vm: &mut Vm, this: &Object) -> Result<bool> {
        let faults = validity::faults_of(&node_of(vm, this)?);
        faults.iter().for_each(|fault| fault.clone().report(vm, Style::Bare));
        Ok(faults.is_empty())
    }

    pub fn xinclude(vm: &mut Vm, this: &Object, #[default(0)] options: i64) -> Result<OrFalse<i64>> {
        let document = node_of(vm, this)?;
        Ok(Some(include::expand(vm, &document, Options(options))?.map_or(-1, |count| count as i64))
            .filter(|&count| count != 0))
    }

    #[php(returns = "DOMNode|false")]
    fn adopt_node(vm: &mut Vm, this: &Object, #[ty("DOMNode")] node: &Object) -> Result<Value> {
        let (document, node) = (node_of(vm, this)?, node_of(vm, node)?);
        or_false(vm, &document, adopt(&document, &node).map(|()| node))
    }

    #[php(firm_return)]
    fn append(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::Last, nodes)
    }

    #[php(firm_return)]
    fn prepend(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::First, nodes)
    }

    #[php(firm_return)]
    fn replace_children(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::InsteadOfChildren, nodes)
    }
}
