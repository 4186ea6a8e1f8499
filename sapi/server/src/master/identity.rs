//! Whom a pool's processes run as, and with what environment.

use std::ffi::CString;

use nix::errno::Errno;
use nix::unistd::{Gid, Group, Uid, User, geteuid, setgid, setuid};

use crate::config::Pool;
use crate::log;

pub struct SocketAccess {
    pub owner: Option<u32>,
    pub group: Option<u32>,
    pub mode: u32,
}

/// Looked up in the master, so that a wrong name is told before anything starts.
pub struct Identity {
    user: Option<Uid>,
    group: Option<Gid>,
    account: Option<User>,
    pub socket: SocketAccess,
}

fn find_user(name: &str) -> Result<(Uid, Option<User>), String> {
    match name.parse().map(Uid::from_raw) {
        Ok(id) => Ok((id, User::from_uid(id).ok().flatten())),
        Err(_) => {
            let user = User::from_name(name).ok().flatten().ok_or_else(|| format!("there is no user \"{name}\""))?;
            Ok((user.uid, Some(user)))
        }
    }
}

fn find_group(name: &str) -> Result<Gid, String> {
    let id = name.parse().map(Gid::from_raw).ok().or_else(|| Some(Group::from_name(name).ok()??.gid));
    id.ok_or_else(|| format!("there is no group \"{name}\""))
}

impl Identity {
    pub fn of(pool: &Pool) -> Result<Identity, String> {
        let socket = SocketAccess {
            owner: pool.socket_owner.as_deref().map(find_user).transpose()?.map(|(id, _)| id.as_raw()),
            group: pool.socket_group.as_deref().map(find_group).transpose()?.map(Gid::as_raw),
            mode: pool.socket_mode.unwrap_or(0o660),
        };
        let named = pool.user.as_deref().map(find_user).transpose()?;
        let group = pool.group.as_deref().map(find_group).transpose()?;
        let is_root = geteuid().is_root();
        if !is_root && named.as_ref().is_some_and(|(id, _)| *id != geteuid()) {
            log::line(format_args!(
                "[pool {}] user and group have no effect, because phpr is not run as root",
                pool.name
            ));
        }
        let Some((user, account)) = named.filter(|_| is_root) else {
            let (group, account) = (group.filter(|_| is_root), User::from_uid(geteuid()).ok().flatten());
            return Ok(Identity { user: None, group, account, socket });
        };
        let group =
            group.or(account.as_ref().map(|account| account.gid)).ok_or("a user with no account needs a group")?;
        Ok(Identity { user: Some(user), group: Some(group), account, socket })
    }

    /// # Safety
    /// The process must have no other thread.
    pub unsafe fn assume(&self, pool: &Pool) -> Result<(), String> {
        let cannot = |error| format!("cannot change user or group: {}", log::reason(error));
        if let Some(group) = self.group {
            let account = self.account.as_ref().filter(|_| self.user.is_some());
            let status = match account.and_then(|account| CString::new(&account.name[..]).ok()) {
                Some(name) => libc::initgroups(name.as_ptr(), group.as_raw() as _),
                None => libc::setgroups(0, std::ptr::null()),
            };
            Errno::result(status).and_then(|_| setgid(group)).map_err(cannot)?;
        }
        self.user.map_or(Ok(()), setuid).map_err(cannot)?;
        if pool.clears_environment {
            // A name with an equals sign cannot be removed, nor looked up.
            let names =
                std::env::vars_os().map(|(name, _)| name).filter(|name| !name.as_encoded_bytes().contains(&b'='));
            names.for_each(|name| std::env::remove_var(name));
        }
        if let Some(account) = self.account.as_ref().filter(|_| pool.clears_environment || self.user.is_some()) {
            std::env::set_var("USER", &account.name);
            std::env::set_var("HOME", &account.dir);
        }
        pool.environment.iter().for_each(|(name, value)| std::env::set_var(name, value));
        let Some(directory) = &pool.directory else { return Ok(()) };
        std::env::set_current_dir(directory)
            .map_err(|error| format!("cannot enter {}: {}", directory.display(), log::reason(error)))
    }
}
