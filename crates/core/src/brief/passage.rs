//! Text as scored sentences, of which any may be shown.

use crate::text::{clip, sentences, width};

/// Of a very long text, only this much of each end is read.
const END_BYTES: usize = 16_000;
/// A longer sentence or block of code is taken in pieces.
const PIECE_BYTES: usize = 500;
const SHORT: usize = 16;
const NEXT_WIDTH: usize = 300;
/// A shorter part of a sentence says nothing.
pub const FEW_WORDS: usize = 48;

#[derive(Debug, Clone)]
pub struct Sentence {
    pub text: String,
    /// What stood between the sentence before and this one: nothing, a space, a line break, or an
    /// ellipsis for text that was not read.
    gap: &'static str,
    pub score: f32,
    /// How much of its width is shown; 0 for none.
    pub shown: usize,
}

impl Sentence {
    pub fn is_whole(&self) -> bool {
        self.shown >= width(&self.text)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Passage(pub Vec<Sentence>);

impl Passage {
    /// The text's sentences, not yet scored.
    pub fn split(text: &str) -> Self {
        let mut passage = Self::default();
        if text.len() > 2 * END_BYTES {
            passage.append(&text[..text.floor_char_boundary(END_BYTES)], "\n");
            passage.append(&text[text.ceil_char_boundary(text.len() - END_BYTES)..], " … ");
        } else {
            passage.append(text, "\n");
        }
        passage
    }

    fn append(&mut self, text: &str, first_gap: &'static str) {
        let mut read = 0;
        for piece in sentences(text).flat_map(pieces) {
            let start = piece.as_ptr().addr() - text.as_ptr().addr();
            let gap = match &text[read..start] {
                _ if read == 0 => first_gap,
                "" => "",
                gap if gap.contains('\n') => "\n",
                _ => " ",
            };
            read = start + piece.len();
            let text =
                piece.replace("\r\n", "\n").replace(|c: char| c.is_control() && c != '\n', " ");
            self.0.push(Sentence { text, gap, score: 0.0, shown: 0 });
        }
    }

    /// Adds what a step said comes next, which matters most of all until a later step follows.
    pub fn push_next(&mut self, next: &str, is_pending: bool) {
        let score = if is_pending { self.best_score() + 1.0 } else { 0.0 };
        let text = format!("Next: {}", clip(next, NEXT_WIDTH));
        self.0.push(Sentence { text, gap: "\n", score, shown: 0 });
    }

    /// Leaves out what a title that was taken from this text has said.
    pub fn drop_title(&mut self, title: &str) {
        let title = title.trim_end_matches('…');
        let title = title.split_once(": ").map_or(title, |(_, clause)| clause);
        let Some(at) = self.0.iter().position(|it| it.text.contains(title)) else { return };
        match self.0[at].text.split_once(title).map(|(_, rest)| rest.trim_start()) {
            Some(rest) if rest.contains(char::is_alphanumeric) => {
                self.0[at].text = format!("…{rest}")
            }
            _ => drop(self.0.remove(at)),
        }
    }

    pub fn boosted(mut self, by: f32) -> Self {
        self.0.iter_mut().for_each(|sentence| sentence.score += by);
        self
    }

    /// The sentences' indices, most important first.
    pub fn ranked(&self) -> Vec<usize> {
        let mut ranked: Vec<usize> = (0..self.0.len()).collect();
        ranked.sort_by(|&a, &b| self.0[b].score.total_cmp(&self.0[a].score));
        ranked
    }

    /// Whether a sentence is too short to mean anything without the one before, which is not shown.
    pub fn would_dangle(&self, at: usize) -> bool {
        width(&self.0[at].text) < SHORT && self.0[at.saturating_sub(1)].shown == 0
    }

    pub fn best_score(&self) -> f32 {
        self.0.iter().map(|sentence| sentence.score).fold(0.0, f32::max)
    }

    /// What is shown, in order, with `…` wherever something is not.
    pub fn render(&self) -> String {
        let (mut text, mut has_skipped) = (String::new(), false);
        for sentence in &self.0 {
            if sentence.shown == 0 {
                has_skipped = true;
                continue;
            }
            let gap = match (text.is_empty(), std::mem::take(&mut has_skipped)) {
                (true, true) => "… ",
                (true, false) => "",
                (false, true) if text.ends_with('…') => " ",
                (false, true) => " … ",
                (false, false) => sentence.gap,
            };
            text.push_str(if sentence.text.starts_with('…') {
                gap.trim_end_matches("… ")
            } else {
                gap
            });
            if sentence.is_whole() {
                text.push_str(&sentence.text);
            } else {
                text.push_str(&clip(&sentence.text, sentence.shown));
            }
        }
        if has_skipped && !text.is_empty() && !text.ends_with('…') {
            text.push_str(" …");
        }
        text
    }
}

/// A sentence in parts of at most [`PIECE_BYTES`], cut at the strongest break in the later half.
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let most = &rest[..rest.floor_char_boundary(PIECE_BYTES)];
        let after = |mark: &&str| Some(most.rfind(mark)? + mark.len());
        let mut ends = ["\n", "; ", "；", ", ", "，", " "].iter().filter_map(after);
        let end = if most.len() < rest.len() { ends.find(|&it| it > most.len() / 2) } else { None };
        let (piece, later) = rest.split_at(end.unwrap_or(most.len()));
        rest = later.trim_start();
        (!piece.is_empty()).then(|| piece.trim_end())
    })
}
