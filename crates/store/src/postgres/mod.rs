//! The PostgreSQL store: one database, shared by many machines.

mod appends;
mod fault;
mod findings;
mod link;
mod projects;
mod queries;
mod schema;
mod search;
mod session;
mod sql;
mod tls;
mod tokens;
mod transaction;
mod url;
mod vectors;

use std::collections::HashMap;

use seqthink_core::model::{ChainKey, ProjectId};
use seqthink_core::store::{Access, Store, StoreResult, Transaction};
use tokio_postgres::Row;
use tokio_postgres::error::SqlState;

use self::fault::Fault;
use self::link::Link;
use self::schema::Stamp;
use self::session::Session;
use self::sql::{Sql, sql};
use self::transaction::PostgresTransaction;
pub use self::url::PostgresUrl;
use crate::rows::places_of;

pub struct PostgresStore {
    url: PostgresUrl,
    stamp: Stamp,
    /// `None` from a lost connection until the next call.
    link: Option<Link>,
    /// The project that each stamp last had. Any failure may mean that one has changed.
    projects: HashMap<String, Option<ProjectId>>,
}

impl PostgresStore {
    pub fn open(url: &PostgresUrl) -> StoreResult<Self> {
        let mut link = Link::connect(url).map_err(|fault| fault.at(url))?;
        let stamp = schema::prepare(&mut link).map_err(|fault| fault.at(url))?;
        Ok(Self { url: url.clone(), stamp, link: Some(link), projects: HashMap::new() })
    }

    /// Sends statements that commit nothing and follow no others. They can safely be sent again,
    /// so a connection that died while idle goes unnoticed.
    fn start(&mut self, batch: &[Sql]) -> Result<Vec<Vec<Row>>, Fault> {
        match self.proceed(batch) {
            Err(fault) if fault.is_disconnect() => {
                self.link = Some(Link::connect(&self.url)?);
                self.proceed(batch)
            }
            outcome => outcome,
        }
    }

    /// Sends statements on the connection that is open.
    fn proceed(&mut self, batch: &[Sql]) -> Result<Vec<Vec<Row>>, Fault> {
        let outcome = self.link.as_mut().ok_or(Fault::Closed)?.exchange(batch);
        if outcome.is_err() {
            self.projects.clear();
        }
        // After a failover, the address may lead to a server that takes writes.
        let is_spent = |fault: &Fault| {
            fault.is_disconnect() || fault.is(&[SqlState::READ_ONLY_SQL_TRANSACTION])
        };
        if outcome.as_ref().is_err_and(is_spent) {
            self.link = None;
        }
        outcome
    }
}

impl Store for PostgresStore {
    fn begin(&mut self, access: Access) -> StoreResult<Box<dyn Transaction + '_>> {
        Ok(Box::new(PostgresTransaction::begin(self, access)?))
    }

    fn remove_chain(&mut self, chain: ChainKey) -> StoreResult<()> {
        const ENTRIES: &str = "WITH
            entries AS (DELETE FROM seqthink.entries WHERE place BETWEEN $1 AND $2),
            findings AS (DELETE FROM seqthink.findings WHERE place BETWEEN $1 AND $2),
            files AS (DELETE FROM seqthink.finding_files WHERE place BETWEEN $1 AND $2),
            unindexed AS (DELETE FROM seqthink.unindexed WHERE place BETWEEN $1 AND $2)
            DELETE FROM seqthink.marks WHERE subject BETWEEN $1 AND $2";
        let (first, last) = places_of(chain);
        let mut session = Session::new(self, Access::Write);
        search::remove_chain(&mut session, chain);
        vectors::remove_chain(&mut session, chain);
        // This waits for the chain's writer, whose entries the next statement then sees.
        session.queue(sql!("DELETE FROM seqthink.chains WHERE key = $1", chain.0));
        session.queue(sql!("DELETE FROM seqthink.branches WHERE chain = $1", chain.0));
        session.queue(sql!(ENTRIES, first, last));
        session.commit()
    }
}
