//! The embedding model: which folder holds it, and the thread that runs it.

mod idle;
mod runner;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use seqthink_core::meaning::Embedder;
pub use seqthink_model::{FILES, ModelError, ModelFile, REPOSITORY, REVISION, check};

pub(crate) use self::idle::IdleEmbedding;
use self::runner::ModelRunner;
use crate::settings::Settings;
use crate::system;

/// The value of the setting `model` that leaves recall to words.
const OFF: &str = "off";

/// What the setting `model` says.
#[derive(Debug, PartialEq, Eq)]
pub enum ModelChoice {
    Off,
    /// Where the model is installed if the user names no folder. It need not exist.
    Default(PathBuf),
    Named(PathBuf),
}

impl ModelChoice {
    pub fn of(settings: &Settings) -> Result<Self> {
        if settings.text(|it| &it.model).is_some_and(|it| it.eq_ignore_ascii_case(OFF)) {
            return Ok(Self::Off);
        }
        Ok(match settings.path(|it| &it.model)? {
            Some(folder) => Self::Named(folder),
            None => Self::Default(default_folder()?),
        })
    }

    pub fn folder(self) -> Option<PathBuf> {
        match self {
            Self::Off => None,
            Self::Default(folder) | Self::Named(folder) => Some(folder),
        }
    }
}

/// Touches no file until it is used.
pub(crate) fn embedder(settings: &Settings) -> Option<Arc<dyn Embedder>> {
    ModelChoice::of(settings).ok()?.folder().map(ModelRunner::shared)
}

pub fn default_folder() -> Result<PathBuf> {
    Ok(system::data_folder()?.join("model"))
}
