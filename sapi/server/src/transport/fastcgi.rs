//! FastCGI's records. A connection carries one request at a time.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use phpr_request::{Limits, Pairs, Progress, Status};

const VERSION: u8 = 1;
const HEADER: usize = 8;
const RESPONDER: [u8; 2] = [0, 1];
const KEEPS_CONNECTION: u8 = 1;
const DEEPEST_SCRIPT: usize = 64;
pub const LONGEST_CONTENT: usize = 0xFFF8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind(u8);

impl Kind {
    const BEGIN_REQUEST: Kind = Kind(1);
    const ABORT_REQUEST: Kind = Kind(2);
    const END_REQUEST: Kind = Kind(3);
    const PARAMS: Kind = Kind(4);
    const STDIN: Kind = Kind(5);
    pub const STDOUT: Kind = Kind(6);
    pub const STDERR: Kind = Kind(7);
    const GET_VALUES: Kind = Kind(9);
    const GET_VALUES_RESULT: Kind = Kind(10);
    const UNKNOWN_TYPE: Kind = Kind(11);
}

#[derive(Clone, Copy)]
enum Outcome {
    Complete = 0,
    UnknownRole = 3,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct RequestId([u8; 2]);

impl RequestId {
    const MANAGEMENT: RequestId = RequestId([0, 0]);

    /// `length` is at most [`LONGEST_CONTENT`].
    pub fn header(self, kind: Kind, length: usize) -> [u8; HEADER] {
        let [high, low] = (length as u16).to_be_bytes();
        [VERSION, kind.0, self.0[0], self.0[1], high, low, 0, 0]
    }

    fn record(self, kind: Kind, content: &[u8]) -> Vec<u8> {
        [&self.header(kind, content.len()), content].concat()
    }

    fn end_with(self, outcome: Outcome) -> [[u8; HEADER]; 2] {
        [self.header(Kind::END_REQUEST, 8), [0, 0, 0, 0, outcome as u8, 0, 0, 0]]
    }

    /// What follows the last output.
    pub fn ending(self) -> [[u8; HEADER]; 3] {
        let [header, content] = self.end_with(Outcome::Complete);
        [self.header(Kind::STDOUT, 0), header, content]
    }
}

#[derive(Clone, Copy)]
pub struct Begun {
    pub id: RequestId,
    pub keeps_connection: bool,
}

pub enum Message {
    Request(Begun, Pairs),
    /// Something that takes no script, with its answer.
    Answered {
        answer: Vec<u8>,
        keeps_connection: bool,
    },
}

struct Record {
    kind: Kind,
    id: RequestId,
    content: Range<usize>,
    end: usize,
}

fn record_at(received: &[u8], start: usize) -> Result<Option<Record>, Status> {
    match received[start..] {
        [version, ..] if version != VERSION => Err(Status::BAD_REQUEST),
        [_, kind, id_high, id_low, high, low, padding, _, ..] => {
            let content = start + HEADER..start + HEADER + usize::from(u16::from_be_bytes([high, low]));
            let end = content.end + usize::from(padding);
            Ok((end <= received.len()).then_some(Record {
                kind: Kind(kind),
                id: RequestId([id_high, id_low]),
                content,
                end,
            }))
        }
        _ => Ok(None),
    }
}

fn take_length(rest: &mut &[u8]) -> Option<usize> {
    match *rest.first()? {
        0..0x80 => rest.split_off_first().map(|&length| length.into()),
        _ => Some((u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?) & !(1 << 31)) as usize),
    }
}

fn parse_pairs(mut rest: &[u8]) -> Option<Pairs> {
    let mut pairs = Pairs::roomy();
    while !rest.is_empty() {
        let (name, value) = (take_length(&mut rest)?, take_length(&mut rest)?);
        pairs.push(rest.split_off(..name)?, rest.split_off(..value)?);
    }
    Some(pairs)
}

fn answer_management(kind: Kind, content: &[u8]) -> Vec<u8> {
    const MULTIPLEXES: &str = "FCGI_MPXS_CONNS";
    if kind != Kind::GET_VALUES {
        return RequestId::MANAGEMENT.record(Kind::UNKNOWN_TYPE, &[kind.0, 0, 0, 0, 0, 0, 0, 0]);
    }
    let is_asked = parse_pairs(content).is_some_and(|names| names.get(MULTIPLEXES).is_some());
    let values =
        if is_asked { [&[MULTIPLEXES.len() as u8, 1], MULTIPLEXES.as_bytes(), b"0"].concat() } else { Vec::new() };
    RequestId::MANAGEMENT.record(Kind::GET_VALUES_RESULT, &values)
}

fn content_length(variables: &Pairs) -> Option<u64> {
    str::from_utf8(variables.get("CONTENT_LENGTH")?).ok()?.parse().ok()
}

/// Whether `post_max_size` may differ from the pool's for this request, in which case the worker applies it.
fn may_have_own_settings(variables: &Pairs) -> bool {
    let script = Path::new(OsStr::from_bytes(variables.get("SCRIPT_FILENAME").unwrap_or_default()));
    ["PHP_VALUE", "PHP_ADMIN_VALUE"].iter().any(|name| variables.get(name).is_some())
        || script.ancestors().take(DEEPEST_SCRIPT).any(|directory| directory.join(".user.ini").exists())
}

