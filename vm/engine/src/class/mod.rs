//! Linked classes. They last as long as the worker; what a request changes is kept in cells named for it.

mod attributes;
mod autoload;
mod constants;
mod declare;
pub mod enums;
mod global_constants;
mod instance;
mod lineage;
mod link;
mod methods;
pub mod standard;
pub mod standard_attributes;
mod table;
mod type_check;

pub use instance::copy_of;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell, UnsafeCell};
use core::cmp::Ordering;

use phpr_bytecode::{ClassDecl, ClassKind, ConstantDecl, Modifiers, PropertyDecl, TypeDecl, Visibility};
use phpr_value::object::ClassHeader;
use phpr_value::{Array, Cast, Object, ObjectFlags, Str, Value};

use crate::access::ObjectIterator;
use crate::builtin::BuiltinClass;
use crate::interp::lookup::LastClass;
use crate::runtime::RequestValue;
use crate::{Func, NameTable, Result, Vm};

pub use attributes::find_attribute;
pub use autoload::Autoloader;
pub use declare::redeclaration;
pub use global_constants::GlobalConstant;
pub use lineage::{Answer, Answers, Question};
pub(crate) use methods::{SHORT_NAME, lower_case};
pub use table::{Registry, relative_to};

#[repr(C)]
pub struct Class {
    pub header: ClassHeader,
    /// The root class first and this one last, so that testing for a superclass is one comparison.
    pub ancestors: Vec<&'static Class>,
    pub parent: Option<&'static Class>,
    /// Inherited ones too.
    pub interfaces: Vec<&'static Class>,
    pub decl: &'static ClassDecl,
    pub descriptor: Option<&'static BuiltinClass>,
    /// By lower-case name, inherited ones too.
    pub methods: NameTable<&'static Func>,
    /// Static and inherited ones too. An ancestor's private property is here only if nothing hides it.
    pub properties: NameTable<&'static Property>,
    /// The property in each slot of an instance.
    pub slots: Vec<&'static Property>,
    pub constants: NameTable<&'static ClassConstant>,
    pub magic: MagicMethods,
    pub handlers: &'static ObjectHandlers,
    /// What a new instance starts with.
    pub object_flags: ObjectFlags,
    pub request_stage: Cell<RequestStage>,
    /// What [`Self::ordered_properties`] gives if some have hooks.
    pub(crate) order_with_hooks: core::cell::OnceCell<Option<Box<[&'static Property]>>>,
    /// The slots of a new instance.
    defaults: UnsafeCell<Box<[Value]>>,
    /// They are literals, and so stay from request to request.
    has_lasting_defaults: Cell<bool>,
    /// The request has given values to static properties of its own.
    has_statics: Cell<bool>,
    /// An earlier request has found no constant or static property of its own to evaluate.
    needs_no_initializing: Cell<bool>,
    /// A backed enum's cases, by value.
    pub request_cases: RequestValue,
    /// Those that it names itself.
    pub traits: Vec<&'static Class>,
    /// Making a dynamic property is not deprecated: it is `stdClass`, has `#[AllowDynamicProperties]`, or inherits that.
    pub allows_dynamic_properties: bool,
    pub answers: Answers,
}

/// How far the present request has got with a class. It never goes back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[repr(u8)]
pub enum RequestStage {
    /// Only an earlier request has declared it.
    Undeclared,
    Declared,
    /// Its constants and static properties have been evaluated.
    Initialized,
    /// It is concrete, and its properties' defaults have been evaluated.
    Instantiable,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum PropertyStorage {
    Slot(u32),
    Static,
    Virtual,
}

pub struct Property {
    pub name: Str,
    /// The declaring class; for a trait's property, the class that uses it.
    pub class: &'static Class,
    /// The topmost class that declares it, which decides who sees a protected property.
    pub root_class: &'static Class,
    pub decl: &'static PropertyDecl,
    pub storage: PropertyStorage,
    pub visibility: Visibility,
    /// Protected at least, for a readonly property.
    pub set_visibility: Visibility,
    pub readonly: bool,
    pub type_decl: Option<&'static TypeDecl>,
    /// Inherited ones too.
    pub get_hook: Option<&'static Func>,
    pub set_hook: Option<&'static Func>,
    /// A static property's value, valid after [`Vm::initialize_statics`].
    pub request_value: UnsafeCell<Value>,
    pub(crate) mangled_name: OnceCell<Str>,
    pub(crate) last_accepted: LastClass,
}

pub struct ClassConstant {
    pub class: &'static Class,
    pub decl: &'static ConstantDecl,
    pub request_value: RequestValue,
    /// Another constant expression is waiting for its value.
    awaited: Cell<bool>,
    /// Its deprecation message is being worked out, and may name the constant itself.
    reporting: Cell<bool>,
}

#[derive(Clone, Copy, Default)]
pub struct MagicMethods {
    pub construct: Option<&'static Func>,
    pub destruct: Option<&'static Func>,
    pub clone: Option<&'static Func>,
    pub get: Option<&'static Func>,
    pub set: Option<&'static Func>,
    pub isset: Option<&'static Func>,
    pub unset: Option<&'static Func>,
    pub call: Option<&'static Func>,
    pub call_static: Option<&'static Func>,
    pub to_string: Option<&'static Func>,
    pub invoke: Option<&'static Func>,
    pub debug_info: Option<&'static Func>,
    /// Set if the class implements the interface.
    pub array_access: Option<ArrayAccessMethods>,
    pub iterator: Option<IteratorMethods>,
    pub get_iterator: Option<&'static Func>,
    pub count: Option<&'static Func>,
}

#[derive(Clone, Copy)]
pub struct ArrayAccessMethods {
    pub get: &'static Func,
    pub set: &'static Func,
    pub exists: &'static Func,
    pub unset: &'static Func,
}

#[derive(Clone, Copy)]
pub struct IteratorMethods {
    pub rewind: &'static Func,
    pub valid: &'static Func,
    pub current: &'static Func,
    pub key: &'static Func,
    pub next: &'static Func,
}

/// Who wants an object's properties as an array.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Purpose {
    Debug,
    ArrayCast,
    Export,
    Serialize,
    Json,
    ObjectVars,
}

type Hook<T> = Option<fn(&mut Vm, &Object) -> T>;
type HookWith<A, T> = Option<fn(&mut Vm, &Object, A) -> T>;
type CompareHook = Option<fn(&mut Vm, &Value, &Value) -> Result<Option<Ordering>>>;

/// Where a built-in class and its subclasses differ from ordinary objects.
pub struct ObjectHandlers {
    /// Runs on each new instance, before its constructor. May refuse.
    pub create: Hook<Result>,
    /// Runs in place of `__destruct`, on objects flagged as needing a destructor.
    pub destruct: Hook<Result>,
    pub properties: HookWith<Purpose, Result<Option<Array>>>,
    /// One of the two is an instance. `None` means that two objects cannot be compared; against anything else,
    /// the instance is then converted as usual.
    pub compare: CompareHook,
    pub cast: HookWith<Cast, Option<Value>>,
    /// Arithmetic in which an operand is an instance. `None` leaves it to the usual rules.
    pub operate: Option<Operate>,
    /// `(bool)`. Fast paths take every object without a `cast` handler for true, so this needs one too.
    pub truth: Option<fn(&Object) -> bool>,
    /// The argument says whether `foreach` goes by reference.
    pub iterate: HookWith<bool, Result<Option<Box<dyn ObjectIterator>>>>,
    /// Makes a clone, in place of copying the slots and the native state. `__clone` runs afterwards.
    pub duplicate: Hook<Result<Object>>,
    pub overload: Option<&'static crate::access::PropertyOverload>,
    pub elements: Option<&'static ElementHandlers>,
    /// Gives the four methods of `ArrayAccess`, for a class that takes offsets without implementing it.
    pub offset_methods: Option<fn() -> &'static BuiltinClass>,
    /// `!empty($object[$key])` for an element that is set, where that is not the element's own truth.
    pub element_truth: Option<ElementTest>,
    /// The object that receives calls of methods that this one lacks.
    pub forward_calls: Hook<Option<Object>>,
    /// Throws in place of "Call to undefined method".
    pub missing_method: Hook<crate::Throw>,
    /// Its own static methods find the object that they were called on in their frame.
    pub statics_see_instance: bool,
    pub cloneable: bool,
    pub serializable: bool,
    pub dynamic_properties: bool,
}

type ElementTest = fn(&mut Vm, &Object, &Value) -> Result<bool>;
type Operate = fn(&mut Vm, phpr_value::BinaryOp, &Value, &Value) -> Result<Option<Value>>;
type FetchElement = fn(&mut Vm, &Object, Option<&Value>, phpr_bytecode::Access) -> Result<Value>;

/// `$object[$key]` on a built-in container. Each stands in for its `ArrayAccess` method unless a script overrides that.
pub struct ElementHandlers {
    pub read: fn(&mut Vm, &Object, &Value) -> Result<Value>,
    /// No key appends.
    pub write: fn(&mut Vm, &Object, Option<&Value>, Value) -> Result,
    pub is_set: fn(&mut Vm, &Object, &Value) -> Result<bool>,
    /// Gives a reference to the element, so that a nested write lasts.
    pub fetch: Option<FetchElement>,
    pub locate: Option<LocateElement>,
}

/// For traces: where the element under an integer is, if reading or replacing it takes nothing more. It runs no PHP code.
pub type LocateElement =
    extern "C" fn(core::mem::ManuallyDrop<Object>, index: i64, to_write: bool) -> Option<core::ptr::NonNull<Value>>;

impl Class {
    /// As `class_exists` sees it: an enum does, and an interface or a trait does not.
    #[inline(always)]
    pub fn counts_as_class(&self) -> bool {
        matches!(self.decl.kind, phpr_bytecode::ClassKind::Class | phpr_bytecode::ClassKind::Enum)
    }

