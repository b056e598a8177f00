//! The least that a step can cost here: a bare rmcp round trip with one synced insert, and a round
//! trip with no work at all.

use std::io::Write;
use std::path::Path;
use std::sync::Mutex;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use rusqlite::Connection;

struct Floor(Mutex<Connection>);

impl ServerHandler for Floor {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (store, arguments) = (self.0.lock().unwrap(), call.arguments.unwrap());
        store
            .prepare_cached("INSERT INTO steps VALUES (?)")
            .unwrap()
            .execute([arguments["thought"].as_str()])
            .unwrap();
        Ok(CallToolResult::success(vec![ContentBlock::text("{}")]).into())
    }
}

/// Gives every request the same answer, having read no more of it than its id.
pub fn echo() {
    for line in std::io::stdin().lines().map(Result::unwrap) {
        if let Some((id, _)) = line.split_once(r#""id":"#).and_then(|it| it.1.split_once(',')) {
            let answer = format!("{{\"id\":{id},\"result\":{{\"tools\":[]}}}}\n");
            std::io::stdout().write_all(answer.as_bytes()).unwrap();
        }
    }
}

pub fn serve(path: &Path) {
    let store = Connection::open(path).unwrap();
    let setup =
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 256;
                 CREATE TABLE IF NOT EXISTS steps (text)";
    store.execute_batch(setup).unwrap();
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let running =
            Floor(Mutex::new(store)).serve(rmcp::transport::io::stdio_pipes()).await.unwrap();
        running.waiting().await.unwrap();
    });
}
