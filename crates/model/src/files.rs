//! The pinned model's files, and the check that a folder holds them.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

/// On the Hugging Face hub. Recall's floors are measured for this model, so no other is loaded.
pub const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
pub const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
/// Tags stored vectors. It must change with whatever would change a text's vector.
pub const NAME: &str = "all-MiniLM-L6-v2/1";
pub const FILES: [ModelFile; 2] = [WEIGHTS, VOCABULARY];

pub(crate) const WEIGHTS: ModelFile = ModelFile {
    path: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    crc32: 0xdf4d_1c08,
};
pub(crate) const VOCABULARY: ModelFile = ModelFile {
    path: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    crc32: 0xc3f7_7764,
};

pub struct ModelFile {
    /// Within the repository, and within a model folder.
    pub path: &'static str,
    pub bytes: u64,
    /// A download is held against this.
    pub sha256: &'static str,
    /// Each load is held against this, which finds damage in a fraction of the time.
    crc32: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    #[error("{} is missing", .0.display())]
    Missing(PathBuf),
    #[error("{} is damaged, or is not from {REPOSITORY}", .0.display())]
    Changed(PathBuf),
    #[error("{} cannot be read: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("the model failed: {0}")]
    Failed(String),
}

impl ModelError {
    pub(crate) fn unreadable(path: PathBuf, cause: impl ToString) -> Self {
        Self::Unreadable { path, cause: cause.to_string() }
    }
}

/// Says why a folder does not hold the model, without loading it.
pub fn check(folder: &Path) -> Result<(), ModelError> {
    FILES.iter().try_for_each(|file| {
        let path = folder.join(file.path);
        match file.matches(&path) {
            Ok(true) => Ok(()),
            Ok(false) => Err(ModelError::Changed(path)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(ModelError::Missing(path)),
            Err(error) => Err(ModelError::unreadable(path, error)),
        }
    })
}

impl ModelFile {
    fn matches(&self, path: &Path) -> io::Result<bool> {
        if path.metadata()?.len() != self.bytes {
            return Ok(false);
        }
        let mut reader = BufReader::with_capacity(128 << 10, File::open(path)?);
        let mut hasher = crc32fast::Hasher::new();
        while let chunk @ [_, ..] = reader.fill_buf()? {
            hasher.update(chunk);
            let length = chunk.len();
            reader.consume(length);
        }
        Ok(hasher.finalize() == self.crc32)
    }
}
