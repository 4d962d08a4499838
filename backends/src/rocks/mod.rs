//! The RocksDB database that holds the embedded log and inbox.

mod janitor;
mod scrubber;
mod wal;

use std::path::Path;
use std::sync::Arc;

use janitor::Janitor;
use rocksdb::{
    BlockBasedOptions, Cache, ColumnFamily, ColumnFamilyDescriptor, DB, DBCompactionStyle, DBCompressionType,
    FlushOptions, IterateBounds, IteratorMode, LogLevel, MergeOperands, Options, ReadOptions, SliceTransform,
    WriteBatch, WriteOptions,
};
pub(crate) use scrubber::scrub_after;
use teahouse_chat::model::LogKey;
use teahouse_chat::{Error, Result};

/// Small, because inserts into a small skip list are quicker, and so is the replay after a crash.
const MEMTABLE_BYTES: usize = 16 << 20;
/// Labels are small and fall anywhere in their skip list, so it has to fit the processor's cache.
const LABEL_MEMTABLE_BYTES: usize = 4 << 20;
/// It fills only as history is read, and with the Bloom filters of labels.
const BLOCK_CACHE_BYTES: usize = 512 << 20;
const ONE_PASS_CACHE_BYTES: usize = 8 << 20;
const DELETES_PER_WRITE: usize = 10_000;

#[derive(Clone, Copy)]
pub(crate) enum Family {
    Entries,
    Labels,
    Lists,
    Inbox,
}

impl Family {
    const ALL: [Self; 4] = [Self::Entries, Self::Labels, Self::Lists, Self::Inbox];

    fn name(self) -> &'static str {
        match self {
            Self::Entries => "entries",
            Self::Labels => "labels",
            Self::Lists => "lists",
            Self::Inbox => "inbox",
        }
    }

    fn of(self, db: &DB) -> &ColumnFamily {
        handle(db, self.name())
    }

    fn descriptor(self, cache: &Cache, caches_indexes: bool) -> ColumnFamilyDescriptor {
        let mut table = BlockBasedOptions::default();
        table.set_block_cache(cache);
        table.set_bloom_filter(10.0, false);
        table.set_cache_index_and_filter_blocks(caches_indexes);
        table.set_pin_l0_filter_and_index_blocks_in_cache(true);
        // Otherwise the blocks of files that a compaction has replaced stay in the cache until it is full.
        let options = Options::default().get_options_from_string("uncache_aggressiveness=300");
        let mut options = options.expect("RocksDB has this option");
        options.set_write_buffer_size(MEMTABLE_BYTES);
        // Keys are hashes, so every flush overlaps all older data. Tiers rewrite it far less often than
        // levels would, and only the oldest tier is worth compressing.
        options.set_compaction_style(DBCompactionStyle::Universal);
        options.set_level_zero_file_num_compaction_trigger(10);
        options.set_compression_type(DBCompressionType::None);
        options.set_bottommost_compression_type(DBCompressionType::Lz4);
        match self {
            // A head is found by a seek, which the filters of prefixes keep out of most files.
            Self::Entries => {
                options.set_prefix_extractor(SliceTransform::create_fixed_prefix(size_of::<LogKey>()));
                table.set_whole_key_filtering(false);
            }
            // Nearly every look-up is of a nonce that is not there.
            Self::Labels => {
                options.set_write_buffer_size(LABEL_MEMTABLE_BYTES);
                options.set_memtable_prefix_bloom_ratio(0.02);
                options.set_memtable_whole_key_filtering(true);
                options.set_bottommost_compression_type(DBCompressionType::None);
            }
            Self::Lists => {}
            Self::Inbox => options.set_merge_operator_associative("greatest", greatest),
        }
        options.set_block_based_table_factory(&table);
        ColumnFamilyDescriptor::new(self.name(), options)
    }
}

fn handle<'a>(db: &'a DB, name: &str) -> &'a ColumnFamily {
    db.cf_handle(name).expect("every family is opened")
}

/// A log file goes only when no family has anything in it that is not flushed.
fn flush_all(db: &DB) -> Result<(), rocksdb::Error> {
    let families = Family::ALL.map(|family| family.of(db));
    let default = handle(db, rocksdb::DEFAULT_COLUMN_FAMILY_NAME);
    db.flush_cfs_opt(&[&families[..], &[default]].concat(), &FlushOptions::default())
}

/// Only the scrubber uses it. But after a full disk RocksDB takes writes again only once the largest memtable
/// of any family would fit, and this one's would be 64 MiB.
fn default_family() -> ColumnFamilyDescriptor {
    let mut options = Options::default();
    options.set_write_buffer_size(MEMTABLE_BYTES);
    ColumnFamilyDescriptor::new(rocksdb::DEFAULT_COLUMN_FAMILY_NAME, options)
}

