//! Finding where a request ends, as its bytes arrive. Nothing is looked at twice, however finely they are cut.

use core::ops::Range;

use memchr::{memchr, memchr_iter};

use super::Head;
use crate::{Limits, Progress, Status};

const LONGEST_CHUNK_LINE: usize = 1024;

#[derive(Clone, Copy, Default)]
enum Stage {
    #[default]
    Head,
    Sized {
        end: usize,
    },
    Chunks,
    Trailers,
    Done,
}

#[derive(Default)]
pub struct Scanner {
    stage: Stage,
    head: Head,
    /// All before this has been seen.
    position: usize,
    body_start: usize,
    /// Of the data in the chunks so far, and later of the trailers.
    section_size: u64,
}

/// A chunk's data, and where the next chunk starts. `None` if its first line goes on.
fn chunk_at(received: &[u8], start: usize) -> Result<Option<(Range<usize>, usize)>, Status> {
    let line = &received[start..received.len().min(start + LONGEST_CHUNK_LINE)];
    match httparse::parse_chunk_size(line) {
        Ok(httparse::Status::Complete((length, size))) if line[0].is_ascii_hexdigit() => {
            let end = usize::try_from(size).ok().and_then(|size| size.checked_add(start + length + 2));
            let next = end.ok_or(Status::BODY_TOO_LARGE)?;
            Ok(Some((start + length..next - 2, next)))
        }
        Ok(httparse::Status::Partial) if line.len() < LONGEST_CHUNK_LINE => Ok(None),
        _ => Err(Status::BAD_REQUEST),
    }
}

impl Scanner {
    /// `received` starts with the request, and has only grown since the last call.
    pub fn advance(&mut self, received: &[u8], limits: &Limits) -> Progress {
        self.try_advance(received, limits).unwrap_or_else(Progress::Refused)
    }

    pub fn has_head(&self) -> bool {
        !matches!(self.stage, Stage::Head)
    }

    fn try_advance(&mut self, received: &[u8], limits: &Limits) -> Result<Progress, Status> {
        loop {
            let has_moved = match self.stage {
                Stage::Head => {
                    let has_head = self.scan_head(received, limits)?;
                    let expectation = self.head.header("Expect").filter(|_| self.head.is_version_1_1);
                    if received.len() == self.body_start
                        && !matches!(self.stage, Stage::Sized { end } if end == self.body_start)
                        && expectation.is_some_and(|expectation| expectation.eq_ignore_ascii_case(b"100-continue"))
                    {
                        return Ok(Progress::Reply(b"HTTP/1.1 100 Continue\r\n\r\n".into()));
                    }
                    has_head
                }
                Stage::Sized { end } if received.len() >= end => return Ok(Progress::Complete(end)),
                Stage::Sized { .. } => false,
                Stage::Chunks => self.scan_chunk(received, limits)?,
                Stage::Trailers => self.scan_trailer(received, limits)?,
                Stage::Done => return Ok(Progress::Complete(self.position)),
            };
            if !has_moved {
                return Ok(Progress::Incomplete);
            }
        }
    }

    fn scan_head(&mut self, received: &[u8], limits: &Limits) -> Result<bool, Status> {
        let allowed = &received[..received.len().min(usize::try_from(limits.head).unwrap_or(usize::MAX))];
        let seen = core::mem::replace(&mut self.position, allowed.len());
        let ends_head = |newline: usize| matches!(allowed[..seen + newline], [.., b'\n'] | [.., b'\n', b'\r']);
        // The first bytes are parsed in any case, so that what is not HTTP is refused at once.
        let is_worth_parsing = seen == 0 || memchr_iter(b'\n', &allowed[seen..]).any(ends_head);
        let Some((head, length)) = is_worth_parsing.then(|| Head::parse(allowed)).transpose()?.flatten() else {
            return match memchr(b'\n', allowed) {
                _ if (received.len() as u64) < limits.head => Ok(false),
                Some(_) => Err(Status::HEADERS_TOO_LARGE),
                None => Err(Status::TARGET_TOO_LONG),
            };
        };
        // Two ways to tell the length could be read differently by a proxy in front.
        self.stage = match (head.header("Transfer-Encoding"), head.header("Content-Length")) {
            (Some(_), Some(_)) => return Err(Status::BAD_REQUEST),
            (Some(coding), None) if coding.eq_ignore_ascii_case(b"chunked") => Stage::Chunks,
            (Some(_), None) => return Err(Status::NOT_IMPLEMENTED),
            (None, None) => Stage::Sized { end: length },
            (None, Some(digits)) if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) => {
                return Err(Status::BAD_REQUEST);
            }
            (None, Some(digits)) => {
                let size = str::from_utf8(digits).ok().and_then(|digits| digits.parse::<usize>().ok());
                let size = size.filter(|&size| size as u64 <= limits.for_body(head.method.as_bytes()));
                Stage::Sized { end: size.and_then(|size| size.checked_add(length)).ok_or(Status::BODY_TOO_LARGE)? }
            }
        };
        (self.head, self.position, self.body_start) = (head, length, length);
        Ok(true)
    }

    fn scan_chunk(&mut self, received: &[u8], limits: &Limits) -> Result<bool, Status> {
        let Some((data, next)) = chunk_at(received, self.position)? else { return Ok(false) };
        let size = self.section_size.saturating_add(data.len() as u64);
        // The sizes and their extensions take room too.
        let framing = (data.start - self.body_start) as u64 - self.section_size;
        if size > limits.for_body(self.head.method.as_bytes())
            || framing > limits.head.saturating_add(8 * self.section_size)
        {
            return Err(Status::BODY_TOO_LARGE);
        }
        if data.is_empty() {
            (self.stage, self.position, self.section_size) = (Stage::Trailers, data.start, 0);
            return Ok(true);
        }
        match received.get(data.end..next) {
            None => return Ok(false),
            Some(b"\r\n") => (self.position, self.section_size) = (next, size),
            Some(_) => return Err(Status::BAD_REQUEST),
        }
        Ok(true)
    }

    fn scan_trailer(&mut self, received: &[u8], limits: &Limits) -> Result<bool, Status> {
        let rest = &received[self.position..];
        let length = memchr(b'\n', rest).map(|newline| newline + 1);
        if self.section_size + length.unwrap_or(rest.len()) as u64 > limits.head {
            return Err(Status::HEADERS_TOO_LARGE);
        }
        let Some(length) = length else { return Ok(false) };
        self.position += length;
        self.section_size += length as u64;
        if matches!(&rest[..length], b"\n" | b"\r\n") {
            self.stage = Stage::Done;
        }
        Ok(true)
    }

    /// After [`Progress::Complete`]: the head, and where in `received` the body is, once its chunks have been joined.
    pub fn finish(self, received: &mut [u8]) -> (Head, Range<usize>) {
        if let Stage::Sized { end } = self.stage {
            return (self.head, self.body_start..end);
        }
        let (mut position, mut end) = (self.body_start, self.body_start);
        while let Some((data, next)) = chunk_at(received, position).ok().flatten().filter(|(data, _)| !data.is_empty())
        {
            received.copy_within(data.clone(), end);
            (position, end) = (next, end + data.len());
        }
        (self.head, self.body_start..end)
    }
}
