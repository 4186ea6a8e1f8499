//! Reading HTML. html5ever decides what goes where, and this builds the tree.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{BufferQueue, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeBuilder, TreeBuilderOpts, TreeSink};
use html5ever::{Attribute, ExpandedName, QualName, TokenizerResult, ns};
use phpr_engine::prelude::*;
use phpr_ext_libxml::errors::{Code, Fault, Level, Position, Style};
use phpr_ext_libxml::namespace::Namespace;
use phpr_ext_libxml::options::{LIBXML_HTML_NOIMPLIED, LIBXML_NOERROR, Options};
use phpr_ext_libxml::{Kind, Node};

use crate::standard::document::new_doctype;
use crate::standard::html_document::NO_DEFAULT_NAMESPACE;
use crate::standard::mutation;
use crate::standard::names::HTML_URI;

/// The elements that are made whether or not the source has their tags.
const IMPLIED: [&str; 3] = ["head", "body", "html"];

/// A node, and what the parser asks about it.
struct Built {
    node: Node,
    name: QualName,
    holds_html: bool,
}

fn built(node: Node) -> Rc<Built> {
    Rc::new(Built { node, name: QualName::new(None, ns!(), "".into()), holds_html: false })
}

struct Sink {
    top: Rc<Built>,
    /// `None` if elements are to be in no namespace.
    html_uri: Option<Str>,
    /// Where the token in hand starts. PHP counts these from 0.
    line: Cell<u32>,
    quirks: Cell<QuirksMode>,
}

impl Sink {
    fn new(top: &Node, has_namespaces: bool) -> Self {
        let html_uri = has_namespaces.then(|| HTML_URI.into());
        Self { top: built(top.clone()), html_uri, line: Cell::new(0), quirks: Cell::new(QuirksMode::NoQuirks) }
    }

    fn owned(&self, node: Node) -> Node {
        node.line.set(self.line.get());
        node.move_to_document_of(&self.top.node);
        node
    }

    fn insert(&self, parent: &Node, child: NodeOrText<Rc<Built>>, before: Option<&Node>) {
        match (child, before.map_or(parent.last_child(), Node::previous_sibling)) {
            (NodeOrText::AppendNode(child), _) => parent.insert(&child.node, before),
            (NodeOrText::AppendText(text), Some(last)) if last.kind == Kind::Text => {
                last.content.borrow_mut().append(text.as_bytes());
            }
            (NodeOrText::AppendText(text), _) => {
                parent.insert(&self.owned(Node::holding(Kind::Text, (*text).into())), before)
            }
        }
    }
}

fn add_attribute(element: &Node, Attribute { name, value }: Attribute) {
    let prefix = name.prefix.as_deref().unwrap_or_default().into();
    let namespace = (!name.ns.is_empty()).then(|| Namespace { prefix, uri: (*name.ns).into() });
    element.add_attribute(&Node::new_attribute((*name.local).into(), namespace, (*value).into()), None);
}

