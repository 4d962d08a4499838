mod hbase;
mod mysql;
mod rocks;

pub use hbase::HBaseLog;
pub use mysql::SqlLog;
pub use rocks::RocksLog;
use serde::de::DeserializeOwned;
use teahouse_chat::Result;
use teahouse_chat::model::{Label, List, Position, Seq, from_bytes, undecodable};
use teahouse_chat::ports::{Probe, Probed, Span};

/// An entry's place in a list. A list's items are neighbours, in the order of their entries.
fn item(list: List, seq: Seq) -> Vec<u8> {
    [&list.name()[..], &seq.to_be_bytes()].concat()
}

/// A span's items come after the first of these, and before the second.
fn bounds(span: &Span) -> (Vec<u8>, Vec<u8>) {
    (item(span.list, span.after), item(span.list, Seq::MAX))
}

/// The `seq` that an item or a key ends with.
fn seq_of(key: &[u8]) -> Result<Seq> {
    key.last_chunk().copied().map(Seq::from_be_bytes).ok_or_else(|| undecodable("a list's item"))
}

fn label_is_trimmed(label: &[u8], position: &[u8], through: Seq) -> Result<bool> {
    let label = Label(label.try_into().map_err(undecodable)?);
    Ok(!label.outlives_its_entry() && from_bytes::<Position>(position)?.seq <= through)
}

fn decode_all<T: DeserializeOwned>(
    values: impl IntoIterator<Item = Option<Vec<u8>>>,
) -> Result<Vec<Option<T>>> {
    values.into_iter().map(|value| value.as_deref().map(from_bytes).transpose()).collect()
}

/// `values` has, for each probe, the head and then the position of each label.
fn decode_probed(probes: &[Probe], values: Vec<Option<Vec<u8>>>) -> Result<Vec<Probed>> {
    let mut values = values.into_iter();
    let probed = |probe: &Probe| {
        let head = decode_all(values.next())?.pop().flatten().unwrap_or_default();
        Ok(Probed { head, positions: decode_all(values.by_ref().take(probe.labels.len()))? })
    };
    probes.iter().map(probed).collect()
}
