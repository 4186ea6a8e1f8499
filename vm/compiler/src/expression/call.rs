//! Calls, `new`, and the built-in functions that have instructions of their own.

use bstr::{BStr, ByteSlice};
use phpr_bytecode::{Access, CallResult, ClassKind, FunctionFlags, Intrinsic, Op, Operand, RelativeClass, Test};
use phpr_syntax::ast::{
    Argument, Arguments, CastType, Expr, ExprKind, FunctionKind, Member, Name, NameKind, Parameter, SymbolKind,
};
use phpr_value::{Cast, Str, TagSet, Value};

use super::argument::{Callee, Input, Signature};
use super::condition::Question;
use super::is_variable_named;
use crate::body::Dest;
use crate::names::{ResolvedName, is_word, last_segment, lowercase, relative_name};
use crate::{Compiler, Result, fold};

/// These read or write their caller's variables.
const FRAME_FUNCTIONS: &[&str] = &["compact", "extract", "get_defined_vars", "func_get_args", "func_get_arg"];

/// What becomes of a call's result.
#[derive(Clone, Copy)]
pub(crate) struct Receiver {
    pub result: CallResult,
    /// For [`CallResult::Argument`].
    pub argument: Operand,
    pub dest: Dest,
}

impl Receiver {
    pub(crate) fn new(result: CallResult, dest: Dest) -> Self {
        Receiver { result, argument: Operand::Unused, dest }
    }
}

#[derive(Clone, Copy)]
enum Inlined {
    Intrinsic(Intrinsic),
    Cast(CastType),
    Type(TagSet),
    KeyExists,
}

fn inlined(function: &[u8], arguments: &[Argument]) -> Option<Inlined> {
    if arguments.iter().any(|argument| argument.spread || argument.name.is_some()) {
        return None;
    }
    Some(match (function, arguments.len()) {
        (b"strlen", 1) => Inlined::Intrinsic(Intrinsic::Strlen),
        (b"count", 1) => Inlined::Intrinsic(Intrinsic::Count),
        (b"ord", 1) => Inlined::Intrinsic(Intrinsic::Ord),
        (b"chr", 1) => Inlined::Intrinsic(Intrinsic::Chr),
        (b"get_class", 1) => Inlined::Intrinsic(Intrinsic::GetClass),
        (b"class_exists", 1) => Inlined::Intrinsic(Intrinsic::ClassExists),
        (b"intval", 1) => Inlined::Cast(CastType::Int),
        (b"floatval" | b"doubleval", 1) => Inlined::Cast(CastType::Float),
        (b"strval", 1) => Inlined::Cast(CastType::String),
        (b"is_null", 1) => Inlined::Type(TagSet::NULL),
        (b"is_bool", 1) => Inlined::Type(TagSet::BOOL),
        (b"is_int" | b"is_integer" | b"is_long", 1) => Inlined::Type(TagSet::INT),
        (b"is_float" | b"is_double", 1) => Inlined::Type(TagSet::FLOAT),
        (b"is_string", 1) => Inlined::Type(TagSet::STR),
        (b"is_array", 1) => Inlined::Type(TagSet::ARRAY),
        (b"is_object", 1) => Inlined::Type(TagSet::OBJECT),
        (b"is_scalar", 1) => Inlined::Type(TagSet::SCALAR),
        (b"array_key_exists", 2) => Inlined::KeyExists,
        _ => return None,
    })
}

