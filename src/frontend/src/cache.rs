//! A size-bounded store on disk.
//!
//! An entry appears by a rename and carries a checksum, so a kill, a second run or damage can only cause a miss.
//! Failing to write is not an error either.

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

pub type Digest = [u8; blake3::OUT_LEN];

/// For the entries, and as much again for the large files.
const LIMIT_BYTES: u64 = 1 << 30;
const LONGEST_WRITE: Duration = Duration::from_secs(600);
const LARGE_FILES: &str = "large";
/// Each has an equal part of the limit, so that a run only lists those that it wrote to.
const SHARDS: u8 = 32;

pub fn digest(bytes: &[u8]) -> Digest {
    blake3::hash(bytes).into()
}

pub fn digest_of(value: &impl Serialize) -> Digest {
    digest(&postcard::to_stdvec(value).expect("every sequence has a known length"))
}

pub fn key(parts: &impl std::fmt::Debug) -> Digest {
    digest(format!("{} {parts:?}", crate::protocol::FINGERPRINT).as_bytes())
}

fn digest_of_file(file: &Path) -> Option<Digest> {
    Some(blake3::Hasher::new().update_reader(File::open(file).ok()?).ok()?.finalize().into())
}

fn touch(entry: &Path) {
    File::open(entry).and_then(|file| file.set_modified(SystemTime::now())).ok();
}

pub struct Cache {
    folder: Option<PathBuf>,
    shard_bytes: u64,
    written: Mutex<BTreeSet<PathBuf>>,
}

impl Cache {
    pub fn new(folder: Option<&Path>) -> Cache {
        let folder = folder.map(|folder| folder.join("entries"));
        Cache { folder, shard_bytes: LIMIT_BYTES / u64::from(SHARDS), written: Mutex::default() }
    }

    pub fn is_on(&self) -> bool {
        self.folder.is_some()
    }

    fn path(&self, key: Digest) -> Option<PathBuf> {
        let shard = self.folder.as_ref()?.join(format!("shard-{}", key[0] % SHARDS));
        Some(shard.join(blake3::Hash::from(key).to_hex().as_str()))
    }

    pub fn get<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        let path = self.path(key)?;
        let bytes = fs::read(&path).ok()?;
        let (_, contents) = bytes.split_first_chunk().filter(|(checksum, contents)| **checksum == digest(contents))?;
        touch(&path);
        postcard::from_bytes(contents).ok()
    }

    pub fn put(&self, key: Digest, value: &impl Serialize) {
        if let Some(path) = self.path(key)
            && let Ok(contents) = postcard::to_stdvec(value)
        {
            self.create(&path, |file| file.write_all(&digest(&contents)).and_then(|()| file.write_all(&contents))).ok();
        }
    }

    fn create<T>(&self, path: &Path, fill: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<()> {
        let folder = path.with_file_name("");
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        fill(file.as_file_mut())?;
        file.persist(path)?;
        self.written.lock().unwrap().insert(folder);
        Ok(())
    }

    fn large_path(&self, contents: Digest) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(LARGE_FILES).join(blake3::Hash::from(contents).to_hex().as_str()))
    }

    /// Keeps a copy of a file that another program will read. It is named for its contents, so it never changes.
    pub(crate) fn put_file(&self, file: &Path) -> Option<Digest> {
        let contents = self.is_on().then(|| digest_of_file(file))??;
        self.create(&self.large_path(contents)?, |copy| io::copy(&mut File::open(file)?, copy)).ok()?;
        Some(contents)
    }

    pub(crate) fn get_file(&self, contents: Digest) -> Option<PathBuf> {
        let path = self.large_path(contents).filter(|path| digest_of_file(path) == Some(contents))?;
        touch(&path);
        std::path::absolute(path).ok()
    }

    /// Removes what was used longest ago, and with it the leavings of killed runs.
    fn prune(&self, shard: &Path) -> io::Result<()> {
        let describe = |entry: fs::DirEntry| {
            let file = entry.metadata().ok()?;
            Some((file.modified().ok()?, file.len(), entry.path()))
        };

        let (mut total, limit) = (0, if shard.ends_with(LARGE_FILES) { LIMIT_BYTES } else { self.shard_bytes });
        for (used, bytes, path) in fs::read_dir(shard)?.flatten().filter_map(describe).sorted().rev() {
            total += bytes;
            let is_unfinished = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            if total > limit || is_unfinished && used.elapsed().is_ok_and(|age| age > LONGEST_WRITE) {
                fs::remove_file(path).ok();
            }
        }
        Ok(())
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        for shard in self.written.lock().iter().flat_map(|written| written.iter()) {
            self.prune(shard).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(Some(folder.path()));
        cache.put(key(&1), &"value");
        assert_eq!(cache.get::<String>(key(&1)).unwrap(), "value");
        let path = cache.path(key(&1)).unwrap();
        let mut bytes = fs::read(&path).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(path, bytes).unwrap();
        assert_eq!(cache.get::<String>(key(&1)), None);
    }

    #[test]
    fn what_a_killed_run_was_writing_goes_in_time() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(Some(folder.path()));
        cache.put(key(&1), &"value");
        let [old, recent] = [".tmpOld", ".tmpRecent"].map(|name| cache.path(key(&1)).unwrap().with_file_name(name));
        File::create(&old).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        File::create(&recent).unwrap();
        drop(cache);
        assert_eq!([old.exists(), recent.exists()], [false, true]);
    }

    #[test]
    fn the_entries_used_longest_ago_go_first() {
        let folder = tempfile::tempdir().unwrap();
        let mut cache = Cache::new(Some(folder.path()));
        cache.shard_bytes = 2500;
        let keys = [0, 1, 2].map(|n| [n * SHARDS; 32]);
        for (key, seconds) in keys.into_iter().zip(1..) {
            cache.put(key, &vec![0u8; 1000]);
            let file = File::open(cache.path(key).unwrap()).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
        }
        cache.get::<Vec<u8>>(keys[0]).unwrap();
        drop(cache);
        let cache = Cache::new(Some(folder.path()));
        assert_eq!(keys.map(|key| cache.get::<Vec<u8>>(key).is_some()), [true, false, true]);
    }
}
