//! callgate as an MCP server: the approver for `claude -p`, and the proxy in front of another
//! server.

pub mod approver;
pub mod proxy;
pub mod rpc;
