//! Answering an HTTP request from a directory, as `php -S` does.

use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;

use memchr::memrchr;
use phpr_engine::bytecode::IncludeKind;
use phpr_engine::prelude::*;
use phpr_ext_files::bundle::{self, FileKind};
use phpr_request::http::{self, Head, Placement};
use phpr_request::{Body, Status};

use super::exchange::Peer;
use super::{Post, as_path, enter_directory_of, host, status};
use crate::config::{Address, Site};
use crate::log;
use crate::transport::Connection;
use crate::transport::outbox::Tail;

/// The file that a path leads to.
struct Target<'a> {
    /// The document root, and then the name.
    file: Vec<u8>,
    path_info: &'a [u8],
}

impl<'a> Target<'a> {
    /// Drops steps from the end until something exists. A directory stands for its index.
    fn find(root: &[u8], path: &'a [u8]) -> Option<Target<'a>> {
        let mut name = Some(path).filter(|path| path.len() < libc::PATH_MAX as usize)?;
        let (file, kind) = loop {
            let file = [root, name].concat();
            match FileKind::of(&file) {
                Some(kind) => break (file, kind),
                None => name = &name[..memrchr(b'/', name)?],
            }
        };
        let path_info = &path[name.len()..];
        if kind != FileKind::Directory {
            return (kind == FileKind::Regular).then_some(Target { file, path_info });
        }
        let directory = file.strip_suffix(b"/").unwrap_or(&file);
        let mut indexes = [&b"/index.php"[..], b"/index.html"].into_iter().map(|index| [directory, index].concat());
        Some(Target { file: indexes.find(|index| FileKind::of(index) == Some(FileKind::Regular))?, path_info })
    }

    fn is_script(&self) -> bool {
        self.file.last_chunk::<4>().is_some_and(|extension| extension.eq_ignore_ascii_case(b".php"))
    }
}

fn send_file(post: &Post, head: &Head, target: Option<&Target<'_>>) -> std::result::Result<(), Status> {
    if matches!(head.method, "DELETE" | "PUT" | "PATCH") {
        return Err(Status::METHOD_NOT_ALLOWED);
    }
    let path = &target.ok_or(Status::NOT_FOUND)?.file;
    let media = http::media_type(path).map(|media| format!("Content-Type: {media}"));
    let headers = |size: u64| media.iter().cloned().chain([format!("Content-Length: {size}")]).collect::<Vec<_>>();
    fn borrowed(headers: &[String]) -> Vec<&str> {
        headers.iter().map(String::as_str).collect()
    }
    if let Some(contents) = bundle::contents(path) {
        post.exchange.borrow_mut().respond(Status::OK, &borrowed(&headers(contents.len() as u64)), contents);
        return Ok(());
    }
    let file = File::open(as_path(path)).map_err(|_| Status::NOT_FOUND)?;
    let size = file.metadata().map_err(|_| Status::NOT_FOUND)?.len();
    post.exchange.borrow_mut().respond_with_file(&borrowed(&headers(size)), Tail { file, unsent: 0..size });
    Ok(())
}

/// Tells whether a script answered.
fn run_scripts(vm: &mut Vm, post: &Post, site: &Site, script: Option<&[u8]>) -> std::result::Result<bool, Status> {
    let real_path = |vm: &mut Vm, path: &[u8]| vm.host.real_path(path).map_or_else(|| Str::new(path), Str::from);
    let Some(router) = site.router.as_ref().map(|router| real_path(vm, router.as_os_str().as_bytes())) else {
        let script = script.ok_or(Status::NOT_FOUND)?;
        enter_directory_of(script);
        let real = real_path(vm, script);
        return vm.run_main_file(&real).map(|_| true).map_err(|_| Status::FORBIDDEN);
    };
    _ = std::env::set_current_dir(&post.home);
    // Requiring a file that cannot be read gives PHP's error.
    let require =
        |vm: &mut Vm, path: &Str| _ = vm.include(path, IncludeKind::Require).map_err(|_| vm.finish_unwinding());
    match (vm.run_main_file(&router).map(|answer| answer.as_bool() == Some(false)), script) {
        (Ok(false), _) => {}
        (Ok(true), None) => return Ok(false),
        (Ok(true), Some(script)) => {
            enter_directory_of(script);
            require(vm, &script.into());
        }
        (Err(_), _) => require(vm, &router),
    }
    Ok(true)
}

fn route(
    vm: &mut Vm,
    post: &Rc<Post>,
    site: &Site,
    head: &Head,
    client: Option<std::net::SocketAddr>,
    body: Option<Body>,
) -> std::result::Result<(), Status> {
    let (root, path) = (site.document_root.as_os_str().as_bytes(), head.path().ok_or(Status::BAD_REQUEST)?);
    if status::answer_if_asked(post, &path, head.query()) {
        return Ok(());
    }
    let target = Target::find(root, &path);
    let (file, router) =
        (target.as_ref().map(|target| &target.file[..]), site.router.as_ref().map(|path| path.as_os_str().as_bytes()));
    post.note_request(head.method.as_bytes(), &head.target, file.or(router).unwrap_or_default(), body.as_ref());
    let script = file.filter(|_| target.as_ref().is_some_and(Target::is_script));
    if script.is_some() || router.is_some() {
        let (server_name, server_port) = match &post.entrance.address {
            Address::Tcp { host, port } => (host.trim_matches(['[', ']']), *port),
            Address::Unix(_) => ("localhost", 0),
        };
        let placement = Placement {
            document_root: root,
            client,
            server_name,
            server_port,
            script_name: file.map_or(&path[..], |file| &file[root.len()..]),
            script_file: file.or(router),
            path_info: target.as_ref().map_or(&[], |target| target.path_info),
        };
        if post
            .run(vm, head.to_request(&placement, body, host::send_headers), |vm| run_scripts(vm, post, site, script))?
        {
            return Ok(());
        }
    }
    send_file(post, head, target.as_ref())
}

pub fn answer(vm: &mut Vm, post: &Rc<Post>, site: &Site, connection: Connection, head: Head, body: Option<Body>) {
    let (client, head) = (connection.client(), Rc::new(head));
    post.exchange.borrow_mut().begin(connection, Peer::Client(head.clone()), head.method.as_bytes());
    if let Err(status) = route(vm, post, site, &head, client, body) {
        let page = http::error_page(status, &head.target);
        let length = format!("Content-Length: {}", page.len());
        let headers = ["Content-Type: text/html; charset=UTF-8", &length, "Allow: GET, HEAD, POST"];
        let count = if status == Status::METHOD_NOT_ALLOWED { 3 } else { 2 };
        post.exchange.borrow_mut().respond(status, &headers[..count], page.as_bytes());
    }
    if let Some(client) = client.filter(|_| site.logs_requests) {
        let status = post.exchange.borrow().status.0;
        log::line(format_args!("{client} [{status}]: {} {}", head.method, log::printable(&head.target)));
    }
}
