//! Search results.

use askama::Template;
use axum::response::Response;
use seqthink_app::operations::Search;
use seqthink_core::search::{Hit, HitKind, HitStatus, MAX_HITS, Matcher};

use super::frame::Frame;
use super::site::Visit;
use crate::render::prose;

const PAGE: usize = 40;

#[derive(Template)]
#[template(path = "search.html")]
struct Page<'a> {
    frame: Frame,
    query: &'a str,
    matcher: Matcher,
    /// The hits of each chain, the chain with the best one first.
    groups: Vec<Vec<Hit>>,
    /// The hits on earlier pages.
    skipped: usize,
    /// The hits that were read: those up to this page's end, and one more if there is one.
    found: usize,
}

impl Page<'_> {
    fn marked(&self, snippet: &str) -> String {
        prose::text_to_html(snippet, Some(&|text| self.matcher.find(text)))
    }
}

pub async fn page(visit: Visit) -> Response {
    let answer = visit.answer(|visit, backend| {
        let (frame, query) = (Frame::new(backend, &visit.params)?, visit.params.text("q"));
        let skip = visit.params.number("skip")?.unwrap_or(0usize).min(MAX_HITS);
        let search =
            Search { projects: frame.shown(), query: query.into(), limit: skip + PAGE + 1 };
        let hits = backend.run(search)?;
        // Past the end, the last page.
        let (found, skipped) = (hits.len(), skip.min(hits.len().saturating_sub(1) / PAGE * PAGE));
        let groups = group(hits.into_iter().skip(skipped).take(PAGE));
        visit.show(&Page { frame, query, matcher: Matcher::new(query), groups, skipped, found })
    });
    answer.await
}

fn group(hits: impl Iterator<Item = Hit>) -> Vec<Vec<Hit>> {
    let mut groups = Vec::<Vec<Hit>>::new();
    for hit in hits {
        match groups.iter_mut().find(|group| group[0].chain.id == hit.chain.id) {
            Some(group) => group.push(hit),
            None => groups.push(vec![hit]),
        }
    }
    groups
}
