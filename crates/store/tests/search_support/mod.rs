//! Fills a store for the search tests.

use seqthink_core::model::{Body, Chain, ChainId, Entry, Project, Step, StepNumber, Timestamp};
use seqthink_core::store::{Access, NewChain, Store};

pub fn steps<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Vec<Body> {
    let numbered = (1..).map(StepNumber).zip(texts);
    numbered.map(|(number, text)| Body::Step(Step::new(number, text.as_ref()))).collect()
}

pub fn add_chain(store: &mut dyn Store, project: &str, name: &str, bodies: Vec<Body>) -> Chain {
    let (id, project) = (ChainId(fastrand::u64(..)), &Project::named(project));
    let mut transaction = store.begin(Access::Write).unwrap();
    let new = NewChain { id, project, name: Some(name), continues: None };
    let mut chain = transaction.create_chain(&new).unwrap();
    transaction.commit().unwrap();
    append(store, &mut chain, bodies);
    chain
}

pub fn append(store: &mut dyn Store, chain: &mut Chain, bodies: Vec<Body>) {
    let mut transaction = store.begin(Access::Write).unwrap();
    for body in bodies {
        let position = chain.head.last.next();
        let entry = Entry { position, at: Timestamp(1), author: "test".into(), body };
        chain.head.apply(&entry);
        transaction.append(chain, &[entry]).unwrap();
    }
    transaction.commit().unwrap();
}
