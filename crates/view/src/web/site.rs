//! Runs a page's reads off the async threads, and answers with the page or with what went wrong.

use std::sync::Arc;

use anyhow::Result;
use askama::Template;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use seqthink_core::Error;
use seqthink_core::model::{Digest, Project};

use super::frame::Frame;
use seqthink_app::Backend;

pub struct Site {
    pub backend: Backend,
    /// The project that the viewer was started in.
    pub project: Project,
}

/// One request for a page.
pub struct Visit {
    site: Arc<Site>,
    /// The version of the page that the browser already shows.
    known: Option<String>,
}

impl FromRequestParts<Arc<Site>> for Visit {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        site: &Arc<Site>,
    ) -> Result<Self, Self::Rejection> {
        let known = parts.headers.get(header::IF_NONE_MATCH).and_then(|it| it.to_str().ok());
        Ok(Self { site: site.clone(), known: known.map(str::to_owned) })
    }
}

#[derive(Template)]
#[template(path = "problem.html")]
struct Problem {
    frame: Frame,
    title: &'static str,
    cause: String,
}

impl Visit {
    pub async fn answer(
        self,
        page: impl FnOnce(&Self, &Backend) -> Result<Response> + Send + 'static,
    ) -> Response {
        let answered = tokio::task::spawn_blocking(move || {
            page(&self, &self.site.backend).unwrap_or_else(|error| self.problem(&error))
        });
        answered.await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }

    /// The page, unless the browser has it already.
    pub fn show(&self, page: &impl Template) -> Result<Response> {
        let html = page.render()?;
        self.show_version(&Digest::of(html.as_bytes()), || Ok(html))
    }

    /// The same, for a page whose version is known before it is rendered.
    pub fn show_version(
        &self,
        version: &Digest,
        render: impl FnOnce() -> Result<String>,
    ) -> Result<Response> {
        let tag = format!("\"{}\"", version.as_str());
        if self.known.as_ref() == Some(&tag) {
            return Ok((StatusCode::NOT_MODIFIED, [(header::ETAG, tag)]).into_response());
        }
        Ok(([(header::ETAG, tag)], Html(render()?)).into_response())
    }

    fn problem(&self, error: &anyhow::Error) -> Response {
        let (status, title) = match error.downcast_ref() {
            Some(Error::NotFound(_) | Error::Invalid(_)) => (StatusCode::NOT_FOUND, "Not found"),
            _ => (StatusCode::SERVICE_UNAVAILABLE, "The store cannot be read"),
        };
        let frame = Frame::bare(&self.site.project);
        let page = Problem { frame, title, cause: format!("{error:#}") };
        (status, Html(page.render().unwrap_or_default())).into_response()
    }
}
