//! The operation that adds an export's chains to the project.

use std::io;
use std::sync::Mutex;
use std::time::Duration;

use seqthink_core::Result;
use seqthink_core::context::Context;
use seqthink_core::store::Store;
use seqthink_core::transfer::{Imported, Importer, Input};
use serde::{Deserialize, Serialize, Serializer};

use super::operation::{Operation, Permission};
use crate::sync::lock;

/// Longer than a writer that waits for SQLite's lock sleeps between its tries.
const PAUSE: Duration = Duration::from_millis(3);

/// Merges a JSON Lines export into the store; see [`Importer::run`].
#[derive(Serialize, Deserialize)]
pub struct Import {
    pub lines: Lines,
    /// Nothing is imported if an artifact with this id is already there.
    pub unless_known: Option<String>,
}

/// Text that is read as it is needed, and is serialised as one string. It is read twice.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Lines(Mutex<Box<dyn Input + Send>>);

impl Lines {
    pub fn new(input: impl Input + Send + 'static) -> Self {
        Self(Mutex::new(Box::new(input)))
    }
}

impl From<String> for Lines {
    fn from(text: String) -> Self {
        Self::new(io::Cursor::new(text))
    }
}

impl Serialize for Lines {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = io::read_to_string(&mut *lock(&self.0)).map_err(serde::ser::Error::custom)?;
        serializer.serialize_str(&text)
    }
}

impl Operation for Import {
    type Reply = Imported;

    fn permission(&self) -> Permission {
        Permission::Write
    }

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Imported> {
        let importer = Importer {
            store,
            scope: scope.clone(),
            now: crate::system::now(),
            unless_known: self.unless_known.as_deref(),
            pause: &|| std::thread::sleep(PAUSE),
        };
        importer.run(&mut **lock(&self.lines.0))
    }
}
