//! The viewer's files, built into the binary.

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::render::html;

const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

const VIEWER_STYLES: &str = concat!(
    include_str!("../../assets/frame.css"),
    include_str!("../../assets/lists.css"),
    include_str!("../../assets/correct.css")
);

pub async fn file(Path((_, name)): Path<(String, String)>) -> Response {
    let (kind, content) = match name.as_str() {
        "chain.css" => (CSS, html::STYLES),
        "viewer.css" => (CSS, VIEWER_STYLES),
        "viewer.js" => (SCRIPT, include_str!("../../assets/viewer.js")),
        "live.js" => (SCRIPT, include_str!("../../assets/live.js")),
        "morph.js" => (SCRIPT, include_str!("../../assets/morph.js")),
        "place.js" => (SCRIPT, include_str!("../../assets/place.js")),
        "status.js" => (SCRIPT, include_str!("../../assets/status.js")),
        "correct.js" => (SCRIPT, include_str!("../../assets/correct.js")),
        "icon.svg" => ("image/svg+xml", include_str!("../../assets/icon.svg")),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    ([(header::CONTENT_TYPE, kind)], content).into_response()
}
