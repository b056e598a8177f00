//! A connection that is opened on first use, and again once its store was deleted or replaced.

use seqthink_core::store::{StoreError, StoreResult};
use seqthink_core::{Error, Result};

const READ_RETRIES: usize = 2;

/// No other failure drops the connection: a store reconnects to its database by itself, and what
/// was remembered about it still holds.
pub struct Reopening<T>(pub Option<T>);

impl<T> Reopening<T> {
    /// A job that only reads is run again if the store was replaced, or changed under it. A write is
    /// not, since its caller should learn that the earlier steps are gone.
    pub fn run<R>(
        &mut self,
        writes: bool,
        open: impl Fn() -> StoreResult<T>,
        mut job: impl FnMut(&mut T) -> Result<R>,
    ) -> Result<R> {
        let mut retries = if writes { 0 } else { READ_RETRIES };
        loop {
            let connection = self.0.take().map_or_else(&open, Ok)?;
            let result = job(self.0.insert(connection));
            match &result {
                Err(Error::Store(StoreError::Gone(_))) => self.0 = None,
                Err(Error::Store(StoreError::Conflict(_))) => {}
                _ => return result,
            }
            if retries == 0 {
                return result;
            }
            retries -= 1;
        }
    }
}
