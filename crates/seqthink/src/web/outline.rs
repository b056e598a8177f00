//! A chain's landmarks, read from its head and its marks, and bounded however long it is.

use seqthink_core::model::{Chain, MarkKind, Position};
use seqthink_core::read;
use seqthink_core::store::{MarkBy, StoreResult, Transaction};

use crate::render::html;
use crate::render::rows::{Shape, branch_colour};

const ITEMS: usize = 8;

pub struct Section {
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

pub fn of(transaction: &mut dyn Transaction, chain: &Chain) -> StoreResult<Vec<Section>> {
    let mut sections = vec![
        marked(transaction, chain, "Conclusions", MarkKind::Artifact, Shape::Conclusion)?,
        marked(transaction, chain, "Decisions", MarkKind::Decision, Shape::Decision)?,
        marked(transaction, chain, "Dead ends", MarkKind::DeadEnd, Shape::DeadEnd)?,
        branches(chain),
    ];
    sections.retain(|section| !section.items.is_empty());
    Ok(sections)
}

fn marked(
    transaction: &mut dyn Transaction,
    chain: &Chain,
    title: &'static str,
    kind: MarkKind,
    shape: Shape,
) -> StoreResult<Section> {
    let everywhere = MarkBy::Subject(chain.key, Position::FIRST..=chain.head.last);
    let latest = transaction.marks(kind, everywhere, ITEMS + 1)?;
    let mut section = Section { title, items: Vec::new(), has_more: latest.len() > ITEMS };
    for mark in latest.into_iter().take(ITEMS).rev() {
        let label = match kind {
            MarkKind::Artifact => (transaction.entry(mark.place)?)
                .and_then(|entry| Some(entry.conclusion()?.title.clone())),
            _ => (!read::is_revised(transaction, mark.place)?).then_some(mark.label),
        };
        let (icon, position) = (html::icon(shape, 0), mark.subject);
        section.items.extend(label.map(|label| Item { icon, label, position }));
    }
    Ok(section)
}

fn branches(chain: &Chain) -> Section {
    let all = &chain.head.branches;
    let latest = all.iter().enumerate().skip(all.len().saturating_sub(ITEMS));
    let items = latest.map(|(index, branch)| Item {
        icon: html::icon(Shape::Step, branch_colour(index)),
        label: branch.id.clone(),
        position: branch.span.0,
    });
    Section { title: "Branches", items: items.collect(), has_more: all.len() > ITEMS }
}
