//! PowerShell, read into the same tree as other shells' lines. Whatever lies outside a strict
//! subset is doubt.

mod binding;
mod reader;
mod words;

use binding::Bound;
use reader::Command;
use words::Words;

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
    let read = reader::read(source);
    let mut doubts = Vec::new();
    if !read.is_whole {
        doubts.push(BEYOND);
    }
    let mut script = Vec::new();
    for chain in read.statements {
        if chain.iter().all(|(_, stages)| stages.is_empty()) {
            continue;
        }
        let mut links = Vec::new();
        for (joint, stages) in chain {
            links.push((joint, pipeline(&stages, &mut doubts)));
        }
        script.push(Node::new(Kind::Chain(links)));
    }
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
    let mut stages = Vec::new();
    for command in commands {
        let mut stage = Stage {
            command,
            name: command.name.to_lowercase(),
            input,
            is_in_a_pipeline: commands.len() > 1,
            readings: Vec::new(),
            doubts,
        };
        input = Some(stage.read());
        stages.push(stage.into_node());
    }
    let texts: Vec<_> = commands
        .iter()
        .map(|command| command.text.as_str())
        .collect();
    Node::pipeline(stages, &texts.join(" | "))
}

/// One command of a pipeline. A name such as `ls` is a program on one system and a cmdlet on
/// another, so it gets both readings.
struct Stage<'a> {
    command: &'a Command,
    /// In lower case.
    name: String,
    /// What the stage before it prints.
    input: Option<Prints>,
    is_in_a_pipeline: bool,
    readings: Vec<Node>,
    doubts: &'a mut Vec<Doubt>,
}

/// The cmdlet that a name stands for.
struct KnownCmdlet {
    name: &'static str,
    entry: Cmdlet,
    may_be_a_program: bool,
}

fn find_cmdlet(spelling: &str) -> Option<KnownCmdlet> {
    if let Some((name, entry)) = Cmdlet::find(spelling) {
        let may_be_a_program = entry.programs.split(' ').any(|program| program == spelling);
        return Some(KnownCmdlet {
            name,
            entry,
            may_be_a_program,
        });
    }
    // PowerShell tries `Get-NAME` for a program that it does not find.
    let (name, entry) = Cmdlet::find(&format!("get-{spelling}"))?;
    Some(KnownCmdlet {
        name,
        entry,
        may_be_a_program: true,
    })
}

impl Stage<'_> {
    /// Returns what the stage prints.
    fn read(&mut self) -> Prints {
        let Some(cmdlet) = find_cmdlet(&self.name) else {
            return self.read_as_program();
        };
        let as_program = if cmdlet.may_be_a_program {
            Some(self.read_as_program())
        } else {
            None
        };
        let elements = &self.command.elements;
        if cmdlet.entry.is_described()
            && let Some(bound) = binding::bind(&cmdlet.entry, elements)
        {
            return self.read_as_cmdlet(&cmdlet, &bound);
        }
        if let Some(prints) = as_program {
            return prints;
        }
        let words = if cmdlet.entry.is_described() {
            Err(Doubt::Unsupported("these parameters of a cmdlet"))
        } else {
            words::native(elements)
        };
        self.add_reading(cmdlet.name, words, self.cmdlet_spelling(Vec::new()));
        Prints::Items
    }

    /// Also for a script, and for a cmdlet that the catalog does not know.
    fn read_as_program(&mut self) -> Prints {
        let program = if self.name.contains(['/', '\\']) {
            self.command.name.replace('\\', "/")
        } else {
            self.name.trim_end_matches(".exe").to_owned()
        };
        let words = if NO_PROGRAMS.contains(&program.as_str()) {
            Err(BEYOND)
        } else {
            words::native(&self.command.elements)
        };
        let is_cmdlet = self
            .name
            .split_once('-')
            .is_some_and(|(verb, _)| CMDLET_VERBS.contains(verb));
        let spelling = if is_cmdlet {
            self.cmdlet_spelling(Vec::new())
        } else {
            Spelling::Program
        };
        self.add_reading(&program, words, spelling);
        if is_cmdlet || self.name.ends_with(".ps1") {
            Prints::Items
        } else {
            Prints::Text
        }
    }

    fn read_as_cmdlet(&mut self, cmdlet: &KnownCmdlet, bound: &Bound<'_>) -> Prints {
        let is_fed_files = match (self.input, cmdlet.entry.piped) {
            (None, _) | (Some(Prints::Text), Some(Piped::Text)) => false,
            (Some(_), Some(Piped::Any)) => bound.lacks_a_path(),
            (Some(_), _) => true,
        };
        let changes_the_folder =
            cmdlet.name.ends_with("-location") && cmdlet.name != "get-location";
        let is_unfollowed = (is_fed_files && !cmdlet.may_be_a_program)
            || (self.is_in_a_pipeline && changes_the_folder);
        let words = if is_unfollowed {
            Err(Doubt::RunTime("what a PowerShell pipeline names"))
        } else {
            bound.words()
        };
        self.add_reading(cmdlet.name, words, self.cmdlet_spelling(bound.like()));
        match cmdlet.entry.prints {
            Prints::Input => self.input.unwrap_or_default(),
            prints => prints,
        }
    }

    fn cmdlet_spelling(&self, like: Vec<String>) -> Spelling {
        let mut typed = vec![self.name.clone()];
        typed.extend(words::typed(&self.command.elements));
        Spelling::Cmdlet { typed, like }
    }

    /// Arguments that are in doubt are kept as they were typed, for the denies.
    fn add_reading(&mut self, program: &str, arguments: Words, spelling: Spelling) {
        let mut words = vec![Word::literal(program)];
        match arguments {
            Ok(arguments) => words.extend(arguments),
            Err(doubt) => {
                self.doubts.push(doubt);
                words.extend(
                    words::typed(&self.command.elements)
                        .iter()
                        .map(|word| Word::literal(word)),
                );
            }
        }
        if self.command.is_cut {
            words.push(Word {
                raw: "…".to_owned(),
                pieces: vec![Piece::Opaque(Vec::new())],
            });
        }
        let simple = Simple {
            assignments: Vec::new(),
            words,
            text: self.command.text.clone(),
            spelling: Some(spelling),
        };
        self.readings.push(Node::new(Kind::Simple(simple)));
    }

    fn into_node(self) -> Node {
        let mut node = match <[Node; 1]>::try_from(self.readings) {
            Ok([only]) => only,
            Err(readings) => Node::new(Kind::Group(readings)),
        };
        for output in &self.command.outputs {
            match words::literal_path(&output.text) {
                Ok(file) => node.redirects.push(Redirect {
                    is_stdin: false,
                    action: Action::Write(file),
                }),
                Err(doubt) => self.doubts.push(doubt),
            }
        }
        node
    }
}
