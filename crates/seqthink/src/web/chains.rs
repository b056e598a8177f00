//! The list of a project's chains.

use askama::Template;
use axum::extract::Query;
use axum::response::Response;
use seqthink_core::model::{Chain, ChainKey, Status};
use seqthink_core::read;
use seqthink_core::store::{Access, ChainOrder};

use super::frame::{Cursor, Frame};
use super::site::Visit;
use crate::render::wording;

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
    let answer = visit.answer(move |visit, store| {
        let transaction = &mut *store.begin(Access::Read)?;
        let frame = Frame::new(transaction, &visit.scope().project, asked.project.as_deref())?;
        let before = asked.before.map(|Cursor(at, key)| (at, ChainKey(key)));
        let (status, mut chains) = (asked.status, Vec::new());
        read::each_chain(
            transaction,
            frame.only().as_ref(),
            ChainOrder::Recent { before },
            |_, it| {
                chains.extend(status.is_none_or(|status| status == it.head.status).then_some(it));
                anyhow::Ok(chains.len() <= PAGE)
            },
        )?;
        let has_more = chains.len() > PAGE;
        chains.truncate(PAGE);
        let older =
            chains.last().filter(|_| has_more).map(|it| Cursor(it.head.updated_at, it.key.0));
        visit.show(&Page { frame, status, chains, older })
    });
    answer.await
}
