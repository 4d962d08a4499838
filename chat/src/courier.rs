//! Takes frames to sockets, through the bus for other nodes and through the hub for this one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::model::{ConversationId, Delivery, Except, NamespaceKey, Topic, to_bytes};
use crate::ports::{Bus, Hub, Ports};
use crate::rights::{Budgets, Cache, Report};

/// What nodes tell each other. Each only makes something happen sooner, so any may be lost.
#[derive(Serialize, Deserialize)]
pub(crate) enum Signal {
    /// The feed has news.
    Changed,
    Spent(Report),
    /// The sender keeps losing the race for this conversation's log.
    Starving(ConversationId),
}

impl Signal {
    /// A newer node may send signals that this one does not know.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

#[derive(Clone)]
pub(crate) struct Courier {
    bus: Arc<dyn Bus>,
    hub: Arc<dyn Hub>,
    budgets: Arc<Budgets>,
    cache: Arc<Cache>,
    clustered: bool,
}

impl Courier {
    pub fn new(ports: &Ports, budgets: Arc<Budgets>, cache: Arc<Cache>, clustered: bool) -> Self {
        Self { bus: ports.bus.clone(), hub: ports.hub.clone(), budgets, cache, clustered }
    }

    /// There are no other nodes to publish to.
    pub fn is_alone(&self) -> bool {
        !self.clustered
    }

    /// Spares encoding a frame for nobody, which for a sender with one device is half of them.
    pub fn may_be_heard(&self, topic: Topic, except: Except) -> bool {
        match topic {
            Topic::User(user) if self.is_alone() => self.hub.has_socket(user, except),
            _ => true,
        }
    }

    pub async fn deliver(&self, deliveries: &[Delivery]) -> Result<()> {
        deliveries.iter().for_each(|delivery| self.deliver_here(delivery));
        self.bus.publish(deliveries).await
    }

    pub fn deliver_here(&self, delivery: &Delivery) {
        let sockets = self.hub.deliver(delivery);
        // The first recipient is paid for as the message itself.
        if sockets > 1 {
            self.charge_fan_out(delivery.namespace, sockets * delivery.frame.len());
        }
    }

    fn charge_fan_out(&self, namespace: NamespaceKey, bytes: usize) {
        if let Some(tenant) = self.cache.tenant_at_hand(namespace) {
            return self.budgets.charge_fan_out(&tenant.namespace, bytes);
        }
        // Where a tenant's sockets only listen, nothing else brings it back into the cache.
        let (cache, budgets) = (self.cache.clone(), self.budgets.clone());
        tokio::spawn(async move {
            if let Ok(Some(tenant)) = cache.tenant(namespace).await {
                budgets.charge_fan_out(&tenant.namespace, bytes);
            }
        });
    }

    pub fn signal(&self, signal: &Signal) {
        self.bus.signal(to_bytes(signal).into());
    }
}
