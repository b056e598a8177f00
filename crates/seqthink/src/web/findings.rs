//! A project's standing decisions and dead ends.

use std::cmp::Reverse;

use askama::Template;
use axum::extract::Query;
use axum::response::Response;
use seqthink_core::model::{MarkKind, Place};
use seqthink_core::read::{self, Finding};
use seqthink_core::store::{Access, StoreResult, Transaction};

use super::frame::{Cursor, Frame};
use super::site::Visit;
use crate::render::rows::Shape;
use crate::render::{html, markdown, wording};

const PAGE: usize = 30;
const REASON_CHARS: usize = 280;

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Asked {
    project: Option<String>,
    decided: Option<Cursor>,
    ruled_out: Option<Cursor>,
}

#[derive(Template)]
#[template(path = "findings.html")]
struct Page {
    frame: Frame,
    columns: [Column; 2],
}

struct Column {
    title: &'static str,
    /// The step's field that makes such a finding, which also names the column's cursor.
    field: &'static str,
    shape: Shape,
    findings: Vec<Finding>,
    older: Option<Cursor>,
}

impl Page {
    fn reason(&self, finding: &Finding) -> String {
        let text = finding.entry.step().map_or("", |step| &step.text);
        markdown::to_html(&wording::gist(text, REASON_CHARS))
    }
}

pub async fn page(visit: Visit, Query(asked): Query<Asked>) -> Response {
    let answer = visit.answer(move |visit, store| {
        let transaction = &mut *store.begin(Access::Read)?;
        let frame = Frame::new(transaction, &visit.scope().project, asked.project.as_deref())?;
        let mut column = |title, field, shape, kind, before| {
            let (findings, older) = standing(transaction, &frame, kind, before)?;
            anyhow::Ok(Column { title, field, shape, findings, older })
        };
        let columns = [
            column("Decisions", "decided", Shape::Decision, MarkKind::Decision, asked.decided)?,
            column("Dead ends", "ruledOut", Shape::DeadEnd, MarkKind::DeadEnd, asked.ruled_out)?,
        ];
        visit.show(&Page { frame, columns })
    });
    answer.await
}

fn standing(
    transaction: &mut dyn Transaction,
    frame: &Frame,
    kind: MarkKind,
    before: Option<Cursor>,
) -> StoreResult<(Vec<Finding>, Option<Cursor>)> {
    let before = before.map(|Cursor(at, place)| (at, Place::unpack(place)));
    let (only, mut findings) = (frame.only(), Vec::new());
    for project in frame.projects.iter().filter(|it| only.as_ref().is_none_or(|id| *id == it.id)) {
        findings.extend(read::standing(transaction, &project.id, kind, before, PAGE + 1)?);
        findings.sort_by_key(|finding| Reverse((finding.mark.at, finding.mark.place)));
        findings.truncate(PAGE + 1);
    }
    let has_more = findings.len() > PAGE;
    findings.truncate(PAGE);
    let last = findings.last().filter(|_| has_more);
    let older = last.map(|finding| Cursor(finding.mark.at, finding.mark.place.packed()));
    Ok((findings, older))
}
