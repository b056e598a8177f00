//! Runs a page's reads off the async threads, and answers with the page or with what went wrong.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use askama::Template;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use seqthink_core::Error;
use seqthink_core::context::Scope;
use seqthink_core::model::{Digest, Project};
use seqthink_core::store::Store;
use seqthink_store::Location;

use super::frame::Frame;
use crate::render::reader::Reader;
use crate::sync::lock;

pub struct Site {
    location: Location,
    /// The project that the viewer was started in.
    scope: Scope,
    /// A slow search takes a connection of its own, and holds up no other page.
    idle: Mutex<Vec<Reader>>,
}

impl Site {
    pub fn new(location: Location, project: Project, opened: Reader) -> Self {
        Self { location, scope: Scope::new(project), idle: Mutex::new(vec![opened]) }
    }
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
    pub fn scope(&self) -> &Scope {
        &self.site.scope
    }

    pub async fn answer(
        self,
        page: impl Fn(&Self, &mut dyn Store) -> Result<Response> + Send + 'static,
    ) -> Response {
        let answered = tokio::task::spawn_blocking(move || {
            let idle = || lock(&self.site.idle);
            let reader = idle().pop();
            let mut reader = reader.unwrap_or_else(|| Reader::new(self.site.location.clone()));
            let response = reader.with(|store| page(&self, store));
            idle().push(reader);
            response.unwrap_or_else(|error| self.problem(&error))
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
        let frame = Frame::bare(&self.scope().project);
        let page = Problem { frame, title, cause: format!("{error:#}") };
        (status, Html(page.render().unwrap_or_default())).into_response()
    }
}
