//! The extension's exceptions.

use phpr_engine::prelude::*;

phpr_engine::subclasses! {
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
