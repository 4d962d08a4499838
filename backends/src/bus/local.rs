use std::sync::{Arc, Weak};

use async_trait::async_trait;
use bytes::Bytes;
use dashmap::DashSet;
use foldhash::fast::RandomState;
use parking_lot::RwLock;
use teahouse_chat::Result;
use teahouse_chat::model::{Delivery, Topic};
use teahouse_chat::ports::{Bus, BusEvent};
use tokio::sync::{Mutex, mpsc};

/// A bus between nodes of one process. The embedded server is alone on it.
pub struct LocalBus {
    nodes: Arc<RwLock<Vec<Weak<LocalBus>>>>,
    topics: DashSet<Topic, RandomState>,
    sender: mpsc::UnboundedSender<BusEvent>,
    receiver: Mutex<mpsc::UnboundedReceiver<BusEvent>>,
}

impl LocalBus {
    pub fn new() -> Arc<Self> {
        Self::attach(Arc::default())
    }

    pub fn another_node(&self) -> Arc<Self> {
        Self::attach(self.nodes.clone())
    }

    fn attach(nodes: Arc<RwLock<Vec<Weak<Self>>>>) -> Arc<Self> {
        let (sender, receiver) = mpsc::unbounded_channel();
        let node =
            Arc::new(Self { nodes, topics: DashSet::default(), sender, receiver: Mutex::new(receiver) });
        node.nodes.write().push(Arc::downgrade(&node));
        node
    }

    fn for_each_other(&self, act: impl Fn(&Self)) {
        let nodes = self.nodes.read();
        nodes
            .iter()
            .filter(|node| !std::ptr::eq(node.as_ptr(), self))
            .filter_map(Weak::upgrade)
            .for_each(|it| act(&it));
    }
}

#[async_trait]
impl Bus for LocalBus {
    fn subscribe(&self, topic: Topic) {
        self.topics.insert(topic);
    }

    fn unsubscribe(&self, topic: Topic) {
        self.topics.remove(&topic);
    }

    async fn settled(&self) -> Result<()> {
        Ok(())
    }

    async fn publish(&self, deliveries: &[Delivery]) -> Result<()> {
        self.for_each_other(|node| {
            for delivery in deliveries.iter().filter(|delivery| node.topics.contains(&delivery.topic)) {
                let _ = node.sender.send(BusEvent::Delivery(delivery.clone()));
            }
        });
        Ok(())
    }

    fn signal(&self, signal: Bytes) {
        self.for_each_other(|node| drop(node.sender.send(BusEvent::Signal(signal.clone()))));
    }

    async fn receive(&self) -> BusEvent {
        self.receiver.lock().await.recv().await.unwrap_or(BusEvent::Lost)
    }

    fn health(&self) -> Result<()> {
        Ok(())
    }
}
