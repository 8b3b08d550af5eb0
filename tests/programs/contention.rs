// As contention.cpp does, with Rust's locks.
use std::sync::{Barrier, Mutex, RwLock};
use std::{thread, time::Duration};

static CACHE: Mutex<u32> = Mutex::new(0);
static TABLE: RwLock<u32> = RwLock::new(0);

#[inline(never)]
fn hold<Guard>(guard: Guard, arrived: &Barrier) {
    arrived.wait();
    thread::sleep(Duration::from_millis(150));
    drop(guard);
}

fn queue_behind<Guard>(guard: Guard, waiters: [fn(); 3]) {
    let arrived = Barrier::new(waiters.len() + 1);
    thread::scope(|scope| {
        for waiter in waiters {
            let arrived = &arrived;
            scope.spawn(move || {
                arrived.wait();
                waiter()
            });
        }
        hold(guard, &arrived);
    });
}

fn main() {
    let bump: fn() = || *CACHE.lock().unwrap() += 1;
    let read: fn() = || drop(TABLE.read().unwrap());
    let write: fn() = || *TABLE.write().unwrap() += 1;
    queue_behind(CACHE.lock().unwrap(), [bump; 3]);
    queue_behind(TABLE.write().unwrap(), [read, read, write]);
}
