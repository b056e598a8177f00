//! Combines cosines with word scores. The weights are measured, as docs/model.md describes.

use std::collections::BTreeMap;

use super::Nearest;
use super::nearest::block_start;
use crate::model::{Place, Position};

/// The cosine from which a chain is worth a mention with no word in common.
const CHAIN_FLOOR: f32 = 0.36;
/// What words add to the cosine when they are just enough by themselves.
const WORDS_AT_FLOOR: f32 = 0.06;
/// Words this far above their floor are enough whatever the cosine, since a model reads only the
/// start of a text, and sees little in an identifier.
const DECISIVE_WORDS: f32 = 1.5;
/// The more chains there are, the nearer the nearest is to any text. Past a few, the floor rises
/// with the logarithm of their number, and shared words make up for the rise.
const FEW_CHAINS: f32 = 30.0;
const FLOOR_RISE: f32 = 0.07;
/// A paragraph is nearer than a sentence to any other paragraph, so between these lengths in bytes
/// the floor rises with the logarithm of the text's length.
const SENTENCE: f32 = 100.0;
const PARAGRAPH: f32 = 330.0;
const LENGTH_RISE: f32 = 0.08;
/// The cosine from which an entry is a search hit with no word in common.
const ENTRY_FLOOR: f32 = 0.3;

impl Nearest {
    /// The best place in each chain, best first. Scores, given and returned, are 1 at the floor.
    pub fn rank_chains(&self, text: &str, by_words: &[(Place, f32)]) -> Vec<(Place, f32)> {
        let rise = FLOOR_RISE * (self.rivals as f32 / FEW_CHAINS).ln().max(0.0);
        let length = (text.len() as f32).clamp(SENTENCE, PARAGRAPH);
        let for_length = LENGTH_RISE * (length / SENTENCE).ln();
        let mut ranked = Vec::new();
        for (&start, block) in &self.blocks {
            let Some((place, best)) = block.each(start).max_by(|a, b| a.1.total_cmp(&b.1)) else {
                continue;
            };
            let goal = block.entries[0].filter(|_| start.position == Position::FIRST);
            let cosine = (2.0 * block.mean + best + goal.unwrap_or(block.mean)) / 4.0;
            let own = by_words.iter().find(|(it, _)| block_start(*it) == start);
            let words = own.map_or(0.0, |(_, score)| score.max(0.0));
            let score =
                cosine - for_length + WORDS_AT_FLOOR * words - rise * (1.0 - words).max(0.0);
            ranked.push((place, score / CHAIN_FLOOR));
        }
        ranked.extend(by_words.iter().map(|&(place, score)| {
            (place, if self.has_vector(place) { score / DECISIVE_WORDS } else { score })
        }));
        let mut chains = Vec::new();
        best_first(&mut ranked);
        ranked.retain(|(place, _)| {
            let is_new = !chains.contains(&place.chain);
            chains.push(place.chain);
            is_new
        });
        ranked
    }

    /// Search hits, best first, given the share of the query's words that some entries match.
    pub fn rank_entries(&self, by_words: &[(Place, f32)]) -> Vec<(Place, f32)> {
        let words: BTreeMap<_, _> = by_words.iter().copied().collect();
        let (mut ranked, mut best_meaning) = (Vec::new(), 0.0_f32);
        for (&start, block) in &self.blocks {
            for (place, cosine) in block.each(start) {
                let (meaning, own) = ((cosine + block.mean).max(0.0), words.get(&place));
                if own.is_some() || cosine >= ENTRY_FLOOR {
                    best_meaning = best_meaning.max(meaning);
                    ranked.push((place, meaning + own.unwrap_or(&0.0)));
                }
            }
        }
        // An entry with no vector is taken to stand as high by meaning as it does by words.
        let best_words = words.values().fold(f32::MIN_POSITIVE, |best, &it| best.max(it));
        let rest = by_words.iter().filter(|(place, _)| !self.has_vector(*place));
        ranked.extend(rest.map(|&(place, it)| (place, it + best_meaning * it / best_words)));
        best_first(&mut ranked);
        ranked
    }
}

/// The latest comes first among equals.
fn best_first(ranked: &mut [(Place, f32)]) {
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
}
