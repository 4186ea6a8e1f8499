//! The output handler that adds variables to a page's links and forms.

use alloc::vec::Vec;
use core::mem;

use phpr_engine::prelude::*;
use phpr_engine::runtime::{Layer, LayerFlags, Phase};

use super::{Url, rawurlencode};
use crate::html::escaped;

/// Each has its own variables, settings and output layer.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// `output_add_rewrite_var`.
    Output,
    /// `session.use_trans_sid`.
    Session,
}

#[derive(Default)]
struct Rewriter {
    variables: Vec<(Str, Str)>,
    is_started: bool,
    /// A tag whose end has not been written yet.
    held: Vec<u8>,
}

#[derive(Default)]
struct Rewriters([Rewriter; 2]);

fn rewriter(vm: &mut Vm, purpose: Purpose) -> &mut Rewriter {
    &mut vm.state::<Rewriters>().0[purpose as usize]
}

struct Rules {
    /// `tag=attribute` and host names: in lower case, between commas.
    tags: Str,
    hosts: Str,
    own_host: Option<Str>,
    separator: Str,
    query: Vec<u8>,
    inputs: StrBuf,
}

fn span(text: &[u8], accepts: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| accepts(byte)).count()
}

fn is_web(url: &Url<'_>) -> bool {
    url.scheme.is_none_or(|scheme| scheme.eq_ignore_ascii_case(b"http") || scheme.eq_ignore_ascii_case(b"https"))
}

impl Rules {
    fn of(vm: &mut Vm, purpose: Purpose) -> Rules {
        let names = match purpose {
            Purpose::Output => ["url_rewriter.tags", "url_rewriter.hosts"],
            Purpose::Session => ["session.trans_sid_tags", "session.trans_sid_hosts"],
        };
        let [tags, hosts] = names.map(|name| vm.ini(name).unwrap_or_default().to_lowercase());
        let separator = vm.ini("arg_separator.output").unwrap_or_default();
        let (mut pairs, mut inputs) = (Vec::new(), StrBuf::new());
        for (name, value) in rewriter(vm, purpose).variables.clone() {
            pairs.push([&rawurlencode(&name)[..], b"=", &rawurlencode(&value)].concat());
            let (name, value) = (escaped(vm, &name), escaped(vm, &value));
            inputs.append(Str::concat(&[
                br#"<input type="hidden" name=""#,
                &name,
                br#"" value=""#,
                &value,
                br#"" />"#,
            ]));
        }
        let host_of = |server: Value| {
            let host = server.as_array()?.get_named("HTTP_HOST")?.target().as_str()?;
            host.split(|&byte| byte == b':').next().map(Str::new)
        };
        let own_host = vm.global(&static_str!("_SERVER")).and_then(host_of);
        Rules { tags, hosts, own_host, query: pairs.join(&separator[..]), separator, inputs }
    }

    fn attribute_of(&self, tag: &[u8]) -> Option<&[u8]> {
        let tag = tag.to_ascii_lowercase();
        self.tags.split(|&byte| byte == b',').find_map(|entry| entry.strip_prefix(&tag[..])?.strip_prefix(b"="))
    }

    fn lists(&self, host: &[u8]) -> bool {
        self.hosts.split(|&byte| byte == b',').any(|listed| listed.eq_ignore_ascii_case(host))
    }

