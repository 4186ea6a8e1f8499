//! The exception classes. They add nothing but their names.

use phpr_engine::prelude::*;

phpr_engine::subclasses! {
    LogicException extends "Exception",
    RuntimeException extends "Exception",
    BadFunctionCallException extends "LogicException",
    DomainException extends "LogicException",
    InvalidArgumentException extends "LogicException",
    LengthException extends "LogicException",
    OutOfRangeException extends "LogicException",
    BadMethodCallException extends "BadFunctionCallException",
    OutOfBoundsException extends "RuntimeException",
    OverflowException extends "RuntimeException",
    RangeException extends "RuntimeException",
    UnderflowException extends "RuntimeException",
    UnexpectedValueException extends "RuntimeException",
}
