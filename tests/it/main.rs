//! End-to-end tests. Each runs in a throw-away home; the commands in them are judged, never run.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice,
    reason = "a test fails by panicking"
)]

mod api;
mod approvals;
mod cases;
mod check;
mod closed_window;
mod composing;
mod docs;
mod doctor;
mod faults;
mod history;
mod hooks;
mod host_faults;
mod import;
mod inbox;
mod install;
mod learning;
mod ledger;
mod loading;
mod ntfy;
mod project;
mod proxy;
mod released;
mod repl;
mod sandbox;
mod saving;
mod secrets;
mod setup;
mod structure;
mod talk;
mod unattended;
