//! A chain's landmarks, read from its head and its marks, and bounded however long it is.

use seqthink_core::Result;
use seqthink_core::model::{Chain, Position};

use crate::render::html;
use crate::render::rows::{Shape, branch_colour};
use seqthink_app::Backend;
use seqthink_app::operations::Outline;

const BRANCHES: usize = 8;

pub struct Group {
    pub title: &'static str,
    pub items: Vec<Item>,
    pub has_more: bool,
}

pub struct Item {
    /// HTML.
    pub icon: String,
    pub label: String,
    pub position: Position,
}

pub fn of(backend: &Backend, chain: &Chain) -> Result<Vec<Group>> {
    let kinds = [
        ("Conclusions", Shape::Conclusion),
        ("Decisions", Shape::Decision),
        ("Dead ends", Shape::DeadEnd),
    ];
    let groups =
        kinds.into_iter().zip(backend.run(Outline(chain.id))?).map(|((title, shape), it)| {
            let item = |(position, label)| Item { icon: html::icon(shape, 0), label, position };
            Group { title, items: it.items.into_iter().map(item).collect(), has_more: it.has_more }
        });
    Ok(groups.chain([branches(chain)]).filter(|group| !group.items.is_empty()).collect())
}

fn branches(chain: &Chain) -> Group {
    let all = &chain.head.branches;
    let latest = all.iter().enumerate().skip(all.len().saturating_sub(BRANCHES));
    let items = latest.map(|(index, branch)| Item {
        icon: html::icon(Shape::Step, branch_colour(index)),
        label: branch.id.clone(),
        position: branch.span.0,
    });
    Group { title: "Branches", items: items.collect(), has_more: all.len() > BRANCHES }
}
