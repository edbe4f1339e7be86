//! The commands, and what `/help` says of them.

use crate::cli::output;
use crate::error::{Error, Result};
use crate::text::closest;

pub struct Command {
    pub name: &'static str,
    arguments: &'static str,
    summary: &'static str,
    details: &'static str,
}

const RULES: &str = "Bare, it proposes rules for the last call, from broad to exact.
A RULE is a command, read(PATH), write(PATH), http(HOST) or tool({...}).
After it may come a scope (here, repo or anywhere) or `project`, which means
the project's own file, and then `because` and a reason. With no scope, a
rule that you type holds anywhere.
  /deny git push --force because Use --force-with-lease.
  /ask write(migrations/) project
  /allow npm test * repo";

const fn command(
    name: &'static str,
    arguments: &'static str,
    summary: &'static str,
    details: &'static str,
) -> Command {
    Command {
        name,
        arguments,
        summary,
        details,
    }
}

pub const COMMANDS: &[Command] = &[
    command(
        "/save",
        "N [SCOPE|edit]",
        "save item N of the last list; so does a bare N",
        "The scopes are session, here, repo, anywhere and project. An offer applies in\nthe repository by default, else in the folder. `edit` puts the rule on the\ninput line, for you to change first. `/save RULE` saves your own approval.",
    ),
    command("/allow", "[RULE]", "write an allow, or propose some", RULES),
    command("/ask", "[RULE]", "write an ask, or propose some", RULES),
    command("/deny", "[RULE]", "write a deny, or propose some", RULES),
    command(
        "/test",
        "[project]",
        "keep the last call's verdict as a test",
        "Each later edit says if it makes the test fail, and so does /doctor.",
    ),
    command(
        "/why",
        "",
        "trace the last call, with near misses",
        "It shows the rule that decided each part, and why others did not.",
    ),
    command(
        "/rules",
        "[TEXT]",
        "list the rules in order",
        "The first rule that matches wins. With TEXT, it lists every rule that contains\nthat text, the packaged ones too.",
    ),
    command("/remove", "N", "remove rule N", "/rules shows the numbers."),
    command(
        "/move",
        "N M",
        "move rule N to place M",
        "/rules shows the numbers.",
    ),
    command(
        "/use",
        "[PRESET|none]",
        "take a preset, or list them",
        "It replaces the preset that is in use.",
    ),
    command(
        "/undo",
        "",
        "take back the last change",
        "It goes back as far as the start of this sitting.",
    ),
    command(
        "/redo",
        "",
        "make that change again",
        "A new change forgets what was undone.",
    ),
    command(
        "/impact",
        "",
        "list the past calls that the last change affects",
        "Past calls come from the ledger, or from `callgate --history PATH`.",
    ),
    command(
        "/approval",
        "[MODE]",
        "show the modes, or switch until you quit",
        "`callgate mode MODE` saves a mode.",
    ),
    command(
        "/yolo",
        "",
        "switch to yolo, or back",
        "It needs ALLOW_AUTONOMOUS=true in the environment.",
    ),
    command(
        "/confined",
        "",
        "judge as inside a sandbox, or stop that",
        "Rules test this as @confined.",
    ),
    command(
        "/audience",
        "[AUDIENCE]",
        "show or set who triggers the calls",
        "The audiences are personal, team and public.",
    ),
    command(
        "/cd",
        "[DIR]",
        "show or set the working directory",
        "It decides which project's file and which scoped rules count.",
    ),
    command(
        "/doctor",
        "",
        "test the policy and look for mistakes",
        "It is `callgate doctor`.",
    ),
    command(
        "/edit",
        "[N|project]",
        "open the file in your editor, at rule N",
        "You edit a copy, which replaces the file only if it loads.",
    ),
    command(
        "/help",
        "[COMMAND]",
        "show this, or explain a command",
        "As in /help deny.",
    ),
    command(
        "/quit",
        "",
        "leave; so does Ctrl-D",
        "All that was saved stays, but for what was saved for the session.",
    ),
];

pub fn on(topic: &str) -> Result<String> {
    if topic.is_empty() {
        let rows: Vec<_> = COMMANDS
            .iter()
            .map(|command| {
                vec![
                    format!("{} {}", command.name, command.arguments),
                    command.summary.to_owned(),
                ]
            })
            .collect();
        return Ok(format!(
            "A call is a shell line, read({{'path': 'a'}}), or {{\"tool\": ..., \"input\": ...}}.\n{}",
            output::table("  ", &rows)
        ));
    }
    let name = format!("/{}", topic.trim_start_matches('/'));
    match COMMANDS.iter().find(|command| command.name == name) {
        Some(Command {
            name,
            arguments,
            summary,
            details,
        }) => Ok(format!(
            "{}: {summary}\n{details}",
            format!("{name} {arguments}").trim_end()
        )),
        None => Err(unknown_command(&name)),
    }
}

pub fn unknown_command(name: &str) -> Error {
    let help = match closest(name, COMMANDS.iter().map(|command| command.name)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "/help lists the commands".to_owned(),
    };
    Error::new(format!("unknown command `{name}`")).help(help)
}
