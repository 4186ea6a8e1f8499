//! Reporting faults, as warnings or on a list that scripts read.

use std::fmt::Display;

use phpr_engine::prelude::*;

/// The discriminants are the codes that scripts see.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Code {
    Internal = 1,
    NoRoot = 4,
    ExtraContent = 5,
    BadHexReference = 6,
    BadReference = 7,
    BadCharacter = 9,
    UnfinishedReference = 23,
    UndefinedEntity = 26,
    PerhapsUndefinedEntity = 27,
    UnparsedEntity = 28,
    ExternalEntityInAttribute = 29,
    UnsupportedEncoding = 32,
    LessThanInAttribute = 38,
    UnstartedAttribute = 39,
    UnfinishedAttribute = 40,
    AttributeWithoutValue = 41,
    RepeatedAttribute = 42,
    UnfinishedComment = 45,
    UnstartedInstruction = 46,
    UnfinishedInstruction = 47,
    UnfinishedDeclaration = 57,
    UnfinishedDoctype = 61,
    MisplacedSectionEnd = 62,
    UnfinishedSection = 63,
    ReservedName = 64,
    SpaceRequired = 65,
    NameRequired = 68,
    TagEndRequired = 73,
    MismatchedTag = 76,
    UnfinishedTag = 77,
    BadStandalone = 78,
    HyphensInComment = 80,
    BadEncoding = 81,
    Unbalanced = 85,
    EntityLoop = 89,
    VersionMissing = 96,
    UnknownVersion = 97,
    RelativeNamespace = 100,
    TooLarge = 114,
    BadNamespace = 200,
    UndefinedPrefix = 201,
    BadQualifiedName = 202,
    RepeatedNamespacedAttribute = 203,
    DtdAttributeValue = 502,
    DtdContentModel = 504,
    DtdRepeatedId = 513,
    DtdMissingAttribute = 518,
    NoDtd = 522,
    DtdNotEmpty = 528,
    DtdNotText = 529,
    DtdRootName = 531,
    DtdUnknownAttribute = 533,
    DtdUnknownElement = 534,
    DtdUnknownId = 536,
    HtmlStructure = 800,
    UnfinishedLiteral = 1202,
    UndefinedVariable = 1205,
    BadExpression = 1207,
    UnknownFunction = 1209,
    BadOperand = 1211,
    BadArity = 1212,
    UndefinedXPathPrefix = 1219,
    XPathTooDeep = 1226,
    FileNotLoaded = 1549,
    IncludeLoop = 1600,
    IncludeFailed = 1604,
    SchemaNotLoaded = 1757,
    NotASchema = 1772,
    BadAtom = 1824,
    BadList = 1825,
    BadUnion = 1826,
    ChildOfSimpleType = 1828,
    Length = 1830,
    MinLength = 1831,
    MaxLength = 1832,
    MinInclusive = 1833,
    MaxInclusive = 1834,
    MinExclusive = 1835,
    MaxExclusive = 1836,
    TotalDigits = 1837,
    FractionDigits = 1838,
    Pattern = 1839,
    Enumeration = 1840,
    NotEmpty = 1841,
    NotSimple = 1842,
    NotElementOnly = 1843,
    UndeclaredElement = 1845,
    AbstractElement = 1846,
    NotNillable = 1847,
    NilledContent = 1848,
    BadInstanceType = 1851,
    FixedContent = 1858,
    UnexpectedAttribute = 1866,
    MissingAttribute = 1868,
    ElementContent = 1871,
    FixedAttribute = 1874,
    AbstractType = 1876,
    Identity = 1877,
    UnresolvedComponent = 3004,
    UnsupportedSchema = 3069,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub enum Level {
    Warning = 1,
    Error = 2,
    Fatal = 3,
}

#[derive(Clone, Copy, Default)]
pub struct Position {
    pub line: u32,
    pub column: u32,
    pub offset: usize,
}

#[derive(Clone)]
pub struct Fault {
    pub level: Level,
    pub code: Code,
    pub message: String,
    pub position: Position,
    pub file: Option<Str>,
}

/// How a fault is worded as a warning.
#[derive(Clone, Copy)]
pub enum Style<'a> {
    Silent,
    Bare,
    /// `... in file, line: 1`.
    Located,
    /// Three warnings, which point at the place in this source.
    Excerpt(&'a [u8]),
}

#[derive(Default)]
struct Errors {
    /// Set while a script collects errors in place of warnings.
    collected: Option<Vec<Fault>>,
    last: Option<Fault>,
}

