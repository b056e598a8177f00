//! The manual's links lead somewhere, and the README leads to every page.

use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};

fn local_links(page: &Path) -> Vec<PathBuf> {
    let text = std::fs::read_to_string(page).unwrap();
    let targets = Parser::new(&text).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url),
        _ => None,
    });
    let local = targets.filter(|target| !target.contains("://") && !target.starts_with('#'));
    local.map(|target| page.with_file_name(target.split('#').next().unwrap())).collect()
}

#[test]
fn every_link_leads_to_a_file_and_every_page_is_listed() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let listed = local_links(&root.join("README.md"));
    let files = root.join("docs").read_dir().unwrap().map(|file| file.unwrap().path());
    let pages: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|it| it == "md")).collect();
    for link in pages.iter().flat_map(|page| local_links(page)).chain(listed.clone()) {
        assert!(link.exists(), "{link:?}");
    }
    assert!(pages.iter().all(|page| listed.contains(page)), "{pages:?}");
}
