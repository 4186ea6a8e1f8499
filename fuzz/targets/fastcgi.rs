//! The outcome must not depend on how the bytes were cut up on their way.

#![no_main]

#[allow(dead_code)]
#[path = "../../sapi/server/src/transport/fastcgi.rs"]
mod fastcgi;

use phpr_request::{Limits, Progress};

/// There is no separate limit for a POST, for which the scanner would look at the file system.
const LIMITS: Limits = Limits { head: 1024, body: 2048, post: u64::MAX };

fn scan(input: &[u8], step: usize) -> (Progress, Vec<u8>) {
    let mut scanner = fastcgi::Scanner::default();
    let mut ends = (0..input.len()).step_by(step).chain([input.len()]);
    let progress =
        ends.find_map(|end| Some(scanner.advance(&input[..end], &LIMITS)).filter(|it| *it != Progress::Incomplete));
    let Some(complete @ Progress::Complete(_)) = progress else {
        return (progress.unwrap_or(Progress::Incomplete), scanner.whole_answer(b"refused"));
    };
    let mut received = input.to_vec();
    let (_, body) = scanner.finish(&mut received);
    (complete, received[body].to_vec())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| assert_eq!(scan(input, 3), scan(input, usize::MAX)));
