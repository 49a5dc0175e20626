//! The manager, against a mock processor.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::FutureExt;
use futures::channel::mpsc::unbounded;
use sayso_authority::{ForwardingManager, MockInboxProcessor};

use crate::world::World;

#[test]
fn a_second_start_is_idle_and_a_wake_up_during_a_drain_is_kept() {
    let (mut world, mut processor) = (World::default(), MockInboxProcessor::new());
    let (wake, wakes) = unbounded();
    let (drains, held) = (Arc::new(AtomicUsize::new(0)), Arc::new(()));
    let (counted, task) = (drains.clone(), Arc::downgrade(&held));
    processor.expect_open().times(1).return_once(|| Ok(Box::pin(wakes)));
    processor.expect_close().times(1).return_const(());
    processor.expect_drain().returning(move || {
        if counted.fetch_add(1, Ordering::Relaxed) == 0 {
            wake.unbounded_send(()).unwrap();
        }
        let held = task.upgrade();
        vec![std::future::pending().map(move |()| drop(held)).boxed()]
    });
    let manager = ForwardingManager::new(Arc::new(processor), world.clock.clone());
    let serving = world.spawn(manager.start().unwrap());
    assert_eq!(manager.start().unwrap().now_or_never(), Some(()));
    assert_eq!((drains.load(Ordering::Relaxed), Arc::strong_count(&held)), (2, 3));

    manager.stop();
    world.pool.run_until_stalled();
    assert_eq!((serving.now_or_never(), Arc::strong_count(&held)), (Some(()), 1));
}
