//! Linking: from a declaration and the classes that it builds on, to a class.
//!
//! Linking runs no PHP code and reports nothing itself, so hoisting can try it and walk away. The steps come in PHP's
//! order, which decides the order of members and which error a class with several gets.

mod constants;
mod earlier;
mod interfaces;
mod methods;
mod obligations;
mod properties;
mod signature;
mod traits;
mod variance;
mod verify;

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt::Display;

use phpr_bytecode::{ClassDecl, ClassKind, Modifiers};
use phpr_value::object::ClassHeader;
use phpr_value::{ObjectFlags, Str};

pub(super) use self::earlier::EarlierLink;
pub(super) use self::obligations::Backlog;
use self::obligations::Obligation;
use super::{Class, ClassConstant, ObjectHandlers, Property, RequestStage, enums, find_attribute};
use crate::builtin::BuiltinClass;
use crate::runtime::ErrorLevel;
use crate::{Func, NameTable, Vm};

#[derive(Clone, Default, PartialEq)]
pub(super) struct Bases {
    pub parent: Option<&'static Class>,
    pub traits: Vec<&'static Class>,
    pub interfaces: Vec<&'static Class>,
}

#[derive(Clone, Debug)]
pub(super) struct Complaint {
    pub file: Str,
    pub line: u32,
    pub message: String,
}

impl Complaint {
    fn about_class(class: &Class, message: impl Display) -> Box<Self> {
        Box::new(Self { file: class.decl.file.clone(), line: class.decl.start_line, message: message.to_string() })
    }

    /// At the method's line; a built-in method has none, so `class` stands in.
    fn about_method(method: &Func, class: &Class, message: impl Display) -> Box<Self> {
        if method.decl.file.is_empty() {
            return Self::about_class(class, message);
        }
        Box::new(Self { file: method.decl.file.clone(), line: method.decl.start_line, message: message.to_string() })
    }
}

/// A complaint that does not stop the class from being declared.
#[derive(Clone)]
pub(super) struct Remark {
    pub level: ErrorLevel,
    pub complaint: Box<Complaint>,
    /// It comes from a check that looked a class up by name.
    is_by_name: bool,
}

impl Remark {
    fn deprecation(complaint: Box<Complaint>) -> Self {
        Self { level: ErrorLevel::DEPRECATED, complaint, is_by_name: false }
    }
}

type Checked<T = ()> = core::result::Result<T, Box<Complaint>>;

pub(super) struct Linked {
    /// Incomplete if there is a refusal.
    pub class: &'static Class,
    pub remarks: Vec<Remark>,
    /// Checks that need classes which are not loaded yet, or the values of constant expressions.
    pub postponed: Vec<Obligation>,
    /// Those checks, and the others that looked a class up by name.
    checks_by_name: Vec<Obligation>,
    pub refusal: Option<Box<Complaint>>,
}

struct Linker<'vm> {
    vm: &'vm mut Vm,
    /// Its name, ancestors and interfaces are in place; its members are below until the end.
    class: &'static Class,
    methods: NameTable<&'static Func>,
    constants: NameTable<&'static ClassConstant>,
    /// Those that the class declares or takes from traits.
    own_properties: NameTable<Property>,
    inherited_properties: NameTable<&'static Property>,
    remarks: Vec<Remark>,
    postponed: Vec<Obligation>,
    checks_by_name: Vec<Obligation>,
}

pub(super) fn link(
    vm: &mut Vm,
    decl: &'static ClassDecl,
    descriptor: Option<&'static BuiltinClass>,
    bases: Bases,
) -> Linked {
    phpr_value::heap::lastingly(|| make_class(vm, decl, descriptor, bases))
}

fn make_class(
    vm: &mut Vm,
    decl: &'static ClassDecl,
    descriptor: Option<&'static BuiltinClass>,
    bases: Bases,
) -> Linked {
    let address = Box::into_raw(Box::new(outline(decl, descriptor, &bases)));
    // SAFETY: the class is never freed. Members point back to it, so it is completed in place; nothing but the linker
    // knows of it until then, and the linker holds no borrow of a field across these writes.
    let class: &'static Class = unsafe {
        (*address).ancestors.push(&*address);
        &*address
    };
    let mut linker = Linker {
        vm,
        class,
        methods: NameTable::default(),
        constants: NameTable::default(),
        own_properties: NameTable::default(),
        inherited_properties: NameTable::default(),
        remarks: Vec::new(),
        postponed: Vec::new(),
        checks_by_name: Vec::new(),
    };
    let mut refusal = linker.gather_members(&bases).err();
    let stringable = linker.interface_implied_by_traits();
    let offset_methods = linker.offset_methods();
    let (properties, slots) = linker.lay_out_properties();
    let Linker { methods, constants, mut remarks, postponed, checks_by_name, .. } = linker;
    // SAFETY: as above.
    unsafe {
        (*address).interfaces.extend(stringable);
        (*address).methods = methods;
        (*address).constants = constants;
        (*address).properties = properties;
        (*address).slots = slots;
        (*address).magic = methods::magic_methods(class);
        (*address).magic.array_access = class.magic.array_access.or(offset_methods);
        if class.magic.destruct.is_some() || class.handlers.destruct.is_some() {
            (*address).object_flags = ObjectFlags::NEEDS_DESTRUCTOR;
        }
    }
    if refusal.is_none() && descriptor.is_none() {
        refusal = verify::verify(class, &mut remarks).err();
    }
    Linked { class, remarks, postponed, checks_by_name, refusal }
}

