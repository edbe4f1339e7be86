//! PowerShell, read into the same tree as other shells' lines. Whatever lies outside a strict subset is doubt.

mod binding;
mod reader;
mod words;

use reader::Command;

use super::syntax::tree::{Action, Kind, Line, Node, Piece, Redirect, Simple, Spelling, Word};
use crate::analysis::catalog::cmdlet::{Cmdlet, Piped, Prints};
use crate::analysis::catalog::table::CMDLET_VERBS;
use crate::analysis::doubt::Doubt;

const BEYOND: Doubt = Doubt::Unsupported("PowerShell beyond plain commands, pipes and redirects");
/// Other shells' builtins, and PowerShell's own functions, whose work the catalog would mistake.
const NO_PROGRAMS: [&str; 10] = [
    "command", "builtin", "eval", "exec", "source", "export", "help", "cd..", "md", "time",
];

pub fn parse(source: &str) -> (Line, Vec<Doubt>) {
    let script = reader::read(source);
    let mut doubts = Vec::from_iter((!script.is_whole).then_some(BEYOND));
    let mut statement = |chain: Vec<(_, Vec<Command>)>| {
        Node::new(Kind::Chain(
            chain
                .into_iter()
                .map(|(joint, stages)| (joint, pipeline(&stages, &mut doubts)))
                .collect(),
        ))
    };
    let script = script
        .statements
        .into_iter()
        .filter(|chain| chain.iter().any(|(_, stages)| !stages.is_empty()))
        .map(&mut statement)
        .collect();
    (
        Line {
            source: source.to_owned(),
            script,
        },
        doubts,
    )
}

fn pipeline(commands: &[Command], doubts: &mut Vec<Doubt>) -> Node {
    let mut input = None;
    let mut stages: Vec<_> = commands
        .iter()
        .map(|command| stage(command, &mut input, commands.len() > 1, doubts))
        .collect();
    let text = commands
        .iter()
        .map(|command| command.text.as_str())
        .collect::<Vec<_>>()
        .join(" | ");
    stages
        .pop_if(|_| commands.len() == 1)
        .unwrap_or_else(|| Node::new(Kind::Pipeline { stages, text }))
}

/// `input` is what the stage before it prints.
fn stage(
    command: &Command,
    input: &mut Option<Prints>,
    is_in_pipeline: bool,
    doubts: &mut Vec<Doubt>,
) -> Node {
    let lower = command.name.to_lowercase();
    // PowerShell tries `Get-NAME` for a program that it does not find.
    let found = Cmdlet::find(&lower).map(|(name, cmdlet)| {
        (
            name,
            cmdlet.programs.split(' ').any(|own| own == lower),
            cmdlet,
        )
    });
    let found = found.or_else(|| {
        Cmdlet::find(&format!("get-{lower}")).map(|(name, cmdlet)| (name, true, cmdlet))
    });
    let (mut readings, mut prints) = (Vec::new(), Prints::Text);
    let mut reading = |name: &str, words: words::Words, spelling| {
        let mut words = words.unwrap_or_else(|doubt| {
            doubts.push(doubt);
            words::typed(&command.elements)
                .iter()
                .map(|word| Word::literal(word))
                .collect()
        });
        words.insert(0, Word::literal(name));
        words.extend(command.is_cut.then(|| Word {
            raw: "…".to_owned(),
            pieces: vec![Piece::Opaque(Vec::new())],
        }));
        readings.push(Node::new(Kind::Simple(Simple {
            words,
            text: command.text.clone(),
            spelling: Some(spelling),
            ..Simple::default()
        })));
    };
    let as_cmdlet = |like| Spelling::Cmdlet {
        typed: [lower.clone()]
            .into_iter()
            .chain(words::typed(&command.elements))
            .collect(),
        like,
    };

    if found.as_ref().is_none_or(|(_, is_program, _)| *is_program) {
        let name = if lower.contains(['/', '\\']) {
            command.name.replace('\\', "/")
        } else {
            lower.trim_end_matches(".exe").to_owned()
        };
        let is_cmdlet = lower
            .split_once('-')
            .is_some_and(|(verb, _)| CMDLET_VERBS.contains(verb));
        let is_script = is_cmdlet || lower.ends_with(".ps1");
        prints = if is_script { Prints::Items } else { prints };
        let words = if NO_PROGRAMS.contains(&name.as_str()) {
            Err(BEYOND)
        } else {
            words::native(&command.elements)
        };
        reading(
            &name,
            words,
            if is_cmdlet {
                as_cmdlet(Vec::new())
            } else {
                Spelling::Program
            },
        );
    }
    if let Some((name, is_program, cmdlet)) = &found {
        match binding::bind(cmdlet, &command.elements).filter(|_| cmdlet.is_described()) {
            Some(bound) => {
                let takes_input = cmdlet.piped == Some(Piped::Any)
                    || (cmdlet.piped == Some(Piped::Text) && *input == Some(Prints::Text));
                let is_fed_files = input.is_some()
                    && (!takes_input || (cmdlet.piped == Some(Piped::Any) && bound.lacks_a_path()));
                let is_unfollowed = (is_fed_files && !is_program)
                    || (is_in_pipeline && name.ends_with("-location") && *name != "get-location");
                reading(
                    name,
                    if is_unfollowed {
                        Err(Doubt::RunTime("what a PowerShell pipeline names"))
                    } else {
                        bound.words()
                    },
                    as_cmdlet(bound.like()),
                );
                prints = if cmdlet.prints == Prints::Input {
                    input.unwrap_or_default()
                } else {
                    cmdlet.prints
                };
            }
            None if *is_program => {}
            None => {
                reading(
                    name,
                    if cmdlet.is_described() {
                        Err(Doubt::Unsupported("these parameters of a cmdlet"))
                    } else {
                        words::native(&command.elements)
                    },
                    as_cmdlet(Vec::new()),
                );
                prints = Prints::Items;
            }
        }
    }
    *input = Some(prints);
    let files = command.outputs.iter().filter_map(|file| {
        words::path(&file.text, true)
            .map_err(|doubt| doubts.push(doubt))
            .ok()
    });
    let redirects = files
        .map(|file| Redirect {
            is_stdin: false,
            action: Action::Write(file),
        })
        .collect();
    let is_single = readings.len() == 1;
    Node {
        redirects,
        ..readings
            .pop_if(|_| is_single)
            .unwrap_or_else(|| Node::new(Kind::Group(readings)))
    }
}
