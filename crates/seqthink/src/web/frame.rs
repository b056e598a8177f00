//! What every page shows around its content: the project that it is about, and the others.

use seqthink_core::model::{Project, ProjectId, Timestamp};
use seqthink_core::store::{StoreResult, Transaction};

use crate::render::html::Medium;
use crate::system;

pub struct Frame {
    /// The project's id; empty for all projects.
    pub project: String,
    pub label: String,
    pub projects: Vec<Project>,
    pub medium: Medium,
}

impl Frame {
    pub fn bare(project: &Project) -> Self {
        Self {
            project: project.id.0.clone(),
            label: project.label.clone(),
            projects: Vec::new(),
            medium: Medium::Viewer { now: system::now() },
        }
    }

    /// With no project asked for, the viewer's own; or all of them, if only others have chains.
    pub fn new(
        transaction: &mut dyn Transaction,
        home: &Project,
        asked: Option<&str>,
    ) -> StoreResult<Self> {
        let mut projects = transaction.projects()?;
        let is_home_unused = projects.iter().all(|project| project.id != home.id);
        let default = if is_home_unused && !projects.is_empty() { "" } else { &home.id.0 };
        projects.extend(is_home_unused.then(|| home.clone()));
        projects
            .sort_by_cached_key(|project| (project.id != home.id, project.label.to_lowercase()));
        let project = asked.unwrap_or(default).to_owned();
        let mut frame = Self { project, projects, ..Self::bare(home) };
        frame.label = frame.only().map_or("All projects".into(), |id| frame.label_of(&id).into());
        Ok(frame)
    }

    /// The one project that the page is about.
    pub fn only(&self) -> Option<ProjectId> {
        (!self.project.is_empty()).then(|| ProjectId(self.project.clone()))
    }

    pub fn label_of<'a>(&'a self, id: &'a ProjectId) -> &'a str {
        self.projects.iter().find(|project| project.id == *id).map_or(&id.0, |it| &it.label)
    }
}

/// Where a list that runs from the latest back goes on: a time, and a key among equal times.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Cursor(pub Timestamp, pub i64);

impl std::fmt::Display for Cursor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.0.0, self.1)
    }
}

impl TryFrom<String> for Cursor {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (at, key) = text.split_once('.').unwrap_or_default();
        Ok(Self(Timestamp(at.parse()?), key.parse()?))
    }
}