/// The class without its members.
fn outline(decl: &'static ClassDecl, descriptor: Option<&'static BuiltinClass>, bases: &Bases) -> Class {
    let parent = bases.parent;
    let usual_handlers = if decl.kind == ClassKind::Enum { &enums::HANDLERS } else { &ObjectHandlers::DEFAULT };
    let inherited_handlers = parent.map_or(usual_handlers, |parent| parent.handlers);
    Class {
        header: ClassHeader { name: decl.name.clone() },
        ancestors: parent.map(|parent| parent.ancestors.clone()).unwrap_or_default(),
        parent,
        interfaces: interfaces::all_interfaces(bases, descriptor.is_some()),
        decl,
        descriptor,
        methods: NameTable::default(),
        properties: NameTable::default(),
        slots: Vec::new(),
        constants: NameTable::default(),
        magic: Default::default(),
        handlers: descriptor.and_then(|descriptor| descriptor.handlers).unwrap_or(inherited_handlers),
        object_flags: ObjectFlags::NONE,
        request_stage: Cell::new(if descriptor.is_some() { RequestStage::Declared } else { RequestStage::Undeclared }),
        order_with_hooks: Default::default(),
        defaults: Default::default(),
        has_lasting_defaults: Cell::new(false),
        has_statics: Cell::new(false),
        needs_no_initializing: Cell::new(false),
        request_cases: Default::default(),
        answers: Default::default(),
        traits: bases.traits.clone(),
        allows_dynamic_properties: parent.is_some_and(|parent| parent.allows_dynamic_properties)
            || find_attribute(&decl.attributes, "AllowDynamicProperties").is_some(),
    }
}

impl Linker<'_> {
    fn gather_members(&mut self, bases: &Bases) -> Checked {
        self.add_own_methods();
        self.add_own_constants();
        self.add_own_properties()?;
        let rules = self.resolve_trait_rules()?;
        self.use_traits(&rules)?;
        if let Some(parent) = bases.parent {
            self.extend(parent)?;
        }
        self.require_abstract_trait_methods(&rules)?;
        self.implement_interfaces(bases)
    }

    fn extend(&mut self, parent: &'static Class) -> Checked {
        let class = self.class;
        if parent.decl.kind != ClassKind::Class {
            return self.refuse(format_args!("Class {class} cannot extend {} {parent}", parent.keyword()));
        }
        if parent.is_final() && !self.is_builtin() {
            return self.refuse(format_args!("Class {class} cannot extend final class {parent}"));
        }
        match [class, parent].map(|class| class.decl.modifiers.contains(Modifiers::READONLY)) {
            [true, false] => {
                self.refuse(format_args!("Readonly class {class} cannot extend non-readonly class {parent}"))?
            }
            [false, true] => {
                self.refuse(format_args!("Non-readonly class {class} cannot extend readonly class {parent}"))?
            }
            _ => {}
        }
        self.inherited_properties.reserve(parent.properties.len());
        self.constants.reserve(parent.constants.len());
        self.methods.reserve(parent.methods.len());
        parent.properties.values().try_for_each(|property| self.inherit_property(property))?;
        parent.constants.values().try_for_each(|constant| self.inherit_constant(constant))?;
        parent.methods.iter().try_for_each(|(key, method)| self.inherit_method(key, method))
    }

    /// Built-in classes are taken on trust.
    fn is_builtin(&self) -> bool {
        self.class.descriptor.is_some()
    }

    #[cold]
    fn refuse<T>(&self, message: impl Display) -> Checked<T> {
        Err(Complaint::about_class(self.class, message))
    }
}

/// How an access-level error ends.
fn or_weaker(visibility: phpr_bytecode::Visibility) -> &'static str {
    if visibility == phpr_bytecode::Visibility::Public { "" } else { " or weaker" }
}
