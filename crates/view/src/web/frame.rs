//! What every page shows around its content: the project that it is about, and the others.

use seqthink_core::Result;
use seqthink_core::model::{Project, ProjectId};

use super::params::Params;
use crate::render::html::Medium;
use crate::render::projects::told_apart;
use seqthink_app::operations::{CurrentProject, ListProjects, Projects};
use seqthink_app::{Backend, system};

const ALL: &str = "All projects";

pub struct Frame {
    /// The project's id; empty for all projects.
    pub project: String,
    pub label: String,
    pub projects: Vec<Project>,
    pub medium: Medium,
    /// Those of the page's address, which its links build on.
    pub params: Params,
}

impl Frame {
    pub fn bare(project: &Project) -> Self {
        Self {
            project: project.id.0.clone(),
            label: project.label.clone(),
            projects: Vec::new(),
            medium: Medium::Viewer { now: system::now() },
            params: Params::default(),
        }
    }

    /// With no project asked for, the viewer's own; or all of them, if only others have chains.
    pub fn new(backend: &Backend, params: &Params) -> Result<Self> {
        let (home, mut projects) = (&backend.run(CurrentProject)?, backend.run(ListProjects)?);
        let is_home_unused = projects.iter().all(|project| project.id != home.id);
        let default = if is_home_unused && !projects.is_empty() { "" } else { &home.id.0 };
        projects.extend(is_home_unused.then(|| home.clone()));
        let mut projects = told_apart(backend, projects)?;
        projects
            .sort_by_cached_key(|project| (project.id != home.id, project.label.to_lowercase()));
        let project = params.get("project").unwrap_or(default).to_owned();
        let mut frame = Self { project, projects, params: params.clone(), ..Self::bare(home) };
        frame.label = match frame.shown() {
            Projects::One(id) => frame.label_of(&id).into(),
            _ => ALL.into(),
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

    /// The id and the label of each project, and then of all together.
    pub fn choices(&self) -> Vec<(&str, &str)> {
        let each = self.projects.iter().map(|it| (it.id.0.as_str(), it.label.as_str()));
        each.chain([("", ALL)]).collect()
    }

    pub fn is_about(&self, project: &str) -> bool {
        self.project == project
    }

    /// The query string of the same view of another project.
    pub fn in_project(&self, project: &str) -> Params {
        self.params.first_page().with("project", project)
    }

    pub fn label_of<'a>(&'a self, id: &'a ProjectId) -> &'a str {
        self.projects.iter().find(|project| project.id == *id).map_or(&id.0, |it| &it.label)
    }
}
