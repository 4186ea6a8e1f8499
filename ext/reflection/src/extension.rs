//! Extensions. One may be spread over several tables of the same name.

use alloc::vec::Vec;

use phpr_engine::Func;
use phpr_engine::prelude::*;
use phpr_engine::runtime::{Setting, VERSION};

use crate::class::reflect_by_name;
use crate::describe;
use crate::function::Function;
use crate::reflector::{HANDLERS, Subject, fail, refuse_clone, unattached};

#[derive(Clone)]
pub struct Module {
    pub name: Str,
}

impl NativeData for Module {}

impl Subject for Module {
    fn labels(&self) -> [Option<&Str>; 2] {
        [Some(&self.name), None]
    }
}

impl Module {
    fn tables(&self, vm: &Vm) -> impl Iterator<Item = &'static Extension> + use<'_> {
        vm.extensions.iter().copied().filter(|extension| self.name == extension.name)
    }

    pub fn functions(&self, vm: &mut Vm) -> Vec<Function> {
        let descriptors = self.tables(vm).flat_map(|table| table.functions);
        descriptors.filter_map(|function| vm.find_function(function.name.as_bytes())).map(Function::plain).collect()
    }

    pub fn classes(&self, vm: &mut Vm) -> Vec<&'static Class> {
        self.tables(vm).flat_map(|table| table.classes).map(|descriptor| vm.builtin_class(descriptor)).collect()
    }

    pub fn settings(&self, vm: &mut Vm) -> Vec<Setting> {
        self.tables(vm).flat_map(|table| table.ini).filter_map(|(name, _)| vm.setting(name.as_bytes())).collect()
    }

    /// What `phpinfo` says of it, as text.
    fn summary(&self, vm: &mut Vm) -> StrBuf {
        let mut page = StrBuf::new();
        write!(page, "\n{}\n\n", self.name);
        match self.tables(vm).find_map(|table| table.info) {
            Some(rows) => rows(vm).iter().for_each(|(label, value)| writeln!(page, "{label} => {value}")),
            None => writeln!(page, "{} support => enabled", self.name),
        }
        for (index, setting) in self.settings(vm).into_iter().enumerate() {
            let [local, master] = [setting.value, setting.initial]
                .map(|value| value.filter(|text| !text.is_empty()).unwrap_or(static_str!("no value")));
            page.append(if index == 0 { "\nDirective => Local Value => Master Value\n" } else { "" });
            writeln!(page, "{} => {local} => {master}", setting.name);
        }
        page
    }

    pub fn constants(&self, vm: &mut Vm) -> Vec<(Str, Value)> {
        let names = self.tables(vm).flat_map(|table| table.constants).map(|&(name, _)| Str::from(name));
        names.filter_map(|name| Some((name.clone(), vm.find_constant(&name)?))).collect()
    }
}

pub fn extension_of_class(vm: &Vm, class: &Class) -> Option<&'static str> {
    Some(vm.builtin_descriptor(class.descriptor?.name.as_bytes())?.0.name)
}

pub fn extension_of_function(vm: &Vm, func: &Func) -> Option<&'static str> {
    let name = func.descriptor?.name;
    let declares = |extension: &&&Extension| extension.functions.iter().any(|function| function.name == name);
    match func.scope {
        Some(class) => extension_of_class(vm, class),
        None => vm.extensions.iter().find(declares).map(|extension| extension.name),
    }
}

pub fn reflect_extension(vm: &mut Vm, name: Option<&str>) -> Result<Option<Object>> {
    name.map(|name| Module { name: name.into() }.reflect_as(vm, ReflectionExtension::CLASS)).transpose()
}

fn by_name<T: Into<Value>>(entries: impl IntoIterator<Item = (Str, T)>) -> Array {
    let mut table = Array::new();
    entries.into_iter().for_each(|(name, value)| table.set(&name, value));
    table
}

pub struct ReflectionExtension;

#[php_class(implements("Reflector"), handlers = HANDLERS)]
#[property(name = "name", ty = "string")]
impl ReflectionExtension {
    #[php(private, firm_return)]
    fn __clone(vm: &mut Vm, this: &Object) -> Result {
        refuse_clone(vm, this)
    }

