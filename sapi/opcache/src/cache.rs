//! One worker's view of the cache.
//!
//! A script is looked for in the worker's own table, in shared memory, in the file cache, and only then compiled. The
//! worker keeps a decoded script for as long as the file's text is the same, whatever becomes of the shared entry, so
//! eviction and resetting cost it a reading of the file, and none of its linked classes or traces.

use std::cell::{Cell, RefCell};

use hashbrown::HashMap;
use phpr_engine::bytecode::image::{Image, ImageWriter};
use phpr_engine::bytecode::{Script, script_listing};
use phpr_engine::prelude::*;
use phpr_engine::runtime::ScriptCache;

use crate::file_cache::FileCache;
use crate::origin::{Origin, TextDigest};
use crate::preload::Preloading;
use crate::settings::{self, Policy};
use crate::shared::{Shared, Ticket};

const DUMP_BEFORE_OPTIMIZER: i64 = 0x10000;
const DUMP_AFTER_OPTIMIZER: i64 = 0x20000;
const MOST_ALIASES: usize = 1 << 16;
/// About how many times larger than its image a script is once it is decoded, linked and has run.
const EXPANSION: usize = 10;

#[derive(Clone, Copy)]
struct Loaded {
    script: &'static Script,
    image: Image<'static>,
    text: TextDigest,
    ticket: Option<Ticket>,
}

impl Loaded {
    fn valid_ticket(&self) -> Option<Ticket> {
        self.ticket.filter(Ticket::is_valid)
    }

    fn hit(&self) -> Option<Hit> {
        Some(Hit { script: self.script, ticket: self.valid_ticket()? })
    }
}

/// A script of this worker, with its entry in shared memory.
#[derive(Clone, Copy)]
struct Hit {
    script: &'static Script,
    ticket: Ticket,
}

/// What an absolute path, as a script wrote it, last led to.
struct Alias {
    real_path: Box<[u8]>,
    checked_at: u64,
    hit: Cell<Option<Hit>>,
}

/// Bytes of images, against a limit.
struct Tally {
    bytes: Cell<usize>,
    limit: usize,
}

impl Tally {
    fn new(limit: usize) -> Tally {
        Tally { bytes: Cell::new(0), limit }
    }

    /// Tells whether that has passed the limit.
    fn add(&self, image: Image<'_>) -> bool {
        self.bytes.update(|bytes| bytes + image.as_bytes().len());
        self.bytes.get() > self.limit
    }
}

pub struct Opcache {
    /// `None` under `opcache.file_cache_only`.
    pub shared: Option<Shared>,
    pub file_cache: Option<FileCache>,
    pub start_time: u64,
    /// What the cached scripts were compiled under.
    short_open_tag: bool,
    loaded: RefCell<HashMap<Box<[u8]>, Loaded>>,
    aliases: RefCell<HashMap<Box<[u8]>, Alias>>,
    /// Where the latest alias led, which is the script that is asked for next.
    latest: Cell<Option<Hit>>,
    restarts_seen: Cell<u64>,
    pub preloading: RefCell<Preloading>,
    most_loaded: usize,
    loaded_since_sweep: Tally,
    retired: Tally,
}

fn seconds(vm: &mut Vm) -> u64 {
    vm.host.now().as_secs()
}

fn compile(vm: &mut Vm, path: &Str, text: &[u8]) -> Option<Vec<u8>> {
    let mut script = vm.compile_for_image(text, path).ok()?;
    let dump = |vm: &mut Vm, stage: i64, script: &Script| {
        if vm.ini_int("opcache.opt_debug_level") & stage != 0 {
            vm.host.write_error(script_listing(script, |function| function.code.clone()).as_bytes());
        }
    };
    dump(vm, DUMP_BEFORE_OPTIMIZER, &script);
    if vm.ini_int("opcache.optimization_level") != 0 {
        phpr_opt::optimize_script(&mut script);
    }
    dump(vm, DUMP_AFTER_OPTIMIZER, &script);
    let mut writer = ImageWriter::default();
    writer.add_script(&script);
    writer.finish().ok()
}

impl Opcache {
    pub fn new(vm: &mut Vm, shared: Option<Shared>, file_cache: Option<FileCache>) -> Opcache {
        Opcache {
            shared,
            file_cache,
            start_time: seconds(vm),
            short_open_tag: vm.ini_bool("short_open_tag"),
            loaded: RefCell::default(),
            aliases: RefCell::default(),
            latest: Cell::new(None),
            restarts_seen: Cell::new(0),
            preloading: RefCell::default(),
            most_loaded: 2 * settings::slot_count(vm),
            loaded_since_sweep: Tally::new(2 * settings::memory(vm)),
            retired: Tally::new(settings::memory(vm) / 100 * vm.ini_int("opcache.max_wasted_percentage") as usize),
        }
    }

