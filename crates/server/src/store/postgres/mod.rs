//! The store on PostgreSQL. Statements that return nothing travel with the next one that does.

mod target;

use std::{collections::HashMap, error::Error, pin::pin, time::Duration};

use bytes::BytesMut;
use futures_util::{TryStreamExt, future::maybe_done, poll, stream::poll_fn};
use sayso_core::{ids::OrganizationId, problem::Problem, time::Time};
pub use target::Target;
use tokio::runtime::Runtime;
use tokio_postgres::{
    AsyncMessage, Client, Statement,
    types::{IsNull, ToSql, Type, to_sql_checked},
};

use super::{Db, Result, Row, Value, params, unavailable};

const CHANNEL: &str = "sayso";

/// Commits are flushed whatever the database's default, and a node that freezes loses its locks. Every query has an
/// index, and must use it even if it was planned while the table was empty. The default compression of large values
/// takes longer than all the rest of a submission.
const SESSION: &str = "
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SELECT set_config(name, 'lz4', false) FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals);
    SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '30s';
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET jit = off";

pub struct Postgres {
    client: Client,
    statements: HashMap<&'static str, Statement>,
    unsent: Vec<(Statement, Vec<Owned>)>,
    /// Drives the connection on the calling thread, so a statement crosses no thread.
    runtime: Background,
}

/// A runtime that may be dropped on an async thread.
struct Background(Option<Runtime>);

impl Background {
    fn block_on<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.0.as_ref().ok_or_else(|| unavailable("the connection is closed"))?.block_on(work)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl Postgres {
    pub fn connect(target: &Target) -> Result<Self> {
        let runtime =
            Background(Some(tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(unavailable)?));
        let client = runtime.block_on(async {
            let connecting = tokio::time::timeout(Duration::from_secs(10), target.config.connect(target.tls.clone()));
            let (client, connection) =
                connecting.await.map_err(|_| unavailable("it does not answer"))?.map_err(failed)?;
            tokio::spawn(connection);
            client.batch_execute(SESSION).await.map_err(failed)?;
            Ok(client)
        })?;
        Ok(Self { client, statements: HashMap::new(), unsent: Vec::new(), runtime })
    }

    /// Passes on other nodes' hints until the connection fails. `None` says that it has started to listen.
    pub async fn listen(target: &Target, hint: impl Fn(Option<OrganizationId>)) -> Result<()> {
        let (client, mut connection) = target.config.connect(target.tls.clone()).await.map_err(failed)?;
        let subscribe = async { client.batch_execute(&format!("LISTEN {CHANNEL}")).await.map(|()| hint(None)) };
        let hear = poll_fn(|context| connection.poll_message(context)).try_for_each(|message| {
            if let AsyncMessage::Notification(notice) = message {
                hint(notice.payload().parse().ok());
            }
            std::future::ready(Ok(()))
        });
        tokio::try_join!(subscribe, hear).map(drop).map_err(failed)
    }

    fn statement(&mut self, sql: &'static str) -> Result<Statement> {
        if let Some(statement) = self.statements.get(sql) {
            return Ok(statement.clone());
        }
        let statement = self.runtime.block_on(async { self.client.prepare(sql).await.map_err(failed) })?;
        self.statements.insert(sql, statement.clone());
        Ok(statement)
    }
}

/// Sends what is unsent and then `last`, in one round trip.
async fn after<T>(
    client: &Client,
    unsent: Vec<(Statement, Vec<Owned>)>,
    last: impl Future<Output = Result<T>>,
) -> Result<T> {
    let mut earlier: Vec<_> =
        unsent.iter().map(|(statement, params)| Box::pin(maybe_done(client.execute_raw(statement, params)))).collect();
    // A statement joins the connection's queue when it is first polled.
    for statement in &mut earlier {
        let _ = poll!(statement);
    }
    let check_earlier = async {
        for statement in &mut earlier {
            statement.as_mut().await;
            statement.as_mut().take_output().transpose().map_err(failed)?;
        }
        Ok(())
    };
    tokio::try_join!(biased; check_earlier, last).map(|((), last)| last)
}

impl Db for Postgres {
    fn execute(&mut self, sql: &'static str, params: &[Value<'_>]) -> Result<()> {
        let statement = self.statement(sql)?;
        self.unsent.push((statement, params.iter().map(Owned::from).collect()));
        Ok(())
    }

    fn each(
        &mut self,
        sql: &'static str,
        params: &[Value<'_>],
        row: &mut dyn FnMut(&dyn Row) -> Result<()>,
    ) -> Result<()> {
        let (statement, unsent) = (self.statement(sql)?, std::mem::take(&mut self.unsent));
        self.runtime.block_on(after(&self.client, unsent, async {
            let mut rows =
                pin!(self.client.query_raw(&statement, params.iter().map(Owned::from)).await.map_err(failed)?);
            while let Some(next) = rows.try_next().await.map_err(failed)? {
                row(&next)?;
            }
            Ok(())
        }))
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        let unsent = std::mem::take(&mut self.unsent);
        self.runtime
            .block_on(after(&self.client, unsent, async { self.client.batch_execute(sql).await.map_err(failed) }))
    }

    fn begin(&mut self, organizations: &[OrganizationId]) -> Result<Time> {
        self.execute("BEGIN", &[])?;
        for organization in organizations {
            self.execute("SELECT pg_advisory_xact_lock($1)", params![*organization])?;
        }
        self.now()
    }

    fn commit(&mut self, changed: &[OrganizationId]) -> Result<()> {
        for organization in changed {
            self.execute("SELECT pg_notify($1, $2)", params![CHANNEL, &organization.to_string()])?;
        }
        self.script("COMMIT")
    }

    fn now(&mut self) -> Result<Time> {
        let sql = "SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";
        (self as &mut dyn Db).number(sql, &[])?.map(Time).ok_or_else(|| unavailable("it has no clock"))
    }

    fn tables(&mut self) -> Result<Vec<String>> {
        let sql = "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()";
        (self as &mut dyn Db).all(sql, &[], |row| row.text(0).map(String::from))
    }
}

impl Row for tokio_postgres::Row {
    fn maybe_int(&self, column: usize) -> Result<Option<i64>> {
        self.try_get(column).map_err(failed)
    }

    fn maybe_text(&self, column: usize) -> Result<Option<&str>> {
        self.try_get(column).map_err(failed)
    }

    fn bytes(&self, column: usize) -> Result<&[u8]> {
        self.try_get(column).map_err(failed)
    }
}

#[derive(Debug)]
enum Owned {
    Null,
    Int(i64),
    Text(String),
    Bytes(Vec<u8>),
    Ints(Vec<i64>),
}

impl From<&Value<'_>> for Owned {
    fn from(value: &Value<'_>) -> Self {
        match *value {
            Value::Null => Self::Null,
            Value::Int(number) => Self::Int(number),
            Value::Text(text) => Self::Text(text.into()),
            Value::Bytes(bytes) => Self::Bytes(bytes.into()),
            Value::Ints(numbers) => Self::Ints(numbers.into()),
        }
    }
}

impl ToSql for Owned {
    fn to_sql(&self, column: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Int(number) => number.to_sql_checked(column, out),
            Self::Text(text) => text.to_sql_checked(column, out),
            Self::Bytes(bytes) => bytes.to_sql_checked(column, out),
            Self::Ints(numbers) => numbers.to_sql_checked(column, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

/// The cause in words. A database error's detail is left out, as it can quote a row.
fn explain(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

fn failed(error: tokio_postgres::Error) -> Problem {
    unavailable(explain(&error))
}
