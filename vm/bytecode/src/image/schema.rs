//! What an image keeps of each type, in order. A field or a variant that is missing here does not compile.
//!
//! Any change to these lists needs a new [`FORMAT`](super::FORMAT).

use phpr_value::{BinaryOp, Cast, Tag, TagSet};

use super::codec::{Codec, Reader, Writer};
use crate::*;

macro_rules! structs {
    ($($type:ident { $($field:ident),* })*) => {$(
        impl Codec for $type {
            fn write(&self, writer: &mut Writer) {
                $(self.$field.write(writer);)*
            }

            fn read(reader: &mut Reader) -> Self {
                Self { $($field: Codec::read(reader)),* }
            }
        }
    )*};
}

/// A variant is stored as its place in the list, and then its fields.
macro_rules! enums {
    ($($type:ident { $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* })*) => {$(
        const _: () = {
            #[derive(Clone, Copy)]
            enum Variant {
                $($variant),*
            }
            const VARIANTS: &[Variant] = &[$(Variant::$variant),*];

            impl Codec for $type {
                fn write(&self, writer: &mut Writer) {
                    match self {$(
                        Self::$variant $(($($item),*))? $({ $($field),* })? => {
                            writer.number(Variant::$variant as u64);
                            $($($item.write(writer);)*)?
                            $($($field.write(writer);)*)?
                        }
                    )*}
                }

                fn read(reader: &mut Reader) -> Self {
                    let place = usize::from(u8::read(reader));
                    match VARIANTS.get(place).unwrap_or_else(|| &VARIANTS[reader.fail::<usize>()]) {$(
                        Variant::$variant => {
                            $($(let $item = Codec::read(reader);)*)?
                            $($(let $field = Codec::read(reader);)*)?
                            Self::$variant $(($($item),*))? $({ $($field),* })?
                        }
                    )*}
                }
            }
        };
    )*};
}

macro_rules! flags {
    ($($type:ident),*) => {$(
        impl Codec for $type {
            fn write(&self, writer: &mut Writer) {
                self.bits().write(writer);
            }

            #[inline]
            fn read(reader: &mut Reader) -> Self {
                Self::from_bits(Codec::read(reader)).unwrap_or_else(|| reader.fail())
            }
        }
    )*};
}

macro_rules! newtypes {
    ($($type:ident),*) => {$(
        impl Codec for $type {
            fn write(&self, writer: &mut Writer) {
                self.0.write(writer);
            }

            #[inline]
            fn read(reader: &mut Reader) -> Self {
                Self(Codec::read(reader))
            }
        }
    )*};
}

/// A remembered answer is worked out again.
impl Codec for crate::declaration::Derived {
    fn write(&self, _: &mut Writer) {}

    fn read(_: &mut Reader) -> Self {
        Self::default()
    }
}

flags!(Superglobals, Modifiers, FunctionFlags, PseudoTypes);
newtypes!(Pc, VarId, TmpId, LiteralId, TagSet);

structs! {
    Script { main, functions, hoisted_classes, diagnostics, superglobals }
    CompileDiagnostic { level, message, line }
    FunctionDecl {
        name, flags, visibility, modifiers, params, required_params, return_type, captures, code, tables, file,
        start_line, end_line, doc_comment, attributes
    }
    Param { name, type_decl, default, by_reference, variadic, promoted, line, attributes }
    Capture { outer, passing, implicit }
    InitializerCode { function, source, exported, makes_objects }
    Attribute { name, arguments, file, strict_types, line }
    ClassDecl {
        name, kind, modifiers, anonymous, parent, interfaces, traits, trait_rules, constants, properties, methods,
        backing_type, file, start_line, end_line, doc_comment, attributes, derived
    }
    ConstantDecl { name, visibility, modifiers, type_decl, value, is_case, line, doc_comment, attributes }
    PropertyDecl {
        name, visibility, set_visibility, modifiers, type_decl, default, promoted, get_hook, set_hook, is_virtual, line,
        doc_comment, attributes
    }
    TypeDecl { tags, pseudo, classes }
    BodyTables { variables, static_variables, functions, classes, constant_attributes }
    OpArray { instrs, literals, temporaries, jump_tables, handlers }
    JumpTable { cases, targets, default, subject }
    Handler { start, end, kind, target, slot }
    Instr { op, dst, a, b, c, line }
}

enums! {
    Tag { Undef, Null, False, True, Int, Float, Raw, Indirect, Str, Array, Object, Resource, Ref }
    Visibility { Public, Protected, Private }
    Initializer { Value(value), Code(code) }
    ClassKind { Class, Interface, Trait, Enum }
    TraitRule { InsteadOf { trait_name, method, excluded }, Alias { trait_name, method, alias, visibility, is_final } }
    HandlerKind { Catch, Finally, Silence }
    RelativeClass { SelfClass, Parent, Static }
    BinaryOp { Add, Sub, Mul, Div, Mod, Pow, ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor, Concat }
    Cast { Int, Float, String, Array, Object }
    Access { Read, Quiet, Write, ReadWrite, Unset, Reference, Argument, ArgumentBase }
    Step { PreIncrement, PreDecrement, PostIncrement, PostDecrement }
    Update { Set, Binary(binary_op), Step(step), Bind }
    Test {
        Truthy, Identical, Equal, Less, LessOrEqual, Type, Isset, Empty, IssetDim, EmptyDim, IssetProp, EmptyProp,
        KeyExists, InstanceOf
    }
    Outcome { Value, Negated, JumpIfTrue, JumpIfFalse }
    Intrinsic { Strlen, Count, Ord, Chr, GetClass, ClassExists }
    ReferenceUse { Assign, Return, Yield, Other }
    Scope { Local, Global }
    CallResult { Value, Place, Argument }
    ReturnCheck { Checked, Unchecked }
    Passing { ByValue, ByReference }
    IncludeKind { Include, IncludeOnce, Require, RequireOnce, Eval }
    Operand {
        Unused, Const(literal_id), Var(var_id), Tmp(tmp_id), Peek(tmp_id), This, Class(relative_class), Label(pc),
        Number(number), Argument { base, position }
    }
    Op {
        Nop, Enter, Copy, Free, Binary(binary_op), Spaceship, BitNot, Cast(cast), Intrinsic(intrinsic),
        Test(test, outcome), Jump, Loop, Switch, MatchError, Assign(update), AssignDim(update), AssignProp(update),
        AssignStatic(update), FetchDim(access), FetchList(passing), FetchProp(access), FetchStatic(access),
        FetchNamed(access, scope), FetchThis(access), FetchGlobals, FetchConstant, FetchClassConstant, ClassName,
        MakeReference(reference_use), Unset, UnsetDim, UnsetProp, UnsetStatic, UnsetNamed(scope), BindGlobal,
        BindStatic, InitStaticVariable, MakeList, MakeRecord, NewArray, AddElement, SpreadElements, IterInit(passing),
        IterNext(passing), IterFree, InitFunction, InitMethod, InitStatic, InitParentHook, InitDynamic, New,
        SendVariable, Call(call_result), CallWithNames(call_result), SelectArgument, AddArgument, SpreadArguments,
        CallWithList(call_result),
        CallableFromCall, Return(return_check), CheckReturn, MakeClosure, Clone, StartGenerator, Yield, YieldFrom,
        Resume, Throw, Rethrow, ChainException, BeginSilence, EndSilence, Echo, Include(include_kind), DeclareFunction,
        DeclareClass, DeclareConstant, SkipAssertion, Tick
    }
}
