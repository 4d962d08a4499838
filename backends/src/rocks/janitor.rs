//! The thread that looks after the store between calls.

use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result};
use rocksdb::{DB, WriteBatch, properties};

use super::scrubber::scrub_if_due;
use super::{Family, flush_all, synced};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// Less than this is not worth a file.
const IDLE_MEMTABLE_BYTES: u64 = 2 << 20;

pub(super) struct Janitor {
    db: Arc<DB>,
    thread: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Janitor {
    pub fn start(db: &Arc<DB>) -> Result<Self> {
        let ((alive, dropped), own) = (mpsc::channel(), db.clone());
        let thread = std::thread::Builder::new().name("janitor".into()).spawn(move || {
            let is_running = |wait| dropped.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout);
            let mut quiet = Quiet::default();
            while is_running(POLL_INTERVAL) {
                if let Err(error) = make_round(&own, &mut quiet)
                    && is_running(Duration::ZERO)
                {
                    tracing::warn!("{error:#}");
                }
            }
        })?;
        Ok(Self { db: db.clone(), thread: Some((alive, thread)) })
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        let Some((alive, thread)) = self.thread.take() else { return };
        drop(alive);
        self.db.cancel_all_background_work(false);
        let _ = thread.join();
    }
}

/// The sequence number of the last write, and how many rounds have passed without another.
#[derive(Default)]
struct Quiet {
    last_write: u64,
    rounds: u64,
}

fn make_round(db: &DB, quiet: &mut Quiet) -> Result<()> {
    scrub_if_due(db).context("deleted messages are still on the disk")?;
    let last_write = db.latest_sequence_number();
    *quiet = Quiet { last_write, rounds: if last_write == quiet.last_write { quiet.rounds + 1 } else { 0 } };
    // Otherwise a store that has gone quiet would keep the last burst in memory, and in its log. One that
    // refuses writes only seems quiet, and a flush could turn its full disk into an error that lasts.
    let takes_writes = || db.write_opt(WriteBatch::default(), &synced()).is_ok();
    if quiet.rounds == 1 && memtable_bytes(db)? >= IDLE_MEMTABLE_BYTES && takes_writes() {
        flush_all(db).context("the message store cannot flush")?;
    }
    Ok(())
}

fn memtable_bytes(db: &DB) -> Result<u64> {
    let of = |family: Family| db.property_int_value_cf(family.of(db), properties::CUR_SIZE_ACTIVE_MEM_TABLE);
    Family::ALL.into_iter().map(|family| Ok(of(family)?.unwrap_or_default())).sum()
}
