//! The one definition of each instruction.
//!
//! Fast handlers fall back on these, the recorder steps through them, and a trace calls them for whatever it has no
//! specialised form of.

mod arrays;
mod calls;
mod classes;
mod closures;
mod control;
mod elements;
mod generators;
mod iteration;
mod operators;
mod places;
mod properties;
mod scripts;
mod variables;

pub use iteration::next_by_value;
use phpr_bytecode::Op;

use super::exec::{Exec, Flow};
use crate::Result;
use crate::code::Field;

/// The general implementation of one kind of instruction.
pub trait Implementation {
    /// # Safety
    /// The instruction must be of that kind.
    unsafe fn run(x: &mut Exec<'_>) -> Result<Flow>;
}

/// A function that is compiled once for each implementation, so that whoever calls it pays for no choice among them.
pub trait Wrapper {
    type Pointer;

    fn around<I: Implementation>() -> Self::Pointer;
}

macro_rules! implementations {
    ($x:ident: $($kind:pat => $body:expr,)*) => {
        pub fn run($x: &mut Exec<'_>) -> Result<Flow> {
            match $x.ins.op {
                $($kind => $body,)*
            }
        }

        #[allow(unused_variables, reason = "the patterns serve twice")]
        pub fn wrapped<W: Wrapper>(op: Op) -> W::Pointer {
            match op {
                $($kind => {
                    struct This;
                    impl Implementation for This {
                        #[inline(always)]
                        unsafe fn run($x: &mut Exec<'_>) -> Result<Flow> {
                            let $kind = $x.ins.op else { core::hint::unreachable_unchecked() };
                            $body
                        }
                    }
                    W::around::<This>()
                })*
            }
        }
    };
}

implementations! {
    x:
    Op::Nop => Ok(Flow::Next),
    Op::Copy => {
        let value = x.value_or_reference(Field::A);
        x.store(value)
    },
    Op::Free => {
        x.value(Field::A);
        Ok(Flow::Next)
    },
    Op::Jump => Ok(Flow::Jump),
    Op::Loop => Ok(Flow::Jump),
    Op::Binary(op) => operators::binary(x, op),
    Op::Spaceship => operators::spaceship(x),
    Op::BitNot => operators::bit_not(x),
    Op::Cast(cast) => operators::cast(x, cast),
    Op::Intrinsic(which) => operators::intrinsic(x, which),
    Op::Test(test, outcome) => operators::test(x, test, outcome),
    Op::Switch => control::switch(x),
    Op::MatchError => control::match_error(x),
    Op::Throw => control::throw(x),
    Op::Rethrow => control::rethrow(x),
    Op::ChainException => control::chain_exception(x),
    Op::Assign(update) => variables::assign(x, update),
    Op::FetchNamed(access, scope) => variables::fetch_named(x, access, scope),
    Op::FetchThis(access) => variables::fetch_this(x, access),
    Op::FetchGlobals => variables::fetch_globals(x),
    Op::MakeReference(usage) => variables::make_reference(x, usage),
    Op::Unset => variables::unset(x),
    Op::UnsetNamed(scope) => variables::unset_named(x, scope),
    Op::BindGlobal => variables::bind_global(x),
    Op::BindStatic => variables::bind_static(x),
    Op::InitStaticVariable => variables::init_static_variable(x),
    Op::AssignDim(update) => elements::assign_dim(x, update),
    Op::FetchDim(access) => elements::fetch_dim(x, access),
    Op::FetchList(passing) => elements::fetch_list(x, passing),
    Op::UnsetDim => elements::unset_dim(x),
    Op::AssignProp(update) => properties::assign_prop(x, update),
    Op::AssignStatic(update) => properties::assign_static(x, update),
    Op::FetchProp(access) => properties::fetch_prop(x, access),
    Op::FetchStatic(access) => properties::fetch_static(x, access),
    Op::UnsetProp => properties::unset_prop(x),
    Op::UnsetStatic => properties::unset_static(x),
    Op::MakeList => arrays::make_list(x),
    Op::MakeRecord => arrays::make_record(x),
    Op::NewArray => arrays::new_array(x),
    Op::AddElement => arrays::add_element(x),
    Op::SpreadElements => arrays::spread_elements(x),
    Op::IterInit(passing) => iteration::iter_init(x, passing),
    Op::IterNext(passing) => iteration::iter_next(x, passing),
    Op::IterFree => iteration::iter_free(x),
    Op::FetchConstant => classes::fetch_constant(x),
    Op::FetchClassConstant => classes::fetch_class_constant(x),
    Op::ClassName => classes::class_name(x),
    Op::Clone => classes::clone(x),
    Op::DeclareClass => classes::declare_class(x),
    Op::DeclareConstant => classes::declare_constant(x),
    Op::MakeClosure => closures::make_closure(x),
    Op::CallableFromCall => closures::callable_from_call(x),
    Op::DeclareFunction => closures::declare_function(x),
    Op::Enter => calls::enter(x),
    Op::InitFunction => calls::init_function(x),
    Op::InitMethod => calls::init_method(x),
    Op::InitStatic => calls::init_static(x),
    Op::InitParentHook => calls::init_parent_hook(x),
    Op::InitDynamic => calls::init_dynamic(x),
    Op::New => calls::new(x),
    Op::SendVariable => calls::send_variable(x),
    Op::Call(result) => calls::call(x, result),
    Op::CallWithNames(_) => calls::call_with_names(x),
    Op::SelectArgument => calls::select_argument(x),
    Op::AddArgument => calls::add_argument(x),
    Op::SpreadArguments => calls::spread_arguments(x),
    Op::CallWithList(result) => calls::call_with_list(x, result),
    Op::Return(check) => calls::return_value(x, check),
    Op::CheckReturn => calls::check_return(x),
    Op::StartGenerator => generators::start_generator(x),
    Op::Yield => generators::yield_value(x),
    Op::YieldFrom => generators::yield_from(x),
    Op::Resume => generators::resume(x),
    Op::Echo => scripts::echo(x),
    Op::Include(kind) => scripts::include(x, kind),
    Op::BeginSilence => scripts::begin_silence(x),
    Op::EndSilence => scripts::end_silence(x),
    Op::SkipAssertion => scripts::skip_assertion(x),
    Op::Tick => scripts::tick(x),
}
