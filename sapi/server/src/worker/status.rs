//! The ping and status pages, with php-fpm's fields.

use std::fmt::Write;
use std::sync::atomic::Ordering::Relaxed;

use phpr_engine::prelude::*;
use phpr_request::Status;

use super::Post;
use crate::config::Manager;
use crate::scoreboard::Seat;
use crate::{clock, log};

enum Field {
    Number(u64),
    /// Seconds since the Unix epoch.
    Time(i64),
    Text(String),
}

use Field::{Number, Text, Time};

type Fields = Vec<(&'static str, Field)>;

/// The Prometheus names of the pool's fields, and their kinds.
const METRICS: &[(&str, &str, &str)] = &[
    ("start since", "start_since", "counter"),
    ("accepted conn", "accepted_connections", "counter"),
    ("listen queue", "listen_queue", "gauge"),
    ("max listen queue", "max_listen_queue", "counter"),
    ("listen queue len", "listen_queue_length", "gauge"),
    ("idle processes", "idle_processes", "gauge"),
    ("active processes", "active_processes", "gauge"),
    ("total processes", "total_processes", "gauge"),
    ("max active processes", "max_active_processes", "counter"),
    ("max children reached", "max_children_reached", "counter"),
    ("memory peak", "memory_peak", "gauge"),
];

fn start_fields(started: i64) -> [(&'static str, Field); 2] {
    [("start time", Time(started)), ("start since", Number((clock::unix_seconds() - started).max(0) as u64))]
}

fn pool_fields(post: &Post) -> Fields {
    let (board, totals) = (&post.crew.board, post.crew.board.totals());
    let manager = match post.pool().manager {
        Manager::Static => "static",
        Manager::Dynamic => "dynamic",
        Manager::OnDemand => "ondemand",
    };
    let (queued, most_queued) = post.entrance.listen_queue();
    totals.longest_queue.raise_to(queued);
    let (active, all) =
        board.occupied().fold((0, 0), |(active, all), seat| (active + u64::from(seat.is_serving()), all + 1));
    let mut fields = vec![("pool", Text(post.pool().name.clone())), ("process manager", Text(manager.into()))];
    fields.extend(start_fields(board.started));
    let counts = [
        ("accepted conn", totals.requests.get()),
        ("listen queue", queued),
        ("max listen queue", totals.longest_queue.get()),
        ("listen queue len", most_queued),
        ("idle processes", all - active),
        ("active processes", active),
        ("total processes", all),
        ("max active processes", totals.most_active.get()),
        ("max children reached", totals.times_full.get()),
        // Monitors expect the field. There is no slow log, so no request is ever counted in it.
        ("slow requests", 0),
        ("memory peak", totals.peak_memory.get()),
    ];
    fields.extend(counts.map(|(name, count)| (name, Number(count))));
    fields
}

fn worker_fields(seat: &Seat) -> Fields {
    let text = |bytes: Vec<u8>| Text(if bytes.is_empty() { "-".into() } else { log::printable(&bytes) });
    let running = seat.request_started.get().map(|started| clock::monotonic().saturating_sub(started));
    let state = if running.is_some() { "Running" } else { "Idle" };
    let mut fields = vec![("pid", Number(seat.process.get())), ("state", Text(state.into()))];
    fields.extend(start_fields(seat.started.load(Relaxed)));
    fields.extend([
        ("requests", Number(seat.requests.get())),
        ("request duration", Number(running.or(seat.last_duration.get()).unwrap_or_default().as_micros() as u64)),
        ("request method", text(seat.method.get())),
        ("request uri", text(seat.target.get())),
        ("content length", Number(seat.content_length.get())),
        ("script", text(seat.script.get())),
        ("last request memory", Number(seat.last_memory.get())),
    ]);
    fields
}

pub fn as_array(post: &Post) -> Array {
    let convert = |fields: Fields| {
        let mut array = Array::new();
        for (name, field) in fields {
            let value = match field {
                Number(number) => Value::int(number as i64),
                Time(seconds) => Value::int(seconds),
                Text(text) => text.into(),
            };
            array.set_named(&name.replace("content", "request").replace(' ', "-"), value);
        }
        array
    };
    let mut status = convert(pool_fields(post));
    status.set_named("procs", post.crew.board.occupied().map(worker_fields).map(convert).collect::<Array>());
    status
}

impl Field {
    fn plain(&self) -> String {
        match self {
            Number(number) => number.to_string(),
            Time(seconds) => clock::local_time(*seconds, c"%d/%b/%Y:%H:%M:%S %z"),
            Text(text) => text.clone(),
        }
    }

    fn markup(&self) -> String {
        self.plain().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    }
}

fn as_text(fields: &Fields) -> String {
    fields.iter().map(|(name, field)| format!("{:<22}{}\n", format!("{name}:"), field.plain())).collect()
}

/// Without the braces.
fn as_json(fields: &Fields) -> String {
    let member = |(name, field): &(&str, Field)| match field {
        Number(number) => format!("\"{name}\":{number}"),
        Time(seconds) => format!("\"{name}\":{seconds}"),
        Text(text) => format!("\"{name}\":\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
    };
    fields.iter().map(member).collect::<Vec<_>>().join(",")
}

fn as_xml(fields: &Fields) -> String {
    let element = |(name, field): &(&str, Field)| {
        let content = if let Time(seconds) = field { seconds.to_string() } else { field.markup() };
        format!("<{0}>{content}</{0}>\n", name.replace(' ', "-"))
    };
    fields.iter().map(element).collect()
}

fn as_html(fields: &Fields) -> String {
    let rows: String =
        fields.iter().map(|(name, field)| format!("<tr><th>{name}</th><td>{}</td></tr>\n", field.markup())).collect();
    format!("<table>\n{rows}</table>\n")
}

fn as_metrics(fields: &Fields) -> String {
    let mut text = String::from("# TYPE phpfpm_up gauge\nphpfpm_up 1\n");
    for (name, field) in fields {
        if let Some((_, metric, kind)) = METRICS.iter().find(|(known, ..)| known == name) {
            _ = writeln!(text, "# TYPE phpfpm_{metric} {kind}\nphpfpm_{metric} {}", field.plain());
        }
    }
    text + "# EOF\n"
}

/// The media type and the page.
fn page(post: &Post, query: &[u8]) -> (&'static str, String) {
    let asks = |word: &str| {
        query.split(|&byte| byte == b'&').any(|pair| pair.split(|&byte| byte == b'=').next() == Some(word.as_bytes()))
    };
    let (pool, is_full) = (pool_fields(post), asks("full"));
    let workers: Vec<_> = post.crew.board.occupied().filter(|_| is_full).map(worker_fields).collect();
    let each = |show: &dyn Fn(&Fields) -> String| workers.iter().map(show).collect::<Vec<_>>();
    let if_full = |text: String| if is_full { text } else { String::new() };
    if asks("json") {
        let list = each(&|fields| format!("{{{}}}", as_json(fields))).join(",");
        ("application/json", format!("{{{}{}}}", as_json(&pool), if_full(format!(",\"processes\":[{list}]"))))
    } else if asks("xml") {
        let list = each(&|fields| format!("<process>\n{}</process>\n", as_xml(fields))).concat();
        let list = if_full(format!("<processes>\n{list}</processes>\n"));
        ("text/xml", format!("<?xml version=\"1.0\" ?>\n<status>\n{}{list}</status>\n", as_xml(&pool)))
    } else if asks("html") {
        (
            "text/html;charset=UTF-8",
            format!("<!doctype html><title>Pool status</title>\n{}{}", as_html(&pool), each(&as_html).concat()),
        )
    } else if asks("openmetrics") {
        ("application/openmetrics-text; version=1.0.0; charset=utf-8", as_metrics(&pool))
    } else {
        let list = each(&|fields| format!("\n{}\n{}", "*".repeat(24), as_text(fields))).concat();
        ("text/plain;charset=UTF-8", as_text(&pool) + &list)
    }
}

/// Tells whether `path` is that of one of the two pages.
pub fn answer_if_asked(post: &Post, path: &[u8], query: &[u8]) -> bool {
    let is_asked = |page: &Option<String>| page.as_ref().is_some_and(|page| page.as_bytes() == path);
    let (media, text) = match post.pool() {
        pool if is_asked(&pool.ping_path) => ("text/plain;charset=UTF-8", pool.ping_response.clone()),
        pool if is_asked(&pool.status_path) => page(post, query),
        _ => return false,
    };
    let headers = [&format!("Content-type: {media}"), "Cache-Control: no-cache, no-store, must-revalidate, max-age=0"];
    post.exchange.borrow_mut().respond(Status::OK, &headers, text.as_bytes());
    true
}
