//! A cursor over a tree that is built just ahead of it, and dropped behind it.

use phpr_engine::prelude::*;
use phpr_ext_libxml::builder::{Builder, empty_document};
use phpr_ext_libxml::errors::Style;
use phpr_ext_libxml::options::{LIBXML_DTDVALID, Options};
use phpr_ext_libxml::parse::{Event, Parser};
use phpr_ext_libxml::schema::Schema;
use phpr_ext_libxml::{Kind, Node, validity};

const CHUNK_BYTES: usize = 4096;

pub enum Input {
    /// With how much has been parsed.
    Text(Str, usize),
    Stream(Value),
}

pub struct Reader {
    input: Input,
    pub parser: Parser,
    /// Made at the first read, when the options are final.
    builder: Option<Builder>,
    document: Node,
    pub node: Option<Node>,
    /// Whether it is at the end tag of `node`.
    pub is_at_end: bool,
    /// An attribute or a namespace node of `node`, with its place among them.
    pub attribute: Option<(usize, Node)>,
    pub schema: Option<Schema>,
    pub is_valid: bool,
}

impl NativeData for Reader {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        if let Input::Stream(stream) = &self.input {
            visitor(stream);
        }
    }
}

impl Reader {
    pub fn new(input: Input, options: Options, uri: Option<Str>) -> Self {
        let (parser, document) = (Parser::new(options, uri.clone()), empty_document(uri));
        Self {
            input,
            parser,
            builder: None,
            document,
            node: None,
            is_at_end: false,
            attribute: None,
            schema: None,
            is_valid: false,
        }
    }

    pub fn has_started(&self) -> bool {
        self.builder.is_some()
    }

    fn parse_more(&mut self, vm: &mut Vm) -> Result {
        let chunk = match &mut self.input {
            Input::Text(text, parsed) => {
                let end = text.len().min(*parsed + CHUNK_BYTES);
                text.slice(std::mem::replace(parsed, end)..end)
            }
            Input::Stream(stream) => {
                vm.call_on_behalf("fread", &[stream.clone(), CHUNK_BYTES.into()])?.as_str().cloned().unwrap_or_default()
            }
        };
        let builder = self.builder.get_or_insert_with(|| Builder::new(&self.document, self.parser.options));
        let (start, is_last) = (self.parser.position().offset, chunk.is_empty());
        let context = [self.parser.unparsed().as_bytes(), &chunk].concat();
        self.parser.feed(vm, &chunk, is_last, &mut |vm, mut event, position| {
            if let Event::Fault(fault) = &mut event {
                fault.position.offset -= start;
            }
            builder.take(vm, event, position, Style::Excerpt(&context));
        })
    }

    fn parse_until(&mut self, vm: &mut Vm, is_enough: impl Fn(&Self) -> bool) -> Result {
        while !self.parser.is_halted && !self.parser.is_malformed && !is_enough(self) {
            self.parse_more(vm)?;
        }
        Ok(())
    }

    /// Whether more could be added to a node. Text can grow until something follows it.
    fn is_open(&self, node: &Node) -> bool {
        let holder = if node.is_text() && node.next_sibling().is_none() { node.parent() } else { Some(node.clone()) };
        self.builder.as_ref().is_none_or(|builder| builder.current.lineage().any(|open| Some(&open) == holder.as_ref()))
    }

    /// The present node, with all that is inside it.
    pub fn whole_node(&mut self, vm: &mut Vm) -> Result<Option<Node>> {
        let Some(node) = self.node.clone() else { return Ok(None) };
        self.parse_until(vm, |reader| !reader.is_open(&node))?;
        Ok((!self.is_open(&node)).then_some(node))
    }

    /// Validation needs the whole tree, so it is done at the start.
    fn validate(&mut self, vm: &mut Vm) -> Result {
        let has_dtd = self.parser.options.has(LIBXML_DTDVALID);
        if self.schema.is_none() && !has_dtd {
            return Ok(());
        }
        self.parse_until(vm, |_| false)?;
        self.is_valid = !self.parser.is_malformed
            && match &mut self.schema {
                Some(schema) => schema.validate(vm, &self.document, false)?,
                None => {
                    validity::faults_of(&self.document).into_iter().map(|fault| fault.report(vm, Style::Bare)).count()
                        == 0
                }
            };
        Ok(())
    }

    /// Moves on; with `descends`, into the present element.
    pub fn advance(&mut self, vm: &mut Vm, descends: bool) -> Result<bool> {
        self.attribute = None;
        let (parent, previous) = match self.node.take() {
            None if self.has_started() => return Ok(false),
            None => {
                self.validate(vm)?;
                (self.document.clone(), None)
            }
            Some(node) if descends && !self.is_at_end && node.is_element() && !node.is_empty_tag.get() => (node, None),
            Some(node) => (node.parent().unwrap_or_else(|| self.document.clone()), Some(node)),
        };
        let next = || previous.as_ref().map_or_else(|| parent.first_child(), Node::next_sibling);
        self.parse_until(vm, |reader| {
            next().map_or(!reader.is_open(&parent), |next| !next.is_text() || !reader.is_open(&next))
        })?;
        if self.parser.is_malformed {
            return Ok(false);
        }
        self.is_at_end = next().is_none();
        self.node = next().or(Some(parent.clone())).filter(|node| node.kind != Kind::Document);
        previous.iter().filter(|previous| previous.kind != Kind::Doctype && !self.is_at_end).for_each(Node::detach);
        Ok(self.node.is_some())
    }

    /// Namespace declarations come first.
    pub fn attributes(&self) -> Vec<Node> {
        let of = |element: &Node| {
            element.declarations.get().iter().map(|it| element.namespace_node(it)).chain(element.attributes()).collect()
        };
        self.node.as_ref().filter(|node| node.is_element()).map(of).unwrap_or_default()
    }
}
