//! Search results.

use askama::Template;
use axum::extract::Query;
use axum::response::Response;
use seqthink_core::search::Hit;
use seqthink_core::words;

use super::frame::Frame;
use super::site::Visit;
use seqthink_app::operations::Search;

const RESULTS: usize = 40;
const MARKED_WORDS: usize = 16;

#[derive(serde::Deserialize)]
pub struct Asked {
    project: Option<String>,
    #[serde(default)]
    q: String,
}

#[derive(Template)]
#[template(path = "search.html")]
struct Page<'a> {
    frame: Frame,
    query: &'a str,
    /// The hits of each chain, the chain with the best one first.
    groups: Vec<Vec<Hit>>,
}

impl Page<'_> {
    fn label(&self, hit: &Hit) -> String {
        hit.caption()
    }

    /// A snippet in pieces, each with whether it is a word of the query.
    fn marked(&self, snippet: &str) -> Vec<(bool, String)> {
        let stem = |word: &str| words::stem(&word.to_lowercase()).into_owned();
        let typed = self.query.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
        let wanted: Vec<_> = typed.take(MARKED_WORDS).map(stem).collect();
        let chars: Vec<_> = snippet.chars().collect();
        let pieces = chars.chunk_by(|one, next| one.is_alphanumeric() == next.is_alphanumeric());
        let split = |piece: String| {
            // Scripts with no spaces hold the word somewhere inside the piece.
            let inner = wanted.iter().filter(|word| !word.is_ascii());
            match inner.filter_map(|word| Some((word, piece.split_once(word)?))).next() {
                Some((word, (before, after))) => {
                    vec![(false, before.into()), (true, word.clone()), (false, after.into())]
                }
                None => vec![(wanted.contains(&stem(&piece)), piece)],
            }
        };
        pieces.map(String::from_iter).flat_map(split).collect()
    }
}

pub async fn page(visit: Visit, Query(asked): Query<Asked>) -> Response {
    let answer = visit.answer(move |visit, backend| {
        let (frame, query) = (Frame::new(backend, asked.project.as_deref())?, asked.q.clone());
        let hits = backend.run(Search { projects: frame.shown(), query, limit: RESULTS })?;
        visit.show(&Page { frame, query: &asked.q, groups: group(hits) })
    });
    answer.await
}

fn group(hits: Vec<Hit>) -> Vec<Vec<Hit>> {
    let mut groups = Vec::<Vec<Hit>>::new();
    for hit in hits {
        match groups.iter_mut().find(|group| group[0].chain.id == hit.chain.id) {
            Some(group) => group.push(hit),
            None => groups.push(vec![hit]),
        }
    }
    groups
}
