//! Global constants.

use phpr_engine::class::standard_attributes::Attribute;
use phpr_engine::prelude::*;

use crate::attribute::Attributes;
use crate::describe;
use crate::extension::reflect_extension;
use crate::reflector::{SEALED, Subject, fail, split_name};

#[derive(Clone)]
struct Global {
    name: Str,
    value: Value,
}

impl NativeData for Global {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.value);
    }
}

impl Subject for Global {
    fn labels(&self) -> [Option<&Str>; 2] {
        [Some(&self.name), None]
    }
}

fn extension_of(vm: &mut Vm, this: &Object) -> Result<Option<&'static str>> {
    let name = Global::of(vm, this)?.name;
    Ok(vm.builtin_constant(&name).map(|(extension, _)| extension.name))
}

pub struct ReflectionConstant;

#[php_class(implements("Reflector"), handlers = SEALED, firm_returns)]
#[property(name = "name", ty = "string")]
impl ReflectionConstant {
    fn __construct(vm: &mut Vm, this: &Object, name: &Str) -> Result {
        let bare = name.strip_prefix(b"\\").map_or_else(|| name.clone(), Str::new);
        let value =
            vm.find_constant(&bare).ok_or_else(|| fail(vm, format_args!("Constant \"{name}\" does not exist")))?;
        let declared = vm.classes.defined_constant(&bare).map_or(bare.clone(), |constant| constant.name.clone());
        Global { name: declared, value }.attach(this);
        this.replace_slot(0, name.into());
        Ok(())
    }

    fn get_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(Global::of(vm, this)?.name)
    }

    fn get_namespace_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(split_name(&Global::of(vm, this)?.name).0)
    }

    fn get_short_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(split_name(&Global::of(vm, this)?.name).1)
    }

    fn get_value(vm: &mut Vm, this: &Object) -> Result<Value> {
        Ok(Global::of(vm, this)?.value)
    }

    fn is_deprecated(vm: &mut Vm, this: &Object) -> Result<bool> {
        Global::of(vm, this).map(|constant| vm.constant_is_deprecated(&constant.name))
    }

    fn get_file_name(vm: &mut Vm, this: &Object) -> Result<OrFalse<Str>> {
        Global::of(vm, this)
            .map(|constant| vm.classes.defined_constant(&constant.name).map(|defined| defined.file.clone()))
    }

    #[php(returns = "?ReflectionExtension")]
    fn get_extension(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        extension_of(vm, this).and_then(|extension| reflect_extension(vm, extension))
    }

    fn get_extension_name(vm: &mut Vm, this: &Object) -> Result<OrFalse<Str>> {
        Ok(extension_of(vm, this)?.map(Str::from))
    }

    fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
        let Global { name, value } = Global::of(vm, this)?;
        describe::text(vm, |page| page.global_constant(&name, &value))
    }

    fn get_attributes(vm: &mut Vm, this: &Object, name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
        let constant = Global::of(vm, this)?;
        let all = vm.global_constant(&constant.name).map_or(&[][..], |defined| defined.attributes);
        Attributes { all, scope: None, target: Attribute::TARGET_CONSTANT }.list(vm, name, flags)
    }
}
