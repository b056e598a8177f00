//! Withdraws and restores findings: the viewer's only writes.

use axum::http::StatusCode;
use axum::response::Response;
use seqthink_app::operations::{CurrentProject, ListProjects};
use seqthink_core::Error;
use seqthink_core::answer::Answer;
use seqthink_core::call::{Call, FindingRef, RetractCall};

use super::site::Visit;

pub async fn withdraw(visit: Visit) -> Response {
    retract(visit, false).await
}

pub async fn restore(visit: Visit) -> Response {
    retract(visit, true).await
}

async fn retract(visit: Visit, undo: bool) -> Response {
    let answer = visit.answer(move |visit, backend| {
        let id = visit.params.read("finding", str::parse)?;
        let finding = FindingRef::Id(id.ok_or(Error::Invalid("No finding was named.".into()))?);
        let reason = visit.params.filled("reason").map(str::to_owned);

        // An id is looked up in the caller's project first, and the page may show another.
        let (home, shown) = (backend.run(CurrentProject)?, visit.params.text("project"));
        let mut projects = backend.run(ListProjects)?.into_iter();
        let backend = match projects.find(|it| it.id.0 == shown && it.id != home.id) {
            Some(other) => backend.clone().in_project(other),
            None => backend.clone(),
        };
        let call = Call::Retract(RetractCall { finding, reason, undo });
        let Answer::Retracted(retraction, notices) = backend.run(call)? else {
            anyhow::bail!("the store gave the answer to another call");
        };
        let mut lines = vec![retraction.finding.label.as_str()];
        lines.extend(notices.iter().map(|notice| notice.message.as_str()));
        Ok(visit.message(StatusCode::OK, &retraction.heading(), &lines.join("\n")))
    });
    answer.await
}
