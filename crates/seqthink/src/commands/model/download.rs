//! Fetches the model's pinned files from the Hugging Face hub, or from a mirror of it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::redirect::Policy;
use seqthink_app::model::{FILES, ModelFile, REPOSITORY, REVISION};
use seqthink_app::settings::given;
use seqthink_app::system;
use seqthink_app::web;
use sha2::{Digest, Sha256};
use url::Url;

const HUB: &str = "https://huggingface.co";
/// How long the hub may send nothing.
const TIMEOUT: Duration = Duration::from_secs(60);

pub fn hub() -> Result<Url> {
    let endpoint = std::env::var("HF_ENDPOINT").ok();
    let hub = Url::parse(given(endpoint.as_deref()).unwrap_or(HUB)).ok();
    let hub = hub.filter(|url| matches!(url.scheme(), "http" | "https"));
    hub.context("HF_ENDPOINT is not an http:// or https:// URL")
}

/// Nothing in the folder changes until every file has arrived whole.
pub fn download(hub: &Url, folder: &Path) -> Result<()> {
    let cannot_write = || format!("cannot write to {}", folder.display());
    // Beside the folder, so that a rename puts it in place.
    let parent = folder.parent().unwrap_or(folder);
    system::create_private_folder(parent).with_context(cannot_write)?;

    let client = web::client_for(hub).redirect(Policy::limited(10));
    let client = client.connect_timeout(TIMEOUT).read_timeout(TIMEOUT).build()?;
    let style = ProgressStyle::with_template("Downloading {wide_bar} {bytes} of {total_bytes}")?;
    let bar = ProgressBar::new(FILES.iter().map(|file| file.bytes).sum());
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut contents = Vec::new();
    for file in &FILES {
        contents.push(runtime.block_on(fetch(&client, hub, file, &bar)).with_context(|| {
            format!("cannot download {} from {}", file.path, hub.origin().ascii_serialization())
        })?);
    }
    put_in_place(parent, folder, &contents).with_context(cannot_write)
}

/// Into memory, so that an interrupted download leaves nothing behind.
async fn fetch(
    client: &reqwest::Client,
    hub: &Url,
    file: &ModelFile,
    bar: &ProgressBar,
) -> Result<Vec<u8>> {
    let hub = hub.as_str().trim_end_matches('/');
    let request = client.get(format!("{hub}/{REPOSITORY}/resolve/{REVISION}/{}", file.path));
    let mut response = request.send().await.map_err(|error| anyhow!(web::root_cause(&error)))?;
    ensure!(response.status().is_success(), "it answered {}", response.status());
    let (mut content, expected) = (Vec::new(), file.bytes as usize);
    while content.len() <= expected
        && let Some(chunk) = response.chunk().await.map_err(|error| {
            let cause = web::root_cause(&error);
            anyhow!("it was cut off after {} of {expected} bytes ({cause})", content.len())
        })?
    {
        content.extend_from_slice(&chunk);
        bar.inc(chunk.len() as u64);
    }
    ensure!(
        hex::encode(Sha256::digest(&content)) == file.sha256,
        "what it sent has the wrong checksum"
    );
    Ok(content)
}

/// A new folder appears whole. In one that exists, which may hold other things, each file does.
fn put_in_place(parent: &Path, folder: &Path, contents: &[Vec<u8>]) -> std::io::Result<()> {
    let staging = (!folder.exists()).then(|| tempfile::tempdir_in(parent)).transpose()?;
    for (file, content) in FILES.iter().zip(contents) {
        let path = staging.as_ref().map_or(folder, |it| it.path()).join(file.path);
        system::write_atomically(&path, content)?;
    }
    staging.map_or(Ok(()), |it| std::fs::rename(it.path(), folder))
}
