//! The token store.

use seqthink_core::model::{Project, ProjectId, Timestamp};
use seqthink_store::Location;
use seqthink_store::tokens::Token;

use crate::support::{Site, on_each_store};

on_each_store!(shared: a_token_is_known_to_all_until_it_is_revoked, an_id_or_a_hash_is_used_once);

fn token(id: &str, created_at: i64) -> Token {
    let project = Project { id: ProjectId("git:1".into()), label: "shop\0".into() };
    Token {
        id: id.into(),
        project,
        agent: None,
        is_read_only: false,
        is_admin: false,
        created_at: Timestamp(created_at),
    }
}

fn a_token_is_known_to_all_until_it_is_revoked(site: &Site) {
    let [mut one, mut other] = [(); 2].map(|()| site.location.open_tokens().unwrap());
    let older = Token { agent: Some("ci".into()), is_read_only: true, ..token("z", 1) };
    let newer = Token { is_admin: true, ..token("a", 2) };
    one.add(&newer, &[2; 32]).unwrap();
    one.add(&older, &[0; 32]).unwrap();

    assert_eq!(other.list().unwrap(), [older.clone(), newer.clone()]);
    assert_eq!(
        other.find_all(&[[2; 32], [1; 32], [0; 32], [2; 32]]).unwrap(),
        [Some(newer.clone()), None, Some(older), Some(newer.clone())]
    );
    assert_eq!(
        ["z", "z", "A", "%", "a\0"].map(|id| one.revoke(id).unwrap()),
        [true, false, false, false, false]
    );
    assert_eq!(other.find(&[0; 32]).unwrap(), None);
    assert_eq!(other.list().unwrap(), [newer]);
}

fn an_id_or_a_hash_is_used_once(site: &Site) {
    let mut tokens = site.location.open_tokens().unwrap();
    tokens.add(&token("a", 1), &[1; 32]).unwrap();
    assert!(tokens.add(&token("a", 2), &[2; 32]).is_err());
    assert!(tokens.add(&token("b", 2), &[1; 32]).is_err());
    assert_eq!(tokens.list().unwrap(), [token("a", 1)]);
}

#[test]
fn the_memory_store_says_that_it_keeps_none() {
    let error = Location::Memory.open_tokens().err().unwrap();
    assert!(error.to_string().contains("cannot keep access tokens"), "{error}");
}
