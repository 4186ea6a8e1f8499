//! Constant expressions. One that does not fold becomes a small function.

use alloc::boxed::Box;
use alloc::vec::Vec;

use phpr_bytecode::{FunctionDecl, FunctionFlags, Initializer, InitializerCode, Op, RelativeClass, ReturnCheck};
use phpr_syntax::ast::{Arguments, Expr, ExprKind, FunctionKind, ItemMode, MagicConstant, Modifiers, SymbolKind};
use phpr_value::Str;

use crate::body::permanent;
use crate::names::relative_name;
use crate::{Compiler, Result};

/// Where a constant expression stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Context {
    /// A class constant, a property or an enum case.
    Member,
    /// A global constant or an attribute's argument.
    AllowsNew,
    ParameterDefault,
}

fn is_static(class: &Expr) -> bool {
    matches!(class.kind, ExprKind::Name(name) if relative_name(&name) == Some(RelativeClass::Static))
}

/// Whether `expr` is a name, perhaps concatenated from literals.
fn is_literal_name(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Binary { first, rest } => {
            is_literal_name(first) && rest.iter().all(|(_, part)| is_literal_name(part))
        }
        kind => matches!(kind, ExprKind::Name(_) | ExprKind::String(_) | ExprKind::Magic(_)),
    }
}

impl<'a> Compiler<'a> {
    pub(crate) fn initializer(&mut self, expr: &Expr<'a>, context: Context) -> Result<Initializer> {
        if !matches!(expr.kind, ExprKind::Constant(_) | ExprKind::ClassConstant { .. })
            && let Some(value) = self.simple_constant(expr)
        {
            return Ok(Initializer::Value(value));
        }
        let line = self.line;
        let makes_objects = self.check_constant_expression(expr, context)?;
        let flags = FunctionFlags::INITIALIZER;
        let outer = self.begin_body(FunctionDecl {
            flags,
            start_line: expr.line,
            end_line: expr.line,
            ..FunctionDecl::default()
        });
        (self.body.function, self.body.function_name) = (outer.function, outer.function_name.clone());
        self.body.keeps_constant_names = context == Context::ParameterDefault;
        self.perform(Op::Enter, []);
        let result = self.value(expr)?;
        let folded = self.constant_of(result).map(permanent);
        self.perform(Op::Return(ReturnCheck::Unchecked), [result]);
        self.line = line;
        if let Some(value) = folded {
            self.abandon_body(outer);
            return Ok(Initializer::Value(value));
        }
        let function = self.finish_body(outer);
        let source = self.signature_text(expr)?;
        let exported = Str::intern(crate::printer::expression_source(expr, &|name| self.exported_name(name)));
        Ok(Initializer::Code(Box::new(InitializerCode { function, source, exported, makes_objects })))
    }

    fn exported_name(&self, expr: &Expr) -> Option<Vec<u8>> {
        match expr.kind {
            ExprKind::Constant(name) => Some(self.resolve_symbol(SymbolKind::Constant, &name).name.to_vec()),
            // Here, a name that resolves to itself gets no leading backslash.
            ExprKind::ClassConstant {
                class: Expr { kind: ExprKind::Name(class), .. },
                name: Expr { kind: ExprKind::String(_), .. },
            } if class.kind == phpr_syntax::ast::NameKind::Plain
                && self.resolve_class(class).is_ok_and(|resolved| resolved[..] == class.text[..]) =>
            {
                Some(self.signature_text(expr).ok()?.to_vec())
            }
            ExprKind::Name(name) if phpr_bytecode::RelativeClass::from_name(name.text).is_none() => {
                Some([b"\\", &self.resolve_class(&name).ok()?[..]].concat())
            }
            _ => None,
        }
    }

    fn signature_text(&self, expr: &Expr) -> Result<Str> {
        Ok(match expr.kind {
            ExprKind::Constant(name) => self.resolve_symbol(SymbolKind::Constant, &name).name,
            ExprKind::Magic(MagicConstant::Class) => Str::intern("__CLASS__"),
            ExprKind::ClassConstant {
                class: Expr { kind: ExprKind::Name(class), .. },
                name: Expr { kind: ExprKind::String(name), .. },
            } => Str::intern([&self.resolve_class(class)?[..], b"::", name].concat()),
            _ => Str::intern("<expression>"),
        })
    }

