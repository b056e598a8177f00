//! Withdrawing and restoring findings.

use serde_json::json;

use super::{Reply, Viewer};
use crate::http::{Replica, token};
use crate::render::fixture::Chain;
use crate::support::Sandbox;

const FORM: &str = "project=other&finding=f_0000000001&reason=Fixed+in+%3Cv2%3E";

/// The finding is in another project than the viewer's own.
fn viewer(sandbox: &Sandbox) -> Viewer {
    let finding = json!({ "id": "f_0000000001", "kind": "dead_end", "label": "Caching" });
    let chain = Chain::new(1, "c").step(json!({ "findings": [finding] }));
    chain.import_with(sandbox, &["--project", "other"]);
    Chain::new(2, "c").step(json!({ "ruled_out": "Sharding" })).import(sandbox);
    Viewer::start(sandbox)
}

fn post(viewer: &Viewer, action: &str, form: &str) -> Reply {
    let request = format!("POST /{}/{action}", viewer.key);
    viewer.send_with(&request, "Host: localhost:1\r\nOrigin: http://localhost:1", form)
}

#[test]
fn a_finding_is_withdrawn_listed_and_restored() {
    let sandbox = Sandbox::new();
    let viewer = viewer(&sandbox);
    let brief = || sandbox.run(&["brief", "--project", "other"]);
    let listed = |query: &str| viewer.get(&format!("findings?project={query}")).body;
    assert!(listed("other").contains("action=\"withdraw\"") && brief().contains("Caching"));

    assert!(post(&viewer, "withdraw", FORM).body.contains("Withdrew the dead end f_0000000001"));
    assert!(!listed("other").contains("Caching") && !brief().contains("Caching"));
    assert!(listed("").contains("Sharding"));
    let withdrawn = listed("other&withdrawn=1");
    for part in ["Caching", "<bdi>user</bdi>", "Fixed in &#60;v2&#62;", "action=\"restore\""] {
        assert!(withdrawn.contains(part), "{part} in {withdrawn}");
    }
    let again = post(&viewer, "withdraw", FORM);
    assert!(again.status == 409 && again.body.contains("already withdrawn"));

    assert_eq!(post(&viewer, "restore", FORM).status, 200);
    assert!(brief().contains("Caching") && !listed("&withdrawn=1").contains("Caching"));
    assert_eq!(post(&viewer, "withdraw", "finding=all").status, 400);
}

#[test]
fn a_write_needs_the_key_the_same_origin_and_a_post() {
    let sandbox = Sandbox::new();
    let viewer = viewer(&sandbox);
    let key = &viewer.key;
    for (request, origin, status) in [
        (format!("POST /{key}/withdraw"), "", 403),
        (format!("POST /{key}/withdraw"), "\r\nOrigin: null", 403),
        (format!("POST /{key}/withdraw"), "\r\nOrigin: http://localhost:2", 403),
        (format!("POST /{key}/withdraw"), "\r\nOrigin: http://example.test", 403),
        ("POST /wrong/withdraw".into(), "\r\nOrigin: http://localhost:1", 403),
        (format!("GET /{key}/withdraw?{FORM}"), "", 405),
        (format!("DELETE /{key}/c"), "\r\nOrigin: http://localhost:1", 405),
    ] {
        let reply = viewer.send_with(&request, &format!("Host: localhost:1{origin}"), FORM);
        assert_eq!(reply.status, status, "{request}{origin}");
    }
    assert!(viewer.get("findings?project=other").body.contains("Caching"));
}

#[test]
fn only_a_token_that_may_write_is_offered_a_withdrawal() {
    let site = Sandbox::new();
    let finding = json!({ "id": "f_0000000001", "kind": "dead_end", "label": "Caching" });
    let chain = Chain::new(1, "c").step(json!({ "findings": [finding] }));
    chain.import_with(&site, &["--project", "shop"]);
    let replica = Replica::start(&site, &[]);
    for (rights, may_write) in [(&["--read-only"][..], false), (&[], true)] {
        let (teammate, token) = (Sandbox::new(), token(&site, "shop", rights));
        let config = format!("store = \"http://{}\"\ntoken = {token:?}", replica.address);
        teammate.write("home/.config/seqthink/config.toml", config);
        let viewer = Viewer::start(&teammate);
        let page = viewer.get("findings").body;
        assert!(page.contains("Caching"), "{page}");
        assert_eq!(page.contains("action=\"withdraw\""), may_write);
        assert_eq!(post(&viewer, "withdraw", "finding=f_0000000001").status == 200, may_write);
        assert_eq!(site.run(&["brief", "--project", "shop"]).contains("Caching"), !may_write);
    }
}
