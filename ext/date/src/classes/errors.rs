//! The extension's exceptions.

use phpr_engine::prelude::*;

macro_rules! subclasses {
    ($($name:ident extends $parent:tt,)*) => {$(
        pub struct $name;

        #[php_class(extends = $parent)]
        impl $name {}
    )*};
}

subclasses! {
    DateError extends "Error",
    DateObjectError extends "DateError",
    DateRangeError extends "DateError",
    DateException extends "Exception",
    DateInvalidTimeZoneException extends "DateException",
    DateInvalidOperationException extends "DateException",
    DateMalformedStringException extends "DateException",
    DateMalformedIntervalStringException extends "DateException",
    DateMalformedPeriodStringException extends "DateException",
}
