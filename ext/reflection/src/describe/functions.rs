//! Describing functions, methods and parameters.

use alloc::vec::Vec;

use phpr_engine::bytecode::{FunctionFlags, Initializer, Modifiers, Visibility};
use phpr_engine::prelude::*;

use super::Page;
use crate::extension::extension_of_function;
use crate::function::Function;
use crate::parameter::Parameter;

impl Page<'_> {
    pub fn function(&mut self, function: &Function) -> Result {
        let (func, decl) = (function.func, function.func.decl);
        let is_closure = function.closure.is_some() && !function.is_invoker();
        let owner = function.owner.or(func.scope);
        self.doc_comment(&decl.doc_comment);
        self.start_line(if is_closure {
            "Closure [ "
        } else if owner.is_some() {
            "Method [ "
        } else {
            "Function [ "
        });
        self.origin(function.is_internal(), function.is_deprecated(), extension_of_function(self.vm, func));
        self.lineage(function);
        self.out.append("> ");
        for (modifier, keyword) in
            [(Modifiers::ABSTRACT, "abstract "), (Modifiers::FINAL, "final "), (Modifiers::STATIC, "static ")]
        {
            self.out.append(if func.modifiers.contains(modifier) { keyword } else { "" });
        }
        match owner {
            Some(_) => write!(self.out, "{} method ", func.visibility.keyword()),
            None => self.out.append("function "),
        }
        let reference = if func.has(FunctionFlags::RETURNS_REFERENCE) { "&" } else { "" };
        writeln!(self.out, "{reference}{} ] {{", function.name);
        if !function.is_internal() {
            self.line(format_args!("  @@ {} {} - {}", decl.file, decl.start_line, decl.end_line));
        }
        let variables = if is_closure { function.variables() } else { Array::new() };
        if !variables.is_empty() {
            let names: Vec<_> = variables.keys().filter_map(|key| key.to_value().into_str()).enumerate().collect();
            self.counted_section("Bound Variables", &names, "", |page, (index, name)| {
                page.line(format_args!("  Variable #{index} [ ${name} ]"));
                Ok(())
            })?;
        }
        if func.builtin.is_some() || !function.params().is_empty() || decl.return_type.is_some() {
            let positions: Vec<_> = (0..function.params().len()).collect();
            self.counted_section("Parameters", &positions, "", |page, &position| {
                page.parameter(&Parameter { function: function.clone(), position });
                page.out.push(b'\n');
                Ok(())
            })?;
        }
        if let Some(returned) = &decl.return_type {
            let title = if func.has(FunctionFlags::TENTATIVE_RETURN_TYPE) { "Tentative return" } else { "Return" };
            self.line(format_args!("  - {title} [ {returned} ]"));
        }
        self.line("}");
        Ok(())
    }

    fn lineage(&mut self, method: &Function) {
        let Some(owner) = method.owner else { return };
        let overridden = owner.parent.and_then(|parent| parent.method(&method.name));
        if method.reached_through != Some(owner) {
            write!(self.out, ", inherits {owner}");
        } else if let Some(base) =
            overridden.filter(|base| base.visibility != Visibility::Private).and_then(|base| base.scope)
        {
            write!(self.out, ", overwrites {base}");
        }
        if let Some(base) = method.prototype().and_then(|prototype| prototype.scope) {
            write!(self.out, ", prototype {base}");
        }
        if method.name.eq_ignore_ascii_case(b"__construct") {
            self.out.append(", ctor");
        }
    }

    pub fn parameter(&mut self, parameter: &Parameter) {
        let decl = parameter.decl();
        let need = if parameter.is_optional() { "optional" } else { "required" };
        self.start_line(format_args!("Parameter #{} [ <{need}> ", parameter.position));
        decl.type_decl.iter().for_each(|declared| write!(self.out, "{declared} "));
        write!(
            self.out,
            "{}{}${}",
            if decl.by_reference { "&" } else { "" },
            if decl.variadic { "..." } else { "" },
            decl.name
        );
        if parameter.is_optional() && !decl.variadic {
            self.out.append(" = ");
            match (parameter.default(), parameter.function.is_internal()) {
                _ if let Some(name) = parameter.function.func.default_name(parameter.position) => self.out.append(name),
                (None, _) => self.out.append("<default>"),
                (Some(Initializer::Value(value)), true) if value.is_null() => self.out.append("null"),
                (Some(Initializer::Value(value)), true) if let Some(text) = value.as_str() => {
                    write!(self.out, "\"{}\"", text.escape_ascii())
                }
                (Some(default), _) => self.initializer(default),
            }
        }
        self.out.append(" ]");
    }
}
