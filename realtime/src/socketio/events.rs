//! From events and callbacks to frames, and back. The values of members are never parsed, so that long
//! numbers stay exact.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use compact_str::CompactString;
use foldhash::HashMap;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::value::RawValue;
use teahouse_chat::Error;
use teahouse_chat::model::ServerFrame;

/// The session says nothing to these, or nothing with a `ref`, if all is well. A callback must still be called.
const UNANSWERED: [&str; 4] = ["auth", "read", "typing", "stream_piece"];

/// Clients count their callbacks up from zero.
const MAX_CALLBACK: i64 = 1 << 53;

type Members<'a> = BTreeMap<CompactString, &'a RawValue>;

/// In the order in which the session reads it fastest.
#[derive(Serialize)]
struct ClientFrame<'a> {
    r#type: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#ref: Option<i64>,
    #[serde(flatten)]
    members: Members<'a>,
}

pub struct Frame {
    pub json: Vec<u8>,
    /// An answer to queue once the frame is handled. It is dropped if an `error` came first.
    pub receipt: Option<Bytes>,
}

/// A frame whose event has a callback gets a `ref` that stands for it, from the lowest of all integers.
#[derive(Default)]
pub struct Translator(Mutex<Callbacks>);

#[derive(Default)]
struct Callbacks {
    waiting: HashMap<i64, Waiting>,
    /// Streams and their callbacks. The answers about a stream have its name as their `ref`.
    of_streams: BTreeSet<(i64, i64)>,
}

struct Waiting {
    own_reference: Option<Box<RawValue>>,
    stream: Option<i64>,
}

fn reference_of(callback: i64) -> i64 {
    i64::MIN + callback
}

fn stands_for_callback(reference: i64) -> bool {
    reference < reference_of(MAX_CALLBACK)
}

impl Callbacks {
    fn add(&mut self, callback: i64, waiting: Waiting) {
        self.remove(callback);
        self.of_streams.extend(waiting.stream.map(|stream| (stream, callback)));
        self.waiting.insert(callback, waiting);
    }

    fn remove(&mut self, callback: i64) -> Option<Waiting> {
        let waiting = self.waiting.remove(&callback)?;
        if let Some(stream) = waiting.stream {
            self.of_streams.remove(&(stream, callback));
        }
        Some(waiting)
    }

    fn answered_by(&self, reference: i64) -> Option<i64> {
        if stands_for_callback(reference) {
            return Some(reference - i64::MIN);
        }
        self.of_streams.range((reference, 0)..(reference, MAX_CALLBACK)).next().map(|&(_, callback)| callback)
    }
}

impl Translator {
    pub fn owes_answers(&self) -> bool {
        !self.0.lock().waiting.is_empty()
    }

