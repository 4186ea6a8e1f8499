//! `XMLParser`.

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_ext_libxml::errors::Position;
use phpr_ext_libxml::parse::{Parser, encoding_named};
use phpr_ext_libxml::write::encode;

#[derive(Clone, Copy)]
pub enum Handler {
    Start,
    End,
    Text,
    Instruction,
    Default,
    UnparsedEntity,
    Notation,
    ExternalEntity,
    StartNamespace,
    /// Kept, but never called, as in PHP.
    EndNamespace,
}

#[derive(Default)]
pub struct State {
    /// Taken out while it runs.
    pub parser: Option<Parser>,
    /// Goes between a namespace and a local name.
    pub separator: Option<Str>,
    /// Each with the name that it was given by, if it is a method of `object`.
    pub handlers: [Option<(Callable, Option<Str>)>; Handler::EndNamespace as usize + 1],
    pub object: Value,
    pub folds_case: bool,
    pub skips_blanks: bool,
    pub skipped_bytes: usize,
    pub is_huge: bool,
    pub target_encoding: &'static str,
    pub position: Position,
    pub error: i64,
    /// For the ids of external entities.
    pub dtd: Option<std::rc::Rc<phpr_ext_libxml::dtd::Dtd>>,
    /// How many entities deep the parser is inside a reference that a handler got whole.
    pub hidden_depth: usize,
}

impl NativeData for State {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.object);
        self.handlers.iter().flatten().for_each(|(handler, _)| handler.visit(visitor));
    }
}

impl State {
    pub fn encoded(&self, text: Str) -> Str {
        encoding_named(self.target_encoding.as_bytes())
            .map_or(text.clone(), |encoding| encode(text, encoding, |_| "?".into()))
    }
}

pub fn with_state<T>(vm: &mut Vm, parser: &Object, action: impl FnOnce(&mut State) -> T) -> Result<T> {
    let outcome = parser.native::<State>().map(|mut state| action(&mut state));
    outcome.ok_or_else(|| refuse_construction(vm))
}

fn refuse_construction(vm: &mut Vm) -> Throw {
    vm.error("Cannot directly construct XMLParser, use xml_parser_create() or xml_parser_create_ns() instead")
}

static HANDLERS: ObjectHandlers = ObjectHandlers {
    create: Some(|vm, _| Err(refuse_construction(vm))),
    cloneable: false,
    serializable: false,
    dynamic_properties: false,
    ..ObjectHandlers::DEFAULT
};

pub struct XmlParser;

#[php_class(name = "XMLParser", final, handlers = HANDLERS)]
impl XmlParser {}
