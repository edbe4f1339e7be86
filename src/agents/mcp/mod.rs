//! callgate as an MCP server: the approver for `claude -p`, and the proxy in front of another
//! server.

pub mod approver;
mod incoming;
mod progress;
pub mod proxy;
pub mod rpc;
