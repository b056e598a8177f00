//! The list of a project's chains.

use askama::Template;
use axum::extract::Query;
use axum::response::Response;
use seqthink_core::model::{Chain, Status};

use super::frame::Frame;
use super::site::Visit;
use crate::render::wording;
use seqthink_app::operations::{Cursor, ListChains};

const PAGE: usize = 50;

#[derive(serde::Deserialize)]
pub struct Asked {
    project: Option<String>,
    status: Option<Status>,
    before: Option<Cursor>,
}

#[derive(Template)]
#[template(path = "chains.html")]
struct Page {
    frame: Frame,
    status: Option<Status>,
    chains: Vec<Chain>,
    older: Option<Cursor>,
}

impl Page {
    fn is_chosen(&self, status: &Status) -> bool {
        self.status == Some(*status)
    }
}

pub async fn page(visit: Visit, Query(asked): Query<Asked>) -> Response {
    let answer = visit.answer(move |visit, backend| {
        let (frame, status) = (Frame::new(backend, asked.project.as_deref())?, asked.status);
        let request =
            ListChains { projects: frame.shown(), cursor: asked.before, ..Default::default() };
        let is_hidden = |chain: &Chain| status.is_some_and(|status| status != chain.head.status);
        let wanted = backend.chains(request).filter(|chain| !chain.as_ref().is_ok_and(is_hidden));
        let mut chains = wanted.take(PAGE + 1).collect::<Result<Vec<_>, _>>()?;
        let older = chains.get(PAGE).map(|_| Cursor::after(&chains[PAGE - 1]));
        chains.truncate(PAGE);
        visit.show(&Page { frame, status, chains, older })
    });
    answer.await
}
