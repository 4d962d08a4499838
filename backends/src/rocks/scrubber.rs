//! Takes deleted bytes off the disk. RocksDB keeps an old value in its log until a flush, and in its tables
//! until a compaction meets it, which on a quiet store may be never.
//!
//! Its state is in the default column family, so a restart neither forgets a scrub nor cuts a rest short.

use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use rocksdb::{BottommostLevelCompaction, CompactOptions, DB, DEFAULT_COLUMN_FAMILY_NAME, WriteBatch};
use teahouse_chat::model::{from_bytes, to_bytes};

use super::{Family, flush_all, synced};

/// A scrub rewrites the whole store, so it is followed by this many times as long a rest.
const REST: u32 = 49;
/// A scrub of so little is a few syncs, and needs no rest.
const SMALL_STORE_BYTES: usize = 4 << 20;

/// Present when something was deleted since the last scrub began.
const WANTED: &str = "scrub wanted";
/// Present from the start of a scrub until one succeeds.
const UNFINISHED: &str = "scrub unfinished";
/// When the rest began, and how long it is.
const RESTING: &str = "scrub rest";

/// Has the bytes that the batch deletes or replaces leave the disk soon.
pub(crate) fn scrub_after(batch: &mut WriteBatch) {
    batch.put(WANTED, []);
}

pub(super) fn scrub_if_due(db: &DB) -> Result<()> {
    let (since, rest) =
        db.get(RESTING)?.map_or(Ok((SystemTime::UNIX_EPOCH, Duration::ZERO)), |it| from_bytes(&it))?;
    // A clock that was set back ends the rest.
    let is_resting = since.elapsed().is_ok_and(|rested| rested < rest);
    if is_resting || (db.get(WANTED)?.is_none() && db.get(UNFINISHED)?.is_none()) {
        return Ok(());
    }
    let mut batch = WriteBatch::default();
    batch.delete(WANTED);
    batch.put(UNFINISHED, []);
    // For a process that dies in the middle, the last rest is the best guess.
    batch.put(RESTING, to_bytes(&(SystemTime::now(), rest)));
    db.write_opt(batch, &synced())?;

    let began = Instant::now();
    let scrubbed = scrub(db);
    let is_small = db.live_files()?.iter().map(|file| file.size).sum::<usize>() < SMALL_STORE_BYTES;
    let rest = if is_small { Duration::ZERO } else { REST * began.elapsed() };
    db.put_opt(RESTING, to_bytes(&(SystemTime::now(), rest)), &synced())?;
    scrubbed?;
    Ok(db.delete_opt(UNFINISHED, &synced())?)
}

fn scrub(db: &DB) -> Result<()> {
    flush_all(db)?;
    let tables = || {
        let files =
            db.live_files()?.into_iter().filter(|it| it.column_family_name != DEFAULT_COLUMN_FAMILY_NAME);
        anyhow::Ok(files.map(|file| file.name).collect::<foldhash::HashSet<_>>())
    };
    let old = tables()?;
    let mut options = CompactOptions::default();
    options.set_exclusive_manual_compaction(false);
    options.set_bottommost_level_compaction(BottommostLevelCompaction::Force);
    for family in Family::ALL {
        db.compact_range_cf_opt(family.of(db), None::<&[u8]>, None::<&[u8]>, &options);
    }
    // That call reports no failure.
    ensure!(tables()?.is_disjoint(&old), "RocksDB did not finish a compaction; is the disk full?");
    Ok(())
}
