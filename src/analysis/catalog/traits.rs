//! The rarer properties of a program.

use serde::Deserialize;

/// Something about a program that no list of flags can say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Trait {
    /// Its flags also hold after its subcommands.
    SharesFlags,
    /// It reads shell code after `-c`, from a script, or from standard input.
    Shell,
    /// It reads code or commands from standard input when it is given none.
    Interactive,
    /// It runs its command in the shell that called it.
    Builtin,
    /// Its command starts after `--`.
    CommandAfterDashes,
    /// It adds words from standard input to its command.
    FeedsInput,
    /// The names that it makes may lead elsewhere.
    Links,
    /// It changes how the shell reads later commands, or only one shell has it. It is doubt.
    Unfollowed,
    /// It obeys the configuration of a bare Git repository that it stands in.
    Git,
    /// A unique prefix stands for a subcommand.
    Abbreviates,
    /// `;` starts another of its commands.
    Chains,
    /// It runs its command among the project's own tools.
    Launches,
    /// It first fetches a command that is not one of the project's tools.
    Fetches,
    /// In the place of a subcommand it takes a task, or one of the project's tools.
    RunsTasks,
    /// It loads the project's code even to print its help.
    LoadsProject,
    /// It may act although it is asked for help.
    NoHelp,
    /// It removes its operands. A tree or a glob that is not disposable is destroyed.
    Removes,
    /// It throws away the changes to an operand that is a file.
    Reverts,
    /// It checks out the branch that it names.
    Switches,
    /// It may leave another branch checked out.
    MovesHead,
    /// Its operands are a remote and refspecs.
    Pushes,
    /// Its arguments and its input are statements for a database.
    Database,
    /// Its last operand may be `host:path`, which sends the others away.
    Uploads,
    /// It sends its input away.
    UploadsInput,
    /// It exists only in PowerShell.
    Cmdlet,
    /// It prints its arguments.
    Prints,
    /// Its script may be a file's name.
    ScriptOrFile,
    /// As it descends, it skips hidden files.
    SkipsHidden,
    /// As it descends, it skips what Git ignores.
    SkipsIgnored,
}
