//! Locking that cannot panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// For data that no panic can leave half changed, so that a poisoned lock still holds sound data.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
