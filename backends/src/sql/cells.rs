//! The values of one row. sqlx passes each of SQLite's rows from thread to thread, which costs more than finding
//! it, so many rows can also come packed in one JSON array.

use serde_json::Value as Json;
use sqlx::any::AnyRow;
use sqlx::{Any, Decode, Row as _, Type, ValueRef};
use teahouse_chat::Result;
use teahouse_chat::model::undecodable;

pub(crate) enum Cells {
    Plain(AnyRow),
    Packed(Vec<Json>),
}

pub(crate) trait Cell: for<'a> Decode<'a, Any> + Type<Any> {
    fn unpack(json: &Json) -> Option<Self>;
}

impl Cell for i64 {
    fn unpack(json: &Json) -> Option<Self> {
        json.as_i64()
    }
}

impl Cell for String {
    fn unpack(json: &Json) -> Option<Self> {
        json.as_str().map(Self::from)
    }
}

impl Cell for Vec<u8> {
    fn unpack(json: &Json) -> Option<Self> {
        hex::decode(json.as_str()?).ok()
    }
}

impl Cells {
    pub fn get<T: Cell>(&self, index: usize) -> Result<T> {
        match self {
            Self::Plain(row) => row.try_get(index).map_err(undecodable),
            Self::Packed(row) => {
                row.get(index).and_then(T::unpack).ok_or_else(|| undecodable("a packed row"))
            }
        }
    }

    pub fn is_null(&self, index: usize) -> bool {
        match self {
            Self::Plain(row) => row.try_get_raw(index).is_ok_and(|cell| cell.is_null()),
            Self::Packed(row) => row.get(index).is_some_and(Json::is_null),
        }
    }
}

/// Makes a query of SQLite's with `width` columns give one text, for `unpack`.
pub(super) fn pack(select: &str, width: usize) -> String {
    let each = |form: fn(usize) -> String| Vec::from_iter((0..width).map(form)).join(", ");
    let (names, cells) =
        (each(|n| format!("c{n}")), each(|n| format!("iif(typeof(c{n}) = 'blob', hex(c{n}), c{n})")));
    format!("WITH found({names}) AS ({select}) SELECT json_group_array(json_array({cells})) FROM found")
}

pub(super) fn unpack(rows: &str) -> Result<impl Iterator<Item = Cells> + use<>> {
    Ok(serde_json::from_str::<Vec<_>>(rows).map_err(undecodable)?.into_iter().map(Cells::Packed))
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use crate::sql::{Column, Database, Row, Session, sql};

    #[tokio::test]
    async fn packed_rows_are_the_rows_that_were_stored() {
        let (folder, random) = (tempfile::tempdir().unwrap(), &mut StdRng::seed_from_u64(0));
        let mut session = Session::Pool(Database::sqlite(&folder.path().join("db")).await.unwrap().writes);
        let parts =
            ["\0", "\"", "\\", "\n", "\u{7f}", "\u{2028}", "🦊", "{}", "[1]", "null", "1e9", "\\ud800"];
        let mut stored = Vec::from_iter([i64::MIN, -1, 0, i64::MAX].map(|number| (number, None, Vec::new())));
        for _ in 0..300 {
            let count = random.random_range(0..4);
            let text = String::from_iter(parts.choose_multiple(random, count).copied());
            stored.push((
                random.random(),
                Some(text),
                Vec::from_iter((0..count).map(|_| random.random::<u8>())),
            ));
        }
        session.run(sql!("CREATE TABLE cells (number INTEGER, words TEXT, bytes BLOB)")).await.unwrap();
        let read =
            |row: &mut Row| Ok((row.take::<i64>()?, row.take::<Option<String>>()?, row.take::<Vec<u8>>()?));
        assert_eq!(session.many(sql!("SELECT * FROM cells"), 3, read).await.unwrap(), []);

        let rows = stored.iter().map(|(number, text, bytes)| [number.value(), text.value(), bytes.value()]);
        session.run_with_rows("INSERT INTO cells VALUES ", rows.collect()).await.unwrap();
        let mut found = session.many(sql!("SELECT * FROM cells"), 3, read).await.unwrap();
        found.sort();
        stored.sort();
        assert_eq!(found, stored);
    }
}