    /// The handlers, if they stand in for this method of its own.
    #[inline]
    pub fn element_handlers(&self, method: &Func) -> Option<&'static ElementHandlers> {
        self.handlers.elements.filter(|_| method.builtin.is_some())
    }
}

impl ObjectHandlers {
    pub const DEFAULT: Self = Self {
        create: None,
        destruct: None,
        properties: None,
        compare: None,
        cast: None,
        operate: None,
        truth: None,
        iterate: None,
        duplicate: None,
        overload: None,
        elements: None,
        offset_methods: None,
        element_truth: None,
        statics_see_instance: false,
        forward_calls: None,
        missing_method: None,
        cloneable: true,
        serializable: true,
        dynamic_properties: true,
    };
}

impl Class {
    pub fn name(&self) -> &Str {
        &self.header.name
    }

    /// Whether this is its own name, in any case, and so not an alias.
    pub fn is_named(&self, name: &[u8]) -> bool {
        self.name().eq_ignore_ascii_case(table::unqualified(name))
    }

    #[inline(always)]
    pub fn has_reached(&self, stage: RequestStage) -> bool {
        self.request_stage.get() >= stage
    }

    #[inline]
    pub fn is_interface(&self) -> bool {
        self.decl.kind == ClassKind::Interface
    }

    pub fn is_trait(&self) -> bool {
        self.decl.kind == ClassKind::Trait
    }

