//! Memory for code: one bounded file, mapped once to be written and once to be run, never both at one address.

use std::ptr;

use phpr_engine::func::NativeEntry;

pub struct Arena {
    writable: *mut u8,
    executable: *mut u8,
    size: usize,
    used: usize,
}

impl Arena {
    /// `None` where the system forbids executable memory.
    #[cfg(target_os = "linux")]
    pub fn new(size: usize) -> Option<Arena> {
        // SAFETY: fresh mappings of a private file, which stay for the life of the process.
        unsafe {
            // A file that outgrows `ulimit -f` ends the process with a signal, even one that is only in memory.
            let mut largest_file = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            libc::getrlimit(libc::RLIMIT_FSIZE, &mut largest_file);
            let size = size.min(usize::try_from(largest_file.rlim_cur).unwrap_or(usize::MAX));
            let file = libc::memfd_create(c"phpr-traces".as_ptr(), libc::MFD_CLOEXEC);
            let map = |protection| {
                let mapping = libc::mmap(ptr::null_mut(), size, protection, libc::MAP_SHARED, file, 0);
                (mapping != libc::MAP_FAILED).then_some(mapping.cast::<u8>())
            };
            let views = (file >= 0 && libc::ftruncate(file, size as libc::off_t) == 0)
                .then(|| map(libc::PROT_READ | libc::PROT_WRITE).zip(map(libc::PROT_READ | libc::PROT_EXEC)));
            libc::close(file);
            views.flatten().map(|(writable, executable)| Arena { writable, executable, size, used: 0 })
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn new(_size: usize) -> Option<Arena> {
        None
    }

    /// As `new`, but with no file behind it: `perf` looks up names in its map only for such memory.
    pub fn anonymous(size: usize) -> Option<Arena> {
        #[cfg(target_os = "linux")]
        // SAFETY: a fresh mapping, and a second view of it, which stay for the life of the process.
        unsafe {
            let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
            let writable = libc::mmap(ptr::null_mut(), size, protection, flags, -1, 0);
            // Either call fails if the one before it has.
            let executable = libc::mremap(writable, 0, size, libc::MREMAP_MAYMOVE);
            if libc::mprotect(executable, size, libc::PROT_READ | libc::PROT_EXEC) == 0 {
                return Some(Arena { writable: writable.cast(), executable: executable.cast(), size, used: 0 });
            }
        }
        Arena::new(size)
    }

    /// The address at which the code runs.
    pub fn start(&self) -> usize {
        self.executable.addr()
    }

    /// Copies position-independent code in; `None` when the arena is full.
    ///
    /// # Safety
    /// `code` must be a function with the signature of a [`NativeEntry`].
    pub unsafe fn install(&mut self, code: &[u8]) -> Option<NativeEntry> {
        let start = self.used.next_multiple_of(64);
        self.used = Some(start + code.len()).filter(|&end| end <= self.size)?;
        ptr::copy_nonoverlapping(code.as_ptr(), self.writable.add(start), code.len());
        let entry = self.executable.add(start);
        #[cfg(not(target_arch = "x86_64"))]
        {
            unsafe extern "C" {
                fn __clear_cache(start: *mut u8, end: *mut u8);
            }
            __clear_cache(entry, entry.add(code.len()));
        }
        Some(std::mem::transmute::<*mut u8, NativeEntry>(entry))
    }
}
