//! Constants, class constants, magic constants and references to classes.

use bstr::ByteSlice;
use phpr_bytecode::{Access, ClassKind, FunctionFlags, Initializer, Op, Operand, RelativeClass};
use phpr_syntax::ast::{
    Expr, ExprKind, FunctionKind, MagicConstant, Name, NameKind, StmtKind, SymbolKind, UnaryOperator,
};
use phpr_value::ops::directory_of;
use phpr_value::{Str, Value};

use crate::body::Dest;
use crate::names::{ResolvedName, is_word, relative_class, relative_name};
use crate::{Compiler, Result};

pub(crate) fn keyword_constant(name: &[u8]) -> Option<Value> {
    let keywords = [("null", Value::NULL), ("true", Value::TRUE), ("false", Value::FALSE)];
    keywords.into_iter().find(|(keyword, _)| is_word(name, keyword)).map(|(_, value)| value)
}

impl<'a> Compiler<'a> {
    fn known_constant(&self, name: &Name) -> core::result::Result<Value, ResolvedName> {
        let is_imported = || self.namespace.import(SymbolKind::Constant, name.text).is_some();
        if let Some(value) = keyword_constant(name.text).filter(|_| name.kind != NameKind::Relative && !is_imported()) {
            return Ok(value);
        }
        let resolved = self.resolve_symbol(SymbolKind::Constant, name);
        if *resolved.fallback.as_ref().unwrap_or(&resolved.name) == "__COMPILER_HALT_OFFSET__"
            && let Some(StmtKind::Halt(offset)) = self.file_statements.last().map(|statement| statement.kind)
        {
            return Ok(Value::int(offset.into()));
        }
        let may_substitute = resolved.fallback.is_none() && !self.body.keeps_constant_names;
        let builtin = || may_substitute.then(|| self.options.builtins.constant(&resolved.name))??.to_permanent();
        keyword_constant(&resolved.name).or_else(builtin).ok_or(resolved)
    }

    pub(super) fn constant(&mut self, name: &Name, dest: Dest) -> Operand {
        match self.known_constant(name) {
            Ok(value) => self.literal(value),
            Err(resolved) => {
                let names = self.name_operands(resolved);
                self.produce(self.mark(), dest, Op::FetchConstant, names)
            }
        }
    }

    pub(super) fn name_operands(&mut self, resolved: ResolvedName) -> [Operand; 2] {
        [self.literal(resolved.name), resolved.fallback.map_or(Operand::Unused, |name| self.literal(name))]
    }

    /// The value of `expr` if it is a literal or a known constant. Nothing is emitted.
    pub(crate) fn simple_constant(&self, expr: &Expr) -> Option<Value> {
        match expr.kind {
            ExprKind::Int(value) => Some(Value::int(value)),
            ExprKind::Float(value) => Some(Value::float(value)),
            ExprKind::String(text) => Some(Str::intern(text).into()),
            ExprKind::Unary(UnaryOperator::Minus, &Expr { kind: ExprKind::Int(value), .. }) => Some(Value::int(-value)),
            ExprKind::Constant(name) => self.known_constant(&name).ok(),
            ExprKind::ClassConstant { class, name } => self.known_class_constant(class, name),
            _ => None,
        }
    }

    /// A constant that the class being compiled has already declared with a literal value.
    fn known_class_constant(&self, class: &Expr, name: &Expr) -> Option<Value> {
        let (ExprKind::Name(class), ExprKind::String(name)) = (class.kind, name.kind) else { return None };
        let own = &self.class.as_ref().filter(|own| own.decl.kind != ClassKind::Trait)?.decl;
        let is_own = match relative_name(&class) {
            Some(relative) => relative == RelativeClass::SelfClass && self.is_scope_known(),
            None => self.resolve_class(&class).ok()?.eq_ignore_ascii_case(&own.name) && self.is_scope_known(),
        };
        if !is_own || self.body.keeps_constant_names {
            return None;
        }
        let constant = &own.constants[*self.class.as_ref()?.constant_numbers.get(name)?];
        match &constant.value {
            // An attribute may be `#[Deprecated]`, which each use must report.
            Some(Initializer::Value(value)) if !constant.is_case && constant.attributes.is_empty() => {
                Some(value.clone())
            }
            _ => None,
        }
    }

