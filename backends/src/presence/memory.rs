use async_trait::async_trait;
use dashmap::DashMap;
use foldhash::fast::RandomState;
use smallvec::SmallVec;
use teahouse_chat::Result;
use teahouse_chat::model::SocketId;
use teahouse_chat::ports::{Presence, Who};

#[derive(Default)]
pub struct MemoryPresence {
    sockets: DashMap<Who, SmallVec<[SocketId; 2]>, RandomState>,
}

#[async_trait]
impl Presence for MemoryPresence {
    fn arrive(&self, who: Who, socket: SocketId) {
        self.sockets.entry(who).or_default().push(socket);
    }

    fn leave(&self, who: Who, socket: SocketId) {
        self.sockets.remove_if_mut(&who, |_, sockets| {
            sockets.retain(|other| *other != socket);
            sockets.is_empty()
        });
    }

    async fn online(&self, users: &[Who]) -> Result<Vec<bool>> {
        Ok(users.iter().map(|who| self.sockets.contains_key(who)).collect())
    }

    async fn close(&self) {
        self.sockets.clear();
    }
}
