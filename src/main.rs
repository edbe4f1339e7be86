//! The `callgate` command.

fn main() -> std::process::ExitCode {
    callgate::run_command_line()
}
