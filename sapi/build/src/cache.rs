//! What the last build of a program made, by a digest of what it was made from. The cache is itself an image, and one
//! that cannot be opened counts as empty.

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use phpr_engine::Vm;
use phpr_engine::bytecode::image::{Image, ImageWriter, Kind};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::paths::bytes_of;
use crate::{Plan, Result, executable, parallel};

#[derive(Clone, Copy)]
pub struct Key([u8; 16]);

pub struct Cache {
    file: Option<PathBuf>,
    compiler_identity: u64,
    last: Option<Image<'static>>,
    /// Only what this build used, so that the cache does not grow.
    next: ImageWriter,
}

fn file_for(plan: &Plan) -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let root = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")))?;
    Some(root.join(format!("phpr/builds/{:016x}", xxh3_64(bytes_of(&plan.mains[0].canonicalize().ok()?)))))
}

impl Cache {
    pub fn open(vm: &mut Vm, plan: &Plan) -> Cache {
        let identity = phpr_opcache::compiler_identity(vm);
        let file = file_for(plan).filter(|_| plan.uses_cache && identity.is_some());
        let last = file.as_ref().and_then(|file| Image::open(fs::read(file).ok()?.leak()).ok());
        Cache { file, compiler_identity: identity.unwrap_or_default(), last, next: ImageWriter::default() }
    }

    pub fn key(&self, inputs: &[&[u8]]) -> Key {
        let mut digest = Xxh3::with_seed(self.compiler_identity);
        for input in inputs {
            digest.update(&input.len().to_le_bytes());
            digest.update(input);
        }
        Key(digest.digest128().to_le_bytes())
    }

    /// The result for each item, and how many of them `make` had to make.
    pub fn complete<T>(
        &mut self,
        items: &mut [(Key, T)],
        jobs: NonZeroUsize,
        mut make: impl FnMut(&mut T) -> Vec<u8>,
    ) -> Result<(Vec<&'static [u8]>, usize)> {
        let last = self.last;
        let known = |key: &Key| last?.get(Kind::Note, &key.0);
        let mut missing: Vec<_> = items.iter_mut().filter(|(key, _)| known(key).is_none()).collect();
        let made = parallel::map(&mut missing, jobs, |(_, item)| make(item)).map_err(|error| error.to_string())?;
        let (count, mut made) = (made.len(), made.into_iter());
        let result = |(key, _): &(Key, T)| {
            let bytes = known(key).unwrap_or_else(|| made.next().unwrap_or_default().leak());
            self.next.add(Kind::Note, &key.0, bytes);
            bytes
        };
        Ok((items.iter().map(result).collect(), count))
    }

    /// A failure only makes the next build slower.
    pub fn save(&self) {
        if let (Some(file), Ok(bytes)) = (&self.file, self.next.finish()) {
            _ = file.parent().map(fs::create_dir_all);
            _ = executable::replace(file, 0o600, &[&bytes]);
        }
    }
}
