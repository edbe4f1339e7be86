//! The list on the inbox's screen, and what keys do to it. Only the person's own key moves a row or
//! the choice of one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::agents::inbox::server::{Event, Id};
use crate::agents::inbox::wire::{Ask, Choice};
use crate::verdict::Keep;

/// A key that comes sooner after a call has taken the screen was not meant for it.
const GLANCE: Duration = Duration::from_millis(400);
/// After this long, the person has seen that the chosen call is gone.
const NOTICED: Duration = Duration::from_secs(3);

/// One call in the list.
pub struct Row {
    pub id: Id,
    pub ask: Arc<Ask>,
    /// How it ended, and when.
    pub end: Option<(&'static str, Instant)>,
    is_answered_here: bool,
}

/// What a key asks of the inbox.
#[derive(Debug, PartialEq)]
pub enum Act {
    Answer(Id, Choice),
    Quit,
}

/// The calls, and what the person is doing with the chosen one.
#[derive(Default)]
pub struct WaitingList {
    pub rows: Vec<Row>,
    pub chosen: usize,
    /// The first line of the details that is shown, and how many fit.
    pub scroll: usize,
    pub page: usize,
    /// True once the end of the chosen call has been on the screen.
    pub is_read: bool,
    /// The message of a denial, while it is being typed.
    pub typed: Option<String>,
    pub notice: String,
    scope_turns: usize,
    shown_at: Option<Instant>,
}

impl WaitingList {
    pub fn row(&self) -> Option<&Row> {
        self.rows.get(self.chosen)
    }

    pub fn scope(&self) -> Option<Keep> {
        self.row()?
            .ask
            .offers
            .first()?
            .scopes
            .iter()
            .cycle()
            .nth(self.scope_turns)
            .copied()
    }

    pub fn hear(&mut self, event: Event, now: Instant) {
        match event {
            Event::Ask(id, ask) => {
                let is_idle = self.typed.is_none()
                    && self.rows.iter().all(|row| {
                        row.end
                            .is_some_and(|(_, at)| row.is_answered_here || now - at > NOTICED)
                    });
                self.rows.push(Row {
                    id,
                    ask,
                    end: None,
                    is_answered_here: false,
                });
                if is_idle {
                    self.choose(self.rows.len() - 1, now);
                }
            }
            Event::Done(id, end) => {
                for row in self.rows.iter_mut().filter(|row| row.id == id) {
                    row.end = Some((end, now));
                }
                if self
                    .row()
                    .is_some_and(|row| row.id == id && row.is_answered_here)
                {
                    let next = self.below().or(self.above());
                    if let Some(index) = next {
                        self.choose(index, now);
                    }
                }
            }
            Event::Trouble(id, cause) => {
                for row in self.rows.iter_mut().filter(|row| Some(row.id) == id) {
                    row.is_answered_here = false;
                }
                self.notice = cause;
            }
            Event::Closed => {}
        }
    }

    /// Rows that have ended go only now.
    fn choose(&mut self, index: usize, now: Instant) {
        let chosen = self
            .rows
            .iter()
            .take(index)
            .filter(|row| row.end.is_none())
            .count();
        self.rows.retain(|row| row.end.is_none());
        *self = Self {
            rows: std::mem::take(&mut self.rows),
            chosen,
            page: self.page,
            shown_at: Some(now),
            ..Self::default()
        };
    }

    fn is_waiting(&self, index: usize) -> bool {
        self.rows.get(index).is_some_and(|row| row.end.is_none())
    }

    /// The next row that waits, below the chosen one.
    fn below(&self) -> Option<usize> {
        (self.chosen + 1..self.rows.len()).find(|index| self.is_waiting(*index))
    }

    fn above(&self) -> Option<usize> {
        (0..self.chosen).rfind(|index| self.is_waiting(*index))
    }