    #[inline]
    pub fn is_enum(&self) -> bool {
        self.decl.kind == ClassKind::Enum
    }

    pub fn is_final(&self) -> bool {
        self.is_enum() || self.decl.modifiers.contains(Modifiers::FINAL)
    }

    /// Whether `new` can make one, constructor aside.
    pub fn is_concrete(&self) -> bool {
        self.decl.kind == ClassKind::Class && !self.decl.modifiers.contains(Modifiers::ABSTRACT)
    }

    /// `class`, `interface`, `trait` or `enum`.
    pub fn keyword(&self) -> &'static str {
        self.decl.kind.keyword()
    }

    /// The keyword, to begin a sentence.
    pub fn capitalized_keyword(&self) -> &'static str {
        match self.decl.kind {
            ClassKind::Class => "Class",
            ClassKind::Interface => "Interface",
            ClassKind::Trait => "Trait",
            ClassKind::Enum => "Enum",
        }
    }

    /// Whether it implements the built-in interface with exactly this name.
    pub fn implements(&self, name: &str) -> bool {
        self.interfaces.iter().any(|interface| *interface.name() == name)
    }

    /// Whether code in `scope` can see a member of this class. For a protected one, ask the topmost declaring class.
    #[inline]
    pub fn shows(&self, visibility: Visibility, scope: Option<&Class>) -> bool {
        match visibility {
            Visibility::Public => true,
            Visibility::Protected => scope.is_some_and(|scope| scope.is_a(self) || self.is_a(scope)),
            Visibility::Private => scope == Some(self),
        }
    }

    /// `instanceof`.
    #[inline]
    pub fn is_a(&self, other: &Class) -> bool {
        if other.is_interface() {
            return self == other || self.interfaces.contains(&other);
        }
        self.ancestors.get(other.ancestors.len() - 1).is_some_and(|&ancestor| ancestor == other)
    }

    /// A new instance with the given slots, and no `create` handler run.
    #[inline(always)]
    pub fn allocate(&'static self, slots: &[Value]) -> Object {
        // SAFETY: the class is never freed, and every slot is written.
        unsafe {
            let object =
                Object::uninitialized(core::ptr::NonNull::from(self).cast(), self.object_flags, slots.len() as u32);
            slots.iter().zip(0..).for_each(|(value, index)| object.slot_pointer(index).write(value.clone()));
            object
        }
    }
}

impl PartialEq for Class {
    #[inline(always)]
    fn eq(&self, other: &Class) -> bool {
        core::ptr::eq(self, other)
    }
}

impl Eq for Class {}

/// The name as messages print it: an anonymous class's stops at its NUL byte.
impl core::fmt::Display for Class {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let shown = self.name().split(|&byte| byte == 0).next().unwrap_or_default();
        alloc::string::String::from_utf8_lossy(shown).fmt(f)
    }
}

pub trait ObjectExt {
    fn class(&self) -> &'static Class;
}

impl ObjectExt for Object {
    #[inline(always)]
    fn class(&self) -> &'static Class {
        // SAFETY: only the engine makes objects, from classes that start with their header.
        unsafe { self.class_header().cast().as_ref() }
    }
}

/// What a method call resolves to.
#[derive(Clone, Copy)]
pub enum Method {
    Direct(&'static Func),
    /// `__call` or `__callStatic`.
    Magic(&'static Func),
}

/// The classes that a type's relative names stand for, and the calling file's mode.
#[derive(Clone, Copy)]
pub struct TypeContext {
    pub scope: Option<&'static Class>,
    pub called_class: Option<&'static Class>,
    pub strict: bool,
}
