//! Sandboxes with the embedding model, and vectors for a store that is too large to embed.

use std::process::Command;

use seqthink_app::system;
use seqthink_core::meaning::{Batch, DIMENSIONS, Embedder, Unavailable, Vector};
use seqthink_core::store::Access;
use seqthink_store::Location;

use crate::measure::tool;
use crate::support::{BINARY, Sandbox, stdout_of};

/// Downloads the model if it is missing, and names it in the sandbox's settings.
pub fn install(sandbox: &Sandbox) {
    let folder = tool("bench-model");
    stdout_of(Command::new(BINARY).args(["model", "install"]).env("SEQTHINK_MODEL", &folder));
    sandbox.write(crate::CONFIG, format!("model = '{}'", folder.display()));
}

/// A command that leaves the model alone.
pub fn without(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = sandbox.command(arguments);
    command.env("SEQTHINK_MODEL", "off");
    command
}

/// Gives a random vector to each entry that the model has not embedded yet, and counts them. A
/// query scans every vector, whatever its values, so these cost it what real ones would.
pub fn add_random_vectors(sandbox: &Sandbox) -> usize {
    let store = &mut *Location::Sqlite(sandbox.store()).open().unwrap();
    let name = store.begin(Access::Read).unwrap().vectors().model().unwrap();
    let (name, mut entries) = (name.expect("the model has embedded nothing"), 0);
    while let Some(batch) = Batch::claim(store, &name, system::now()).unwrap() {
        entries += batch.entries();
        batch.embed(&RandomVectors).unwrap().save(store).unwrap();
    }
    entries
}

struct RandomVectors;

impl Embedder for RandomVectors {
    fn model(&self) -> Option<&str> {
        None
    }

    fn embed(&self, _: &str) -> Result<Option<Vector>, Unavailable> {
        Ok(Vector::new((0..DIMENSIONS).map(|_| fastrand::f32() - 0.5).collect()))
    }
}