impl TreeSink for Sink {
    type Handle = Rc<Built>;
    type Output = ();
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) {}

    /// These are not the faults that PHP reports, nor in its words.
    fn parse_error(&self, _message: Cow<'static, str>) {}

    fn get_document(&self) -> Rc<Built> {
        self.top.clone()
    }

    fn elem_name<'a>(&'a self, target: &'a Rc<Built>) -> ExpandedName<'a> {
        target.name.expanded()
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, flags: ElementFlags) -> Rc<Built> {
        let node = self.owned(Node::named(Kind::Element, (*name.local).into()));
        if let Some(html_uri) = &self.html_uri {
            let uri = if name.ns == ns!(html) { html_uri.clone() } else { (*name.ns).into() };
            node.namespace.set(Some(Namespace { prefix: Str::empty(), uri }));
            node.template.set(flags.template.then(|| self.owned(Node::named(Kind::Fragment, Str::empty()))));
        }
        attributes.into_iter().for_each(|attribute| add_attribute(&node, attribute));
        Rc::new(Built { node, name, holds_html: flags.mathml_annotation_xml_integration_point })
    }

    fn create_comment(&self, text: StrTendril) -> Rc<Built> {
        built(self.owned(Node::holding(Kind::Comment, (*text).into())))
    }

    fn create_pi(&self, target: StrTendril, data: StrTendril) -> Rc<Built> {
        built(self.owned(Node::instruction((*target).into(), (*data).into())))
    }

    fn append(&self, parent: &Rc<Built>, child: NodeOrText<Rc<Built>>) {
        self.insert(&parent.node, child, None);
    }

    fn append_based_on_parent_node(&self, element: &Rc<Built>, previous: &Rc<Built>, child: NodeOrText<Rc<Built>>) {
        if element.node.parent().is_some() {
            self.append_before_sibling(element, child)
        } else {
            self.append(previous, child)
        }
    }

    fn append_doctype_to_document(&self, name: StrTendril, public: StrTendril, system: StrTendril) {
        self.top.node.append(&new_doctype((*name).into(), public.as_bytes(), system.as_bytes()));
    }

    fn get_template_contents(&self, target: &Rc<Built>) -> Rc<Built> {
        built(target.node.template.get().unwrap_or_else(|| target.node.clone()))
    }

    fn same_node(&self, left: &Rc<Built>, right: &Rc<Built>) -> bool {
        left.node == right.node
    }

    fn set_quirks_mode(&self, mode: QuirksMode) {
        self.quirks.set(mode);
    }

    fn append_before_sibling(&self, sibling: &Rc<Built>, child: NodeOrText<Rc<Built>>) {
        if let Some(parent) = sibling.node.parent() {
            self.insert(&parent, child, Some(&sibling.node));
        }
    }

    fn add_attrs_if_missing(&self, target: &Rc<Built>, attributes: Vec<Attribute>) {
        let is_missing = |given: &Attribute| target.node.attribute(&*given.name.ns, &*given.name.local).is_none();
        attributes.into_iter().filter(is_missing).for_each(|attribute| add_attribute(&target.node, attribute));
    }

    fn remove_from_parent(&self, target: &Rc<Built>) {
        target.node.detach();
    }

    fn reparent_children(&self, old: &Rc<Built>, new: &Rc<Built>) {
        old.node.children().collect::<Vec<_>>().iter().for_each(|child| new.node.append(child));
    }

    fn is_mathml_annotation_xml_integration_point(&self, element: &Rc<Built>) -> bool {
        element.holds_html
    }

    fn allow_declarative_shadow_roots(&self, _parent: &Rc<Built>) -> bool {
        false
    }
}

/// Sees the tokens on their way to the builder.
struct Watcher {
    builder: TreeBuilder<Rc<Built>, Sink>,
    written: RefCell<Vec<&'static str>>,
}

