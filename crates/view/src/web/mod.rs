//! The web viewer: pages, rendered on the server, that a small script keeps up to date.

mod assets;
mod chain;
mod chains;
mod correct;
mod findings;
mod frame;
mod guard;
mod outline;
mod params;
mod search;
mod site;

use std::sync::Arc;

use axum::routing::{get, post};
use axum::{Router, middleware};

pub use self::guard::Guard;
pub use self::site::Site;

/// Every page lies directly under the key, so that relative links carry it.
pub fn router(site: Site, guard: Guard) -> Router {
    Router::new()
        .route("/{key}/", get(chains::page))
        .route("/{key}/findings", get(findings::page))
        .route("/{key}/search", get(search::page))
        .route("/{key}/withdraw", post(correct::withdraw))
        .route("/{key}/restore", post(correct::restore))
        .route("/{key}/assets/{name}", get(assets::file))
        .route("/{key}/{id}", get(chain::page))
        .with_state(Arc::new(site))
        .layer(middleware::from_fn_with_state(Arc::new(guard), guard::check))
}
