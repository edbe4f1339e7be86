//! The machine on which a part runs.

use std::fmt;

use crate::text::up_to;

/// This machine, or a host, container or pod that a command such as `ssh` opens. It prints as `@on`
/// spells it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Local,
    Remote {
        /// `ssh`, `docker` or `kube`, as the catalog says.
        kind: String,
        name: String,
    },
}

impl Place {
    /// The place at an address such as `me@host:22` or `pod/web`.
    pub fn at(kind: &str, address: &str) -> Self {
        let address = address
            .trim_start_matches("ssh://")
            .trim_start_matches("pods/")
            .trim_start_matches("pod/");
        let without_user = address.rsplit('@').next().unwrap_or(address);
        let name = up_to(without_user, &[':']);
        // Host names ignore case.
        let name = if kind == "ssh" {
            name.to_lowercase()
        } else {
            name.to_owned()
        };
        Self::Remote {
            kind: kind.to_owned(),
            name,
        }
    }

    pub fn is_remote(&self) -> bool {
        *self != Self::Local
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local => out.write_str("local"),
            Self::Remote { kind, name } => write!(out, "{kind}:{name}"),
        }
    }
}
