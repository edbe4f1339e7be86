//! The verdict that shows while a call is typed. It is worked out on a thread of its own, so that a
//! slow line or disk never holds a key up.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use crate::call::Call;
use crate::gate::Gate;
use crate::verdict::Verdict;

/// Less than one frame of a screen. Most verdicts take a fortieth of it.
const LONGEST_WAIT: Duration = Duration::from_millis(12);

pub struct Judge {
    questions: Sender<(Gate, Call)>,
    answers: Receiver<Verdict>,
    /// True while it is still at an earlier line.
    is_busy: bool,
}

impl Judge {
    pub fn new() -> Self {
        let (questions, asked) = mpsc::channel::<(Gate, Call)>();
        let (answering, answers) = mpsc::channel();
        let work = move || {
            for (gate, call) in asked {
                answering.send(gate.decide(&call).verdict).ok();
            }
        };
        // Without the thread there are no hints.
        thread::Builder::new().stack_size(8 << 20).spawn(work).ok();
        Self {
            questions,
            answers,
            is_busy: false,
        }
    }

    /// `None` when it is not ready in time.
    pub fn verdict(&mut self, gate: &Gate, call: Call) -> Option<Verdict> {
        if self.is_busy {
            self.answers.try_recv().ok()?;
        }
        self.questions.send((gate.clone(), call)).ok()?;
        let verdict = self.answers.recv_timeout(LONGEST_WAIT).ok();
        self.is_busy = verdict.is_none();
        verdict
    }
}
