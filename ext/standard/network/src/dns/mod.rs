//! Looking up DNS records.

pub mod record;
mod resolver;

use phpr_engine::prelude::*;
use phpr_ext_files::system::refuse_nul;
use record::{DNS_ALL, DNS_ANY, KINDS, Record, Reply, TypeCode};
use resolver::{Miss, Resolver};

#[php_function]
fn dns_check_record(vm: &mut Vm, hostname: &[u8], #[default("MX")] r#type: &[u8]) -> Result<bool> {
    refuse_nul(vm, 1, hostname)?;
    if hostname.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    let kind = KINDS.iter().find(|kind| kind.name != "HINFO" && kind.name.as_bytes().eq_ignore_ascii_case(r#type));
    let kind = kind.ok_or_else(|| vm.argument_error(2, "must be a valid DNS record type"))?;
    Ok(Resolver::configured(vm).search(vm, hostname, kind.code).is_ok())
}

fn described<'a>(records: &'a [Record<'_>], code: TypeCode, raw: bool) -> impl Iterator<Item = Array> + 'a {
    let wanted = records.iter().filter(move |record| code == TypeCode::ANY || record.code == code);
    wanted.filter_map(move |record| record.describe(raw))
}

#[php_function]
fn dns_get_mx(vm: &mut Vm, hostname: &[u8], hosts: &Ref, weights: Option<&Ref>) -> Result<bool> {
    refuse_nul(vm, 1, hostname)?;
    let message = Resolver::configured(vm).search(vm, hostname, TypeCode::MX).unwrap_or_default();
    let answers = Reply::parse(&message).map_or(Vec::new(), |reply| reply.answers);
    let records: Vec<Array> = described(&answers, TypeCode::MX, false).collect();
    let column = |name| Array::from_iter(records.iter().filter_map(|record| record.get_named(name).cloned())).into();
    vm.assign_reference(hosts, column("target"))?;
    weights.map(|weights| vm.assign_reference(weights, column("pri"))).transpose()?;
    Ok(!records.is_empty())
}

#[php_function]
fn dns_get_record(
    vm: &mut Vm,
    hostname: &[u8],
    #[default(DNS_ANY)]
    #[constant("DNS_ANY")]
    r#type: i64,
    authoritative_name_servers: Option<&Ref>,
    additional_records: Option<&Ref>,
    #[default(false)] raw: bool,
) -> Result<OrFalse<Array>> {
    refuse_nul(vm, 1, hostname)?;
    let codes = match (raw, u16::try_from(r#type)) {
        (true, Ok(code @ 1..)) => vec![TypeCode(code)],
        (true, _) => return Err(vm.argument_error(2, "must be between 1 and 65535 when argument #5 ($raw) is true")),
        _ if r#type & !DNS_ALL != 0 && r#type != DNS_ANY => {
            return Err(vm.argument_error(2, "must be a DNS_* constant"));
        }
        _ => KINDS.iter().filter(|kind| r#type & kind.mask != 0).map(|kind| kind.code).collect(),
    };
    let (resolver, mut failure) = (Resolver::configured(vm), None);
    let [mut answers, mut authorities, mut additions]: [Array; 3] = Default::default();
    for code in codes {
        match resolver.search(vm, hostname, code).as_deref().map(Reply::parse) {
            Ok(Some(reply)) => {
                described(&reply.answers, code, raw).for_each(|record| answers.push(record));
                described(&reply.authorities, TypeCode::ANY, raw).for_each(|record| authorities.push(record));
                described(&reply.additions, TypeCode::ANY, raw).for_each(|record| additions.push(record));
            }
            Ok(None) => failure = Some("Unable to parse DNS data received"),
            Err(Miss::NoSuchRecord) => {}
            Err(Miss::Temporary) => failure = Some("A temporary server error occurred."),
            Err(Miss::Permanent) => failure = Some("An unexpected server failure occurred."),
        }
        if let Some(failure) = failure {
            vm.function_warning(failure);
            break;
        }
    }
    authoritative_name_servers.map(|list| vm.assign_reference(list, authorities.into())).transpose()?;
    additional_records.map(|list| vm.assign_reference(list, additions.into())).transpose()?;
    Ok(failure.is_none().then_some(answers))
}
