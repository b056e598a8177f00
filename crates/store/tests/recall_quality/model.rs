//! The real model, from the folder in `SEQTHINK_MODEL`. It embeds each text once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use seqthink_core::meaning::{Embedder, Unavailable, Vector};
use seqthink_model::Encoder;

struct Model {
    encoder: Encoder,
    known: Mutex<HashMap<String, Option<Vector>>>,
}

pub fn load() -> Arc<dyn Embedder> {
    let folder = std::env::var_os("SEQTHINK_MODEL").expect("run this with tests/model/run");
    Arc::new(Model { encoder: Encoder::load(folder.as_ref()).unwrap(), known: Mutex::default() })
}

impl Embedder for Model {
    fn model(&self) -> Option<&str> {
        Some(seqthink_model::NAME)
    }

    fn embed(&self, text: &str) -> Result<Option<Vector>, Unavailable> {
        let encode = || self.encoder.encode(text).unwrap().and_then(Vector::new);
        Ok(self.known.lock().unwrap().entry(text.into()).or_insert_with(encode).clone())
    }
}