fn greatest(_key: &[u8], stored: Option<&[u8]>, operands: &MergeOperands) -> Option<Vec<u8>> {
    operands.iter().chain(stored).max().map(<[u8]>::to_vec)
}

pub struct Rocks {
    pub(crate) db: Arc<DB>,
    _janitor: Janitor,
}

impl Rocks {
    pub fn open(folder: &Path) -> anyhow::Result<Arc<Self>> {
        Self::open_with(folder, BLOCK_CACHE_BYTES, true)
    }

    /// For a process that goes through the data once, and would only fill a cache. Indexes stay out of
    /// the small one, which they would not fit.
    pub fn open_for_one_pass(folder: &Path) -> anyhow::Result<Arc<Self>> {
        Self::open_with(folder, ONE_PASS_CACHE_BYTES, false)
    }

    fn open_with(folder: &Path, cache_bytes: usize, caches_indexes: bool) -> anyhow::Result<Arc<Self>> {
        crate::format::check_folder(folder)?;
        wal::check(folder)?;
        let mut options = Options::default();
        options.create_if_missing(true);
        options.create_missing_column_families(true);
        options.set_max_total_wal_size(4 * MEMTABLE_BYTES as u64);
        // Most of the process's files are for sockets.
        options.set_max_open_files(512);
        // So that the usual compactions go on beside a scrub.
        options.set_max_background_jobs(4);
        options.set_log_level(LogLevel::Warn);
        options.set_keep_log_file_num(4);
        let cache = Cache::new_lru_cache(cache_bytes);
        let families = Family::ALL.map(|family| family.descriptor(&cache, caches_indexes));
        let db = DB::open_cf_descriptors(&options, folder, families.into_iter().chain([default_family()]))?;
        let db = Arc::new(db);
        Ok(Arc::new(Self { _janitor: Janitor::start(&db)?, db }))
    }

    pub(crate) fn family(&self, family: Family) -> &ColumnFamily {
        family.of(&self.db)
    }

    /// In the order of the keys.
    pub(crate) fn get_all<T>(
        &self,
        family: Family,
        keys: &[impl AsRef<[u8]>],
        decode: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<Vec<Option<T>>> {
        let values = self.db.batched_multi_get_cf(self.family(family), keys, false);
        values
            .into_iter()
            .map(|value| value.map_err(failed)?.map(|value| decode(&value)).transpose())
            .collect()
    }

    /// Adds to `batch` the deletion of a range's doomed keys, from last to first. A full batch is written.
    pub(crate) fn delete_where(
        &self,
        batch: &mut WriteBatch,
        family: Family,
        range: impl IterateBounds,
        doomed: impl Fn(&[u8], &[u8]) -> Result<bool>,
    ) -> Result<()> {
        let mut options = ReadOptions::default();
        options.set_iterate_range(range);
        options.set_total_order_seek(true);
        options.fill_cache(false);
        for pair in self.db.iterator_cf_opt(self.family(family), options, IteratorMode::End) {
            let (key, value) = pair.map_err(failed)?;
            if doomed(&key, &value)? {
                batch.delete_cf(self.family(family), key);
            }
            if batch.len() >= DELETES_PER_WRITE {
                self.write_and_scrub(std::mem::take(batch))?;
            }
        }
        Ok(())
    }

    /// As `write_synced`, for deletions whose bytes must leave the disk.
    pub(crate) fn write_and_scrub(&self, mut batch: WriteBatch) -> Result<()> {
        scrub_after(&mut batch);
        self.write_synced(batch)
    }

    /// Readers see the batch only after the sync. RocksDB shares one sync among concurrent calls.
    pub(crate) fn write_synced(&self, batch: WriteBatch) -> Result<()> {
        self.db.write_opt(batch, &synced()).map_err(failed)
    }
}

/// For every write, which `wal` relies on.
fn synced() -> WriteOptions {
    let mut options = WriteOptions::default();
    options.set_sync(true);
    options
}

/// Any call of RocksDB may wait for the disk, so none runs on a thread that serves sockets.
pub(crate) async fn blocking<S: Send + Sync + 'static, T: Send + 'static>(
    store: &Arc<S>,
    work: impl FnOnce(&S) -> Result<T> + Send + 'static,
) -> Result<T> {
    let store = store.clone();
    tokio::task::spawn_blocking(move || work(&store)).await.map_err(failed)?
}

pub(crate) fn failed(cause: impl std::fmt::Display) -> Error {
    Error::backend("the message store", cause)
}
