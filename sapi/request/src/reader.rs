//! Query strings, cookies and forms to arrays, within the input limits.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use phpr_engine::prelude::*;
use phpr_ext_strings::url::query::{Repeats, add_variable};
use phpr_ext_strings::url::{rawurldecode, urldecode};

use crate::Status;

/// Something wrong with the input, which becomes a warning, an exception or a refusal.
pub struct Complaint {
    pub message: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Malformed,
    TooMany,
    TooDeep,
    TooLarge,
}

impl Kind {
    /// `None` for what is not a matter of limits.
    pub fn refusal(self) -> Option<Status> {
        match self {
            Kind::Malformed => None,
            Kind::TooMany | Kind::TooDeep => Some(Status::BAD_REQUEST),
            Kind::TooLarge => Some(Status::BODY_TOO_LARGE),
        }
    }
}

pub struct Reader {
    pub most_variables: i64,
    deepest: i64,
    pub complaints: Vec<Complaint>,
}

pub fn split_pair(pair: &[u8]) -> (&[u8], &[u8]) {
    memchr::memchr(b'=', pair).map_or((pair, &[]), |at| (&pair[..at], &pair[at + 1..]))
}

impl Reader {
    pub fn new(vm: &mut Vm) -> Reader {
        let (most_variables, deepest) = (vm.ini_int("max_input_vars"), vm.ini_int("max_input_nesting_level"));
        Reader { most_variables, deepest, complaints: Vec::new() }
    }

    pub fn complain(&mut self, kind: Kind, message: impl Into<String>) {
        self.complaints.push(Complaint { message: message.into(), kind });
    }

    pub fn complain_of_count(&mut self) {
        let most = self.most_variables;
        self.complain(
            Kind::TooMany,
            format!("Input variables exceeded {most}. To increase the limit change max_input_vars in php.ini."),
        );
    }

    pub fn add(&mut self, variables: &mut Array, name: &[u8], value: Value, repeats: Repeats) {
        let deepest = self.deepest;
        if add_variable(variables, name, value, deepest, repeats).is_err() {
            let advice = "To increase the limit change max_input_nesting_level in php.ini.";
            self.complain(Kind::TooDeep, format!("Input variable nesting level exceeded {deepest}. {advice}"));
        }
    }

    fn add_encoded(&mut self, variables: &mut Array, pair: &[u8]) {
        let (name, value) = split_pair(pair);
        self.add(variables, &urldecode(&name.into()), urldecode(&value.into()).into(), Repeats::Replace);
    }

    fn within_limit<'a>(&mut self, pairs: impl Iterator<Item = &'a [u8]>, mut add: impl FnMut(&mut Self, &[u8])) {
        for (pair, count) in pairs.zip(1..) {
            if count > self.most_variables {
                return self.complain_of_count();
            }
            add(self, pair);
        }
    }

    pub fn query(&mut self, query: &[u8], separators: &[u8]) -> Array {
        let mut variables = Array::new();
        let pairs = query.split(|byte| separators.contains(byte)).filter(|pair| !pair.is_empty());
        self.within_limit(pairs, |reader, pair| reader.add_encoded(&mut variables, pair));
        variables
    }

    /// Names are not decoded, and the first cookie of a name is the one with the closest path.
    pub fn cookies(&mut self, header: &[u8]) -> Array {
        let mut variables = Array::new();
        let pairs = header.split(|&byte| byte == b';').map(<[u8]>::trim_ascii_start);
        self.within_limit(pairs.filter(|pair| !matches!(pair, [] | [b'=', ..])), |reader, pair| {
            let (name, value) = split_pair(pair);
            reader.add(&mut variables, name, rawurldecode(&value.into()).into(), Repeats::Ignore);
        });
        variables
    }

    pub fn form(&mut self, body: &[u8]) -> Array {
        let mut variables = Array::new();
        for (pair, count) in body.split_inclusive(|&byte| byte == b'&').zip(1..) {
            // PHP keeps the variable that crosses the limit.
            self.add_encoded(&mut variables, pair.strip_suffix(b"&").unwrap_or(pair));
            if count > self.most_variables {
                self.complain_of_count();
                break;
            }
        }
        variables
    }
}
