//! Putting the hook into a host's settings, checking it, and taking it out.

pub mod change;
pub mod command;
pub mod examine;
mod files;
pub mod first_policy;
mod owned;
pub mod plan;
pub mod proof;
pub mod receipts;
pub mod uninstall;
mod variables;

pub use files::hooks_file;
