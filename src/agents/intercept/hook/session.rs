//! The start and the end of a host's session.

use crate::agents::hosts::HookEvent;
use crate::error::Result;
use crate::store::service::Service;
use crate::store::sessions::SetBy;
use crate::text::{count, visible};
use crate::workbench::lint;
use crate::world::view::CallView;

/// The sources of a start that go on with the person's work under a new id. Compacting and resuming
/// keep the id.
const CONTINUING: [&str; 2] = ["clear", "fork"];

/// Of the rules that cannot work.
const MOST_NAMED: usize = 3;

pub fn remember(service: &Service, event: &HookEvent) -> Result<()> {
    match (
        CallView::current(&event.location).root(),
        &event.location.session,
    ) {
        (Some(project), Some(session)) => service.store().note_last_session(project, session),
        _ => Ok(()),
    }
}

/// Returns what to tell the person.
pub fn start(service: &mut Service, event: &HookEvent) -> Vec<String> {
    let mut news = Vec::new();
    match carry_the_mode(service, event) {
        Ok(said) => news.extend(said),
        Err(error) => news.push(format!(
            "callgate could not keep this session's mode: {}",
            visible(error.message())
        )),
    }
    match service.gate_at(&event.location) {
        Ok(gate) => {
            let broken = lint::broken_rules(&gate);
            if !broken.is_empty() {
                news.push(format!(
                    "callgate: {} cannot work as written; `callgate doctor` has the fixes",
                    count(broken.len(), "rule")
                ));
            }
            news.extend(
                broken
                    .iter()
                    .take(MOST_NAMED)
                    .map(|problem| problem.place() + &visible(&problem.message)),
            );
        }
        Err(error) => {
            news = vec![format!(
                "callgate blocks every call, since the policy does not load: {error}"
            )]
        }
    }
    news
}

/// A stricter mode is carried over, and a looser one lapses.
fn carry_the_mode(service: &mut Service, event: &HookEvent) -> Result<Option<String>> {
    let view = CallView::current(&event.location);
    let (Some(project), Some(session)) = (view.root(), &event.location.session) else {
        return Ok(None);
    };
    let continues = event
        .payload
        .text(&["source"])
        .is_some_and(|source| CONTINUING.contains(&source));
    let Some(earlier) = service
        .store()
        .last_session(project)
        .filter(|earlier| continues && earlier != session)
    else {
        return Ok(None);
    };
    let usual = service.gate_at(&event.location)?.mode();

    let said = match service.store().session_mode(&earlier, usual)? {
        Some(mode) if mode < usual => {
            service.save_session_mode(session, mode, SetBy::Anyone)?;
            Some(format!("callgate: the mode is still {mode}"))
        }
        Some(mode) if mode > usual => Some(format!(
            "callgate: the mode is {usual} again; it was {mode} in the last session"
        )),
        _ => None,
    };
    remember(service, event)?;
    Ok(said)
}
