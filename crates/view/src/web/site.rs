//! Runs a page's work off the async threads, and answers with the page or with what went wrong.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use askama::Template;
use axum::extract::rejection::FormRejection;
use axum::extract::{Form, FromRequest, Request};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use seqthink_app::operations::CheckStore;
use seqthink_app::{Backend, terminal};
use seqthink_core::Error;
use seqthink_core::model::{Digest, Project};

use super::frame::Frame;
use super::params::{BadParam, Params};

pub struct Site {
    backend: Backend,
    /// The project that the viewer was started in.
    project: Project,
    may_write: OnceLock<bool>,
}

impl Site {
    pub fn new(backend: Backend, project: Project) -> Self {
        Self { backend, project, may_write: OnceLock::new() }
    }
}

/// One request for a page.
pub struct Visit {
    site: Arc<Site>,
    pub params: Params,
    /// The version of the page that the browser already shows.
    known: Option<String>,
    is_read: bool,
}

impl FromRequest<Arc<Site>> for Visit {
    type Rejection = FormRejection;

    async fn from_request(request: Request, site: &Arc<Site>) -> Result<Self, FormRejection> {
        let known = request.headers().get(header::IF_NONE_MATCH).and_then(|it| it.to_str().ok());
        let (known, is_read) = (known.map(str::to_owned), request.method().is_safe());
        let Form(params) = Form::from_request(request, site).await?;
        Ok(Self { site: site.clone(), params, known, is_read })
    }
}

#[derive(Template)]
#[template(path = "message.html")]
struct Message<'a> {
    frame: Frame,
    title: &'a str,
    text: &'a str,
    /// The answer to a form cannot be asked for again.
    is_live: bool,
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

    /// Whether a write would be taken. Ask only once a finding was read, or this makes a store.
    pub fn may_write(&self) -> bool {
        let Site { backend, may_write, .. } = &*self.site;
        may_write.get().copied().unwrap_or_else(|| match backend.run(CheckStore) {
            // This may pass, as a token's limits do not.
            Err(Error::Store(_)) => false,
            checked => *may_write.get_or_init(|| checked.is_ok()),
        })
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
        Ok(([(header::ETAG, tag)], html(&render()?)).into_response())
    }

    /// A page with only a few words on it.
    pub fn message(&self, status: StatusCode, title: &str, text: &str) -> Response {
        let Site { backend, project, .. } = &*self.site;
        let is_store_up = status != StatusCode::SERVICE_UNAVAILABLE;
        let frame = is_store_up.then(|| Frame::new(backend, &self.params).ok()).flatten();
        let frame = frame.unwrap_or_else(|| Frame::bare(project));
        let page = Message { frame, title, text, is_live: self.is_read };
        (status, html(&page.render().unwrap_or_default())).into_response()
    }

    fn problem(&self, error: &anyhow::Error) -> Response {
        let (status, title) = match (error.downcast_ref(), self.is_read) {
            _ if error.is::<BadParam>() => (StatusCode::BAD_REQUEST, "Not understood"),
            (Some(Error::NotFound(_) | Error::Invalid(_)), true) => {
                (StatusCode::NOT_FOUND, "Not found")
            }
            (Some(Error::NotFound(_) | Error::Invalid(_)), false) => {
                (StatusCode::CONFLICT, "Nothing was changed")
            }
            (_, true) => (StatusCode::SERVICE_UNAVAILABLE, "The store cannot be read"),
            (_, false) => (StatusCode::SERVICE_UNAVAILABLE, "The store cannot be written"),
        };
        self.message(status, title, &format!("{error:#}"))
    }
}

/// No name or label can reorder the text around it.
fn html(page: &str) -> Html<String> {
    Html(terminal::safe(page).into_owned())
}
