//! What every page shows around its content: the project that it is about, and the others.

use seqthink_core::Result;
use seqthink_core::model::{Project, ProjectId};

use crate::render::html::Medium;
use seqthink_app::operations::{CurrentProject, ListProjects, Projects};
use seqthink_app::{Backend, system};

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
    pub fn new(backend: &Backend, asked: Option<&str>) -> Result<Self> {
        let (home, mut projects) = (&backend.run(CurrentProject)?, backend.run(ListProjects)?);
        let is_home_unused = projects.iter().all(|project| project.id != home.id);
        let default = if is_home_unused && !projects.is_empty() { "" } else { &home.id.0 };
        projects.extend(is_home_unused.then(|| home.clone()));
        projects
            .sort_by_cached_key(|project| (project.id != home.id, project.label.to_lowercase()));
        let project = asked.unwrap_or(default).to_owned();
        let mut frame = Self { project, projects, ..Self::bare(home) };
        frame.label = match frame.shown() {
            Projects::One(id) => frame.label_of(&id).into(),
            _ => "All projects".into(),
        };
        Ok(frame)
    }

    /// The projects that the page is about.
    pub fn shown(&self) -> Projects {
        match self.project.as_str() {
            "" => Projects::All,
            id => Projects::One(ProjectId(id.into())),
        }
    }

    pub fn label_of<'a>(&'a self, id: &'a ProjectId) -> &'a str {
        self.projects.iter().find(|project| project.id == *id).map_or(&id.0, |it| &it.label)
    }
}
