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
mod approval_command;
mod approvals;
mod cases;
mod cases_with_files;
mod check;
mod closed_window;
mod composing;
mod docs;
mod doctor;
mod front_ends;
mod git;
mod history;
mod hooks;
mod hosts_tools;
mod import;
mod inbox;
mod install;
mod language_server;
mod learning;
mod ledger;
mod limits;
mod loading;
mod messages;
mod modes_in_agents;
mod never_looser;
mod ntfy;
mod owned_entries;
mod project;
mod proxy;
mod released;
mod repl;
mod sandboxes;
mod support;
mod surroundings;
mod tutorial;
mod who_sets_the_policy;
mod writing;

mod saving;
mod secrets;
mod setup;
mod structure;

mod unattended;
