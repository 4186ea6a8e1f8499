//! The web server: a fresh request for each one that arrives, answered one at a time.

mod assets;
mod link;
mod listener;

use alloc::boxed::Box;
use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::ptr::NonNull;

use phpr_embed::unstable::http::{Head, Limits, Placement, Progress, Scanner, Status, error_page, media_type};
use phpr_embed::{Engine, Error};

use crate::board::Network;
use crate::machine::{log, with_board};
use crate::single::Global;
use crate::start::{self, Program};
use crate::{files, memory};
use listener::{CONNECTIONS, ConnectionId, Listener, PORT, Reading};

const LONGEST_HEAD: u64 = 8 << 10;
/// A body may take one part of the heap in this many.
const BODY_SHARE: usize = 128;
const SERVER_ERROR: Status = Status(500);

/// Where a script's output goes.
#[derive(Clone, Copy)]
enum Task {
    /// No script is running.
    None,
    Init,
    Request(ConnectionId, Sent),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sent {
    Nothing,
    Head,
    /// The response has no body.
    All,
}

static LISTENER: Global<Option<NonNull<Listener>>> = Global::new(None);
static TASK: Global<Task> = Global::new(Task::None);
static HAS_RUN_INIT: Global<bool> = Global::new(false);
static ANSWERED: Global<u64> = Global::new(0);

/// Call it while allocations are lasting.
pub fn listen(network: &'static mut dyn Network) {
    LISTENER.set(Some(Box::leak(Box::new(Listener::new(network))).into()));
}

/// `action` must not run PHP code.
fn with_listener<T>(action: impl FnOnce(&mut Listener) -> T) -> T {
    // SAFETY: it lasts for ever, and only PHP code could come back here while the borrow is in use.
    action(unsafe { LISTENER.get().expect("the server listens").as_mut() })
}

fn send(id: ConnectionId, bytes: &[u8]) {
    with_listener(|listener| listener.send(id, bytes));
}

fn send_head(head: &[u8], has_body: bool) {
    if let Task::Request(id, Sent::Nothing) = TASK.get() {
        TASK.set(Task::Request(id, if has_body { Sent::Head } else { Sent::All }));
        send(id, head);
    }
}

fn send_output(bytes: &[u8]) {
    match TASK.get() {
        Task::Request(id, Sent::Head) => send(id, bytes),
        Task::Request(..) => {}
        Task::Init | Task::None => with_board(|board| board.write_output(bytes)),
    }
}

/// For a response that no script makes.
fn send_own_head(id: ConnectionId, status: Status, media: &str, length: usize) {
    let (code, reason) = (status.0, status.reason().unwrap_or_default());
    let fields = format!("Connection: close\r\nContent-Type: {media}\r\nContent-Length: {length}\r\n");
    send(id, format!("HTTP/1.1 {code} {reason}\r\n{fields}\r\n").as_bytes());
}

fn refuse(id: ConnectionId, status: Status) {
    let page = error_page(status, b"");
    send_own_head(id, status, "text/html; charset=UTF-8", page.len());
    send(id, page.as_bytes());
}

fn finish(id: ConnectionId) {
    with_listener(|listener| listener.close(id));
    ANSWERED.set(ANSWERED.get() + 1);
}

/// Whether a new engine could carry on, if the present one were given up.
pub fn is_in_script() -> bool {
    !matches!(TASK.get(), Task::None)
}

fn answer(engine: &mut Engine, program: Program, id: ConnectionId, scanner: Scanner) -> Result<(), Status> {
    // From here on, running out of memory costs this request.
    TASK.set(Task::Request(id, Sent::Nothing));
    let (head, body): (Head, Vec<u8>) = with_listener(|listener| {
        let (head, body) = scanner.finish(listener.received(id));
        let body = listener.received(id)[body].into();
        listener.discard_received(id);
        (head, body)
    });
    let path = head.path().ok_or(Status::BAD_REQUEST)?;
    if let Some((real, entry)) = assets::find(&head, &path) {
        let media = media_type(&path).unwrap_or("application/octet-stream");
        send_own_head(id, Status::OK, media, entry.size().unwrap_or(0));
        TASK.set(Task::Request(id, Sent::All));
        if head.method != "HEAD" {
            files::pour(&real, entry, |piece| send(id, piece));
        }
        return Ok(());
    }
    let (script, public) = (program.project.note("script").unwrap_or_default(), assets::folder());
    let script_name = &script[script.iter().rposition(|&byte| byte == b'/').unwrap_or(0)..];
    let (client, address) = with_listener(|listener| (listener.client(id), listener.own_address().to_string()));
    let placement = Placement {
        document_root: if files::find(&public).is_some() { &public } else { files::root() },
        client,
        server_name: &address,
        server_port: PORT,
        script_name,
        script_file: Some(script),
        path_info: match path.strip_prefix(script_name) {
            Some(rest @ ([] | [b'/', ..])) => rest,
            _ if path == b"/" => b"",
            _ => &path,
        },
    };
    let mut request = engine.http_request(head, &placement, body, send_head)?;
    if let Err(Error::Misuse(reason)) = request.run_file(script) {
        log(format_args!("phpr: {reason}"));
        TASK.set(Task::Request(id, Sent::All));
        return Err(SERVER_ERROR);
    }
    Ok(())
}

fn run_init(engine: &mut Engine, script: &[u8]) {
    TASK.set(Task::Init);
    let mut request = engine.command(&[script]);
    let failure = request.run_file(script).err();
    match (failure, request.finish()) {
        (Some(Error::Misuse(reason)), _) => log(format_args!("phpr: the init script failed: {reason}")),
        (_, status @ 1..) => log(format_args!("phpr: the init script failed with status {status}")),
        _ => {}
    }
    TASK.set(Task::None);
}

/// Clears up after a script whose engine was given up.
fn recover() {
    match TASK.replace(Task::None) {
        Task::None => {}
        Task::Init => log(format_args!("phpr: the init script failed")),
        Task::Request(id, sent) => {
            if sent == Sent::Nothing {
                refuse(id, SERVER_ERROR);
            }
            finish(id);
        }
    }
}

/// Moves a connection on, and tells whether that ended its request.
fn attend(engine: &mut Engine, program: Program, id: ConnectionId, scanner: &mut Scanner, limits: &Limits) -> bool {
    let start = with_board(|board| board.uptime());
    let reading = with_listener(|listener| listener.tend(id, start));
    let progress = match reading {
        Reading::Idle => {
            *scanner = Scanner::default();
            return false;
        }
        Reading::NoRoom => Progress::Refused(Status::UNAVAILABLE),
        _ => with_listener(|listener| scanner.advance(listener.received(id), limits)),
    };
    let outcome = match (progress, reading) {
        (Progress::Complete(_), _) => answer(engine, program, id, core::mem::take(scanner)),
        (Progress::Refused(status), _) => Err(status),
        (Progress::Reply(bytes), _) => {
            send(id, &bytes);
            return false;
        }
        (Progress::Incomplete, Reading::Open) => return false,
        (Progress::Incomplete, _) if with_listener(|listener| listener.received(id).is_empty()) => {
            with_listener(|listener| listener.close(id));
            return false;
        }
        (Progress::Incomplete, Reading::TimedOut) => Err(Status::REQUEST_TIMEOUT),
        (Progress::Incomplete, _) => Err(Status::BAD_REQUEST),
    };
    TASK.set(Task::None);
    *scanner = Scanner::default();
    outcome.unwrap_or_else(|status| refuse(id, status));
    finish(id);
    let spent = with_board(|board| board.uptime()) - start;
    with_listener(|listener| listener.extend_deadlines(spent));
    true
}

/// Serves until `--ticks` requests have been answered. It starts afresh whenever an engine has been given up.
pub fn serve(program: Program) -> u8 {
    recover();
    let longest_body = memory::size() / BODY_SHARE;
    let mut engine = program.start_engine(|builder| {
        let builder = builder.sapi_name("cli-server").output(send_output).ini("max_execution_time", "30");
        builder.ini("display_errors", "0").ini("log_errors", "1").ini("post_max_size", &longest_body.to_string())
    });
    if let Some(script) = program.project.note("init").filter(|_| !HAS_RUN_INIT.replace(true)) {
        run_init(&mut engine, script);
    }
    let limits =
        Limits { head: LONGEST_HEAD, body: engine.post_limit().max(longest_body as u64), post: engine.post_limit() };
    let mut scanners: Vec<Scanner> = (0..CONNECTIONS).map(|_| Scanner::default()).collect();
    let last = program.project.number("ticks").unwrap_or(u64::MAX);
    while ANSWERED.get() < last {
        let mut is_busy = with_listener(Listener::poll);
        for (index, scanner) in scanners.iter_mut().enumerate().take_while(|_| ANSWERED.get() < last) {
            is_busy |= attend(&mut engine, program, ConnectionId(index), scanner, &limits);
        }
        // Compiled code is never freed, so a site that keeps making more gets a new engine.
        if memory::used() > memory::size() / 2 {
            start::restart();
        }
        if !is_busy {
            listener::pause();
        }
    }
    with_listener(Listener::drain);
    0
}