impl Fault {
    pub fn new(level: Level, code: Code, message: impl Display) -> Self {
        Self { level, code, message: message.to_string(), position: Position::default(), file: None }
    }

    /// An error about a node of a tree.
    pub fn about(node: &crate::Node, code: Code, message: impl Display) -> Self {
        let position = Position { line: node.line.get(), ..Position::default() };
        Self { position, file: node.info(|info| info.uri.clone()), ..Self::new(Level::Error, code, message) }
    }

    pub fn report(self, vm: &mut Vm, style: Style<'_>) {
        let errors = vm.state::<Errors>();
        errors.last = Some(self.clone());
        if let Some(collected) = &mut errors.collected {
            return collected.push(self);
        }
        let Self { message, position: Position { line, .. }, .. } = &self;
        match style {
            Style::Silent => {}
            _ if self.code == Code::FileNotLoaded => vm.function_warning(format_args!("I/O warning : {message}")),
            Style::Bare => vm.function_warning(message),
            Style::Located => {
                let text =
                    format!("{message} in {}, line: {line}", self.file.clone().unwrap_or_else(|| "Entity".into()));
                if self.level == Level::Warning { vm.function_notice(text) } else { vm.function_warning(text) }
            }
            Style::Excerpt(source) => self.warn_with_excerpt(vm, source),
        }
    }

    fn warn_with_excerpt(&self, vm: &mut Vm, source: &[u8]) {
        const EXCERPT_BYTES: usize = 80;
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let mut at = self.position.offset.min(source.len());
        while at > 0 && source.get(at).is_some_and(is_break) {
            at -= 1;
        }
        let start = at - source[..at].iter().rev().take(EXCERPT_BYTES).take_while(|byte| !is_break(byte)).count();
        let excerpt: Vec<u8> =
            source[start..].iter().take_while(|byte| !is_break(byte)).take(EXCERPT_BYTES).copied().collect();
        let is_namespace = matches!(self.code as i32, 100 | 200..=205);
        let (stage, line) = (if is_namespace { "namespace" } else { "parser" }, self.position.line);
        let place = match &self.file {
            Some(file) => format!("{file}:{line}: "),
            None if is_namespace => String::new(),
            None => format!("Entity: line {line}: "),
        };
        let level = if self.level == Level::Warning { "warning" } else { "error" };
        let width = (self.position.offset - start).min(excerpt.len()).min(EXCERPT_BYTES - 1);
        vm.function_warning(format_args!("{place}{stage} {level} : {}", self.message));
        vm.function_warning(Str::from(excerpt));
        vm.function_warning(format_args!("{:width$}^", ""));
    }

    fn into_object(self, vm: &mut Vm) -> Object {
        let slots = [
            (self.level as i64).into(),
            (self.code as i64).into(),
            i64::from(self.position.column).into(),
            (self.message + "\n").into(),
            self.file.unwrap_or_default().into(),
            i64::from(self.position.line).into(),
        ];
        vm.builtin_class(LibXmlError::CLASS).allocate(&slots)
    }
}

pub struct LibXmlError;

#[php_class(name = "LibXMLError")]
#[property(name = "level", ty = "int")]
#[property(name = "code", ty = "int")]
#[property(name = "column", ty = "int")]
#[property(name = "message", ty = "string")]
#[property(name = "file", ty = "string")]
#[property(name = "line", ty = "int")]
impl LibXmlError {}

#[php_function]
fn libxml_use_internal_errors(vm: &mut Vm, use_errors: Option<bool>) -> bool {
    let collected = &mut vm.state::<Errors>().collected;
    let was_collecting = collected.is_some();
    if let Some(collect) = use_errors {
        *collected = collect.then(|| collected.take().unwrap_or_default());
    }
    was_collecting
}

#[php_function(returns = "LibXMLError|false")]
fn libxml_get_last_error(vm: &mut Vm) -> OrFalse<Object> {
    vm.state::<Errors>().last.clone().map(|fault| fault.into_object(vm))
}

#[php_function]
fn libxml_get_errors(vm: &mut Vm) -> Array {
    vm.state::<Errors>().collected.clone().into_iter().flatten().map(|fault| fault.into_object(vm)).collect()
}

#[php_function]
fn libxml_clear_errors(vm: &mut Vm) {
    let errors = vm.state::<Errors>();
    errors.last = None;
    errors.collected.iter_mut().for_each(Vec::clear);
}
