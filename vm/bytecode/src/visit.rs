//! Walks over the functions of a script: its own code, functions, closures, methods and hooks. The initializers of
//! members and parameters are left out.

use crate::{ClassDecl, FunctionDecl, Script};

type Visitor<'a, 's> = &'a mut dyn FnMut(Option<&'s ClassDecl>, &'s FunctionDecl);

impl Script {
    /// A method or a hook comes with its class.
    pub fn visit_functions<'s>(&'s self, visit: Visitor<'_, 's>) {
        core::iter::once(&self.main).chain(&self.functions).for_each(|function| walk(None, function, visit));
    }

    pub fn edit_functions(&mut self, edit: &mut dyn FnMut(&mut FunctionDecl)) {
        core::iter::once(&mut self.main).chain(&mut self.functions).for_each(|function| walk_mut(function, edit));
    }
}

fn walk<'s>(class: Option<&'s ClassDecl>, function: &'s FunctionDecl, visit: Visitor<'_, 's>) {
    visit(class, function);
    function.tables.functions.iter().for_each(|inner| walk(None, inner, visit));
    for class in &function.tables.classes {
        let hooks = class.properties.iter().flat_map(|property| [&property.get_hook, &property.set_hook]).flatten();
        class.methods.iter().chain(hooks.map(|hook| &**hook)).for_each(|method| walk(Some(class), method, visit));
    }
}

fn walk_mut(function: &mut FunctionDecl, edit: &mut dyn FnMut(&mut FunctionDecl)) {
    edit(function);
    function.tables.functions.iter_mut().for_each(|inner| walk_mut(inner, edit));
    for ClassDecl { methods, properties, .. } in &mut function.tables.classes {
        let hooks = properties.iter_mut().flat_map(|property| [&mut property.get_hook, &mut property.set_hook]);
        methods.iter_mut().chain(hooks.flatten().map(|hook| &mut **hook)).for_each(|method| walk_mut(method, edit));
    }
}
