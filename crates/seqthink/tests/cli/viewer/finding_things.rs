//! Filters, search results and the choice of project.

use std::collections::BTreeSet;

use serde_json::json;

use super::Viewer;
use crate::render::fixture::{Chain, story};
use crate::support::Sandbox;

#[test]
fn the_list_has_the_filters_of_the_command() {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    let by = |chain: Chain, author| {
        chain.step(json!({ "author": author, "at": "2021-06-01T12:00:00Z" }))
    };
    ["ada", "cy", "Dee"].into_iter().fold(Chain::new(1, "trio"), by).import(&sandbox);
    let viewer = Viewer::start(&sandbox);
    for (query, expected) in [
        ("agent=&since=&status=", [true, true]),
        ("agent=dee", [false, true]),
        ("agent=ada&since=2021-06-01&until=2021-06-02", [false, true]),
        ("until=2021-01-01", [true, false]),
        ("since=1d", [false, false]),
        ("status=Open", [false, true]),
        ("status=open,concluded", [true, true]),
        // No chain is older than this, as when the last of them was updated.
        ("before=0.0", [true, true]),
    ] {
        let page = viewer.get(&format!("?{query}")).body;
        assert_eq!(
            ["story", "trio"].map(|it| page.contains(&format!("<code>{it}<"))),
            expected,
            "{query}"
        );
        assert!(!page.contains("No chains in this project"));
    }
    assert!(viewer.get("").body.contains("<bdi>Dee</bdi>"));
}

#[test]
fn a_parameter_that_makes_no_sense_is_named() {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    let viewer = Viewer::start(&sandbox);
    for page in [
        "?status",
        "?since",
        "?before",
        "story?at",
        "story?step",
        "findings?decided",
        "search?skip",
    ] {
        let (reply, name) = (viewer.get(&format!("{page}=abc")), page.split_once('?').unwrap().1);
        assert!(
            reply.status == 400 && reply.body.contains(&format!("“{name}” cannot be “abc”")),
            "{page}"
        );
    }
}

#[test]
fn a_hit_has_its_kind_and_status_and_opens_at_the_match() {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    let viewer = Viewer::start(&sandbox);
    let hit = |query: &str, position: u32| {
        let page = viewer.get(&format!("search?q={query}")).body;
        page.split_once(&format!("#s{position}\" data-item>"))
            .unwrap()
            .1
            .split_once("</a>")
            .unwrap()
            .0
            .to_owned()
    };
    let revised = hit("the+disks", 2);
    assert!(
        [">Step 2<", ">decision<", ">revised<", "The <mark>disk</mark>"]
            .iter()
            .all(|it| revised.contains(it)),
        "{revised}"
    );
    assert!(
        hit("index", 9).contains(">Conclusion<") && hit("seq", 7).contains(">Result of step 6<")
    );
    assert!(viewer.get("story?at=5&q=disks").body.contains("The <mark>disk</mark> is idle"));
}

#[test]
fn hits_are_paged_to_the_last() {
    let sandbox = Sandbox::new();
    Chain::new(1, "long").plain_steps(121).import(&sandbox);
    let viewer = Viewer::start(&sandbox);
    let (mut seen, mut next) = (Vec::new(), Some("search?q=point".to_owned()));
    while let Some(page) = next.map(|address| viewer.get(&address)) {
        seen.extend(
            page.body.split("<li id=\"").skip(1).map(|it| it.split_once('"').unwrap().0.to_owned()),
        );
        next = page.link("More matches");
    }
    assert_eq!((seen.len(), BTreeSet::from_iter(&seen).len()), (121, 121));
}

#[test]
fn projects_of_one_name_are_told_apart_and_a_change_keeps_the_view() {
    let sandbox = Sandbox::new();
    for (id, folder) in [(1, "work/api"), (2, "oss/api")] {
        let file = sandbox.write(format!("{folder}/README"), "");
        let chain = Chain::new(id, "c").step(json!({ "text": format!("Lamps of {id}") }));
        chain.import_with(&sandbox, &["--project", file.parent().unwrap().to_str().unwrap()]);
    }
    let viewer = Viewer::start(&sandbox);
    let results = viewer.get("search?q=lamps&skip=40").body;
    let link = results.split("<a href=\"").find(|it| it.contains("\"auto\">oss/api</a>")).unwrap();
    let page = viewer.get(&link.split_once('"').unwrap().0.replace("&#38;", "&")).body;
    assert!(page.contains("Lamps</mark> of 2") && !page.contains("of 1") && !link.contains("skip"));
    assert!(sandbox.run(&["list", "--all-projects"]).contains("work/api"));
}
