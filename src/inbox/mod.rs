//! The inbox: calls wait at a Unix socket, and a person answers them from its other side.

pub mod client;
pub mod desk;
pub mod ntfy;
mod socket;
pub mod wire;
