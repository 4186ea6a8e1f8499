//! The machine's network interfaces.

use phpr_engine::prelude::*;

use crate::address::inet_ntop;

/// # Safety
/// `address` is null, or as long as its family implies.
unsafe fn text_of(address: *const libc::sockaddr) -> Option<String> {
    match address.as_ref()?.sa_family.into() {
        libc::AF_INET => inet_ntop(&address.cast::<libc::sockaddr_in>().read_unaligned().sin_addr.s_addr.to_ne_bytes()),
        libc::AF_INET6 => inet_ntop(&address.cast::<libc::sockaddr_in6>().read_unaligned().sin6_addr.s6_addr),
        _ => None,
    }
}

/// # Safety
/// `entry` is from `getifaddrs`.
unsafe fn describe(entry: &libc::ifaddrs) -> Array {
    #[cfg(target_os = "linux")]
    let far_end = entry.ifa_ifu;
    #[cfg(not(target_os = "linux"))]
    let far_end = entry.ifa_dstaddr;
    let far_end_if = |flag: i32| if entry.ifa_flags & flag as u32 != 0 { far_end } else { std::ptr::null_mut() };
    let mut description = Array::new();
    description.set_named("flags", i64::from(entry.ifa_flags));
    if let Some(address) = entry.ifa_addr.as_ref() {
        description.set_named("family", i64::from(address.sa_family));
    }
    let addresses = [
        ("address", entry.ifa_addr),
        ("netmask", entry.ifa_netmask),
        ("broadcast", far_end_if(libc::IFF_BROADCAST)),
        ("ptp", far_end_if(libc::IFF_POINTOPOINT)),
    ];
    for (name, address) in addresses {
        if let Some(text) = text_of(address) {
            description.set_named(name, text);
        }
    }
    description
}

#[php_function]
fn net_get_interfaces(vm: &mut Vm) -> OrFalse<Array> {
    let mut list = std::ptr::null_mut();
    // SAFETY: the call only sets `list`.
    if unsafe { libc::getifaddrs(&mut list) } != 0 {
        let error = nix::errno::Errno::last();
        vm.warning(format_args!("getifaddrs() failed {}: {}", error as i32, error.desc()));
        return None;
    }
    let mut by_name = phpr_engine::NameTable::<(Array, bool)>::default();
    // SAFETY: the entries stay valid until the list is freed, once, after their last use.
    unsafe {
        for entry in std::iter::successors(list.as_ref(), |entry| entry.ifa_next.as_ref()) {
            let is_up = entry.ifa_flags & libc::IFF_UP as u32 != 0;
            let name = crate::databases::copy_of(entry.ifa_name);
            by_name.entry(name).or_insert((Array::new(), is_up)).0.push(describe(entry));
        }
        libc::freeifaddrs(list);
    }
    let mut interfaces = Array::new();
    for (name, (unicast, is_up)) in by_name {
        let mut interface = Array::new();
        interface.set_named("unicast", unicast);
        interface.set_named("up", is_up);
        interfaces.set(KeyRef::normalized(&name), interface);
    }
    Some(interfaces)
}