impl<'a> Compiler<'a> {
    /// How a call is inlined, if it can only be to a built-in that has an instruction.
    fn inlined_call(&self, callee: &Expr, arguments: &Arguments<'a>) -> Option<(Inlined, &'a [Argument<'a>])> {
        let (ExprKind::Name(name), Arguments::List(arguments)) = (callee.kind, *arguments) else { return None };
        let function = match name.kind {
            NameKind::Plain if let Some(import) = self.namespace.import(SymbolKind::Function, name.text) => import,
            NameKind::Plain | NameKind::Relative if self.namespace.name.is_some() => return None,
            _ => name.text,
        };
        let function = lowercase(function);
        Some((inlined(&function, arguments).filter(|_| !self.is_disabled(&function))?, arguments))
    }

    fn is_disabled(&self, lowercase_name: &[u8]) -> bool {
        self.options.disabled_functions.iter().any(|disabled| disabled == lowercase_name)
    }

    pub(super) fn is_inlined_call(&self, expr: &Expr<'a>) -> bool {
        matches!(expr.kind, ExprKind::Call { callee, arguments } if self.inlined_call(callee, arguments).is_some())
    }

    /// Compiles the call if it is to a built-in that is a test.
    pub(super) fn builtin_question(&mut self, callee: &Expr, arguments: &Arguments<'a>) -> Result<Option<Question>> {
        Ok(match self.inlined_call(callee, arguments) {
            Some((Inlined::Type(tags), [argument])) => Some(Question::has_type(self.value(&argument.value)?, tags)),
            Some((Inlined::KeyExists, [key, array])) => {
                Some(Question::new(Test::KeyExists, self.value(&key.value)?, self.value(&array.value)?))
            }
            _ => None,
        })
    }

    pub(super) fn call_chain(&mut self, expr: &Expr<'a>, receiver: Receiver) -> Result<Operand> {
        self.chain(receiver.dest, |compiler| compiler.call(expr, receiver))
    }

    pub(super) fn call(&mut self, expr: &Expr<'a>, receiver: Receiver) -> Result<Operand> {
        self.check_stack()?;
        self.line = expr.line;
        match expr.kind {
            ExprKind::Call { callee, arguments } => match self.inlined_call(callee, arguments) {
                Some((Inlined::Intrinsic(intrinsic), arguments)) => {
                    self.intrinsic(intrinsic, &arguments[0].value, receiver.dest)
                }
                Some((Inlined::Cast(cast), arguments)) => self.cast(cast, &arguments[0].value, receiver.dest),
                Some(_) => self.boolean(expr, receiver.dest),
                None => self.function_call(callee, Input::written(arguments), receiver, expr.line),
            },
            ExprKind::MethodCall { object, name, arguments, nullsafe } => {
                if matches!(arguments, Arguments::Placeholder) && super::is_short_circuited(expr) {
                    fail!(self, "Cannot combine nullsafe operator with Closure creation");
                }
                self.method_call(object, name, nullsafe, Input::written(arguments), receiver)
            }
            ExprKind::StaticCall { class, name, arguments } => {
                self.static_call(class, name, Input::written(arguments), receiver)
            }
            ExprKind::Pipe { value, callable } => self.pipe(value, callable, receiver),
            _ => unreachable!("the caller checked `is_call`"),
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, argument: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let (mark, line) = (self.mark(), self.line);
        let argument = self.value(argument)?;
        self.line = line;
        let text = self.constant_of(argument).and_then(Value::as_str).map(Str::as_bytes);
        Ok(match (intrinsic, text) {
            (Intrinsic::Strlen, Some(text)) => self.literal(Value::int(text.len() as i64)),
            (Intrinsic::Ord, Some(&[byte])) => self.literal(Value::int(byte.into())),
            _ => self.produce(mark, dest, Op::Intrinsic(intrinsic), [argument]),
        })
    }

    fn function_call(
        &mut self,
        callee: &Expr<'a>,
        input: Input<'_, 'a>,
        receiver: Receiver,
        line: u32,
    ) -> Result<Operand> {
        let mark = self.mark();
        let callee = match callee.kind {
            ExprKind::Name(name) => {
                let resolved = self.resolve_symbol(SymbolKind::Function, &name);
                let global_name = resolved.fallback.as_ref().unwrap_or(&resolved.name);
                if let (true, Input::Written(arguments)) = (is_word(global_name, "assert"), input) {
                    return self.assertion(resolved, arguments, receiver, line);
                }
                self.named_function(resolved)
            }
            _ => {
                let callable = self.value(callee)?;
                match self.constant_of(callable).and_then(Value::as_str) {
                    Some(name) if !name.contains(&b':') && !name.starts_with(b"\\") => {
                        self.named_function(ResolvedName { name: name.clone(), fallback: None })
                    }
                    _ => Callee::new(Op::InitDynamic, callable, Operand::Unused),
                }
            }
        };
        self.invoke(mark, callee, input, receiver, line)
    }

    fn named_function(&mut self, resolved: ResolvedName) -> Callee<'a> {
        if FRAME_FUNCTIONS.iter().any(|function| is_word(last_segment(&resolved.name), function)) {
            self.body.decl.flags |= FunctionFlags::DYNAMIC_VARIABLES;
        }
        let key = lowercase(&resolved.name);
        let signature = match self.known_functions.get(&key[..]) {
            Some(parameters) => Signature::Exactly(parameters),
            None if resolved.fallback.is_none()
                && !self.is_disabled(&key)
                && self.options.builtins.takes_only_values(&key) =>
            {
                Signature::Exactly(&[])
            }
            None => Signature::Unknown,
        };
        let [name, fallback] = self.name_operands(resolved);
        Callee { signature, ..Callee::new(Op::InitFunction, name, fallback) }
    }

    /// `assert()` is skipped when assertions are off, and its message defaults to its own source.
    fn assertion(
        &mut self,
        function: ResolvedName,
        arguments: &[Argument<'a>],
        receiver: Receiver,
        line: u32,
    ) -> Result<Operand> {
        let (mark, skipped) = (self.mark(), self.label());
        self.jump_with(Op::SkipAssertion, Operand::Unused, Operand::Unused, skipped);
        let input = match arguments {
            [condition] if !condition.spread => {
                let source = [&b"assert("[..], &crate::printer::argument_source(condition), b")"].concat();
                let name = condition.name.map(|_| BStr::new("description"));
                Input::WithExtra(arguments, name, self.string(&source))
            }
            _ => Input::Written(arguments),
        };
        let callee = self.named_function(function);
        let result = self.invoke(mark, callee, input, receiver, line)?;
        Ok(self.join_with_literal(mark, receiver.dest, result, skipped, Value::TRUE))
    }

    pub(super) fn shell_exec(&mut self, command: &Expr<'a>, dest: Dest) -> Result<Operand> {
        self.deprecate("The backtick (`) operator is deprecated, use shell_exec() instead");
        let name = Name { text: BStr::new("shell_exec"), kind: NameKind::FullyQualified, line: command.line };
        let arguments = [Argument { name: None, value: *command, spread: false }];
        let callee = Expr::new(ExprKind::Name(name), command.line);
        self.function_call(&callee, Input::Written(&arguments), Receiver::new(CallResult::Value, dest), command.line)
    }

    fn method_name(&mut self, name: &Expr<'a>) -> Result<Operand> {
        let name = self.value(name)?;
        if self.constant_of(name).is_some_and(|name| name.as_str().is_none()) {
            fail!(self, "Method name must be a string");
        }
        Ok(name)
    }

    /// The parameters of a method of the class being compiled. An override must take each of them in the same way.
    fn own_method(&self, name: &Expr) -> Option<&'a [Parameter<'a>]> {
        let class = self.class.as_ref().filter(|class| class.decl.kind != ClassKind::Trait && self.is_scope_known())?;
        let ExprKind::String(name) = name.kind else { return None };
        let method = class.members.iter().find_map(|member| match member {
            Member::Method(method) if method.name.eq_ignore_ascii_case(name) => Some(method),
            _ => None,
        });
        method.filter(|_| !is_word(name, "__construct"))?.parameters
    }

    fn method_call(
        &mut self,
        object: &Expr<'a>,
        name: &Expr<'a>,
        nullsafe: bool,
        input: Input<'_, 'a>,
        receiver: Receiver,
    ) -> Result<Operand> {
        let mark = self.mark();
        let own_method = if is_variable_named(object, "this") { self.own_method(name) } else { None };
        let object = self.read_in_chain(object, Access::Read, Dest::Operand)?;
        if nullsafe {
            self.skip_chain_if_null(object, Access::Read);
        }
        let callee = Callee::new(Op::InitMethod, object, self.method_name(name)?);
        let signature = own_method.map_or(Signature::Unknown, Signature::AtLeast);
        self.invoke(mark, Callee { signature, ..callee }, input, receiver, name.line)
    }

    fn static_call(
        &mut self,
        class: &Expr<'a>,
        name: &Expr<'a>,
        input: Input<'_, 'a>,
        receiver: Receiver,
    ) -> Result<Operand> {
        let mark = self.mark();
        if let Some(callee) = self.parent_hook(class, name, input)? {
            return self.invoke(mark, callee, input, receiver, name.line);
        }
        let class = self.class_operand_in_chain(class)?;
        let is_own = matches!(class, Operand::Class(RelativeClass::SelfClass | RelativeClass::Static));
        let signature = is_own.then(|| self.own_method(name)).flatten().map_or(Signature::Unknown, Signature::AtLeast);
        let callee = Callee::new(Op::InitStatic, class, self.method_name(name)?);
        self.invoke(mark, Callee { signature, ..callee }, input, receiver, name.line)
    }

    /// Recognises `parent::$property::get()` and `set()`.
    fn parent_hook(&mut self, class: &Expr, hook: &Expr, input: Input) -> Result<Option<Callee<'a>>> {
        let (ExprKind::StaticProperty { class: owner, name }, ExprKind::String(hook)) = (class.kind, hook.kind) else {
            return Ok(None);
        };
        let property = self.simple_constant(name).and_then(|name| fold::cast(Cast::String, &name)?.into_str());
        let (ExprKind::Name(owner), Some(property)) = (owner.kind, property) else { return Ok(None) };
        let is_hook = is_word(hook, "get") || is_word(hook, "set");
        if class.parenthesized || !is_hook || relative_name(&owner) != Some(RelativeClass::Parent) {
            return Ok(None);
        }
        let Some(class) = &self.class else { fail!(self, "Cannot use \"parent\" when no class scope is active") };
        if matches!(input, Input::Placeholder) {
            fail!(self, "Cannot create Closure for parent property hook call");
        }
        let current_hook = self.body.function.filter(|function| function.kind == FunctionKind::Hook);
        let (Some(current_hook), Some(current)) = (current_hook, class.property) else {
            fail!(self, "Must not use parent::${property}::{hook}() outside a property hook");
        };
        if current != property.as_bytes() {
            fail!(self, "Must not use parent::${property}::{hook}() in a different property (${current})");
        }
        if !current_hook.name.eq_ignore_ascii_case(hook) {
            let current_hook = lowercase(current_hook.name);
            fail!(
                self,
                "Must not use parent::${property}::{hook}() in a different property hook ({})",
                current_hook.as_bstr()
            );
        }
        let which = Operand::Number(is_word(hook, "set").into());
        Ok(Some(Callee::new(Op::InitParentHook, self.literal(property), which)))
    }