    /// From `[name, argument]`. Fails with the `error` frame.
    pub fn frame(&self, event: &str, callback: Option<i64>) -> Result<Frame, Bytes> {
        let callback = callback.filter(|callback| (0..MAX_CALLBACK).contains(callback));
        let (parsed, reference) = (parse_event(event), callback.map(reference_of));
        if let Some(callback) = callback {
            let own_reference =
                parsed.as_ref().and_then(|(_, members)| Some((*members.get("ref")?).to_owned()));
            let stream = parsed.as_ref().and_then(|(name, members)| stream_of(name, members));
            self.0.lock().add(callback, Waiting { own_reference, stream });
        }
        let refuse = |detail| Err(ServerFrame::error(reference, Error::invalid(detail)).encode());
        let Some((name, mut members)) = parsed else {
            return refuse("an event must have a name, and at most one argument, an object");
        };
        if ["ref", "stream"].into_iter().filter_map(|name| integer(&members, name)).any(stands_for_callback) {
            return refuse("`ref` and `stream` must be at least -2^63 + 2^53");
        }
        let keeps_reference = name == "stream_start";
        if keeps_reference && stream_of(&name, &members).is_none() {
            return refuse("`stream_start` needs an integer `ref`, which names the stream");
        }
        let r#ref = reference.filter(|_| !keeps_reference);
        members.retain(|member, _| member != "type" && (member != "ref" || r#ref.is_none()));
        let mut json = Vec::with_capacity(event.len() + 64);
        serde_json::to_writer(&mut json, &ClientFrame { r#type: &name, r#ref, members }).expect("it is JSON");
        let receipt = (reference.filter(|_| UNANSWERED.contains(&name.as_str())))
            .map(|reference| format!(r#"{{"type":"ack","ref":{reference}}}"#).into());
        Ok(Frame { json, receipt })
    }

    /// The callback that a frame answers and its arguments, or else the arguments of its event.
    pub fn event(&self, frame: &[u8]) -> Option<(Option<i64>, String)> {
        let (kind, members) =
            take_member(&str::from_utf8(frame).expect("a frame is JSON")[1..], r#""type":"#);
        let (kind, (reference, rest)) =
            (kind.expect("a frame has a type"), take_member(members, r#""ref":"#));
        let Some(callback) = reference.and_then(|it| self.0.lock().answered_by(it.parse().ok()?)) else {
            return Some((None, ["[", kind, ",{", members, "]"].concat()));
        };
        let Waiting { own_reference, .. } = self.0.lock().remove(callback)?;
        let (name, own) = own_reference.as_ref().map_or(("", ""), |own| (r#","ref":"#, own.get()));
        let comma = if rest == "}" { "" } else { "," };
        Some((Some(callback), [r#"[{"type":"#, kind, name, own, comma, rest, "]"].concat()))
    }
}

/// Splits off the value of the first member if it has this name. A frame starts with `type` and `ref`, which are
/// a word and a number, so one that goes to a thousand sockets need not be parsed for each.
fn take_member<'a>(members: &'a str, name: &str) -> (Option<&'a str>, &'a str) {
    let Some(member) = members.strip_prefix(name) else { return (None, members) };
    let (value, rest) = member.split_at(member.find([',', '}']).expect("a frame is an object"));
    (Some(value), rest.trim_start_matches(','))
}

fn stream_of(name: &str, members: &Members) -> Option<i64> {
    match name {
        "stream_start" => integer(members, "ref"),
        "stream_piece" => integer(members, "stream"),
        _ => None,
    }
}

fn integer(members: &Members, name: &str) -> Option<i64> {
    members.get(name)?.get().parse().ok()
}

fn parse_event(json: &str) -> Option<(CompactString, Members<'_>)> {
    let (name, members) = match serde_json::from_str::<Vec<&RawValue>>(json).ok()?[..] {
        [name] => (name, None),
        [name, argument] => (name, serde_json::from_str(argument.get()).ok()?),
        _ => return None,
    };
    Some((serde_json::from_str(name.get()).ok()?, members.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use teahouse_chat::model::PongFrame;

    use super::*;

    #[test]
    fn no_ref_takes_the_answer_of_another_events_callback() {
        let translator = Translator::default();
        assert!(translator.frame(r#"["ping"]"#, Some(0)).is_ok());
        for (name, member) in [("stream_start", "ref"), ("stream_piece", "stream"), ("send", "ref")] {
            for callback in [None, Some(1)] {
                let event = format!(r#"["{name}",{{"{member}":{}}}]"#, i64::MIN);
                let refusal = translator.frame(&event, callback).err().expect("a refusal");
                assert_eq!(translator.event(&refusal).expect("an answer").0, callback);
            }
        }
        assert!(translator.owes_answers());
    }

    #[test]
    fn a_frame_keeps_its_members_as_an_event_and_as_an_answer() {
        let (translator, reference) = (Translator::default(), Some(reference_of(4)));
        let pong = |reference| ServerFrame::Pong(PongFrame { reference }).encode();
        let error = ServerFrame::error(reference, Error::invalid(r#","ref":1}"#)).encode();
        let detail = r#""code":"invalid_request","detail":",\"ref\":1}""#;
        for (event, frame, callback, arguments) in [
            (r#"["ping"]"#, pong(None), None, r#"["pong",{}]"#.to_owned()),
            (r#"["ping"]"#, pong(Some(-3)), None, r#"["pong",{"ref":-3}]"#.into()),
            (r#"["ping"]"#, pong(reference), Some(4), r#"[{"type":"pong"}]"#.into()),
            (
                r#"["ping",{"ref":"a,}"}]"#,
                pong(reference),
                Some(4),
                r#"[{"type":"pong","ref":"a,}"}]"#.into(),
            ),
            (r#"["send"]"#, error, Some(4), format!(r#"[{{"type":"error",{detail}}}]"#)),
        ] {
            assert!(translator.frame(event, Some(4)).is_ok());
            assert_eq!(translator.event(&frame), Some((callback, arguments)));
        }
    }

    #[test]
    fn withstands_mutants() {
        let events = [
            r#"["send",{"ref":3,"conversation":"user:bob","content":{"type":"text","data":{"a":[1]}}}]"#,
            r#"["stream_start",{"ref":1}]"#,
            r#"["ping"]"#,
        ];
        teahouse_mutants::assert_withstands(&events, |bytes| {
            let translator = Translator::default();
            let frame = translator.frame(&String::from_utf8_lossy(bytes), Some(7));
            frame.map_err(|refusal| translator.event(&refusal).expect("the callback's answer")).is_ok()
        });
    }
}
