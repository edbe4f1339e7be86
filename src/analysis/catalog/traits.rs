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
    /// It goes on reading flags after `--`.
    FlagsAfterDashes,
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
    /// Its first operand, or what stands `instead` of it, is a pattern for the lines to print.
    Searches,
    /// It searches the paths that it names among its revisions, or else the whole folder.
    SearchesWorkTree,
    /// Of the files that it reads, it prints only names, counts or sums.
    Summarises,
    /// It loses nothing of what the files that it writes hold.
    KeepsContent,
    /// It prints some of the lines of its input, whole.
    KeepsLines,
    /// It passes its input on as it is.
    CopiesInput,
    /// Its operands are folders to make.
    MakesFolders,
    /// It makes Git track its operands.
    Stages,
    /// Its first operand becomes a tag.
    Tags,
    /// Its operands are processes to send a signal to.
    Signals,
    /// It prints the ids of processes that it finds by name or port.
    FindsProcesses,
    /// It prints the variables that it names.
    PrintsVariables,
    /// Each of its operands is a line of its own.
    ManyLines,
    /// `-t` names one of ripgrep's types of files.
    FileTypes,
    /// Its line is PowerShell.
    Powershell,
    /// Its operands are code that the gate cannot read.
    Evaluates,
    /// Its command is one of the same program's, for the workspace that its first operand names.
    EntersWorkspace,
    /// It runs a task in each package of the workspace.
    EveryWorkspace,
    /// It runs a shell script in the shell that called it.
    Sources,
    /// It acts on a repository that a flag or a URL may name.
    Forge,
    /// Its operand is an endpoint of an API.
    CallsApi,
}
