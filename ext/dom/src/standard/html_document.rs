//! `Dom\HTMLDocument`, and the parts of a page that any document names.

use phpr_engine::prelude::*;
use phpr_ext_libxml::options::{LIBXML_HTML_NOIMPLIED, LIBXML_NOERROR, Options};
use phpr_ext_libxml::{Kind, Node, files};

use super::document::{cannot_open, check_options, new_html_document, new_html_element, saved_node};
use super::html::{encoding, parse, write};
use super::names::{self, HTML_URI, SVG_URI, is_html};
use super::xml_document::XmlDocument;
use crate::exception::Refusal;
use crate::load::check_path;
use crate::objects::{node_of, object_of};

pub const NO_DEFAULT_NAMESPACE: i64 = 1 << 31;
const OPTIONS: [(&str, i64); 4] = [
    ("LIBXML_NOERROR", LIBXML_NOERROR),
    ("LIBXML_COMPACT", phpr_ext_libxml::options::LIBXML_COMPACT),
    ("LIBXML_HTML_NOIMPLIED", LIBXML_HTML_NOIMPLIED),
    ("Dom\\HTML_NO_DEFAULT_NS", NO_DEFAULT_NAMESPACE),
];

fn section(document: &Node, test: impl Fn(&Node) -> bool) -> Option<Node> {
    document.root_element().filter(|root| is_html(root, "html"))?.children().find(test)
}

fn is_body(node: &Node) -> bool {
    is_html(node, "body") || is_html(node, "frameset")
}

pub fn head(document: &Node) -> Option<Node> {
    section(document, |node| is_html(node, "head"))
}

pub fn body(document: &Node) -> Option<Node> {
    section(document, is_body)
}

pub fn set_body(vm: &mut Vm, document: &Node, new: Option<Node>) -> Result {
    let Some(new) = new.filter(is_body) else {
        return Err(Refusal::Hierarchy.throw_saying(vm, "The new body must either be a body or a frameset tag"));
    };
    let Some(root) = document.root_element() else {
        return Err(Refusal::Hierarchy.throw_saying(vm, "A body can only be set if there is a document element"));
    };
    let old = body(document);
    if old.as_ref() != Some(&new) {
        crate::exception::demand(vm, new != root, Refusal::Hierarchy)?;
        root.insert(&new, old.as_ref());
        old.iter().for_each(Node::detach);
    }
    Ok(())
}

fn picture_root(document: &Node) -> Option<Node> {
    document.root_element().filter(|root| root.is_named("svg") && root.is_in(SVG_URI))
}

fn title_element(document: &Node) -> Option<Node> {
    match picture_root(document) {
        Some(root) => root.elements().find(|child| child.is_named("title") && child.is_in(SVG_URI)),
        None => document.subtree().find(|node| is_html(node, "title")),
    }
}

pub fn title(document: &Node) -> Str {
    let text = title_element(document).map(|title| title.direct_text()).unwrap_or_default();
    names::words(&text).collect::<Vec<_>>().join(&b' ').into()
}

pub fn set_title(document: &Node, text: &Str) {
    let (picture, root) = (picture_root(document), document.root_element());
    if picture.is_none() && !root.is_some_and(|root| root.is_in(HTML_URI)) {
        return;
    }
    let created = || {
        let title = new_html_element(static_str!("title"));
        match &picture {
            Some(root) => {
                title.namespace.set(Some(names::default_namespace(SVG_URI)));
                root.insert(&title, root.first_child().as_ref());
            }
            None => head(document)?.append(&title),
        }
        Some(title)
    };
    title_element(document).or_else(created).iter().for_each(|title| title.set_text(text));
}

fn encoding_argument(vm: &mut Vm, position: usize, label: &Str) -> Result<&'static encoding::Encoding> {
    encoding::labelled(label).ok_or_else(|| vm.argument_error(position, "must be a valid document encoding"))
}

fn load(
    vm: &mut Vm,
    source: &[u8],
    file: Option<Str>,
    options: i64,
    given: Option<&'static encoding::Encoding>,
) -> Result<Object> {
    let (encoding, text) = encoding::decode(source, given);
    let document = new_html_document(encoding.name().into());
    document.info(|info| info.uri = file);
    parse::document(vm, &document, &text, Options(options))?;
    object_of(vm, &document)
}

pub struct HtmlDocument;

#[php_class(name = "Dom\\HTMLDocument", final, extends = "Dom\\Document")]
impl HtmlDocument {
    #[php(returns = "Dom\\HTMLDocument")]
    fn create_empty(vm: &mut Vm, #[default("UTF-8")] encoding: &Str) -> Result<Object> {
        encoding_argument(vm, 1, encoding)?;
        object_of(vm, &new_html_document(encoding.clone()))
    }

    #[php(returns = "Dom\\HTMLDocument")]
    fn create_from_file(
        vm: &mut Vm,
        path: &Str,
        #[default(0)] options: i64,
        override_encoding: Option<&Str>,
    ) -> Result<Object> {
        check_path(vm, path)?;
        check_options(vm, options, &OPTIONS)?;
        let given = override_encoding.map(|label| encoding_argument(vm, 3, label)).transpose()?;
        let source = vm.call_on_behalf("file_get_contents", &[path.into()])?;
        let source = source.as_str().ok_or_else(|| cannot_open(vm, path))?;
        let uri = if files::has_scheme(path) {
            path.clone()
        } else {
            Str::concat(&[b"file://", &files::absolute(vm, path)?])
        };
        load(vm, source, Some(uri), options, given)
    }

    #[php(returns = "Dom\\HTMLDocument")]
    fn create_from_string(
        vm: &mut Vm,
        source: &Str,
        #[default(0)] options: i64,
        override_encoding: Option<&Str>,
    ) -> Result<Object> {
        check_options(vm, options, &OPTIONS)?;
        let given = override_encoding.map(|label| encoding_argument(vm, 3, label)).transpose()?;
        load(vm, source, None, options, given)
    }

    fn save_xml(
        vm: &mut Vm,
        this: &Object,
        #[ty("?Dom\\Node")]
        #[default(null)]
        node: &Value,
        #[default(0)] options: i64,
    ) -> Result<OrFalse<Str>> {
        XmlDocument::save_xml(vm, this, node, options)
    }

    fn save_xml_file(vm: &mut Vm, this: &Object, filename: &Str, #[default(0)] options: i64) -> Result<OrFalse<i64>> {
        XmlDocument::save_xml_file(vm, this, filename, options)
    }

    fn save_html(
        vm: &mut Vm,
        this: &Object,
        #[ty("?Dom\\Node")]
        #[default(null)]
        node: &Value,
    ) -> Result<Str> {
        let node = saved_node(vm, this, node)?;
        let text = if node.kind == Kind::Attribute { Str::empty() } else { write::nodes(vec![node]) };
        let label = node_of(vm, this)?.info(|info| info.encoding.clone()).unwrap_or_default();
        Ok(encoding::encode(text, &label))
    }

    fn save_html_file(vm: &mut Vm, this: &Object, filename: &Str) -> Result<OrFalse<i64>> {
        check_path(vm, filename)?;
        Self::save_html(vm, this, &Value::NULL).and_then(|text| files::write(vm, filename, text))
    }
}
