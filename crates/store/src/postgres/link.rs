//! One connection, driven on the caller's thread. Statements go out together, in one round trip.

mod auth;
mod connect;

use std::collections::HashMap;
use std::pin::pin;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{Either, Fuse, select};
use tokio::runtime::Runtime;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Error, Row, Statement};

pub use self::auth::AuthRule;
use self::connect::{Socket, connect};
use super::sql::{Sql, sql};
use super::{Fault, PostgresUrl};

/// How long past its own time-out the server gets to report it.
const GRACE: Duration = Duration::from_secs(5);

/// A connection that sends no more than this, as a short command's, gains nothing by preparing.
const BUSY_STATEMENTS: usize = 32;
/// Gives a row if the server itself read our start-up message. A pooler sends its own, and passes
/// the application's name on with a `SET`.
const IS_DIRECT: &str = "SELECT FROM pg_settings
    WHERE name = 'application_name' AND source = 'client' AND setting = $1";

enum Route {
    Unknown {
        statements: usize,
    },
    Direct,
    /// Each transaction may get another session, where a prepared statement's name means nothing,
    /// or means another client's statement.
    Pooled,
}

pub struct Link {
    client: Client,
    route: Route,
    application: String,
    /// A statement is prepared at its second use on a direct route.
    prepared: HashMap<&'static str, Option<Statement>>,
    patience: Duration,
    /// Last, so that it is dropped once the client is gone.
    driver: Driver,
}

impl Link {
    pub fn connect(url: &PostgresUrl) -> Result<Self, Fault> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let mut driver =
            Driver { socket: std::future::pending().boxed().fuse(), runtime: Some(runtime) };
        let (client, socket) = driver.run(connect(url))?;
        driver.socket = socket.fuse();
        Ok(Self {
            client,
            route: Route::Unknown { statements: 0 },
            application: url.config.get_application_name().unwrap_or_default().to_owned(),
            prepared: HashMap::new(),
            patience: url.statement_timeout + GRACE,
            driver,
        })
    }

    /// Finds out the route once the connection has proved busy.
    fn may_prepare(&mut self, batch: &[Sql]) -> Result<bool, Fault> {
        if let Route::Unknown { statements } = &mut self.route {
            *statements += batch.len();
            // A lone statement may be the ROLLBACK of a failed transaction, which answers nothing else.
            if *statements > BUSY_STATEMENTS && batch.len() > 1 {
                let question = sql!(IS_DIRECT, self.application.clone());
                let reply = within(self.patience, query(&self.client, None, &question));
                let is_direct = !self.driver.run(reply)?.is_empty();
                self.route = if is_direct { Route::Direct } else { Route::Pooled };
            }
        }
        Ok(matches!(self.route, Route::Direct))
    }

    /// The rows of each statement, or the first error.
    pub fn exchange(&mut self, batch: &[Sql]) -> Result<Vec<Vec<Row>>, Fault> {
        let may_prepare = self.may_prepare(batch)?;
        let Self { client, prepared, patience, driver, .. } = self;
        driver.run(async {
            for sql in batch.iter().filter(|_| may_prepare) {
                match prepared.get(sql.text) {
                    Some(Some(_)) => {}
                    None => drop(prepared.insert(sql.text, None)),
                    Some(None) => {
                        let types: Vec<_> = sql.params.iter().map(|it| it.sql_type()).collect();
                        let statement = within(*patience, client.prepare_typed(sql.text, &types));
                        prepared.insert(sql.text, Some(statement.await?));
                    }
                }
            }
            let mut replies = Vec::with_capacity(batch.len());
            for sql in batch {
                let statement = prepared.get(sql.text).and_then(Option::as_ref);
                let mut reply = Box::pin(query(client, statement, sql));
                // The first poll queues it. One that cannot be queued must keep a COMMIT back.
                if let Some(refused) = reply.as_mut().now_or_never() {
                    return Err(refused.err().map_or(Fault::Closed, Fault::Sql));
                }
                replies.push(reply);
            }
            let mut rows = Vec::with_capacity(replies.len());
            for reply in replies {
                rows.push(within(*patience, reply).await?);
            }
            Ok(rows)
        })
    }

    /// Runs statements that have no parameters, for as long as they take.
    pub fn script(&mut self, script: &str) -> Result<(), Fault> {
        self.driver.run(async { Ok(self.client.batch_execute(script).await?) })
    }
}

async fn query(
    client: &Client,
    prepared: Option<&Statement>,
    sql: &Sql,
) -> Result<Vec<Row>, Error> {
    let values = sql.params.iter().map(|param| &**param as &(dyn ToSql + Sync));
    match prepared {
        Some(statement) => client.query(statement, &values.collect::<Vec<_>>()).await,
        None => {
            let types = sql.params.iter().map(|param| param.sql_type());
            client.query_typed(sql.text, &values.zip(types).collect::<Vec<_>>()).await
        }
    }
}

async fn within<T>(
    patience: Duration,
    reply: impl Future<Output = Result<T, Error>>,
) -> Result<T, Fault> {
    Ok(tokio::time::timeout(patience, reply).await.map_err(|_| Fault::Silent(patience))??)
}

/// Reads and writes the socket while a caller waits, so there is no other thread to wake.
struct Driver {
    socket: Fuse<Socket>,
    runtime: Option<Runtime>,
}

impl Driver {
    fn run<T>(&mut self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        let runtime = self.runtime.as_ref().ok_or(Fault::Closed)?;
        match runtime.block_on(select(pin!(work), &mut self.socket)) {
            Either::Left((outcome, _)) => outcome,
            Either::Right((ended, _)) => Err(ended.err().map_or(Fault::Closed, Fault::Sql)),
        }
    }
}

impl Drop for Driver {
    /// Says goodbye, which keeps the server's log clean, and waits for nothing.
    fn drop(&mut self) {
        (&mut self.socket).now_or_never();
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
