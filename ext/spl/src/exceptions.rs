//! The exception classes. They add nothing but their names.

use phpr_engine::prelude::*;

macro_rules! exceptions {
    ($($parent:tt: $($name:ident),*;)*) => {$($(
        pub struct $name;

        #[php_class(extends = $parent)]
        impl $name {}
    )*)*};
}

exceptions! {
    "Exception": LogicException, RuntimeException;
    "LogicException": BadFunctionCallException, DomainException, InvalidArgumentException, LengthException, OutOfRangeException;
    "BadFunctionCallException": BadMethodCallException;
    "RuntimeException": OutOfBoundsException, OverflowException, RangeException, UnderflowException, UnexpectedValueException;
}
