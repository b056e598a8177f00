//! Labels that tell projects apart.

use std::collections::HashMap;

use seqthink_app::Backend;
use seqthink_app::operations::SummarizeProjects;
use seqthink_core::Result;
use seqthink_core::model::{Project, ProjectId};

/// A label that several projects share becomes the shortest end of each one's remote or folder that
/// differs, such as `work/api`. Failing that, it gains the project's id.
pub fn told_apart(backend: &Backend, mut projects: Vec<Project>) -> Result<Vec<Project>> {
    let mut namesakes = HashMap::<_, Vec<_>>::new();
    for Project { id, label } in &projects {
        namesakes.entry(label.clone()).or_default().push(id.clone());
    }
    if namesakes.len() == projects.len() {
        return Ok(projects);
    }
    let places = backend.run(SummarizeProjects)?.into_iter();
    let places: HashMap<_, _> = places
        .filter_map(|it| Some((it.id, it.remotes.into_iter().chain(it.folders).next()?)))
        .collect();
    for Project { id, label } in &mut projects {
        let others: Vec<&ProjectId> = namesakes[label].iter().filter(|it| *it != id).collect();
        if others.is_empty() || id.0 == *label {
            continue;
        }
        let is_own = |end: &&str| {
            !others
                .iter()
                .filter_map(|it| places.get(it))
                .any(|place| ends(place).any(|it| it == *end))
        };
        let end = places.get(id).and_then(|place| ends(place).skip(1).find(is_own));
        *label = end.map_or_else(|| format!("{label} ({id})"), str::to_owned);
    }
    Ok(projects)
}

/// `c`, `b/c`, `a/b/c`.
fn ends(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices(['/', '\\']).map(|(at, _)| &path[at + 1..]).chain([path])
}
