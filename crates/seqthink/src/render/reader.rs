//! A store for commands that keep running, which may start before any agent has made it.

use seqthink_core::Error;
use seqthink_core::store::{MemoryStore, Store};
use seqthink_store::Location;

pub struct Reader {
    location: Location,
    open: Option<Box<dyn Store>>,
}

impl Reader {
    pub fn new(location: Location) -> Self {
        Self { location, open: None }
    }

    /// A file that is not there reads as empty, and stays unmade. A connection that has stopped
    /// working, such as one to a file that was since replaced, is opened afresh for a second try.
    pub fn with<T>(
        &mut self,
        mut job: impl FnMut(&mut dyn Store) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        if let Some(store) = &mut self.open {
            match job(&mut **store) {
                Err(error) if is_store_fault(&error) => self.open = None,
                result => return result,
            }
        }
        match &self.location {
            Location::Sqlite(path) if matches!(path.try_exists(), Ok(false)) => {
                job(&mut MemoryStore::default())
            }
            location => job(&mut **self.open.insert(location.open()?)),
        }
    }
}

pub fn is_store_fault(error: &anyhow::Error) -> bool {
    error.is::<seqthink_core::store::StoreError>()
        || matches!(error.downcast_ref(), Some(Error::Store(_)))
}
