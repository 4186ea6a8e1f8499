//! Paths and names, as far as they can be known without running the program.

use std::rc::Rc;

use hashbrown::HashMap;
use phpr_engine::Vm;
use phpr_engine::value::ops::{IntText, directory_of};
use phpr_engine::value::{Str, Value};
use phpr_ext_files::system::as_path;

use crate::paths::bytes_of;

/// Larger expressions count as unknown, which bounds the recursion.
const LARGEST: u32 = 64;
const MOST_ALTERNATIVES: usize = 256;
const MOST_CONSTANTS_FOLLOWED: u32 = 64;

/// A function's or a constant's name, with the global one that a namespace falls back on.
#[derive(Clone)]
pub struct Name {
    pub first: Str,
    pub fallback: Option<Str>,
}

impl Name {
    pub fn last(&self) -> &Str {
        self.fallback.as_ref().unwrap_or(&self.first)
    }
}

#[derive(Clone, Default)]
pub enum Expr {
    #[default]
    Unknown,
    Literal(Value),
    Constant(Name),
    /// With the number of nodes.
    Compound(Operator, Rc<[Expr]>, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Concat,
    /// It may be any of the operands.
    Either,
    Guess,
    /// Some element of an array.
    Element,
    Dirname,
    Realpath,
    IncludePath,
}

impl Expr {
    pub fn compound(operator: Operator, operands: impl Into<Rc<[Expr]>>) -> Expr {
        let operands = operands.into();
        let size_of = |operand: &Expr| if let Expr::Compound(.., size) = operand { *size } else { 1 };
        let size = 1 + operands.iter().map(size_of).sum::<u32>();
        if size > LARGEST { Expr::Unknown } else { Expr::Compound(operator, operands, size) }
    }

    /// For a variable, which a reference or another file may have changed.
    pub fn as_guess(&self) -> Expr {
        if let Expr::Unknown = self { Expr::Unknown } else { Expr::compound(Operator::Guess, [self.clone()]) }
    }

    pub fn is_guess(&self) -> bool {
        let Expr::Compound(operator, operands, _) = self else { return false };
        *operator == Operator::Guess || operands.iter().any(Expr::is_guess)
    }

    fn literal(&self) -> Option<&Value> {
        match self {
            Expr::Literal(value) => Some(value),
            Expr::Compound(Operator::Guess, operands, _) => operands[0].literal(),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&Str> {
        if let Expr::Literal(value) = self { value.as_str() } else { None }
    }
}

/// The strings that an expression can be.
#[derive(Default)]
pub struct Alternatives {
    pub known: Vec<Vec<u8>>,
    pub may_be_other: bool,
}

impl Alternatives {
    const UNKNOWN: Alternatives = Alternatives { known: Vec::new(), may_be_other: true };

    fn only(text: &[u8]) -> Alternatives {
        Alternatives { known: vec![text.to_vec()], may_be_other: false }
    }

    fn of(value: &Value) -> Alternatives {
        match (value.as_str(), value.as_int()) {
            (Some(text), _) => Alternatives::only(text),
            (_, Some(number)) => Alternatives::only(&IntText::new(number)),
            _ => Alternatives::UNKNOWN,
        }
    }

    fn union(all: impl Iterator<Item = Alternatives>) -> Alternatives {
        all.fold(Alternatives::default(), |mut union, other| {
            union.known.extend(other.known);
            union.may_be_other |= other.may_be_other || union.known.len() > MOST_ALTERNATIVES;
            union.known.truncate(MOST_ALTERNATIVES);
            union
        })
    }

    fn combine(&self, other: &Alternatives, join: impl Fn(&[u8], &[u8]) -> Option<Vec<u8>>) -> Alternatives {
        let with = |left: &Vec<u8>| Alternatives {
            known: other.known.iter().filter_map(|right| join(left, right)).collect(),
            may_be_other: other.may_be_other,
        };
        let seed = Alternatives { known: Vec::new(), may_be_other: self.may_be_other };
        Alternatives::union(self.known.iter().map(with).chain([seed]))
    }
}

fn ancestor(path: &[u8], levels: &[u8]) -> Option<Vec<u8>> {
    let levels: u8 = str::from_utf8(levels).ok()?.parse().ok()?;
    Some((0..levels).fold(path, |path, _| directory_of(path)).to_vec())
}

/// What the program has been seen to define so far.
#[derive(Default)]
pub struct Constants(pub HashMap<Str, Vec<Expr>>);

impl Constants {
    pub fn evaluate(&self, vm: &mut Vm, expr: &Expr) -> Alternatives {
        self.within(vm, expr, &mut { MOST_CONSTANTS_FOLLOWED })
    }

    fn constant(&self, vm: &mut Vm, name: &Name, allowance: &mut u32) -> Alternatives {
        let definitions = self.0.get(&name.first).or_else(|| self.0.get(name.last()));
        match definitions.filter(|_| *allowance > 0) {
            Some(definitions) => {
                *allowance -= 1;
                Alternatives::union(definitions.iter().map(|definition| self.within(vm, definition, allowance)))
            }
            None => fixed_constant(vm, name.last()).map_or(Alternatives::UNKNOWN, |value| Alternatives::of(&value)),
        }
    }

    fn within(&self, vm: &mut Vm, expr: &Expr, allowance: &mut u32) -> Alternatives {
        let (operator, operands) = match expr {
            Expr::Unknown => return Alternatives::UNKNOWN,
            Expr::Literal(value) => return Alternatives::of(value),
            Expr::Constant(name) => return self.constant(vm, name, allowance),
            Expr::Compound(Operator::Element, operands, _) => {
                let array = operands[0].literal().and_then(Value::as_array);
                let elements = array.map(|array| Alternatives::union(array.values().map(Alternatives::of)));
                return elements.unwrap_or(Alternatives::UNKNOWN);
            }
            Expr::Compound(operator, operands, _) => (*operator, operands),
        };
        let operands: Vec<_> = operands.iter().map(|operand| self.within(vm, operand, allowance)).collect();
        match (operator, &operands[..]) {
            (Operator::Either | Operator::Guess, _) => Alternatives::union(operands.into_iter()),
            (Operator::Concat, [left, right]) => left.combine(right, |left, right| Some([left, right].concat())),
            (Operator::Dirname, [path]) => path.combine(&Alternatives::only(b"1"), ancestor),
            (Operator::Dirname, [path, levels]) => path.combine(levels, ancestor),
            (Operator::Realpath, [path]) => path.combine(&Alternatives::only(b""), |path, _| {
                Some(bytes_of(&as_path(path).canonicalize().ok()?).to_vec())
            }),
            (Operator::IncludePath, []) => Alternatives::only(&vm.ini("include_path").unwrap_or_default()),
            _ => Alternatives::UNKNOWN,
        }
    }
}

/// A built-in constant that is the same wherever the engine runs.
pub fn fixed_constant(vm: &Vm, name: &[u8]) -> Option<Value> {
    use phpr_engine::builtin::ConstantValue::{Computed, Deprecated};

    let mut constants = vm.extensions.iter().flat_map(|extension| extension.constants);
    let (_, value) = constants.find(|(known, _)| known.as_bytes() == name)?;
    (!matches!(value, Computed(_) | Deprecated(..))).then(|| value.plain().to_permanent())?
}
