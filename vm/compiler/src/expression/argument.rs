//! Passing arguments: straight into the callee's slots, or through a list when some are spread.

use phpr_bytecode::{Access, CALL_HEADER_SLOTS, CallResult, Op, Operand, SELECTED_ARGUMENT};
use phpr_syntax::ast::{Argument, Arguments, Expr, ExprKind, Parameter, Text};
use phpr_value::{Array, Str, Value};

use super::array::room_for;
use super::place::appends;
use super::{Receiver, is_call, is_short_circuited, is_variable, is_variable_named, plain_variable};
use crate::body::{Dest, Mark, peek};
use crate::{Compiler, Result};

/// What is known of how a callee takes its arguments.
#[derive(Clone, Copy)]
pub(super) enum Signature<'a> {
    Unknown,
    Exactly(&'a [Parameter<'a>]),
    /// An override may add parameters.
    AtLeast(&'a [Parameter<'a>]),
}

impl Signature<'_> {
    fn takes_value(self, position: usize) -> bool {
        match self {
            Signature::Unknown => false,
            Signature::AtLeast(parameters) => parameters.get(position).is_some_and(|parameter| !parameter.by_reference),
            Signature::Exactly(parameters) => {
                let variadic = parameters.last().filter(|parameter| parameter.variadic);
                parameters.get(position).or(variadic).is_none_or(|parameter| !parameter.by_reference)
            }
        }
    }
}

/// An `Init` instruction whose operands are ready.
#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub op: Op,
    pub a: Operand,
    pub b: Operand,
    pub signature: Signature<'a>,
}

impl Callee<'_> {
    pub(super) fn new(op: Op, a: Operand, b: Operand) -> Self {
        Callee { op, a, b, signature: Signature::Unknown }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Input<'i, 'a> {
    Placeholder,
    Written(&'i [Argument<'a>]),
    /// Followed by one that is already evaluated, and may be named.
    WithExtra(&'i [Argument<'a>], Option<Text<'a>>, Operand),
}

impl<'a> Input<'a, 'a> {
    pub(super) fn written(arguments: &Arguments<'a>) -> Self {
        match *arguments {
            Arguments::List(arguments) => Input::Written(arguments),
            Arguments::Placeholder => Input::Placeholder,
        }
    }
}

/// Whether passing `value` depends on how the parameter is taken.
fn may_be_reference(value: &Expr) -> bool {
    let is_value = is_variable_named(value, "GLOBALS") || is_variable_named(value, "this");
    is_call(value) || (is_variable(value) && !is_value && !is_short_circuited(value))
}

/// Whether the named arguments come last, and no name comes twice.
fn has_plain_names(arguments: &[Argument]) -> bool {
    let named = &arguments[arguments.iter().take_while(|argument| argument.name.is_none()).count()..];
    named.iter().enumerate().all(|(index, argument)| {
        argument.name.is_some() && named[..index].iter().all(|earlier| earlier.name != argument.name)
    })
}

impl<'a> Compiler<'a> {
    /// Whether a by-reference parameter takes `value` with a notice, not an error.
    fn is_result(&self, value: &Expr<'a>) -> bool {
        (is_call(value) && !self.is_inlined_call(value))
            || is_variable_named(value, "this")
            || matches!(value.kind, ExprKind::New { .. } | ExprKind::AssignReference { .. } | ExprKind::Include(..))
    }

    /// Emits a call whose header goes at `base`. The call itself is on `line`.
    pub(super) fn invoke(
        &mut self,
        base: Mark,
        callee: Callee<'a>,
        input: Input<'_, 'a>,
        receiver: Receiver,
        line: u32,
    ) -> Result<Operand> {
        let Ok(short_base) = u16::try_from(base.0) else { fail!(self, "Expression is too complex. Try splitting it") };
        let (arguments, extra) = match input {
            Input::Placeholder => (&[][..], None),
            Input::Written(arguments) => (arguments, None),
            Input::WithExtra(arguments, name, value) => (arguments, Some((name, value))),
        };
        let count = arguments.len() + usize::from(extra.is_some());
        let has_names = arguments.iter().any(|argument| argument.name.is_some());
        let needs_list = count >= usize::from(SELECTED_ARGUMENT)
            || arguments.iter().any(|argument| argument.spread)
            || (has_names && (extra.is_some() || !has_plain_names(arguments)));
        let slots = Operand::Number(if needs_list { 1 } else { count as u32 });
        self.emit(callee.op, base.temporary(), [callee.a, callee.b, slots]);
        self.release(base.above(CALL_HEADER_SLOTS));
        let (op, results) = if needs_list {
            self.argument_list(base, short_base, arguments, extra)?;
            (Op::CallWithList(receiver.result), Operand::Number(0))
        } else if has_names {
            (Op::CallWithNames(receiver.result), self.named_arguments(base, short_base, callee, arguments)?)
        } else {
            let results = self.direct_arguments(short_base, callee, arguments)?;
            if let Some((_, value)) = extra {
                self.deliver(self.mark(), Dest::Operand, value);
            }
            (Op::Call(receiver.result), Operand::Number(results))
        };
        let last_line = core::mem::replace(&mut self.line, line);
        let result = if let Input::Placeholder = input {
            self.produce(base, receiver.dest, Op::CallableFromCall, [base.temporary()])
        } else {
            let operands = [base.temporary(), results, receiver.argument];
            self.produce(base, receiver.dest.without_variable(), op, operands)
        };
        self.line = last_line;
        Ok(result)
    }

