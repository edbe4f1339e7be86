//! The shells that a line may be read for.

/// Which shell runs a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Bash,
    /// It neither splits nor globs a variable's value.
    Zsh,
    /// It may be dash, which lacks bash's own syntax.
    Sh,
}

impl Dialect {
    /// Any program but a shell is taken to hand its line to a plain `sh`.
    pub fn of(program: &str) -> Self {
        match program {
            "bash" | "ksh" | "mksh" => Self::Bash,
            "zsh" => Self::Zsh,
            _ => Self::Sh,
        }
    }
}
