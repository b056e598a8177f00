//! Runs the sentence-embedding model: text in, vector out. It never uses the network.

mod encoder;
mod files;
mod tokenizer;

pub use encoder::Encoder;
pub use files::{FILES, ModelError, ModelFile, NAME, REPOSITORY, REVISION, check};