    fn pipe(&mut self, value: &Expr<'a>, callable: &Expr<'a>, receiver: Receiver) -> Result<Operand> {
        if matches!(callable.kind, ExprKind::Closure(function) if function.kind == FunctionKind::Arrow && !callable.parenthesized)
        {
            fail!(self, "Arrow functions on the right hand side of |> must be parenthesized");
        }
        let mark = self.mark();
        let input = Input::WithExtra(&[], None, self.push(value)?);
        let inner = Receiver { dest: receiver.dest.without_variable(), ..receiver };
        let result = match callable.kind {
            ExprKind::Call { callee, arguments: Arguments::Placeholder } => {
                self.function_call(callee, input, inner, callable.line)?
            }
            ExprKind::StaticCall { class, name, arguments: Arguments::Placeholder }
                if !super::is_short_circuited(class) =>
            {
                self.static_call(class, name, input, inner)?
            }
            ExprKind::MethodCall { object, name, arguments: Arguments::Placeholder, nullsafe: false }
                if !super::is_short_circuited(object) =>
            {
                self.method_call(object, name, false, input, inner)?
            }
            _ => self.function_call(callable, input, inner, callable.line)?,
        };
        self.release(mark);
        Ok(self.deliver(mark, receiver.dest, result))
    }

    pub(super) fn new_object(&mut self, class: &Expr<'a>, arguments: &Arguments<'a>, line: u32) -> Result<Operand> {
        if matches!(arguments, Arguments::Placeholder) {
            fail!(self, "Cannot create Closure for new expression");
        }
        let mark = self.mark();
        let class = match class.kind {
            ExprKind::AnonymousClass(class) => Operand::Number(self.class_declaration(class)?),
            _ => self.class_operand(class)?,
        };
        self.line = line;
        let callee = Callee::new(Op::New, class, mark.temporary());
        let receiver = Receiver::new(CallResult::Value, Dest::Nowhere);
        self.invoke(mark.above(1), callee, Input::written(arguments), receiver, line)?;
        Ok(mark.temporary())
    }
}