    fn accepts_form(&self, action: &[u8]) -> bool {
        let is_own =
            |host| self.hosts.is_empty() && self.own_host.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(host));
        Url::parse(action)
            .is_some_and(|url| is_web(&url) && url.host.is_none_or(|host| is_own(host) || self.lists(host)))
    }

    fn append_link(&self, page: &mut StrBuf, link: &[u8]) {
        let wanted =
            |url: &Url<'_>| is_web(url) && !link.starts_with(b"#") && url.host.is_none_or(|host| self.lists(host));
        let Some(url) = Url::parse(link).filter(wanted) else { return page.append(link) };
        let (address, fragment) = link.split_at(span(link, |byte| byte != b'#'));
        page.append(address);
        page.append(match url.query {
            None if url.path.is_none() && fragment.is_empty() => &b"/?"[..],
            None => b"?",
            Some([]) => b"",
            Some(_) => &self.separator[..],
        });
        page.append(&self.query);
        page.append(fragment);
    }

    /// Given the text after a `<`, the rewritten tag and its length as given; `None` if more text is needed.
    fn tag(&self, text: &[u8]) -> Option<(StrBuf, usize)> {
        let mut at = span(text, |byte| byte.is_ascii_alphabetic() || byte == b':');
        let (name, mut tag, mut copied, mut action) = (&text[..at], StrBuf::new(), 0, &[][..]);
        text.get(at)?;
        let Some(wanted) = self.attribute_of(name) else { return Some((tag, 0)) };
        loop {
            at += span(&text[at..], |byte| byte.is_ascii_whitespace() || byte == 0x0B);
            let closer = match text[at..] {
                [] | [b'/'] => return None,
                [b'>', ..] => 1,
                [b'/', b'>', ..] => 2,
                [first, ..] if first.is_ascii_alphabetic() => 0,
                _ => return Some((tag, copied)),
            };
            if closer > 0 {
                tag.append(&text[copied..at + closer]);
                if name.eq_ignore_ascii_case(b"form") && self.accepts_form(action) {
                    tag.append(&self.inputs[..]);
                }
                return Some((tag, at + closer));
            }
            let attribute = &text[at..][..span(&text[at..], |byte| byte.is_ascii_alphabetic() || byte == b'-')];
            at += attribute.len() + span(&text[at + attribute.len()..], |byte| byte == b' ');
            if *text.get(at)? != b'=' {
                continue;
            }
            at += 1 + span(&text[at + 1..], |byte| byte == b' ');
            let quote = Some(*text.get(at)?).filter(|byte| b"\"'".contains(byte));
            let start = at + usize::from(quote.is_some());
            let is_inside = |byte: u8| byte != b'>' && quote.map_or(!byte.is_ascii_whitespace(), |quote| byte != quote);
            let end = start + span(&text[start..], is_inside);
            let follower = *text.get(end)?;
            if quote.map_or(end == start, |quote| follower != quote) {
                continue;
            }
            if attribute.eq_ignore_ascii_case(b"action") {
                action = &text[start..end];
            }
            if attribute.eq_ignore_ascii_case(wanted) {
                tag.append(&text[copied..start]);
                self.append_link(&mut tag, &text[start..end]);
                copied = end;
            }
            at = end + usize::from(quote.is_some());
        }
    }
}

fn rewrite(vm: &mut Vm, purpose: Purpose, output: &[u8], phase: i64) -> StrBuf {
    let (mut page, mut text) = (StrBuf::new(), mem::take(&mut rewriter(vm, purpose).held));
    text.extend_from_slice(output);
    let (rules, mut rest) = (Rules::of(vm, purpose), &text[..]);
    while let Some(start) = memchr::memchr(b'<', rest).filter(|_| !rules.query.is_empty()) {
        page.append(rest.split_off(..start).unwrap_or_default());
        let Some((tag, length)) = rules.tag(&rest[1..]) else {
            if !Phase::from_bits_truncate(phase).intersects(Phase::FINAL | Phase::FLUSH) {
                rewriter(vm, purpose).held = mem::take(&mut rest).to_vec();
            }
            break;
        };
        page.push(b'<');
        page.append(&tag[..]);
        rest = &rest[1 + length..];
    }
    page.append(rest);
    page
}

/// Scripts cannot name it; it only gives the layers something to call.
struct UrlRewriter;

#[php_class(final)]
impl UrlRewriter {
    fn output(vm: &mut Vm, output: &[u8], phase: i64) -> StrBuf {
        rewrite(vm, Purpose::Output, output, phase)
    }

    fn session(vm: &mut Vm, output: &[u8], phase: i64) -> StrBuf {
        rewrite(vm, Purpose::Session, output, phase)
    }
}

/// Starts the purpose's output layer the first time.
pub fn add_variable(vm: &mut Vm, purpose: Purpose, name: &Str, value: &Str) -> Result {
    rewriter(vm, purpose).variables.push((name.clone(), value.clone()));
    if mem::replace(&mut rewriter(vm, purpose).is_started, true) {
        return Ok(());
    }
    let method = vm.builtin_class(UrlRewriter::CLASS).method(&["output", "session"][purpose as usize].into());
    let handler = method.map(|method| Callable::new(method, Value::NULL));
    vm.push_output_layer(Layer { name: "URL-Rewriter".into(), handler, ..Layer::plain(0, LayerFlags::STANDARD) })
}

pub fn remove_variables(vm: &mut Vm, purpose: Purpose) {
    rewriter(vm, purpose).variables.clear();
}

#[php_function]
fn output_add_rewrite_var(vm: &mut Vm, name: &Str, value: &Str) -> Result<bool> {
    add_variable(vm, Purpose::Output, name, value).map(|()| true)
}

#[php_function]
fn output_reset_rewrite_vars(vm: &mut Vm) -> bool {
    remove_variables(vm, Purpose::Output);
    true
}

pub const SESSION_TAGS: &str = "a=href,area=href,frame=src,form=";

/// The settings for sessions are deprecated, unless they are left as they were.
pub fn accepts_session_setting(vm: &mut Vm, name: &str, value: &Str, default: &str) -> bool {
    if *value != default {
        vm.function_deprecated(format_args!("Usage of {name} INI setting is deprecated"));
    }
    true
}
