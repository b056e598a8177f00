//! Shares a brief's characters among its sections.

use super::excerpt;
use crate::text::line;

const MORE: &str = "\n- (and more)";

pub struct Section {
    heading: &'static str,
    /// Most needed first; the last are dropped where room runs out.
    items: Vec<Item>,
    has_more: bool,
    is_shown_reversed: bool,
}

/// One bullet. Its lead is shown whole, and its text is shortened to fit.
pub struct Item {
    lead: String,
    text: String,
    /// The fewest characters of the text worth showing. Spare room is shared in proportion.
    floor: usize,
    /// Characters in the whole text on one line, or more than any brief has room for.
    length: usize,
}

impl Item {
    pub fn new(lead: String, text: &str, floor: usize) -> Self {
        let length = line(text, crate::limits::BRIEF_CHARS).chars().count();
        Self { lead, text: text.to_owned(), floor, length }
    }

    pub fn bare(lead: String) -> Self {
        Self::new(lead, "", 0)
    }

    fn allowance(&self, percent: usize) -> usize {
        self.length.min(self.floor * percent / 100)
    }

    fn cost(&self, percent: usize) -> usize {
        "\n-  ".len() + self.lead.chars().count() + self.allowance(percent)
    }
}

impl Section {
    /// Shows up to `most` items, and says so if there were more.
    pub fn new(heading: &'static str, mut items: Vec<Item>, most: usize) -> Self {
        let has_more = items.len() > most;
        items.truncate(most);
        Self { heading, items, has_more, is_shown_reversed: false }
    }

    pub fn with_more(self, has_more: bool) -> Self {
        Self { has_more: self.has_more || has_more, ..self }
    }

    /// For items that come latest first and read best in order of time.
    pub fn reversed(self) -> Self {
        Self { is_shown_reversed: true, ..self }
    }

    fn cost(&self, percent: usize) -> usize {
        let items: usize = self.items.iter().map(|item| item.cost(percent)).sum();
        "\n\n## ".len() + self.heading.len() + MORE.len() + items
    }
}

/// The header, the sections that have items, and the footer, in at most `max_chars`.
pub fn fit(header: &str, mut sections: Vec<Section>, footer: &str, max_chars: usize) -> String {
    sections.retain(|section| !section.items.is_empty());
    let room = max_chars.saturating_sub(header.chars().count() + footer.chars().count() + 2);
    let fits = |sections: &[Section], percent| {
        sections.iter().map(|section| section.cost(percent)).sum::<usize>() <= room
    };
    while !fits(&sections, 100)
        && let Some(largest) =
            sections.iter_mut().max_by_key(|it| (it.items.len() > 1, it.cost(100)))
    {
        largest.items.pop();
        largest.has_more = true;
        sections.retain(|section| !section.items.is_empty());
    }
    let percents: Vec<usize> = (100..4_000).step_by(5).collect();
    let fitting = percents.partition_point(|&percent| fits(&sections, percent));
    let percent = percents[fitting.saturating_sub(1)];

    let mut brief = header.to_owned();
    for section in &sections {
        let mut lines: Vec<String> = (section.items.iter())
            .map(|item| {
                format!("\n- {} {}", item.lead, excerpt(&item.text, item.allowance(percent)))
            })
            .chain(section.has_more.then(|| MORE.to_owned()))
            .collect();
        if section.is_shown_reversed {
            lines.reverse();
        }
        brief.extend(["\n\n## ", section.heading]);
        brief.extend(lines.iter().map(|line| line.trim_end()));
    }
    brief + "\n\n" + footer
}