    fn policy(&self, vm: &mut Vm) -> Option<Policy> {
        let policy = Policy::of(vm);
        (policy.is_enabled && !policy.is_multibyte && policy.short_open_tag == self.short_open_tag).then_some(policy)
    }

    fn loaded(&self, path: &[u8]) -> Option<Loaded> {
        self.loaded.borrow().get(path).copied()
    }

    /// The worker's script for this text, which is decoded from `image` unless it has it already.
    fn adopt(&self, path: &[u8], text: TextDigest, image: impl FnOnce() -> Option<Vec<u8>>) -> Option<Loaded> {
        if let Some(same) = self.loaded(path).filter(|loaded| loaded.text == text) {
            return Some(same);
        }
        let image = Image::open(Box::leak(image()?.into_boxed_slice())).ok()?;
        let script = phpr_engine::value::heap::lastingly(|| Some(&*Box::leak(Box::new(image.script(path).ok()??))))?;
        Some(Loaded { script, image, text, ticket: None })
    }

    /// A worker cannot free code that has been linked, so it counts it, and asks to be replaced when there is too much.
    fn retire(&self, vm: &mut Vm, loaded: &Loaded) {
        let is_too_much = self.retired.add(loaded.image);
        vm.retire_script(
            loaded.script,
            if is_too_much { usize::MAX } else { loaded.image.as_bytes().len() * EXPANSION },
        );
    }

    fn keep(&self, vm: &mut Vm, path: &[u8], loaded: Loaded) -> &'static Script {
        self.preloading.borrow_mut().note(loaded.script, loaded.image);
        let mut all = self.loaded.borrow_mut();
        match all.insert(path.into(), loaded) {
            Some(old) if old.text != loaded.text => self.retire(vm, &old),
            None if self.loaded_since_sweep.add(loaded.image) || all.len() > self.most_loaded => {
                self.loaded_since_sweep.bytes.set(0);
                let evicted = all.extract_if(|name, other| other.valid_ticket().is_none() && **name != *path);
                evicted.for_each(|(_, old)| self.retire(vm, &old));
            }
            _ => {}
        }
        loaded.script
    }

    /// Looks at the file, and drops the entry if the file has changed.
    pub fn revalidate(&self, path: &[u8], ticket: Ticket, now: u64) -> Option<()> {
        let (shared, known) = (self.shared.as_ref()?, ticket.slot.origin());
        match known.confirm(path) {
            Some(origin) if origin.stamp == known.stamp && origin.modified == known.modified => {}
            Some(origin) => shared.lock()?.confirm(ticket, origin),
            None => {
                shared.lock().filter(|_| ticket.is_valid())?.remove(path);
                return None;
            }
        }
        ticket.slot.checked_at.set(now);
        Some(())
    }

    pub fn fresh_entry(&self, path: &[u8], policy: Policy, now: u64) -> Option<Ticket> {
        let ticket = self.shared.as_ref()?.lock()?.find(path)?;
        if policy.is_due(ticket.slot.checked_at.get(), now) {
            self.revalidate(path, ticket, now)?;
        }
        Some(ticket)
    }

    fn hit_in_worker(&self, path: &Str, policy: Policy, now: u64) -> Option<&'static Script> {
        let latest = self.latest.get().filter(|hit| hit.script.main.file.is_same(path) && hit.ticket.is_valid());
        let Hit { script, ticket } = latest.or_else(|| self.loaded(path)?.hit())?;
        if policy.is_due(ticket.slot.checked_at.get(), now) {
            self.revalidate(path, ticket, now)?;
        }
        self.shared.as_ref()?.count_hit(ticket.slot, now);
        Some(script)
    }

    fn hit_in_shared_memory(&self, vm: &mut Vm, path: &[u8], policy: Policy, now: u64) -> Option<&'static Script> {
        let (shared, ticket) = (self.shared.as_ref()?, self.fresh_entry(path, policy, now)?);
        let table = shared.lock().filter(|_| ticket.is_valid())?;
        let loaded = self.adopt(path, ticket.slot.origin().text, move || Some(table.image_of(ticket.slot)))?;
        shared.count_hit(ticket.slot, now);
        Some(self.keep(vm, path, Loaded { ticket: Some(ticket), ..loaded }))
    }

    pub fn read_file_cache(&self, path: &[u8], policy: Policy) -> Option<(Origin, Vec<u8>)> {
        let (origin, image) = self.file_cache.as_ref()?.read(path)?;
        Some((if policy.revalidation_period.is_some() { origin.confirm(path)? } else { origin }, image))
    }

    fn load_source(&self, vm: &mut Vm, path: &Str, now: u64) -> Option<(Origin, Loaded)> {
        let (origin, text) = Origin::read(path)?;
        let (protection, largest) = (vm.ini_int("opcache.file_update_protection"), vm.ini_int("opcache.max_file_size"));
        let may_be_half_written = protection > 0 && origin.modified.saturating_add(protection as u64) > now;
        let is_unfit = may_be_half_written || (1..text.len() as i64).contains(&largest);
        if is_unfit && !self.preloading.borrow().is_running() {
            return None;
        }
        let loaded = self.adopt(path, origin.text, || compile(vm, path, &text))?;
        self.file_cache.iter().for_each(|files| files.write(path, origin, loaded.image));
        Some((origin, loaded))
    }

    #[inline(never)]
    fn miss_in_worker(&self, vm: &mut Vm, path: &Str, policy: Policy, now: u64) -> Option<&'static Script> {
        // Whoever gets here first compiles, and the others then find its work.
        let _claim = self.shared.as_ref().and_then(|shared| shared.claim(path));
        if let Some(script) = self.hit_in_shared_memory(vm, path, policy, now) {
            return Some(script);
        }
        let stored = self.read_file_cache(path, policy);
        let stored = stored.and_then(|(origin, image)| Some((origin, self.adopt(path, origin.text, || Some(image))?)));
        if let Some(statistics) = self.shared.as_ref().map(Shared::statistics) {
            if stored.is_some() { &statistics.hits } else { &statistics.misses }.add(1);
        }
        let (origin, loaded) = stored.or_else(|| self.load_source(vm, path, now))?;
        let table = self.shared.as_ref().and_then(Shared::lock);
        let ticket = table.and_then(|table| table.insert(path, loaded.image.as_bytes(), origin, now));
        Some(self.keep(vm, path, Loaded { ticket, ..loaded }))
    }

    /// A reset is how a deployment says that its links have changed.
    fn notice_resets(&self, vm: &mut Vm, shared: &Shared) {
        let restarts = shared.statistics().manual_restarts.get();
        if self.restarts_seen.replace(restarts) != restarts {
            self.aliases.borrow_mut().clear();
            vm.host.forget_real_paths();
        }
    }

    fn recall_alias(&self, path: &[u8], policy: Policy, now: u64) -> Option<Str> {
        let aliases = self.aliases.borrow();
        let alias = aliases.get(path).filter(|alias| !policy.is_due(alias.checked_at, now))?;
        let hit = alias.hit.get().filter(|hit| hit.ticket.is_valid()).or_else(|| self.loaded(&alias.real_path)?.hit());
        alias.hit.set(hit);
        self.latest.set(hit);
        Some(hit?.script.main.file.clone())
    }
}

