//! Expressions. One is bracketed when its priority is lower than its place demands; the numbers are PHP's.

use alloc::format;

use phpr_syntax::ast::{
    Argument, Arguments, ArrayItem, BinaryOperator, Comparison, Expr, ExprKind, ItemMode, MatchArm, Step, UnaryOperator,
};
use phpr_value::ops::{FloatText, IntText, precision};

use super::Printer;

type Priority = u16;

const ANY: Priority = 0;
const LISTED: Priority = 20;
const YIELD: Priority = 70;
const PAIR: Priority = 80;
const ASSIGNMENT: Priority = 90;
const CONDITIONAL: Priority = 100;
const UNARY: Priority = 240;
const INDEXED: Priority = 260;

fn binary_priority(operator: BinaryOperator) -> Priority {
    use BinaryOperator::*;
    match operator {
        LogicalXor => 40,
        BitOr => 140,
        BitXor => 150,
        BitAnd => 160,
        Concat => 185,
        ShiftLeft | ShiftRight => 190,
        Add | Subtract => 200,
        Multiply | Divide | Modulo => 210,
        Power => 250,
    }
}

/// `None` if the expression is never bracketed.
fn priority(expr: &Expr) -> Option<Priority> {
    use ExprKind::*;
    Some(match expr.kind {
        Throw(_) => 40,
        Print(_) => 60,
        Yield { .. } => YIELD,
        YieldFrom(_) => 85,
        Assign { .. } | AssignReference { .. } | AssignOperation { .. } | AssignCoalesce { .. } => ASSIGNMENT,
        Conditional { .. } => CONDITIONAL,
        Coalesce(..) => 110,
        Or(_) => 120,
        And(_) => 130,
        Isset([_, _, ..]) => 130,
        Compare(Comparison::Equal | Comparison::NotEqual | Comparison::Identical | Comparison::NotIdentical, ..) => 170,
        Compare(..) => 180,
        Pipe { .. } => 183,
        Binary { rest, .. } => binary_priority(rest[0].0),
        Unary(..) | Cast(..) | Step(..) | Silence(_) | Discard(_) => UNARY,
        _ => return None,
    })
}

fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x7f
}

fn is_identifier(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit()) && text.iter().copied().all(continues_name)
}

