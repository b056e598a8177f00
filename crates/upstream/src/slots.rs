//! Bounds the calls that a server has at once. Those that wait go by priority, then in turn.

use std::collections::VecDeque;
use std::sync::Mutex;

use seqthink_core::call::Priority;
use tokio::sync::oneshot;

use seqthink_app::sync::lock;

pub struct Slots(Mutex<State>);

struct State {
    free: usize,
    /// The calls that wait for a slot, in the order that they will get one.
    waiting: VecDeque<(Priority, oneshot::Sender<()>)>,
}

/// A slot, or a place in the queue for one. Dropping it gives up either.
pub struct Slot<'a> {
    slots: &'a Slots,
    turn: Option<oneshot::Receiver<()>>,
}

impl Slots {
    pub fn new(free: usize) -> Self {
        Self(Mutex::new(State { free, waiting: VecDeque::new() }))
    }

    pub async fn take(&self, priority: Priority) -> Slot<'_> {
        let mut slot = Slot { slots: self, turn: self.join(priority) };
        if let Some(turn) = &mut slot.turn {
            let _ = turn.await;
            slot.turn = None;
        }
        slot
    }

    fn join(&self, priority: Priority) -> Option<oneshot::Receiver<()>> {
        let mut state = lock(&self.0);
        if state.free > 0 {
            state.free -= 1;
            return None;
        }
        let (wake, turn) = oneshot::channel();
        state.waiting.retain(|(_, wake)| !wake.is_closed());
        let place = state.waiting.partition_point(|&(ahead, _)| ahead >= priority);
        state.waiting.insert(place, (priority, wake));
        Some(turn)
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.slots.0);
        if self.turn.take().is_some_and(|mut turn| turn.try_recv().is_err()) {
            return;
        }
        while let Some((_, wake)) = state.waiting.pop_front() {
            if wake.send(()).is_ok() {
                return;
            }
        }
        state.free += 1;
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_slot_handed_to_a_waiter_who_gives_up_goes_to_the_next() {
        let slots = Slots::new(1);
        let held = slots.take(Priority::Low).now_or_never().unwrap();
        let mut waiters =
            [Priority::Low, Priority::High, Priority::Normal].map(|it| Box::pin(slots.take(it)));
        assert!(waiters.iter_mut().all(|waiter| waiter.now_or_never().is_none()));
        let [mut low, high, normal] = waiters;
        drop(normal);
        drop(held);
        assert!((&mut low).now_or_never().is_none());
        drop(high);
        assert!(low.now_or_never().is_some());
        assert_eq!(lock(&slots.0).free, 1);
    }
}
