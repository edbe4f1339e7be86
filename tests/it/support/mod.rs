//! What the tests share.

pub mod hooks;
pub mod inbox;
mod sandbox;
mod talk;
mod terminal;
mod text;

pub use sandbox::{BINARY, LEDGER, POLICY, Ran, Sandbox, finish};
pub use talk::Talk;
pub use terminal::{leave, press};
pub use text::{assert_has, batch, json_lines, rules};
