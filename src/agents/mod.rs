//! Everything that faces an agent: its hooks, its files, and the calls that wait for a person.

pub mod confinement;
pub mod doctor;
pub mod history;
pub mod hosts;
pub mod import;
pub mod inbox;
pub mod install;
pub mod intercept;
pub mod mcp;
pub mod own_allows;
mod processes;
pub mod run;
pub mod signals;
pub mod status;