    fn is_compiled(&self, callee: Callee) -> bool {
        let name = self.constant_of(callee.a).and_then(Value::as_str).filter(|_| callee.op == Op::InitFunction);
        name.is_some_and(|name| self.functions.iter().any(|function| function.name.eq_ignore_ascii_case(name)))
    }

    /// Returns the mask of the arguments that are results of calls.
    fn direct_arguments(&mut self, base: u16, callee: Callee, arguments: &[Argument<'a>]) -> Result<u32> {
        let mut results = 0;
        for (position, Argument { value, .. }) in arguments.iter().enumerate() {
            // `[]` is a compile error only where PHP, too, knows the callee.
            if callee.signature.takes_value(position) && (!appends(value) || self.is_compiled(callee)) {
                self.push(value)?;
                continue;
            }
            self.push_argument(value, Operand::Argument { base, position: position as u8 })?;
            results |= u32::from(self.is_result(value)).checked_shl(position as u32).unwrap_or(0);
        }
        Ok(results)
    }

    /// Returns the constant that describes them.
    fn named_arguments(
        &mut self,
        base: Mark,
        short_base: u16,
        callee: Callee,
        arguments: &[Argument<'a>],
    ) -> Result<Operand> {
        let positional = arguments.iter().take_while(|argument| argument.name.is_none()).count();
        self.direct_arguments(short_base, callee, &arguments[..positional])?;
        let mut names = Array::new();
        for Argument { name, value, .. } in arguments {
            let Some(name) = *name else {
                names.push(self.is_result(value));
                continue;
            };
            names.set(&Str::intern(name), self.is_result(value));
            if may_be_reference(value) {
                let name = self.string(name);
                self.perform(Op::SelectArgument, [peek(base.temporary()), name]);
            }
            self.push_argument(value, Operand::Argument { base: short_base, position: SELECTED_ARGUMENT })?;
        }
        Ok(self.literal(names))
    }

    /// Compiles `value` into the next free temporary, as `parameter` takes it.
    fn push_argument(&mut self, value: &Expr<'a>, parameter: Operand) -> Result<Operand> {
        let mark = self.mark();
        self.line = value.line;
        if let ExprKind::AssignReference { target, .. } = value.kind
            && plain_variable(target).is_some()
        {
            self.discard(value)?;
            return self.push_argument(target, parameter);
        }
        let operand = if !may_be_reference(value) {
            self.value(value)?
        } else if let Some(name) = plain_variable(value) {
            let variable = Operand::Var(self.read_variable(name));
            self.produce(mark, Dest::Operand, Op::SendVariable, [variable, Operand::Unused, parameter])
        } else if is_call(value) {
            self.call_chain(value, Receiver { result: CallResult::Argument, argument: parameter, dest: Dest::Operand })?
        } else {
            let place = self.place(value, Access::Argument)?;
            self.fetch(mark, Dest::Operand, &place, Access::Argument, parameter)
        };
        Ok(self.deliver(mark, Dest::Operand, operand))
    }

    fn argument_list(
        &mut self,
        base: Mark,
        short_base: u16,
        arguments: &[Argument<'a>],
        extra: Option<(Option<Text<'a>>, Operand)>,
    ) -> Result<()> {
        let header = peek(base.temporary());
        // A list that is spread first is shared, not copied.
        let room = if arguments.first().is_some_and(|first| first.spread) {
            0
        } else {
            room_for(arguments.iter().map(|argument| argument.spread))
        };
        self.produce(self.mark(), Dest::Operand, Op::NewArray, [Operand::Number(room)]);
        let mark = self.mark();
        let (mut after_spread, mut after_named) = (false, false);
        for &Argument { name, ref value, spread } in arguments {
            match name {
                _ if spread && after_named => fail!(self, "Cannot use argument unpacking after named arguments"),
                None if !spread && after_spread => {
                    fail!(self, "Cannot use positional argument after argument unpacking")
                }
                None if !spread && after_named => fail!(self, "Cannot use positional argument after named argument"),
                _ => (after_spread, after_named) = (after_spread || spread, after_named || name.is_some()),
            }
            if spread {
                let source = self.value(value)?;
                self.perform(Op::SpreadArguments, [header, Operand::Unused, source]);
            } else {
                let name = name.map_or(Operand::Unused, |name| self.string(name));
                if may_be_reference(value) {
                    self.perform(Op::SelectArgument, [header, name]);
                }
                let operand =
                    self.push_argument(value, Operand::Argument { base: short_base, position: SELECTED_ARGUMENT })?;
                let how = if name == Operand::Unused && self.is_result(value) { Operand::Number(1) } else { name };
                self.perform(Op::AddArgument, [header, how, operand]);
            }
            self.release(mark);
        }
        if let Some((name, value)) = extra {
            let name = name.map_or(Operand::Unused, |name| self.string(name));
            self.perform(Op::AddArgument, [header, name, value]);
        }
        Ok(())
    }
}
