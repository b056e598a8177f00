//! A project's standing decisions and dead ends.

use askama::Template;
use axum::extract::Query;
use axum::response::Response;
use seqthink_core::model::FindingKind;
use seqthink_core::read::FindingInChain;

use super::frame::Frame;
use super::site::Visit;
use crate::render::rows::Shape;
use crate::render::{html, prose};
use seqthink_app::operations::ListFindings;

const REASON_BYTES: usize = 500;

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Asked {
    project: Option<String>,
    decided: Option<u64>,
    ruled_out: Option<u64>,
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
    findings: Vec<FindingInChain>,
    older: Option<u64>,
}

impl Page {
    fn reason(&self, finding: &FindingInChain) -> String {
        let text = finding.entry.step().map_or("", |step| &step.text);
        let start = &text[..text.floor_char_boundary(REASON_BYTES)];
        prose::to_html(&format!("{start}{}", if start == text { "" } else { "…" }), None)
    }
}

pub async fn page(visit: Visit, Query(asked): Query<Asked>) -> Response {
    let answer = visit.answer(move |visit, backend| {
        let frame = Frame::new(backend, asked.project.as_deref())?;
        let column = |title, field, shape, kind, cursor| {
            let page = backend.run(ListFindings { projects: frame.shown(), kind, cursor })?;
            anyhow::Ok(Column { title, field, shape, findings: page.findings, older: page.next })
        };
        let columns = [
            column("Decisions", "decided", Shape::Decision, FindingKind::Decision, asked.decided)?,
            column("Dead ends", "ruledOut", Shape::DeadEnd, FindingKind::DeadEnd, asked.ruled_out)?,
        ];
        visit.show(&Page { frame, columns })
    });
    answer.await
}
