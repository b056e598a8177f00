//! A project's decisions and dead ends: those that stand, or the withdrawn ones.

use askama::Template;
use axum::response::Response;
use seqthink_app::operations::{ListFindings, Operation};
use seqthink_core::model::{Body, FindingKind};
use seqthink_core::read::FindingInChain;

use super::frame::Frame;
use super::site::Visit;
use crate::render::html::{self, Correction};
use crate::render::prose;
use crate::render::rows::Shape;

/// How much of a step or a reason a card shows.
const SHOWN_BYTES: usize = 500;

#[derive(Template)]
#[template(path = "findings.html")]
struct Page {
    frame: Frame,
    withdrawn: bool,
    may_write: bool,
    columns: [Column; 2],
}

struct Column {
    title: &'static str,
    /// The step's field that makes such a finding, which also names the column's cursor.
    field: &'static str,
    shape: Shape,
    page: <ListFindings as Operation>::Reply,
    has_newer: bool,
}

impl Page {
    fn start_of(&self, text: &str) -> String {
        let start = &text[..text.floor_char_boundary(SHOWN_BYTES)];
        format!("{start}{}", if start == text { "" } else { "…" })
    }

    fn reason(&self, finding: &FindingInChain) -> String {
        prose::to_html(&self.start_of(finding.entry.step().map_or("", |step| &step.text)), None)
    }

    fn correction<'a>(
        &self,
        FindingInChain { row, chain, .. }: &'a FindingInChain,
    ) -> Correction<'a> {
        Correction { project: &chain.project, finding: row.finding.id, is_withdrawn: !row.stands() }
    }
}

pub async fn page(visit: Visit) -> Response {
    let answer = visit.answer(|visit, backend| {
        let frame = Frame::new(backend, &visit.params)?;
        let withdrawn = visit.params.get("withdrawn").is_some();
        let column = |title, field, shape, kind| {
            let read = |cursor| {
                backend.run(ListFindings { projects: frame.shown(), kind, cursor, withdrawn })
            };
            let mut cursor = visit.params.number(field)?;
            let mut page = read(cursor)?;
            if page.findings.is_empty() && cursor.take().is_some() {
                page = read(None)?;
            }
            anyhow::Ok(Column { title, field, shape, page, has_newer: cursor.is_some() })
        };
        let columns = [
            column("Decisions", "decided", Shape::Decision, FindingKind::Decision)?,
            column("Dead ends", "ruledOut", Shape::DeadEnd, FindingKind::DeadEnd)?,
        ];
        let may_write = columns.iter().any(|it| !it.page.findings.is_empty()) && visit.may_write();
        visit.show(&Page { frame, withdrawn, may_write, columns })
    });
    answer.await
}
