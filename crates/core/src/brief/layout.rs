//! Shares a brief's room among its sections, items and sentences.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::passage::{FEW_WORDS, Passage};
use crate::model::{Chain, Timestamp};
use crate::text::{self, clip, width};

/// An item's best sentence is cut to this, until every item has had its turn.
const FIRST_SENTENCE: usize = 300;
const AUTHOR_WIDTH: usize = 30;
/// Room for the line that counts what a section leaves out.
const COUNT_WIDTH: usize = "\n- (and at least 100000 more)".len();

/// How stored text is set off from ours.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// As it was written, for a reader who asked for this chain.
    Plain,
    /// On one line, in quotes that it cannot close.
    Quoted,
}

impl Style {
    pub fn label(self, text: &str, max_width: usize) -> String {
        self.block(&clip(text, max_width))
    }

    pub fn name(self, chain: &Chain) -> String {
        chain.short_name().map_or_else(|| chain.id.to_string(), |name| self.block(name))
    }

    pub fn author(self, author: &str) -> String {
        self.label(author, AUTHOR_WIDTH)
    }

    /// `by "ann" on 2027-01-02`.
    pub fn by(self, author: &str, at: Timestamp) -> String {
        let date = at.date().map(|date| format!(" on {date}")).unwrap_or_default();
        format!("by {}{date}", self.author(author))
    }

    fn block(self, text: &str) -> String {
        match self {
            Self::Plain => text.replace('\n', "\n  "),
            Self::Quoted => text::quoted(text, usize::MAX),
        }
    }
}

/// One bullet: a lead that is shown whole, and as much of a passage as there is room for.
pub struct Item {
    lead: String,
    passage: Passage,
    /// How much of the passage it gets before later items get any. At least one sentence.
    floor: usize,
    /// Its lead says nothing without some of the passage.
    needs_text: bool,
    /// Items are shown in this order, and else as given.
    order: u32,
    /// The room that it takes; 0 while it is left out.
    cost: usize,
}

impl Item {
    pub fn new(lead: String, passage: Passage) -> Self {
        Self { lead, passage, floor: 1, needs_text: false, order: 0, cost: 0 }
    }

    pub fn bare(lead: String) -> Self {
        Self::new(lead, Passage::default())
    }

    /// An entry of a chain, which is shown in the chain's order and never without its text.
    pub fn entry(lead: String, passage: Passage, order: u32) -> Self {
        Self { needs_text: true, order, ..Self::new(lead, passage) }
    }

    pub fn with_floor(self, floor: usize) -> Self {
        Self { floor, ..self }
    }

    pub fn most_needed_first(&self, other: &Self) -> Ordering {
        let by_score = other.passage.best_score().total_cmp(&self.passage.best_score());
        other.floor.cmp(&self.floor).then(by_score)
    }

    fn render(&self, style: Style) -> String {
        match self.passage.render() {
            text if text.is_empty() => format!("\n- {}", self.lead),
            text => format!("\n- {}: {}", self.lead, style.block(&text)),
        }
    }

    /// Shows all of it, or with 0 none.
    fn show(&mut self, shown: usize) {
        self.cost = shown;
        self.passage.0.iter_mut().for_each(|sentence| sentence.shown = shown);
    }
}

pub struct Section {
    heading: &'static str,
    /// Most needed first.
    items: Vec<Item>,
    /// How many more there are that were not read.
    unread: usize,
    /// There may be even more than that.
    is_open_ended: bool,
}

impl Section {
    pub fn new(heading: &'static str, items: Vec<Item>) -> Self {
        Self { heading, items, unread: 0, is_open_ended: false }
    }

    /// Only counts the items past the first `most`.
    pub fn most(mut self, most: usize) -> Self {
        self.unread += self.items.len().saturating_sub(most);
        self.items.truncate(most);
        self
    }