#[derive(Default)]
pub struct Scanner {
    /// Where the next record starts.
    position: usize,
    begun: Option<Begun>,
    encoded_variables: Vec<u8>,
    variables: Option<Pairs>,
    body_limit: u64,
    body_start: usize,
    body_size: usize,
    is_complete: bool,
    answer: Option<Vec<u8>>,
}

impl Scanner {
    pub fn has_head(&self) -> bool {
        self.variables.is_some()
    }

    /// `received` starts with the request, and has only grown since the last call.
    pub fn advance(&mut self, received: &[u8], limits: &Limits) -> Progress {
        while !self.is_complete {
            let taken = record_at(received, self.position).and_then(|record| {
                record.map(|record| self.take(&record, &received[record.content.clone()], limits)).transpose()
            });
            match taken {
                Ok(Some(())) => {}
                Ok(None) => return Progress::Incomplete,
                Err(status) => return Progress::Refused(status),
            }
        }
        Progress::Complete(self.position)
    }

    fn settle(&mut self, answer: Vec<u8>) {
        (self.answer, self.is_complete) = (Some(answer), true);
    }

    fn take(&mut self, record: &Record, content: &[u8], limits: &Limits) -> Result<(), Status> {
        self.position = record.end;
        let Some(Begun { id, .. }) = self.begun else {
            match (record.kind, content) {
                _ if record.id == RequestId::MANAGEMENT => self.settle(answer_management(record.kind, content)),
                (Kind::BEGIN_REQUEST, &[role_high, role_low, flags, ..]) => {
                    self.begun = Some(Begun { id: record.id, keeps_connection: flags & KEEPS_CONNECTION != 0 });
                    if [role_high, role_low] != RESPONDER {
                        self.settle(record.id.end_with(Outcome::UnknownRole).concat());
                    }
                }
                // It is left from a request that has been answered.
                _ => self.settle(Vec::new()),
            }
            return Ok(());
        };
        match record.kind {
            _ if record.id != id => {}
            Kind::ABORT_REQUEST => self.settle(id.end_with(Outcome::Complete).concat()),
            Kind::PARAMS if !self.has_head() => self.take_variables(content, limits)?,
            Kind::STDIN if self.has_head() => {
                self.body_size += content.len();
                self.is_complete = content.is_empty();
                if self.body_size as u64 > self.body_limit {
                    return Err(Status::BODY_TOO_LARGE);
                }
            }
            _ => return Err(Status::BAD_REQUEST),
        }
        // Headers, padding and other requests' records take room too.
        let useful = (self.encoded_variables.len() + self.body_size) as u64;
        if self.position as u64 > limits.head.saturating_add(16 * useful) { Err(Status::BAD_REQUEST) } else { Ok(()) }
    }

    fn take_variables(&mut self, content: &[u8], limits: &Limits) -> Result<(), Status> {
        self.encoded_variables.extend_from_slice(content);
        if self.encoded_variables.len() as u64 > limits.head {
            return Err(Status::HEADERS_TOO_LARGE);
        }
        if content.is_empty() {
            let variables = parse_pairs(&self.encoded_variables).ok_or(Status::BAD_REQUEST)?;
            self.body_limit = limits.for_body(variables.get("REQUEST_METHOD").unwrap_or_default());
            let length = content_length(&variables).unwrap_or(0);
            if length > self.body_limit && may_have_own_settings(&variables) {
                self.body_limit = limits.body;
            }
            if length > self.body_limit {
                return Err(Status::BODY_TOO_LARGE);
            }
            (self.variables, self.body_start) = (Some(variables), self.position);
        }
        Ok(())
    }

    /// After [`Progress::Complete`]: the message, and where in `received` the body is, once its records have been joined.
    pub fn finish(self, received: &mut [u8]) -> (Message, Range<usize>) {
        let (None, Some(begun), Some(variables)) = (&self.answer, self.begun, self.variables) else {
            let keeps_connection = self.begun.is_none_or(|begun| begun.keeps_connection);
            return (Message::Answered { answer: self.answer.unwrap_or_default(), keeps_connection }, 0..0);
        };
        let (mut position, mut end) = (self.body_start, self.body_start);
        while let Ok(Some(record)) = record_at(&received[..self.position], position) {
            if record.id == begun.id {
                received.copy_within(record.content.clone(), end);
                end += record.content.len();
            }
            position = record.end;
        }
        let length = content_length(&variables).map_or(self.body_size, |told| told.min(self.body_size as u64) as usize);
        (Message::Request(begun, variables), self.body_start..self.body_start + length)
    }

    /// The records that answer the request with a short output; none if it has not begun.
    pub fn whole_answer(&self, output: &[u8]) -> Vec<u8> {
        self.begun.map_or(Vec::new(), |Begun { id, .. }| {
            [&id.record(Kind::STDOUT, output), id.ending().as_flattened()].concat()
        })
    }
}
