//! The least that a durable step can cost here: a bare rmcp round trip with one synced insert.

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