    /// Rejects what a constant expression may not hold. Says whether it makes objects.
    fn check_constant_expression(&self, expr: &Expr<'a>, context: Context) -> Result<bool> {
        use ExprKind::*;
        let all = |operands: &mut dyn Iterator<Item = &Expr<'a>>| {
            let mut makes_objects = false;
            for operand in operands {
                makes_objects |= self.check_constant_expression(operand, context)?;
            }
            Ok(makes_objects)
        };
        match expr.kind {
            Int(_) | Float(_) | String(_) | Magic(_) | Constant(_) | Name(_) => Ok(false),
            Unary(_, operand) => all(&mut [operand].into_iter()),
            Cast(cast, operand) => {
                let is_object = cast == phpr_syntax::ast::CastType::Object;
                if is_object && context == Context::Member {
                    fail!(self, "Object casts are not supported in this context");
                }
                Ok(all(&mut [operand].into_iter())? || is_object)
            }
            Binary { first, rest } => all(&mut rest.iter().map(|(_, operand)| operand).chain([first])),
            And([first, ..]) if self.literal_truth(first) == Some(false) => Ok(false),
            Or([first, ..]) if self.literal_truth(first) == Some(true) => Ok(false),
            Conditional { condition, then, otherwise } if let Some(truth) = self.literal_truth(condition) => {
                all(&mut if truth { then } else { Some(otherwise) }.into_iter())
            }
            And(operands) | Or(operands) => all(&mut operands.iter()),
            Compare(_, left, right) | Coalesce(left, right) | Property { object: left, name: right, .. } => {
                all(&mut [left, right].into_iter())
            }
            Conditional { condition, then, otherwise } => all(&mut [condition, otherwise].into_iter().chain(then)),
            Index { base, index } => all(&mut [base].into_iter().chain(index)),
            Array(items, _) if items.iter().flatten().all(|item| item.mode != ItemMode::Reference) => {
                all(&mut items.iter().flatten().flat_map(|item| item.key.into_iter().chain([&item.value])))
            }
            ClassConstant { class, .. } if is_static(class) => {
                fail!(self, "\"static::\" is not allowed in compile-time constants")
            }
            ClassConstant { class, name } if is_literal_name(class) || matches!(class.kind, Binary { .. }) => {
                all(&mut [class, name].into_iter())
            }
            ClassConstant { .. } => {
                fail!(self, "Dynamic class names are not allowed in compile-time class constant references")
            }
            ClassName(class) if is_static(class) => {
                fail!(self, "static::class cannot be used for compile-time class name resolution")
            }
            ClassName(class) if is_literal_name(class) => Ok(false),
            ClassName(_) => fail!(self, "(expression)::class cannot be used in constant expressions"),
            New { class, arguments } => self.check_constant_new(class, arguments, context).map(|()| true),
            Closure(function) if function.kind == FunctionKind::Closure => {
                if !function.modifiers.contains(Modifiers::STATIC) {
                    fail!(self, "Closures in constant expressions must be static");
                }
                if !function.captures.is_empty() {
                    fail!(self, "Cannot use(...) variables in constant expression");
                }
                Ok(true)
            }
            Call { callee, arguments: Arguments::Placeholder } => match callee.kind {
                _ if is_literal_name(callee) => Ok(true),
                Int(_) | Float(_) => fail!(self, "Illegal function name"),
                _ => fail!(self, "Cannot use dynamic function name in constant expression"),
            },
            StaticCall { class, name, arguments: Arguments::Placeholder } => {
                self.check_constant_class(class)?;
                match name.kind {
                    _ if is_literal_name(name) => Ok(true),
                    Int(_) | Float(_) => fail!(self, "Illegal method name"),
                    _ => fail!(self, "Cannot use dynamic method name in constant expression"),
                }
            }
            _ => fail!(self, "Constant expression contains invalid operations"),
        }
    }

    /// An operand that such a literal rules out is never looked at.
    fn literal_truth(&self, expr: &Expr) -> Option<bool> {
        crate::fold::truth(
            &self.simple_constant(expr).filter(|_| !matches!(expr.kind, ExprKind::ClassConstant { .. }))?,
        )
    }

    fn check_constant_class(&self, class: &Expr) -> Result<()> {
        match class.kind {
            ExprKind::AnonymousClass(_) => fail!(self, "Cannot use anonymous class in constant expression"),
            _ if is_static(class) => fail!(self, "\"static\" is not allowed in compile-time constants"),
            _ if is_literal_name(class) => Ok(()),
            ExprKind::Int(_) | ExprKind::Float(_) => fail!(self, "Illegal class name"),
            _ => fail!(self, "Cannot use dynamic class name in constant expression"),
        }
    }

    fn check_constant_new(&self, class: &Expr, arguments: &Arguments<'a>, context: Context) -> Result<()> {
        if context == Context::Member {
            fail!(self, "New expressions are not supported in this context");
        }
        self.check_constant_class(class)?;
        let Arguments::List(arguments) = arguments else { return Ok(()) };
        for argument in *arguments {
            if argument.spread {
                fail!(self, "Argument unpacking in constant expressions is not supported");
            }
            self.check_constant_expression(&argument.value, context)?;
        }
        Ok(())
    }
}
