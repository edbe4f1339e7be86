//! Putting the hook into a host's settings, checking it, and taking it out.

pub mod command;
pub mod examine;
mod files;
pub mod first_policy;
pub mod plan;
pub mod proof;
pub mod uninstall;

pub use files::{back_up, hooks_file};
