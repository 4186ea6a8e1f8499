//! The attributes that the engine itself acts on.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::{format, vec};
use core::fmt::{Display, Write};

use phpr_bytecode::{
    Attribute, BodyTables, CALL_HEADER_SLOTS, CallResult, FunctionDecl, FunctionFlags, Instr, Op, OpArray, Operand,
    Param, ReturnCheck, TmpId, VarId,
};
use phpr_value::{Array, Value, static_str};

use super::Class;
use crate::runtime::ErrorLevel;
use crate::{Callable, Func, Result, Vm};

pub fn find_attribute<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name.as_bytes()))
}

impl Vm {
    /// Named arguments come under their names.
    pub fn attribute_arguments(
        &mut self,
        attribute: &'static Attribute,
        scope: Option<&'static Class>,
    ) -> Result<Array> {
        let mut arguments = Array::new();
        for (name, initializer) in &attribute.arguments {
            let value = self.evaluate(initializer, scope)?;
            match name {
                Some(name) => arguments.set(name, value),
                None => arguments.push(value),
            }
        }
        Ok(arguments)
    }

    /// Constructs `class` as if the attribute's own line did, in that file's typing mode.
    pub fn construct_attribute(
        &mut self,
        attribute: &'static Attribute,
        class: &'static Class,
        arguments: Array,
    ) -> Result<Value> {
        if attribute.file.is_empty() {
            return self.construct_with_list(class, &arguments).map(Value::from);
        }
        let site = *self.classes.attribute_sites.entry(attribute).or_insert_with(|| construction_site(attribute));
        self.call(&Callable::new(site, Value::NULL), &[class.name().into(), arguments.into()])
    }

    /// What a `Deprecated` or `NoDiscard` attribute adds to its diagnostic: ` since 1.2, message`.
    pub fn attribute_remark(&mut self, attribute: &'static Attribute, scope: Option<&'static Class>) -> Result<String> {
        let mut remark = String::new();
        if attribute.arguments.is_empty() {
            return Ok(remark);
        }
        let (arguments, class) = (self.attribute_arguments(attribute, scope)?, self.require_class(&attribute.name)?);
        let instance = self.construct_attribute(attribute, class, arguments)?;
        // Both classes keep the message in their first slot; only `Deprecated` has a second.
        for (slot, prefix) in [(1, " since "), (0, ", ")] {
            let text = instance.as_object().and_then(|instance| instance.slots().get(slot)?.as_str());
            if let Some(text) = text.filter(|text| !text.is_empty()) {
                let _ = write!(remark, "{prefix}{text}");
            }
        }
        Ok(remark)
    }

    /// Reports the use of something that is marked `#[Deprecated]`.
    pub fn report_deprecated_use(
        &mut self,
        subject: impl Display,
        attribute: &'static Attribute,
        scope: Option<&'static Class>,
    ) -> Result {
        let remark = self.attribute_remark(attribute, scope)?;
        let level = if attribute.file.is_empty() { ErrorLevel::DEPRECATED } else { ErrorLevel::USER_DEPRECATED };
        self.raise(level, format!("{subject} is deprecated{remark}").into());
        self.check()
    }
}

/// `fn ($class, $arguments) => new $class(...$arguments)`, at the attribute's line and hidden from backtraces.
fn construction_site(attribute: &Attribute) -> &'static Func {
    let names = [static_str!("class"), static_str!("arguments")];
    let [object, base, list] = [0, 1, 1 + CALL_HEADER_SLOTS].map(|number| Operand::Tmp(TmpId(number)));
    let [class, arguments] = [0, 1].map(|number| Operand::Var(VarId(number)));
    let at = |op| Instr::new(op, attribute.line);
    let instrs = vec![
        at(Op::Enter),
        Instr { dst: base, a: class, b: object, c: Operand::Number(1), ..at(Op::New) },
        Instr { dst: list, a: Operand::Number(1), ..at(Op::NewArray) },
        Instr { a: Operand::Peek(TmpId(1)), c: arguments, ..at(Op::SpreadArguments) },
        Instr { a: base, b: Operand::Number(0), ..at(Op::CallWithList(CallResult::Value)) },
        Instr { a: object, ..at(Op::Return(ReturnCheck::Unchecked)) },
    ];
    let mut flags = FunctionFlags::INITIALIZER;
    flags.set(FunctionFlags::STRICT_TYPES, attribute.strict_types);
    let decl = FunctionDecl {
        flags,
        params: names.iter().map(|name| Param { name: name.clone(), ..Param::default() }).collect(),
        required_params: names.len() as u32,
        code: OpArray { instrs, temporaries: 2 + CALL_HEADER_SLOTS, ..OpArray::default() }.into(),
        tables: BodyTables { variables: names.into(), ..BodyTables::default() },
        file: attribute.file.clone(),
        start_line: attribute.line,
        ..FunctionDecl::default()
    };
    Func::new(Box::leak(Box::new(decl)), None).leak()
}
