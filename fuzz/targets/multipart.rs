//! A whole HTTP request, so the head, chunks, queries and cookies are covered along with multipart bodies.

#![no_main]

use phpr_embed::unstable::http::{Limits, Placement, Progress, Scanner};

const LIMITS: Limits = Limits { head: 4096, body: 1 << 16, post: 1 << 16 };
const PLACEMENT: Placement = Placement {
    document_root: b"/",
    client: None,
    server_name: "localhost",
    server_port: 80,
    script_name: b"/index.php",
    script_file: None,
    path_info: b"",
};

/// A head without a length gets the right one, since few mutations of a body would keep it right.
fn with_length(input: &[u8]) -> Vec<u8> {
    let find = |text: &[u8]| input.windows(text.len()).position(|window| window == text);
    let Some(end) = find(b"\r\n\r\n").filter(|_| find(b"-Length").or(find(b"chunked")).is_none()) else {
        return input.to_vec();
    };
    [&input[..end], format!("\r\nContent-Length: {}", input.len() - end - 4).as_bytes(), &input[end..]].concat()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut received, mut scanner) = (with_length(input), Scanner::default());
    let Progress::Complete(_) = scanner.advance(&received, &LIMITS) else { return };
    let (head, body) = scanner.finish(&mut received);
    _ = head.path();
    phpr_fuzz::with_engine(|engine| {
        if let Ok(mut request) = engine.http_request(head, &PLACEMENT, received[body].to_vec(), |_, _| ()) {
            request.eval("print_r([$_FILES, $_REQUEST, $_SERVER]);").unwrap();
        }
    });
});