impl ScriptCache for Opcache {
    fn real_path(&self, vm: &mut Vm, path: &[u8]) -> Option<Str> {
        let shared = self.shared.as_ref().filter(|_| path.starts_with(b"/"));
        let Some((shared, policy)) = shared.zip(self.policy(vm)) else { return vm.real_path(path) };
        let now = seconds(vm);
        self.notice_resets(vm, shared);
        if let Some(real_path) = self.recall_alias(path, policy, now) {
            return Some(real_path);
        }
        let is_cached_for_good =
            || policy.revalidation_period.is_none() && self.fresh_entry(path, policy, now).is_some();
        let real_path = vm.host.real_path(path).or_else(|| is_cached_for_good().then(|| path.to_vec()))?;
        let mut aliases = self.aliases.borrow_mut();
        if aliases.len() == MOST_ALIASES {
            aliases.clear();
        }
        aliases.insert(path.into(), Alias { real_path: real_path[..].into(), checked_at: now, hit: Cell::new(None) });
        Some(real_path.into())
    }

    fn script(&self, vm: &mut Vm, real_path: &Str) -> Option<&'static Script> {
        // A miss leaves the refusal to whatever opens the file.
        if !phpr_ext_files::basedir::allows_quietly(vm, real_path) {
            return None;
        }
        if let Some(script) = self.preloading.borrow().script(real_path) {
            self.shared.iter().for_each(|shared| _ = shared.statistics().hits.add(1));
            return Some(script);
        }
        let (policy, now) = (self.policy(vm)?, seconds(vm));
        self.hit_in_worker(real_path, policy, now).or_else(|| self.miss_in_worker(vm, real_path, policy, now))
    }
}
