//! Which of this node's sockets follow which users and groups.
//!
//! Locks are taken in one order: a socket's link, then a map, then a socket's outbox.

mod subscription;
mod sweep;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use dashmap::{DashMap, Entry};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use smallvec::SmallVec;
use teahouse_chat::UserToken;
use teahouse_chat::model::{CloseReason, Delivery, Except, GroupKey, Seq, SocketId, Sockets, Topic, UserKey};
use teahouse_chat::ports::{Bus, Hold, Hub};

use self::subscription::Subscription;
use self::sweep::{SOCKETS_PER_STEP, Sweep};
use crate::socket::{Link, Socket};

const CLOSED_AT_ONCE: usize = 100;

pub struct LocalHub {
    /// Told of each topic's first socket and last, under the map's lock, so that the calls cannot swap.
    pub(crate) bus: Arc<dyn Bus>,
    users: DashMap<UserKey, SmallVec<[Arc<Socket>; 2]>, RandomState>,
    groups: DashMap<GroupKey, HashMap<SocketId, Subscription>, RandomState>,
    tickets: AtomicU64,
    sweep: Arc<Sweep>,
}

impl LocalHub {
    pub fn new(bus: Arc<dyn Bus>) -> Arc<Self> {
        Arc::new(Self {
            bus,
            users: DashMap::default(),
            groups: DashMap::default(),
            tickets: AtomicU64::new(0),
            sweep: Arc::default(),
        })
    }

    pub(crate) fn register(&self, socket: &Arc<Socket>, token: UserToken) {
        let mut link = socket.link.lock();
        if link.token.replace(token).is_none() {
            let mut sockets = self.users.entry(token.user).or_insert_with(|| {
                self.bus.subscribe(Topic::User(token.user));
                SmallVec::new()
            });
            sockets.push(socket.clone());
        }
    }

    /// Subscribes to the groups, unless the user's memberships have changed since the link had `version`.
    pub(crate) fn follow(&self, socket: &Arc<Socket>, groups: &[(GroupKey, Seq)], version: u32) -> bool {
        let mut link = socket.link.lock();
        let is_current = link.version == version;
        for &(group, joined) in groups.iter().filter(|_| is_current) {
            self.subscribe(socket, &mut link, group, joined, None);
        }
        is_current
    }

    pub(crate) fn unregister(&self, socket: &Socket) {
        let mut link = socket.link.lock();
        let Some(token) = link.token.take() else { return };
        std::mem::take(&mut link.groups).into_iter().for_each(|group| self.unsubscribe(socket, group));
        if let Entry::Occupied(mut sockets) = self.users.entry(token.user) {
            sockets.get_mut().retain(|other| other.id != socket.id);
            if sockets.get().is_empty() {
                self.bus.unsubscribe(Topic::User(token.user));
                sockets.remove();
            }
        }
    }

    /// Returns whether the subscription is new.
    fn subscribe(
        &self,
        socket: &Arc<Socket>,
        link: &mut Link,
        group: GroupKey,
        joined: Seq,
        hold: Option<u64>,
    ) -> bool {
        let Some(token) = link.token else { return false };
        let mut audience = self.groups.entry(group).or_insert_with(|| {
            self.bus.subscribe(Topic::Group(group));
            HashMap::default()
        });
        let is_new = !audience.contains_key(&socket.id);
        if is_new {
            audience.insert(socket.id, Subscription::new(socket.clone(), token.user, joined, hold));
            link.groups.push(group);
        }
        is_new
    }

    fn unsubscribe(&self, socket: &Socket, group: GroupKey) {
        if let Entry::Occupied(mut audience) = self.groups.entry(group) {
            audience.get_mut().remove(&socket.id);
            if audience.get().is_empty() {
                self.bus.unsubscribe(Topic::Group(group));
                audience.remove();
            }
        }
    }

    fn drop_group(&self, socket: &Socket, group: GroupKey) {
        let mut link = socket.link.lock();
        link.version += 1;
        link.groups.retain(|other| *other != group);
        self.unsubscribe(socket, group);
    }