impl TokenSink for Watcher {
    type Handle = Rc<Built>;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<Rc<Built>> {
        if let Token::TagToken(tag) = &token {
            self.written
                .borrow_mut()
                .extend(IMPLIED.iter().find(|&&name| tag.kind == TagKind::StartTag && &*tag.name == name));
        }
        let outcome = self.builder.process_token(token, line);
        self.builder.sink.line.set(line.saturating_sub(1) as u32);
        outcome
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

fn run(builder: TreeBuilder<Rc<Built>, Sink>, options: TokenizerOpts, source: &str) -> Watcher {
    let (tokenizer, input) =
        (Tokenizer::new(Watcher { builder, written: RefCell::default() }, options), BufferQueue::default());
    let mut rest = source;
    // A buffer's length has 32 bits.
    while !rest.is_empty() {
        let (piece, later) = rest.split_at(rest.floor_char_boundary(1 << 30));
        input.push_back(piece.into());
        rest = later;
    }
    while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
    tokenizer.end();
    tokenizer.sink
}

/// PHP's complaint about a tag that comes where the doctype should.
fn missing_doctype(source: &str, file: Option<Str>) -> Option<Fault> {
    let mut rest = source.trim_ascii_start();
    while let Some(comment) = rest.strip_prefix("<!--") {
        rest = comment.split_once("-->")?.1.trim_ascii_start();
    }
    let tag = rest
        .strip_prefix("</")
        .or(rest.strip_prefix('<'))
        .filter(|tag| tag.starts_with(|it: char| it.is_ascii_alphabetic()))?;
    let before = &source[..source.len() - tag.len()];
    let (line, column) = (before.split('\n').count(), before.rsplit('\n').next()?.chars().count() + 1);
    let last = column + tag.chars().take_while(|&it| !it.is_ascii_whitespace() && it != '/' && it != '>').count() - 1;
    let columns = if last > column { format!("{column}-{last}") } else { column.to_string() };
    let name = file.unwrap_or_else(|| "Entity".into());
    let message = format!("tree error unexpected-token-in-initial-mode in {name}, line: {line}, column: {columns}");
    let position = Position { line: line as u32, column: column as u32, offset: 0 };
    Some(Fault { position, file: Some(name), ..Fault::new(Level::Error, Code::Internal, message) })
}

fn builder_options(quirks_mode: QuirksMode) -> TreeBuilderOpts {
    TreeBuilderOpts { scripting_enabled: false, quirks_mode, ..TreeBuilderOpts::default() }
}

/// Fills an empty document.
pub fn document(vm: &mut Vm, document: &Node, source: &str, options: Options) -> Result {
    let sink = Sink::new(document, !options.has(NO_DEFAULT_NAMESPACE));
    let watcher = run(TreeBuilder::new(sink, builder_options(QuirksMode::NoQuirks)), TokenizerOpts::default(), source);
    document.info(|info| info.has_quirks = watcher.builder.sink.quirks.get() == QuirksMode::Quirks);
    if options.has(LIBXML_HTML_NOIMPLIED) {
        let root = document.root_element();
        let sections = root.iter().flat_map(Node::elements).chain(root.clone()).collect::<Vec<_>>();
        let is_implied = |element: &&Node| {
            IMPLIED.iter().any(|name| element.is_named(name) && !watcher.written.borrow().contains(name))
        };
        for element in sections.iter().filter(is_implied) {
            let children: Vec<_> = element.children().collect();
            element.parent().iter().for_each(|parent| mutation::insert(parent, &children, Some(element.clone())));
            element.detach();
        }
    } else if !options.has(LIBXML_NOERROR) {
        missing_doctype(source, document.info(|info| info.uri.clone()))
            .into_iter()
            .for_each(|fault| fault.report(vm, Style::Bare));
    }
    vm.check()
}

/// A fragment of what the source would be inside `context`.
pub fn fragment(context: &Node, source: &str) -> Node {
    let new_fragment = || {
        let fragment = Node::named(Kind::Fragment, Str::empty());
        fragment.move_to_document_of(context);
        fragment
    };
    let (top, uri) = (new_fragment(), context.uri().map_or(HTML_URI.into(), |uri| uri.to_string()));
    let name = QualName::new(None, uri.into(), context.name.get().to_string().into());
    let sink = Sink::new(&top, true);
    let stand_in = html5ever::tree_builder::create_element(&sink, name, Vec::new());
    let quirks = if context.info(|info| info.has_quirks) { QuirksMode::Quirks } else { QuirksMode::NoQuirks };
    let builder = TreeBuilder::new_for_fragment(sink, stand_in, None, builder_options(quirks));
    let initial_state = Some(builder.tokenizer_state_for_context_elem(false));
    run(builder, TokenizerOpts { initial_state, discard_bom: false, ..TokenizerOpts::default() }, source);
    let fragment = new_fragment();
    top.first_child()
        .iter()
        .flat_map(|root| root.children().collect::<Vec<_>>())
        .for_each(|child| fragment.append(&child));
    fragment
}
