//! Putting the hook into a host's settings, checking it, and taking it out.

pub mod examine;