    pub(super) fn class_constant(&mut self, class: &Expr<'a>, name: &Expr<'a>, dest: Dest) -> Result<Operand> {
        if let Some(value) = self.known_class_constant(class, name) {
            return Ok(self.literal(value));
        }
        let mark = self.mark();
        let operands = [self.class_operand(class)?, self.value(name)?];
        Ok(self.produce(mark, dest, Op::FetchClassConstant, operands))
    }

    pub(super) fn class_name(&mut self, class: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        let class = match class.kind {
            ExprKind::Name(_) | ExprKind::String(_) => self.class_operand(class)?,
            _ => {
                let object = self.value(class)?;
                if let Some(value) = self.constant_of(object) {
                    fail!(self, "Cannot use \"::class\" on {}", phpr_value::ops::value_name(value));
                }
                object
            }
        };
        Ok(match class {
            Operand::Const(_) => class,
            Operand::Class(relative) if let Some(name) = self.known_class_name(relative) => self.literal(name),
            Operand::Class(relative) => {
                self.check_relative_class(relative)?;
                self.produce(mark, dest, Op::ClassName, [class])
            }
            _ => self.produce(mark, dest, Op::ClassName, [class]),
        })
    }

    pub(super) fn class_operand(&mut self, class: &Expr<'a>) -> Result<Operand> {
        match class.kind {
            ExprKind::Name(name) => self.named_class(&name),
            ExprKind::Cast(..) => self.push(class),
            _ => self.value(class).and_then(|value| self.class_of_value(value)),
        }
    }

    pub(super) fn class_operand_in_chain(&mut self, class: &Expr<'a>) -> Result<Operand> {
        match class.kind {
            ExprKind::Name(name) => self.named_class(&name),
            ExprKind::Cast(..) => self.push(class),
            _ => self.read_in_chain(class, Access::Read, Dest::Operand).and_then(|value| self.class_of_value(value)),
        }
    }

    fn named_class(&mut self, name: &Name) -> Result<Operand> {
        match relative_name(name) {
            // A constant expression finds out that it has no such class when it runs.
            Some(relative) if self.body.has(FunctionFlags::INITIALIZER) => Ok(Operand::Class(relative)),
            Some(relative) => self.check_relative_class(relative).map(|()| Operand::Class(relative)),
            None => self.resolve_class(name).map(|name| self.literal(name)),
        }
    }

    /// A literal string in place of a class is a fully qualified name.
    fn class_of_value(&mut self, operand: Operand) -> Result<Operand> {
        let Some(value) = self.constant_of(operand) else { return Ok(operand) };
        let Some(name) = value.as_str().cloned() else { fail!(self, "Illegal class name") };
        let kind = if relative_class(&name).is_some() { NameKind::Plain } else { NameKind::FullyQualified };
        self.named_class(&Name { text: name.strip_prefix(b"\\").unwrap_or(&name).as_bstr(), kind, line: self.line })
    }

    pub(super) fn magic_constant(&mut self, constant: MagicConstant, dest: Dest) -> Operand {
        let class = self.class.as_ref();
        let class_name = class.map(|class| class.decl.name.clone()).unwrap_or_default();
        let in_trait = class.is_some_and(|class| class.decl.kind == ClassKind::Trait);
        let function_kind = self.body.function.map(|function| function.kind);
        let text = match constant {
            MagicConstant::Line => return self.literal(Value::int(self.line.into())),
            MagicConstant::File => self.file.clone(),
            MagicConstant::Dir => Str::intern(directory_of(&self.file)),
            MagicConstant::Namespace => self.namespace.name.map(Str::intern).unwrap_or_default(),
            MagicConstant::Class if in_trait => {
                return self.produce(self.mark(), dest, Op::ClassName, [Operand::Class(RelativeClass::SelfClass)]);
            }
            MagicConstant::Class => class_name,
            MagicConstant::Trait if in_trait => class_name,
            MagicConstant::Trait => Str::empty(),
            MagicConstant::Method if matches!(function_kind, Some(FunctionKind::Method | FunctionKind::Hook)) => {
                Str::concat(&[&class_name, b"::", &self.body.function_name])
            }
            MagicConstant::Method | MagicConstant::Function => self.body.function_name.clone(),
            MagicConstant::Property => {
                let in_closure = matches!(function_kind, Some(FunctionKind::Closure | FunctionKind::Arrow));
                let property = class.and_then(|class| class.property).filter(|_| !in_closure);
                property.map(Str::intern).unwrap_or_default()
            }
        };
        self.literal(text)
    }
}
