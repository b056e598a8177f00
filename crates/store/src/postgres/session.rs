//! One SQL transaction. Statements whose answer nobody needs wait, and go out with the next read
//! or with the commit.

use std::collections::HashMap;

use seqthink_core::model::ProjectId;
use seqthink_core::store::{Access, StoreError, StoreResult};
use tokio_postgres::Row;

use super::schema::READ_STAMP;
use super::sql::{Sql, sql};
use super::{Fault, PostgresStore};

/// Set for each transaction, so that they hold behind a pooler and reach none of its other users.
/// Every statement is written for an index; a plan made while a table was small must use it too.
const SETTINGS: &str = "SELECT set_config('statement_timeout', $1, true),
    set_config('idle_in_transaction_session_timeout', $2, true),
    set_config('plan_cache_mode', 'force_generic_plan', true),
    set_config('enable_seqscan', 'off', true),
    set_config('jit', 'off', true),
    CASE current_setting('synchronous_commit')
        WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END";
/// Where [`READ_STAMP`] stands among a transaction's first statements.
const STAMP: usize = 2;
/// A writer that is silent for this long is cut off, which frees its chains.
const SILENT_WRITER: &str = "20s";

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unsent,
    Open,
    Failed,
    Committed,
}

pub struct Session<'a> {
    store: &'a mut PostgresStore,
    waiting: Vec<Sql>,
    state: State,
}

impl<'a> Session<'a> {
    pub fn new(store: &'a mut PostgresStore, access: Access) -> Self {
        let (begin, silence) = match access {
            // A reader may be waiting for a pager.
            Access::Read => ("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", "0"),
            Access::Write => ("BEGIN ISOLATION LEVEL READ COMMITTED", SILENT_WRITER),
        };
        let timeout = store.url.statement_timeout.as_millis().to_string();
        let waiting =
            vec![sql!(begin), sql!(SETTINGS, timeout, silence.to_owned()), sql!(READ_STAMP)];
        Self { store, waiting, state: State::Unsent }
    }

    pub fn remembered_projects(&mut self) -> &mut HashMap<String, Option<ProjectId>> {
        &mut self.store.projects
    }

    pub fn queue(&mut self, sql: Sql) {
        self.waiting.push(sql);
    }

    /// Sends what is waiting, and reads each statement's rows, last first.
    pub fn send<T>(
        &mut self,
        read: impl FnOnce(&mut dyn Iterator<Item = Vec<Row>>) -> Result<T, Fault>,
    ) -> StoreResult<T> {
        let outcome = self.exchange().and_then(|replies| read(&mut replies.into_iter().rev()));
        outcome.map_err(|fault| self.error(&fault))
    }

    pub fn error(&self, fault: &Fault) -> StoreError {
        fault.at(&self.store.url)
    }

    pub fn flush(&mut self) -> StoreResult<()> {
        self.send(|_| Ok(()))
    }

    pub fn select<T>(
        &mut self,
        sql: Sql,
        read: impl FnMut(&Row) -> Result<T, Fault>,
    ) -> StoreResult<Vec<T>> {
        self.queue(sql);
        self.send(|replies| replies.next().iter().flatten().map(read).collect())
    }

    pub fn commit(mut self) -> StoreResult<()> {
        // A commit is never sent twice, nor before the tables are known to be ours.
        if self.state == State::Unsent {
            self.flush()?;
        }
        self.queue(sql!("COMMIT"));
        let fault = match self.exchange() {
            Ok(_) => {
                self.state = State::Committed;
                return Ok(());
            }
            Err(fault) if fault.is_disconnect() => Fault::Unconfirmed(Box::new(fault)),
            // The server turns a COMMIT that follows an error into a ROLLBACK.
            Err(fault) => fault,
        };
        Err(self.error(&fault))
    }

    fn exchange(&mut self) -> Result<Vec<Vec<Row>>, Fault> {
        let batch = std::mem::take(&mut self.waiting);
        let replies = match std::mem::replace(&mut self.state, State::Failed) {
            State::Unsent => {
                let replies = self.store.start(&batch)?;
                self.store.stamp.check_unchanged(&replies[STAMP])?;
                replies
            }
            State::Open => self.store.proceed(&batch)?,
            State::Failed | State::Committed => return Err(Fault::Aborted),
        };
        self.state = State::Open;
        Ok(replies)
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        let is_open = matches!(self.state, State::Open | State::Failed);
        if is_open && self.store.proceed(&[sql!("ROLLBACK")]).is_err() {
            self.store.link = None;
        }
    }
}
