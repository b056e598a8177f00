//! The operation that adds an export's chains to the project.

use std::io::{self, BufRead, Read};
use std::sync::Mutex;

use seqthink_core::context::Context;
use seqthink_core::limits::MESSAGE_BYTES;
use seqthink_core::store::{Access, Store};
use seqthink_core::transfer::{Imported, Importer};
use seqthink_core::{Error, Result, project, read};
use serde::{Deserialize, Serialize, Serializer};

use super::operation::{Operation, Permission};
use crate::sync::lock;

/// Imports all of a JSON Lines export, or none of it.
#[derive(Serialize, Deserialize)]
pub struct Import {
    pub lines: Lines,
    /// Nothing is imported if an artifact with this id is already there.
    pub unless_known: Option<String>,
}

/// Text that is read as it is needed, and is serialised as one string. It is read under the write
/// lock, so it must not wait on another program.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Lines(Mutex<Box<dyn BufRead + Send>>);

impl Lines {
    pub fn new(input: impl BufRead + Send + 'static) -> Self {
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
        let mut transaction = store.begin(Access::Write)?;
        let scope = &project::current(&mut *transaction, scope, Access::Write)?;
        if let Some(id) = &self.unless_known
            && read::find_artifact(&mut *transaction, scope, id)?.is_some()
        {
            return Ok(Imported::default());
        }
        let mut importer = Importer::new(&mut *transaction, &scope.project, crate::system::now());
        let (mut input, mut line) = (lock(&self.lines.0), String::new());
        for number in 1u64.. {
            line.clear();
            let at_line = |cause: String| Error::Invalid(format!("line {number}: {cause}"));
            let length = input.by_ref().take(MESSAGE_BYTES as u64 + 1).read_line(&mut line);
            let length = length.map_err(|cause| at_line(cause.to_string()))?;
            if length > MESSAGE_BYTES {
                let limit = MESSAGE_BYTES >> 20;
                return Err(Error::Invalid(format!(
                    "line {number} is over the limit of {limit} MiB"
                )));
            }
            match line.trim_start_matches('\u{feff}').trim() {
                _ if length == 0 => break,
                "" => {}
                line => importer.line(line).map_err(|error| match error {
                    Error::Invalid(cause) => at_line(cause),
                    other => other,
                })?,
            }
        }
        let imported = importer.finish()?;
        transaction.commit()?;
        Ok(imported)
    }
}
