//! `phpinfo` and `phpcredits`.

mod page;

use alloc::format;
use alloc::vec::Vec;

use page::Page;
use phpr_engine::prelude::*;
use phpr_engine::runtime::{VERSION, parse_switch};

use crate::configuration::{PHP_CONFIG_FILE_PATH, Sources, php_ini_loaded_file, php_ini_scanned_files};
use crate::environment::{self, tables_of};

pub const INFO_GENERAL: i64 = 1;
pub const INFO_CREDITS: i64 = 2;
pub const INFO_CONFIGURATION: i64 = 4;
pub const INFO_MODULES: i64 = 8;
pub const INFO_ENVIRONMENT: i64 = 16;
pub const INFO_VARIABLES: i64 = 32;
pub const INFO_LICENSE: i64 = 64;
pub const INFO_ALL: i64 = 0xFFFF_FFFF;
pub const CREDITS_GROUP: i64 = 1;
pub const CREDITS_GENERAL: i64 = 2;
pub const CREDITS_SAPI: i64 = 4;
pub const CREDITS_MODULES: i64 = 8;
pub const CREDITS_DOCS: i64 = 16;
pub const CREDITS_FULLPAGE: i64 = 32;
pub const CREDITS_QA: i64 = 64;
pub const CREDITS_ALL: i64 = 0xFFFF_FFFF;

/// The settings that are shown as `On` or `Off`.
const SWITCHES: &str = "allow_url_fopen allow_url_include auto_globals_jit display_startup_errors enable_dl \
    enable_post_data_reading expose_php fatal_error_backtraces file_uploads html_errors ignore_repeated_errors \
    ignore_repeated_source ignore_user_abort implicit_flush log_errors mail.add_x_header mail.mixed_lf_and_crlf \
    register_argc_argv report_memleaks report_zend_debug short_open_tag xmlrpc_errors zend.detect_unicode \
    zend.enable_gc zend.exception_ignore_args zend.multibyte zend.signal_check mbstring.encoding_translation \
    mbstring.strict_detection pcre.jit phar.readonly phar.require_hash session.auto_start session.cookie_httponly \
    session.cookie_partitioned session.cookie_secure session.lazy_write session.upload_progress.cleanup \
    session.upload_progress.enabled session.use_cookies session.use_only_cookies session.use_strict_mode \
    session.use_trans_sid assert.active assert.bail assert.exception assert.warning auto_detect_line_endings \
    zlib.output_compression";

fn shown(name: &str, value: Option<Str>) -> Str {
    let value = value.unwrap_or_default();
    match (name, &value.to_lowercase()[..]) {
        ("display_errors", b"stderr" | b"2") => "STDERR".into(),
        ("display_errors", word) => if word == b"stdout" || parse_switch(word) { "STDOUT" } else { "Off" }.into(),
        _ if SWITCHES.split(' ').any(|switch| switch == name) => if parse_switch(&value) { "On" } else { "Off" }.into(),
        (_, b"") => "no value".into(),
        _ => value,
    }
}

fn add_extension(vm: &mut Vm, page: &mut Page, name: &str) {
    page.heading(name);
    let facts = tables_of(vm, name.as_bytes()).find_map(|table| table.info).map(|rows| rows(vm));
    page.table(&[], |page| match (facts, name) {
        (Some(facts), _) => facts.iter().for_each(|(label, value)| page.row(&[label.as_bytes(), value])),
        (None, "Core") => page.row(&["PHP Version", VERSION]),
        (None, _) => page.row(&[format!("{name} support").as_str(), "enabled"]),
    });
    let tables = tables_of(vm, name.as_bytes());
    let mut names: Vec<&str> = tables.flat_map(|table| table.ini).map(|&(name, _)| name).collect();
    names.sort_by_key(|name| name.to_ascii_lowercase());
    if !names.is_empty() {
        page.table(&["Directive", "Local Value", "Master Value"], |page| {
            for setting in names.iter().filter_map(|name| vm.setting(name.as_bytes())) {
                let name = setting.name;
                page.row(&[name.into(), shown(name, setting.value), shown(name, setting.initial)]);
            }
        });
    }
}

/// Prints an extension's part of `phpinfo`, and tells whether there is such an extension.
pub fn print_extension(vm: &mut Vm, name: &[u8]) -> bool {
    let (mut page, Some(table)) = (Page::new(vm), tables_of(vm, name).next()) else { return false };
    add_extension(vm, &mut page, table.name);
    page.print(vm);
    true
}

/// What a function of another crate returns, as text; nothing if this build lacks it.
fn answer_of(vm: &mut Vm, function: &str) -> Result<Str> {
    if vm.find_function(function.as_bytes()).is_none() {
        return Ok(Str::empty());
    }
    let answer = vm.call_on_behalf(function, &[])?;
    let Some(list) = answer.as_array() else { return vm.to_str(&answer) };
    Ok(list.values().filter_map(|name| Some(&name.as_str()?[..])).collect::<Vec<_>>().join(&b", "[..]).into())
}