    fn __construct(vm: &mut Vm, this: &Object, name: &Str) -> Result {
        let found = vm.extensions.iter().find(|extension| name.eq_ignore_ascii_case(extension.name.as_bytes()));
        let extension = found.ok_or_else(|| fail(vm, format_args!("Extension \"{name}\" does not exist")))?;
        Module { name: extension.name.into() }.attach(this);
        Ok(())
    }

    fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
        let module = Module::of(vm, this)?;
        describe::text(vm, |page| page.extension(&module))
    }

    fn get_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(Module::of(vm, this)?.name)
    }

    fn get_version(vm: &mut Vm, this: &Object) -> Result<Option<Str>> {
        Module::of(vm, this).map(|_| Some(VERSION.into()))
    }

    fn get_functions(vm: &mut Vm, this: &Object) -> Result<Array> {
        let functions = Module::of(vm, this)?.functions(vm).into_iter();
        functions
            .map(|function| Ok((function.name.clone(), function.reflect(vm)?)))
            .collect::<Result<Vec<_>>>()
            .map(by_name)
    }

    fn get_constants(vm: &mut Vm, this: &Object) -> Result<Array> {
        Ok(by_name(Module::of(vm, this)?.constants(vm)))
    }

    #[php(name = "getINIEntries")]
    fn get_ini_entries(vm: &mut Vm, this: &Object) -> Result<Array> {
        let module = Module::of(vm, this)?;
        Ok(by_name(module.tables(vm).flat_map(|table| table.ini).map(|&(name, _)| (name.into(), vm.ini(name)))))
    }

    fn get_classes(vm: &mut Vm, this: &Object) -> Result<Array> {
        let classes = Module::of(vm, this)?.classes(vm);
        reflect_by_name(vm, &classes)
    }

    fn get_class_names(vm: &mut Vm, this: &Object) -> Result<Array> {
        Ok(Module::of(vm, this)?.tables(vm).flat_map(|table| table.classes).map(|class| class.name).collect())
    }

    fn info(vm: &mut Vm, this: &Object) -> Result {
        let page = Module::of(vm, this)?.summary(vm);
        vm.echo(&page);
        Ok(())
    }

    /// Extensions are compiled in, so none can lack another, and all last as long as the process.
    fn get_dependencies(vm: &mut Vm, this: &Object) -> Result<Array> {
        Module::of(vm, this).map(|_| Array::new())
    }

    fn is_persistent(vm: &mut Vm, this: &Object) -> Result<bool> {
        Module::of(vm, this).map(|_| true)
    }

    fn is_temporary(vm: &mut Vm, this: &Object) -> Result<bool> {
        Module::of(vm, this).map(|_| false)
    }
}

pub struct ReflectionZendExtension;

/// Nothing can hook into this engine as a Zend extension does, so no name is found and no instance has a subject.
#[php_class(implements("Reflector"), handlers = HANDLERS)]
#[property(name = "name", ty = "string")]
impl ReflectionZendExtension {
    #[php(private, firm_return)]
    fn __clone(vm: &mut Vm, this: &Object) -> Result {
        refuse_clone(vm, this)
    }

    fn __construct(vm: &mut Vm, _this: &Object, name: &Str) -> Result {
        Err(fail(vm, format_args!("Zend Extension \"{name}\" does not exist")))
    }

    fn __to_string(vm: &mut Vm, _this: &Object) -> Result<Str> {
        Err(unattached(vm))
    }

    fn get_name(vm: &mut Vm, _this: &Object) -> Result<Str> {
        Err(unattached(vm))
    }

    fn get_version(vm: &mut Vm, _this: &Object) -> Result<Str> {
        Err(unattached(vm))
    }

    fn get_author(vm: &mut Vm, _this: &Object) -> Result<Str> {
        Err(unattached(vm))
    }

    #[php(name = "getURL")]
    fn get_url(vm: &mut Vm, _this: &Object) -> Result<Str> {
        Err(unattached(vm))
    }

    fn get_copyright(vm: &mut Vm, _this: &Object) -> Result<Str> {
        Err(unattached(vm))
    }
}
