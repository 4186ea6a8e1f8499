//! Answering a web server's FastCGI request.

use std::rc::Rc;

use memchr::{memchr, memmem, memrchr};
use phpr_engine::prelude::*;
use phpr_ext_files::bundle::FileKind;
use phpr_request::{Body, Origin, Pairs, Request, Status};

use super::exchange::{Peer, dispose_of};
use super::{Post, as_path, enter_directory_of, host, settings, status};
use crate::log::printable;
use crate::transport::Connection;
use crate::transport::fastcgi::Message;

/// The file that the web server asks for.
fn requested_file(variables: &Pairs) -> &[u8] {
    let file = variables.get("SCRIPT_FILENAME").or_else(|| variables.get("PATH_TRANSLATED")).unwrap_or_default();
    // Apache's proxy puts its own target in front, and the query behind.
    let Some(proxied) = file.strip_prefix(b"proxy:fcgi://").or_else(|| file.strip_prefix(b"proxy:balancer://")) else {
        return file;
    };
    let path = &proxied[memchr(b'/', proxied).unwrap_or(proxied.len())..];
    &path[..memchr(b'?', path).unwrap_or(path.len())]
}

/// Whether `..` leads from inside the document root to outside it. A link that does so is the owner's choice.
fn climbs_out(vm: &mut Vm, variables: &Pairs, file: &[u8], real: &[u8]) -> bool {
    let root = variables.get("DOCUMENT_ROOT").filter(|root| !root.is_empty());
    let Some((root, inside)) = root.and_then(|root| Some((root, file.strip_prefix(root)?))) else { return false };
    memmem::find(inside, b"../").is_some()
        && vm.host.real_path(root).is_none_or(|root| !as_path(real).starts_with(as_path(&root)))
}

/// The script as it was named and as it really is. What follows a file in the name becomes `PATH_INFO`.
fn find_script(vm: &mut Vm, post: &Post, variables: &mut Pairs) -> std::result::Result<(Vec<u8>, Str), Status> {
    let requested = requested_file(variables).to_vec();
    let mut file = &requested[..];
    if file.len() > libc::PATH_MAX as usize || file.contains(&0) {
        return Err(Status::NOT_FOUND);
    }
    let real = loop {
        match vm.host.real_path(file) {
            Some(real) if file.len() == requested.len() || FileKind::of(&real) == Some(FileKind::Regular) => {
                break real;
            }
            Some(_) => return Err(Status::NOT_FOUND),
            None => file = &file[..memrchr(b'/', file).filter(|&slash| slash > 0).ok_or(Status::NOT_FOUND)?],
        }
    };
    let extensions = &post.pool().script_extensions;
    let is_script = extensions.is_empty() || extensions.iter().any(|extension| file.ends_with(extension.as_bytes()));
    if !is_script || climbs_out(vm, variables, file, &real) {
        return Err(Status::FORBIDDEN);
    }
    if let path_info @ [_, ..] = &requested[file.len()..] {
        let name = variables.get("SCRIPT_NAME").and_then(|name| name.strip_suffix(path_info)).map(<[u8]>::to_vec);
        name.into_iter().for_each(|name| variables.push("SCRIPT_NAME", name));
        variables.push("PATH_INFO", path_info);
    }
    if variables.get("SCRIPT_FILENAME") != Some(file) {
        variables.push("SCRIPT_FILENAME", file);
    }
    Ok((file.to_vec(), real.into()))
}

fn run_script(
    vm: &mut Vm,
    post: &Rc<Post>,
    mut variables: Pairs,
    body: Option<Body>,
) -> std::result::Result<(), Status> {
    let (file, real) = find_script(vm, post, &mut variables)?;
    let own_path = ["SCRIPT_NAME", "PATH_INFO"].map(|name| variables.get(name).unwrap_or_default()).concat();
    variables.push("FCGI_ROLE", "RESPONDER");
    variables.push("PHP_SELF", own_path);
    settings::apply_request(vm, post, &variables, &file);
    enter_directory_of(&file);
    let origin = Origin::Gateway { environment: post.environment.clone() };
    let request = Request { variables, origin, body, send_headers: host::send_headers };
    post.run(vm, request, |vm| vm.run_main_file(&real).map(drop).map_err(|_| Status::FORBIDDEN))
}

pub fn answer(vm: &mut Vm, post: &Rc<Post>, mut connection: Connection, message: Message, body: Option<Body>) {
    let (begun, variables) = match message {
        Message::Request(begun, variables) => (begun, variables),
        Message::Answered { answer, keeps_connection } => {
            _ = connection.outbox.push(&[&answer]);
            let kept = dispose_of(&post.entrance, connection, keeps_connection);
            return kept.into_iter().for_each(|connection| post.entrance.park(connection));
        }
    };
    let [method, target, name, query] = ["REQUEST_METHOD", "REQUEST_URI", "SCRIPT_NAME", "QUERY_STRING"]
        .map(|name| variables.get(name).unwrap_or_default());
    post.exchange.borrow_mut().begin(connection, Peer::Gateway(begun), method);
    post.note_request(method, target, requested_file(&variables), body.as_ref());
    if status::answer_if_asked(post, name, query) {
        return;
    }
    let Err(status) = run_script(vm, post, variables, body) else { return };
    let mut exchange = post.exchange.borrow_mut();
    // People search for php-fpm's words.
    let page = match status {
        Status::NOT_FOUND => {
            exchange.log(b"Primary script unknown");
            "File not found.\n".into()
        }
        Status::FORBIDDEN => {
            exchange.log(
                format!("Access to the script '{}' has been denied", printable(&post.seat().script.get())).as_bytes(),
            );
            "Access denied.\n".into()
        }
        _ => phpr_request::http::error_page(status, b""),
    };
    exchange.respond(status, &["Content-type: text/html; charset=UTF-8"], page.as_bytes());
}