    pub fn press(&mut self, key: KeyEvent, now: Instant) -> Option<Act> {
        self.notice.clear();
        if key
            .modifiers
            .intersects(KeyModifiers::CONTROL | KeyModifiers::ALT)
        {
            return if key.code == KeyCode::Char('c') {
                Some(Act::Quit)
            } else {
                None
            };
        }
        match (&mut self.typed, key.code) {
            (Some(typed), KeyCode::Char(c)) => typed.push(c),
            (Some(typed), KeyCode::Backspace) => {
                typed.pop();
            }
            (Some(_), KeyCode::Esc) => self.typed = None,
            (Some(_), KeyCode::Enter) => {
                let message = self.typed.take();
                return self.answer(Choice::Deny { message }, now);
            }
            (Some(_), _) => {}
            (_, KeyCode::Char('q')) => return Some(Act::Quit),
            (_, KeyCode::Char('y')) => return self.answer(Choice::Allow, now),
            (_, KeyCode::Char('n')) => return self.answer(Choice::Deny { message: None }, now),
            (_, KeyCode::Char(digit @ '1'..='9')) => {
                return self.answer(
                    Choice::Save {
                        offer: digit.to_digit(10)? as usize,
                        scope: self.scope(),
                    },
                    now,
                );
            }
            (_, KeyCode::Char('m')) => self.typed = self.row().map(|_| String::new()),
            (_, KeyCode::Char('s') | KeyCode::Tab) => self.scope_turns += 1,
            (_, KeyCode::Char('j') | KeyCode::Down) => self.choose(self.below()?, now),
            (_, KeyCode::Char('k') | KeyCode::Up) => self.choose(self.above()?, now),
            (_, KeyCode::Char(' ') | KeyCode::PageDown) => {
                self.scroll = self.scroll.saturating_add(self.page)
            }
            (_, KeyCode::Char('b') | KeyCode::PageUp) => {
                self.scroll = self.scroll.saturating_sub(self.page)
            }
            (_, KeyCode::Char('G') | KeyCode::End) => self.scroll = usize::MAX,
            _ => {}
        }
        None
    }

    fn answer(&mut self, choice: Choice, now: Instant) -> Option<Act> {
        let row = self.rows.get_mut(self.chosen)?;
        let hindrance = if row.end.is_some() || row.is_answered_here {
            "that call is no longer waiting"
        } else if self.shown_at.is_some_and(|shown| now - shown < GLANCE) {
            "this call has only just appeared; press again if you mean it"
        } else if !self.is_read && !matches!(choice, Choice::Deny { .. }) {
            "the call goes on below; Space shows more, and G its end"
        } else {
            row.is_answered_here = true;
            return Some(Act::Answer(row.id, choice));
        };
        hindrance.clone_into(&mut self.notice);
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Screen(WaitingList, Instant);

    impl Screen {
        fn with(ids: &[Id]) -> Self {
            let mut screen = Self(WaitingList::default(), Instant::now());
            for id in ids {
                screen.arrive(*id);
            }
            screen
        }

        fn arrive(&mut self, id: Id) {
            let text = String::new;
            let ask = Ask {
                version: 1,
                host: text(),
                cwd: text(),
                session: None,
                call: text(),
                message: text(),
                parts: Vec::new(),
                offers: Vec::new(),
            };
            self.0.hear(Event::Ask(id, Arc::new(ask)), self.1);
        }

        fn press(&mut self, key: char, after_ms: u64) -> Option<Act> {
            self.1 += Duration::from_millis(after_ms);
            self.0.is_read = true;
            self.0.press(KeyCode::Char(key).into(), self.1)
        }
    }

    #[test]
    fn a_call_that_goes_or_comes_moves_no_other_under_the_finger() {
        let mut screen = Screen::with(&[1, 2]);
        screen.0.hear(Event::Done(1, "expired"), screen.1);
        screen.arrive(3);
        assert_eq!(
            screen.0.rows.iter().map(|row| row.id).collect::<Vec<_>>(),
            [1, 2, 3]
        );
        assert_eq!(screen.press('y', 1000), None);
        screen.press('j', 0);
        assert_eq!(screen.press('y', 1000), Some(Act::Answer(2, Choice::Allow)));

        let mut screen = Screen::with(&[1]);
        screen.0.hear(Event::Done(1, "expired"), screen.1);
        screen.arrive(2);
        assert_eq!(screen.press('y', 1000), None);
    }

    #[test]
    fn a_double_press_answers_one_call() {
        let mut screen = Screen::with(&[1, 2]);
        assert_eq!(screen.press('y', 1000), Some(Act::Answer(1, Choice::Allow)));
        screen.0.hear(Event::Done(1, "allow"), screen.1);
        assert_eq!(screen.press('y', 100), None);
        assert_eq!(screen.press('y', 1000), Some(Act::Answer(2, Choice::Allow)));
    }

    #[test]
    fn a_call_whose_end_was_not_shown_can_only_be_denied() {
        let Screen(mut list, start) = Screen::with(&[1]);
        assert_eq!(list.press(KeyCode::Char('y').into(), start + NOTICED), None);
        assert_eq!(
            list.press(KeyCode::Char('n').into(), start + NOTICED),
            Some(Act::Answer(1, Choice::Deny { message: None }))
        );
    }
}
