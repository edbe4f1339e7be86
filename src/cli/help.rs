//! Every command accepts the shared flags. Its help explains only those that have an effect on it.

use clap::Command;

const ALL: &[&str] = &["rules", "approval", "yolo", "audience", "unattended", "cwd"];

/// The commands that use only some of the shared flags, with those flags.
const USED: &[(&str, &[&str])] = &[
    ("init", &["rules", "cwd"]),
    ("edit", &["rules", "cwd"]),
    ("allow", &["rules"]),
    ("rules", &["rules", "cwd"]),
    ("status", &["rules", "approval", "cwd"]),
    ("lsp", &["rules", "cwd"]),
    ("preset", &[]),
    ("mode", &["rules", "approval", "cwd"]),
    ("trust-project", &["rules", "cwd"]),
    ("uninstall", &["cwd"]),
    ("inbox", &[]),
    ("log", &["rules", "audience"]),
    ("import", &["rules", "audience", "cwd"]),
    ("approvals", &["rules", "audience", "cwd"]),
    ("schema", &[]),
    ("completions", &[]),
    ("man", &[]),
];

pub fn without_idle_flags(mut program: Command) -> Command {
    for (name, used) in USED {
        let mut idle = Vec::new();
        for flag in program.get_arguments() {
            let id = flag.get_id().as_str();
            if ALL.contains(&id) && !used.contains(&id) {
                idle.push(flag.clone().hide(true));
            }
        }
        let names: Vec<_> = idle
            .iter()
            .map(|flag| format!("--{}", flag.get_id()))
            .collect();
        let remark = format!("Without effect here: {}", names.join(", "));
        program = program.mut_subcommand(name, |command| with_remark(command.args(idle), &remark));
    }
    program
}

fn with_remark(command: Command, remark: &str) -> Command {
    command
        .after_help(remark.to_owned())
        .mut_subcommands(|inner| with_remark(inner, remark))
}