impl Printer<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> &mut Self {
        self.operand(expr, ANY)
    }

    pub(super) fn expressions(&mut self, list: &[Expr]) -> &mut Self {
        self.joined(list, ", ", |printer, expr| printer.operand(expr, LISTED))
    }

    pub(super) fn prefixed(&mut self, prefix: &str, expr: Option<&Expr>) -> &mut Self {
        match expr {
            Some(expr) => self.put(prefix).expression(expr),
            None => self,
        }
    }

    fn operand(&mut self, expr: &Expr, demanded: Priority) -> &mut Self {
        let own = priority(expr);
        let is_arrow =
            matches!(expr.kind, ExprKind::Closure(function) if function.kind == phpr_syntax::ast::FunctionKind::Arrow);
        let is_bracketed = own.is_some_and(|own| own < demanded) || (is_arrow && expr.parenthesized);
        self.put_if(is_bracketed, "(");
        match own {
            Some(own) => self.operation(expr, own),
            None => self.primary(expr),
        };
        self.put_if(is_bracketed, ")")
    }

    fn infix(&mut self, left: (&Expr, Priority), operator: &str, right: (&Expr, Priority)) -> &mut Self {
        self.operand(left.0, left.1).put(" ").put(operator).put(" ").operand(right.0, right.1)
    }

    fn operation(&mut self, expr: &Expr, own: Priority) -> &mut Self {
        use ExprKind::*;
        let tighter = own + 1;
        match expr.kind {
            Assign { target, value } => self.infix((target, tighter), "=", (value, own)),
            AssignReference { target, source } => self.infix((target, tighter), "=&", (source, own)),
            AssignCoalesce { target, value } => self.infix((target, tighter), "??=", (value, own)),
            AssignOperation { operator, target, value } => {
                self.infix((target, tighter), &format!("{}=", operator.spelling()), (value, own))
            }
            Coalesce(left, right) => self.infix((left, tighter), "??", (right, own)),
            Compare(comparison, left, right) => self.infix((left, tighter), comparison.spelling(), (right, tighter)),
            Pipe { value, callable } => self.infix((value, own), "|>", (callable, tighter)),
            Binary { first, rest: [(BinaryOperator::Power, exponent)] } => {
                self.infix((first, tighter), "**", (exponent, own))
            }
            Binary { first, rest } => rest.iter().fold(self.operand(first, own), |printer, (operator, right)| {
                printer.put(" ").put(operator.spelling()).put(" ").operand(right, tighter)
            }),
            And(operands) | Or(operands) => {
                let operator = if matches!(expr.kind, And(_)) { " && " } else { " || " };
                self.joined(operands.iter().enumerate(), operator, |printer, (index, operand)| {
                    printer.operand(operand, if index == 0 { own } else { tighter })
                })
            }
            Isset(variables) => {
                self.joined(variables, " && ", |printer, variable| printer.construct("isset", variable))
            }
            Conditional { condition, then: Some(then), otherwise } => {
                self.infix((condition, own), "?", (then, tighter)).put(" : ").operand(otherwise, tighter)
            }
            Conditional { condition, then: None, otherwise } => {
                self.infix((condition, own), "?:", (otherwise, tighter))
            }
            Step(step @ (self::Step::PostIncrement | self::Step::PostDecrement), target) => {
                self.operand(target, INDEXED).put(step.spelling())
            }
            Step(step, target) => self.put(step.spelling()).operand(target, tighter),
            Unary(operator, operand) => self.put(UnaryOperator::spelling(operator)).operand(operand, tighter),
            Cast(cast, operand) => self.put(cast.spelling()).operand(operand, tighter),
            Silence(operand) => self.put("@").operand(operand, tighter),
            Discard(operand) => self.put("(void)").operand(operand, tighter),
            Print(operand) => self.put("print ").operand(operand, tighter),
            YieldFrom(operand) => self.put("yield from ").operand(operand, tighter),
            Throw(operand) => self.put("throw ").expression(operand),
            Yield { key, value } => self
                .put("yield ")
                .joined(key.into_iter().chain(value), " => ", |printer, part| printer.operand(part, own)),
            _ => unreachable!("only these have a priority"),
        }
    }

    fn primary(&mut self, expr: &Expr) -> &mut Self {
        use ExprKind::*;
        let arrow = |nullsafe| if nullsafe { "?->" } else { "->" };
        match expr.kind {
            Int(value) => self.put(&*IntText::new(value)),
            Float(value) => self.put(&*FloatText::new(value, precision()).with_fraction()),
            String(text) => self.single_quoted(text),
            Interpolated(parts) => self.put("\"").interpolation(parts, b'"').put("\""),
            ShellExec(&Expr { kind: Interpolated(parts), .. }) => self.put("`").interpolation(parts, b'`').put("`"),
            ShellExec(command) => self.put("`").interpolation(&[*command], b'`').put("`"),
            DollarBraces(variable) => self.expression(variable),
            Magic(constant) => self.put(constant.spelling()),
            Constant(name) | Name(name) => match self.resolver.and_then(|resolve| resolve(expr)) {
                Some(resolved) => self.put(resolved),
                None => self.name(&name),
            },
            Variable(name) => self.put("$").member_name(&Expr::new(String(name), expr.line)),
            VariableVariable(name) => self.put("$").member_name(name),
            Array(items, _) => self.put("[").joined(items, ", ", Self::array_item).put("]"),
            Index { base, index } => self.operand(base, INDEXED).put("[").prefixed("", index).put("]"),
            Property { object, name, nullsafe } => self.expression(object).put(arrow(nullsafe)).member_name(name),
            StaticProperty { class, name } => self.expression(class).put("::$").member_name(name),
            ClassConstant { .. } if let Some(resolved) = self.resolver.and_then(|resolve| resolve(expr)) => {
                self.put(resolved)
            }
            ClassConstant { class, name } => self.expression(class).put("::").member_name(name),
            ClassName(class) => self.expression(class).put("::class"),
            Call { callee, arguments } => {
                let is_closure = matches!(callee.kind, Closure(function) if function.kind == phpr_syntax::ast::FunctionKind::Closure);
                self.put_if(is_closure, "(").expression(callee).put_if(is_closure, ")").arguments(arguments)
            }
            MethodCall { object, name, arguments, nullsafe } => {
                self.expression(object).put(arrow(nullsafe)).member_name(name).arguments(arguments)
            }
            StaticCall { class, name, arguments } => {
                self.expression(class).put("::").member_name(name).arguments(arguments)
            }
            New { class: Expr { kind: AnonymousClass(class), .. }, arguments } => {
                self.put("new ").anonymous_class(class, arguments)
            }
            New { class, arguments } => self.put("new ").expression(class).arguments(arguments),
            Closure(function) => self.function(function),
            Instanceof { value, class } => self.expression(value).put(" instanceof ").expression(class),
            Match { subject, arms } => self
                .put("match (")
                .expression(subject)
                .put(")")
                .braced(|printer| printer.joined(arms, "", Self::match_arm)),
            Isset([variable]) => self.construct("isset", variable),
            Empty(operand) => self.construct("empty", operand),
            Include(kind, path) => self.construct(kind.spelling(), path),
            Clone(object) => self.construct("\\clone", object),
            _ => unreachable!("the rest have a priority"),
        }
    }

    pub(super) fn construct(&mut self, keyword: &str, operand: &Expr) -> &mut Self {
        self.put(keyword).put("(").expression(operand).put(")")
    }

    fn member_name(&mut self, name: &Expr) -> &mut Self {
        match name.kind {
            ExprKind::String(text) if is_identifier(text) => self.put(text),
            ExprKind::String(text) => self.put("{").put(text).put("}"),
            ExprKind::Variable(_) | ExprKind::VariableVariable(_) => self.expression(name),
            _ => self.put("{").expression(name).put("}"),
        }
    }

    fn array_item(&mut self, item: &Option<ArrayItem>) -> &mut Self {
        let Some(item) = item else { return self };
        if let Some(key) = item.key {
            self.operand(key, PAIR).put(" => ");
        }
        self.put_if(item.mode == ItemMode::Reference, "&").put_if(item.mode == ItemMode::Spread, "...");
        self.operand(&item.value, PAIR)
    }

    fn match_arm(&mut self, arm: &MatchArm) -> &mut Self {
        self.indent().put_if(arm.conditions.is_empty(), "default").expressions(arm.conditions);
        self.put(" => ").expression(&arm.result).put(",\n")
    }

    pub(super) fn argument(&mut self, argument: &Argument) -> &mut Self {
        if let Some(name) = argument.name {
            self.put(name).put(": ");
        }
        self.put_if(argument.spread, "...").expression(&argument.value)
    }

    pub(super) fn arguments(&mut self, arguments: &Arguments) -> &mut Self {
        match arguments {
            Arguments::Placeholder => self.put("(...)"),
            Arguments::List(list) => self.put("(").joined(*list, ", ", Self::argument).put(")"),
        }
    }

    fn single_quoted(&mut self, text: &[u8]) -> &mut Self {
        self.put("'");
        for &byte in text {
            self.put_if(matches!(byte, b'\'' | b'\\'), "\\").put([byte]);
        }
        self.put("'")
    }

    fn escaped(&mut self, text: &[u8], quote: u8) -> &mut Self {
        text.iter().fold(self, |printer, &byte| match byte {
            b'\n' => printer.put("\\n"),
            b'\r' => printer.put("\\r"),
            b'\t' => printer.put("\\t"),
            0x0b => printer.put("\\v"),
            0x0c => printer.put("\\f"),
            0x1b => printer.put("\\e"),
            ..b' ' => printer.put(format!("\\0{byte:02o}")),
            _ => printer.put_if(byte == quote || matches!(byte, b'$' | b'\\'), "\\").put([byte]),
        })
    }

    fn interpolation(&mut self, parts: &[Expr], quote: u8) -> &mut Self {
        for (index, part) in parts.iter().enumerate() {
            let runs_on = matches!(
                parts.get(index + 1).map(|next| next.kind),
                Some(ExprKind::String(text)) if text.first().is_some_and(|&byte| byte == b'[' || continues_name(byte))
            );
            match part.kind {
                ExprKind::String(text) => self.escaped(text, quote),
                ExprKind::DollarBraces(&Expr {
                    kind: ExprKind::VariableVariable(&Expr { kind: ExprKind::String(_), .. }) | ExprKind::Variable(_),
                    ..
                })
                | ExprKind::Variable(_)
                    if !runs_on =>
                {
                    self.expression(part)
                }
                _ => self.put("{").expression(part).put("}"),
            };
        }
        self
    }
}
