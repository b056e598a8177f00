//! What `scripts/fuzz` runs. `cargo test` plays the seeds in `fuzz/seeds/`, and so each input that
//! once failed.

#![expect(clippy::unwrap_used, reason = "a fuzz target fails by panicking")]

mod chains;
mod hook;
mod remote;

pub use self::chains::{calls, import};
pub use self::hook::hook;
pub use self::remote::remote;

/// The hook writes to the home folder, so its seeds are played through the binary, in `tests/cli`.
#[test]
fn every_seed_passes() {
    let seeds = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds");
    for (name, target) in [("calls", calls as fn(&[u8])), ("import", import), ("remote", remote)] {
        let files: Vec<_> = seeds.join(name).read_dir().unwrap().collect();
        assert!(!files.is_empty());
        files.into_iter().for_each(|file| target(&std::fs::read(file.unwrap().path()).unwrap()));
    }
}
