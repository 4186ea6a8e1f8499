//! The body of a function or a script.

use alloc::vec::Vec;
use core::cell::OnceCell;
use core::fmt;
use core::ops::{Deref, DerefMut};

use phpr_value::{Array, Str, TagSet, Value};

use crate::image::StoredBody;
use crate::{Attribute, ClassDecl, FunctionDecl, Instr, LiteralId, Op, Operand, Pc, TmpId};

/// The part of a body that the optimizer rewrites.
#[derive(Clone, Debug, Default)]
pub struct OpArray {
    pub instrs: Vec<Instr>,
    pub literals: Vec<Value>,
    pub temporaries: u32,
    pub jump_tables: Vec<JumpTable>,
    /// Innermost first.
    pub handlers: Vec<Handler>,
}

/// A declaration's op array. One that comes from an image is decoded when it is first looked at.
#[derive(Default)]
pub struct Code {
    decoded: OnceCell<OpArray>,
    stored: Option<StoredBody>,
}

impl Code {
    pub(crate) fn stored(body: StoredBody) -> Code {
        Code { decoded: OnceCell::new(), stored: Some(body) }
    }

    pub fn is_still_in_image(&self) -> bool {
        self.stored.is_some() && self.decoded.get().is_none()
    }

    /// Whether it can be decoded. Only an image that was altered along with its checksum has one that cannot.
    pub fn is_intact(&self) -> bool {
        self.stored.is_none_or(|body| body.try_decode().is_some())
    }
}

impl From<OpArray> for Code {
    fn from(code: OpArray) -> Code {
        Code { decoded: code.into(), stored: None }
    }
}

impl Deref for Code {
    type Target = OpArray;

    #[inline]
    fn deref(&self) -> &OpArray {
        self.decoded.get_or_init(|| self.stored.map(StoredBody::decode).unwrap_or_default())
    }
}

impl DerefMut for Code {
    #[inline]
    fn deref_mut(&mut self) -> &mut OpArray {
        let _: &OpArray = self;
        self.decoded.get_mut().expect("it has just been decoded")
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        OpArray::fmt(self, f)
    }
}

/// What a body's instructions refer to by number, which the optimizer leaves alone.
#[derive(Debug, Default)]
pub struct BodyTables {
    /// Variable names, without `$`: the parameters, then a closure's captures, then the rest. Never `this`.
    pub variables: Vec<Str>,
    pub static_variables: Vec<Str>,
    /// Closures, and functions that are declared when execution reaches them.
    pub functions: Vec<FunctionDecl>,
    pub classes: Vec<ClassDecl>,
    pub constant_attributes: Vec<Vec<Attribute>>,
}

#[derive(Clone, Debug)]
pub struct JumpTable {
    /// Maps each case, as an exact key (`"1"` stays a string), to an index into `targets`.
    pub cases: Array,
    pub targets: Vec<Pc>,
    pub default: Pc,
    /// Subjects with other tags fall through. For `match`, every tag.
    pub subject: TagSet,
}

impl JumpTable {
    /// Where `subject` leads; `None` to fall through.
    #[inline]
    pub fn target(&self, subject: &Value) -> Option<Pc> {
        let case = match (subject.as_int(), subject.as_str()) {
            (Some(number), _) => self.cases.get(number),
            (_, Some(text)) => self.cases.get(text),
            _ => None,
        };
        let target = case.map_or(self.default, |index| self.targets[index.bits() as usize]);
        self.subject.has(subject.tag()).then_some(target)
    }
}

/// What to do when an instruction in `start..end` throws.
///
/// Temporaries that were owned on reaching `start` are kept, and the rest are released. There is no subroutine
/// instruction: a `finally` block is ordinary code that is entered with a reason and a pending value in two
/// temporaries, and that ends by branching on the reason.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Handler {
    pub start: Pc,
    pub end: Pc,
    pub kind: HandlerKind,
    /// Where execution goes on. It is not before `end`.
    pub target: Pc,
    /// Receives the exception.
    pub slot: TmpId,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum HandlerKind {
    Catch,
    /// Also runs when a suspended generator is destroyed, with null for the exception.
    Finally,
    /// Has no code: restores the error level from `slot`, and unwinding goes on.
    Silence,
}

impl OpArray {
    pub fn literal(&self, id: LiteralId) -> &Value {
        &self.literals[id.0 as usize]
    }

    /// What a static variable holds before its declaration has run, if that is a literal.
    pub fn static_variable_start(&self, number: u32) -> Option<&Value> {
        let start =
            self.instrs.iter().find(|instr| instr.op == Op::InitStaticVariable && instr.b.number() == number)?;
        if let Operand::Const(literal) = start.c { Some(self.literal(literal)) } else { None }
    }

    /// Calls `visit` with each place that the instruction at `pc` can jump to, exceptions aside.
    pub fn jump_targets(&self, pc: Pc, mut visit: impl FnMut(Pc)) {
        let instr = &self.instrs[pc.index()];
        if instr.op == Op::Switch {
            let table = &self.jump_tables[instr.b.number() as usize];
            table.targets.iter().copied().for_each(&mut visit);
            visit(table.default);
        } else if let Some(target) = instr.target() {
            visit(target);
        }
    }
}
