//! The inbox: calls wait at a Unix socket, and a person answers them from its other side.

pub mod client;
pub mod ntfy;
pub mod server;
pub mod showing;
mod socket;
pub mod wire;