    pub fn with_unread(self, unread: usize, is_open_ended: bool) -> Self {
        Self { unread, is_open_ended, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    fn left_out(&self) -> usize {
        self.unread + self.items.iter().filter(|item| item.cost == 0).count()
    }

    fn render(&self, style: Style) -> String {
        let mut shown: Vec<_> = self.items.iter().filter(|item| item.cost > 0).collect();
        shown.sort_by_key(|item| item.order);
        let items: String = shown.iter().map(|item| item.render(style)).collect();
        let count = match (self.left_out(), self.is_open_ended) {
            (0, false) => String::new(),
            (0, true) => "\n- (and perhaps older ones)".into(),
            (count, false) => format!("\n- (and {count} more)"),
            (count, true) => format!("\n- (and at least {count} more)"),
        };
        format!("\n\n## {}{items}{count}", self.heading)
    }
}

/// Sections that were fitted into some room.
pub struct Layout {
    sections: Vec<Section>,
    style: Style,
}

impl Layout {
    /// Everything if it fits in `room`. Otherwise the sections take turns to add an item with its
    /// best sentence until half the room is gone, then the other items get a few words, and the rest
    /// goes to the best sentences wherever they are.
    pub fn fit(mut sections: Vec<Section>, style: Style, room: usize) -> Self {
        sections.retain(|section| !section.is_empty());
        let mut layout = Self { sections, style };
        if layout.fits_whole(room) {
            return layout;
        }
        let frame = |it: &Section| "\n\n## ".len() + it.heading.len() + COUNT_WIDTH;
        let room = room.saturating_sub(layout.sections.iter().map(frame).sum());
        let mut items = in_turns(&mut layout.sections);
        let mut budget = Budget { room, style, said: HashSet::new() };
        for item in &mut items {
            if budget.room > room / 2 {
                budget.add(item, item.floor, FIRST_SENTENCE.max(item.floor));
            } else {
                budget.add(item, usize::from(item.needs_text), FEW_WORDS);
            }
        }
        items.retain(|item| item.cost > 0);
        let mut ranked: Vec<(f32, usize, usize)> = Vec::new();
        for (index, item) in items.iter().enumerate() {
            ranked.extend(item.passage.0.iter().enumerate().map(|(at, it)| (it.score, index, at)));
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, index, at) in ranked {
            if !items[index].passage.would_dangle(at) {
                budget.show(items[index], at, usize::MAX);
            }
        }
        layout
    }

    fn items(&mut self) -> impl Iterator<Item = &mut Item> {
        self.sections.iter_mut().flat_map(|section| &mut section.items)
    }

    fn fits_whole(&mut self, room: usize) -> bool {
        self.items().for_each(|item| item.show(usize::MAX));
        let fits = width(&self.render()) <= room;
        if !fits {
            self.items().for_each(|item| item.show(0));
        }
        fits
    }

    pub fn render(&self) -> String {
        self.sections.iter().map(|section| section.render(self.style)).collect()
    }

    /// Whether any item of the sections with these headings is left out.
    pub fn leaves_out(&self, headings: &[&str]) -> bool {
        let mut sections = self.sections.iter().filter(|it| headings.contains(&it.heading));
        sections.any(|section| section.left_out() > 0 || section.is_open_ended)
    }

    /// How many items are shown with only part of their text.
    pub fn shortened(&self) -> usize {
        let items = self.sections.iter().flat_map(|section| &section.items);
        items.filter(|it| it.cost > 0 && !it.passage.0.iter().all(|it| it.is_whole())).count()
    }
}

/// Each section's first item, then each one's second, and so on.
fn in_turns(sections: &mut [Section]) -> Vec<&mut Item> {
    let mut items: Vec<_> =
        sections.iter_mut().flat_map(|it| it.items.iter_mut().enumerate()).collect();
    items.sort_by_key(|&(turn, _)| turn);
    items.into_iter().map(|(_, item)| item).collect()
}

struct Budget {
    room: usize,
    style: Style,
    /// The sentences that are shown, so that none is shown twice.
    said: HashSet<String>,
}

impl Budget {
    /// Adds an item with its best sentences, each cut to `longest`, until it has `floor` of them.
    fn add(&mut self, item: &mut Item, floor: usize, longest: usize) {
        if width(&item.lead) >= self.room || !item.needs_text && !self.pay(item) {
            return;
        }
        // No one item takes more than a third of what is left.
        let (most, mut taken) = ((self.room / 3).max(FEW_WORDS), 0);
        for at in item.passage.ranked() {
            if taken >= floor.min(most) {
                break;
            }
            let fits = taken + width(&item.passage.0[at].text) <= floor.min(most);
            if (taken == 0 || fits) && self.show(item, at, longest.min(most)) {
                taken += item.passage.0[at].shown;
            }
        }
    }

    /// Shows a sentence, or more of it, if there is room.
    fn show(&mut self, item: &mut Item, at: usize, longest: usize) -> bool {
        let sentence = &mut item.passage.0[at];
        let (before, wanted) = (sentence.shown, width(&sentence.text).min(longest));
        if wanted <= before || wanted - before > self.room {
            return false;
        }
        let key = sentence.text.to_lowercase();
        if before == 0 && self.said.contains(&key) {
            return false;
        }
        sentence.shown = wanted;
        let fits = self.pay(item);
        if fits {
            self.said.insert(key);
        } else {
            item.passage.0[at].shown = before;
        }
        fits
    }

    /// Takes the room that the item has come to need, if there is that much.
    fn pay(&mut self, item: &mut Item) -> bool {
        let cost = width(&item.render(self.style));
        let Some(left) = (self.room + item.cost).checked_sub(cost) else { return false };
        (self.room, item.cost) = (left, cost);
        true
    }
}