    fn sockets_of(&self, user: UserKey) -> Vec<Arc<Socket>> {
        self.users.get(&user).map(|sockets| sockets.to_vec()).unwrap_or_default()
    }
}

impl Hub for LocalHub {
    fn deliver(&self, delivery: &Delivery) -> usize {
        match delivery.topic {
            Topic::User(user) => self.users.get(&user).map_or(0, |sockets| {
                let wanted = sockets.iter().filter(|socket| delivery.except.allows(socket.id, user));
                wanted.inspect(|socket| socket.push(delivery.frame.clone())).count()
            }),
            Topic::Group(group) => self.groups.get_mut(&group).map_or(0, |mut audience| {
                let sockets = audience.len();
                let asleep = audience.values_mut().filter_map(|it| it.offer(delivery).then_some(&it.socket));
                if sockets > SOCKETS_PER_STEP {
                    self.sweep.add(asleep.cloned().collect());
                } else {
                    asleep.for_each(|socket| socket.wake());
                }
                sockets
            }),
        }
    }

    fn has_socket(&self, user: UserKey, except: Except) -> bool {
        self.users
            .get(&user)
            .is_some_and(|sockets| sockets.iter().any(|socket| except.allows(socket.id, user)))
    }

    fn close(&self, which: Sockets, reason: CloseReason) {
        let candidates = match which {
            Sockets::All | Sockets::OfNamespace(_) => {
                self.users.iter().flat_map(|sockets| sockets.clone()).collect()
            }
            Sockets::OfUser(user) | Sockets::BeforeGeneration(user, _) | Sockets::OfToken(user, _) => {
                self.sockets_of(user)
            }
        };
        let is_meant = |token: UserToken| match which {
            Sockets::All | Sockets::OfUser(_) => true,
            Sockets::OfNamespace(namespace) => token.namespace == namespace,
            Sockets::BeforeGeneration(_, generation) => token.generation < generation,
            Sockets::OfToken(_, id) => token.id == id,
        };
        let mut sockets: Vec<_> =
            candidates.into_iter().filter(|it| it.link.lock().token.is_some_and(is_meant)).collect();
        if reason == CloseReason::CatchUp && sockets.len() > CLOSED_AT_ONCE {
            tokio::spawn(close_gradually(sockets.split_off(CLOSED_AT_ONCE)));
        }
        sockets.iter().for_each(|socket| socket.close(reason.into()));
    }

    fn join(&self, group: GroupKey, users: &[UserKey], after: Seq) -> Option<Hold> {
        let (ticket, mut any) = (self.tickets.fetch_add(1, Relaxed), false);
        for socket in users.iter().flat_map(|&user| self.sockets_of(user)) {
            any |= self.subscribe(&socket, &mut socket.link.lock(), group, after, Some(ticket));
        }
        any.then_some(Hold { group, ticket })
    }

    fn resume(&self, hold: Hold, missed: Option<&[Delivery]>) {
        if let Some(mut audience) = self.groups.get_mut(&hold.group) {
            audience.values_mut().for_each(|subscription| subscription.resume(hold.ticket, missed));
        }
    }

    fn leave(&self, group: GroupKey, user: UserKey) {
        self.sockets_of(user).iter().for_each(|socket| self.drop_group(socket, group));
    }

    fn disband(&self, group: GroupKey) {
        let audience =
            self.groups.get(&group).map(|it| it.values().map(|it| it.socket.clone()).collect::<Vec<_>>());
        audience.iter().flatten().for_each(|socket| self.drop_group(socket, group));
    }
}

async fn close_gradually(sockets: Vec<Arc<Socket>>) {
    for some in sockets.chunks(sockets.len().div_ceil(100)) {
        tokio::time::sleep(Duration::from_millis(20)).await;
        some.iter().for_each(|socket| socket.close(CloseReason::CatchUp.into()));
    }
}