fn add_general(vm: &mut Vm, page: &mut Page) -> Result {
    let or_none = |text: Option<Str>| text.unwrap_or("(none)".into());
    let interface = match vm.host.name() {
        "cli" => "Command Line Interface",
        "cli-server" => "Built-in HTTP server",
        other => other,
    };
    let has_network = vm.find_function(b"stream_socket_client").is_some();
    // Tools read these rows by name. There is no interface for C extensions, so its version is zero.
    let rows: [(&str, Str); 23] = [
        ("System", answer_of(vm, "php_uname")?),
        ("Build Date", environment::build_date()),
        ("Configure Command", "cargo build".into()),
        ("Server API", interface.into()),
        ("Virtual Directory Support", "disabled".into()),
        ("Configuration File (php.ini) Path", PHP_CONFIG_FILE_PATH.into()),
        ("Loaded Configuration File", or_none(php_ini_loaded_file(vm))),
        ("Scan this dir for additional .ini files", or_none(vm.worker_state::<Sources>().scan_path.clone())),
        ("Additional .ini files parsed", or_none(php_ini_scanned_files(vm))),
        ("PHP API", "0".into()),
        ("PHP Extension", "0".into()),
        ("Zend Extension", "0".into()),
        ("Zend Extension Build", "API0,NTS".into()),
        ("PHP Extension Build", "API0,NTS".into()),
        ("PHP Integer Size", "64 bits".into()),
        ("Debug Build", "no".into()),
        ("Thread Safety", "disabled".into()),
        ("Zend Signal Handling", "disabled".into()),
        ("Zend Memory Manager", "disabled".into()),
        ("Zend Multibyte Support", "enabled".into()),
        ("Zend Max Execution Timers", "disabled".into()),
        ("IPv6 Support", if has_network { "enabled" } else { "disabled" }.into()),
        ("DTrace Support", "disabled".into()),
    ];
    let streams = [
        ("Registered PHP Streams", answer_of(vm, "stream_get_wrappers")?),
        ("Registered Stream Socket Transports", answer_of(vm, "stream_get_transports")?),
        ("Registered Stream Filters", answer_of(vm, "stream_get_filters")?),
    ];
    page.paragraph(&format!("PHP Version => {VERSION}"));
    for table in [&rows[..], &streams] {
        page.table(&[], |page| table.iter().for_each(|(name, value)| page.row(&[name.as_bytes(), value])));
    }
    page.heading(concat!("This is phpr ", env!("CARGO_PKG_VERSION"), ", an independent implementation of PHP."));
    Ok(())
}

fn add_variables(vm: &mut Vm, page: &mut Page) -> Result {
    let mut rows = Vec::new();
    for name in ["_REQUEST", "_GET", "_POST", "_FILES", "_COOKIE", "_SERVER", "_ENV"] {
        let variables = vm.global(&name.into()).or_else(|| (name == "_ENV").then(|| vm.environment().into()));
        for (key, value) in &variables.and_then(|all| all.target().as_array().cloned()).unwrap_or_default() {
            let value = vm.call_on_behalf("print_r", &[value.copied(), Value::TRUE])?;
            rows.push([
                Str::concat(&[b"$", name.as_bytes(), b"['", &vm.to_str(&key.to_value())?, b"']"]),
                vm.to_str(&value)?,
            ]);
        }
    }
    page.heading("PHP Variables");
    page.table(&["Variable", "Value"], |page| rows.iter().for_each(|row| page.row(row)));
    Ok(())
}

fn add_credits(page: &mut Page, flags: i64) {
    const OURS: &str = "The authors of phpr";
    const THEIRS: &str = "See https://www.php.net/credits.php";
    page.paragraph("PHP Credits");
    let sections = [
        (CREDITS_GROUP, "PHP Group", THEIRS),
        (CREDITS_GENERAL, "Language Design & Concept", THEIRS),
        (CREDITS_SAPI, "SAPI Modules", OURS),
        (CREDITS_MODULES, "Module Authors", OURS),
        (CREDITS_DOCS, "PHP Documentation", THEIRS),
        (CREDITS_QA, "PHP Quality Assurance Team", THEIRS),
    ];
    for (_, title, who) in sections.into_iter().filter(|(flag, ..)| flags & flag != 0) {
        page.table(&[title], |page| page.row(&[who]));
    }
}

#[php_function(returns = "true")]
fn phpinfo(
    vm: &mut Vm,
    #[default(INFO_ALL)]
    #[constant("INFO_ALL")]
    flags: i64,
) -> Result<bool> {
    let (mut page, wants) = (Page::new(vm), |part| flags & part != 0);
    page.title("phpinfo()");
    if wants(INFO_GENERAL) {
        add_general(vm, &mut page)?;
    }
    if wants(INFO_CONFIGURATION) {
        page.rule();
        page.heading("Configuration");
        if !wants(INFO_MODULES) {
            add_extension(vm, &mut page, "Core");
        }
    }
    if wants(INFO_MODULES) {
        let mut names: Vec<&str> = vm.extensions.iter().map(|table| table.name).collect();
        names.sort_by_key(|name| name.to_ascii_lowercase());
        names.dedup();
        names.into_iter().for_each(|name| add_extension(vm, &mut page, name));
        page.heading("Additional Modules");
        page.table(&["Module Name"], |_| ());
    }
    if wants(INFO_ENVIRONMENT) {
        page.heading("Environment");
        page.table(&["Variable", "Value"], |page| {
            for (name, value) in &*environment::variables(vm) {
                page.row(&[&name.to_value(), value].map(|text| ops::to_str(text, &mut Vec::new())));
            }
        });
    }
    if wants(INFO_VARIABLES) {
        add_variables(vm, &mut page)?;
    }
    if wants(INFO_CREDITS) {
        page.rule();
        add_credits(&mut page, CREDITS_ALL);
    }
    if wants(INFO_LICENSE) {
        page.heading("PHP License");
        page.paragraph(concat!("phpr holds none of PHP's code. Its own licence is ", env!("CARGO_PKG_LICENSE"), "."));
    }
    page.end();
    page.print(vm);
    Ok(true)
}

#[php_function(returns = "true")]
fn phpcredits(
    vm: &mut Vm,
    #[default(CREDITS_ALL)]
    #[constant("CREDITS_ALL")]
    flags: i64,
) -> bool {
    let mut page = Page::new(vm);
    add_credits(&mut page, flags);
    page.print(vm);
    true
}
