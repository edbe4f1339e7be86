//! The part of `setup` that turns on the hosts' sandboxes.

use indexmap::IndexSet;

use super::output::wrapped;
use crate::agents::confinement::{self, Agreed};
use crate::agents::hosts::Host;
use crate::agents::hosts::sandbox::{paths, pattern_for, spelt};
use crate::agents::install::plan::Plan;
use crate::call::Location;
use crate::error::Result;
use crate::gate::access::{Access, Closed};
use crate::policy::packaged::SECRET_FILES;
use crate::store::service::Service;
use crate::text::visible;

pub const OFFER: &str = "A sandbox that follows the policy lets inline code and unknown programs run without a prompt.
Inside it, commands cannot read your secrets or `.env`, write outside the project and build caches, or reach other hosts.";

/// Of a long list.
const MOST_LISTED: usize = 12;

/// The hosts whose sandbox this machine can run. It says why another's cannot.
pub fn possible_among(hosts: &[Host]) -> Result<Vec<Host>> {
    let mut possible = Vec::new();
    for host in hosts {
        match host.sandbox().map(confinement::can_run) {
            Some(Ok(())) => possible.push(*host),
            Some(Err(cause)) => say!("{}'s sandbox is not offered: {cause}", host.name()),
            None => {}
        }
    }
    Ok(possible)
}

/// What was agreed before, with this project and the registries that `accepts`.
pub fn agree(
    service: &mut Service,
    here: &Location,
    mut accepts: impl FnMut(&str) -> Result<bool>,
) -> Result<Agreed> {
    let mut agreed = Agreed::read(service.store())?.unwrap_or_else(Agreed::nothing);
    let view = service.base()?.view(here);
    agreed
        .projects
        .retain(|project| project.is_dir() && Some(project.as_path()) != view.project());
    agreed
        .projects
        .extend(view.project().map(ToOwned::to_owned));
    agreed.projects.sort();
    let earlier = std::mem::take(&mut agreed.registries);
    for registry in confinement::registries() {
        if earlier.contains(&registry)
            || accepts(&format!(
                "let sandboxed commands reach the package registry {}?",
                visible(&registry)
            ))?
        {
            agreed.registries.push(registry);
        }
    }
    Ok(agreed)
}

/// Adds the sandbox to each plan that is `for_hosts`, and says what that changes.
pub fn add_to(
    plans: &mut [Plan],
    for_hosts: &[Host],
    agreed: &Agreed,
    service: &mut Service,
    here: &Location,
) -> Result<()> {
    let access = agreed.access(service, here)?;
    let mut lines = summary(&access);
    for plan in plans
        .iter_mut()
        .filter(|plan| for_hosts.contains(&plan.host))
    {
        let name = plan.host.name();
        let Some(sandbox) = plan.host.sandbox() else {
            lines.push(format!("  {name} has no sandbox that callgate can set up"));
            continue;
        };
        if let Err(cause) = confinement::can_run(sandbox) {
            warn!("warning: {name} will not start with its sandbox on: {cause}");
        }
        lines.extend(
            plan.add_sandbox(&access, service.store())?
                .iter()
                .map(|note| format!("  in {name}, {}", visible(note))),
        );
    }
    say!("{}", wrapped(&lines.join("\n")));
    Ok(())
}

fn summary(access: &Access) -> Vec<String> {
    let is_a_guards =
        |closed: &&Closed| closed.by.is_packaged() && closed.by.id() != Some(SECRET_FILES);
    let named = |closed: &[Closed], guarded: &str| {
        let has_a_pattern = |file: &Closed| {
            let patterns = Vec::from_iter(
                access
                    .projects
                    .iter()
                    .filter_map(|project| pattern_for(file, project)),
            );
            access
                .unreadable
                .iter()
                .any(|other| patterns.contains(&other.path))
        };
        let mut names = paths(
            closed
                .iter()
                .filter(|closed| !is_a_guards(closed) && !has_a_pattern(closed)),
        );
        if closed.iter().any(|closed| is_a_guards(&closed)) {
            names.shift_insert(0, guarded.to_owned());
        }
        names
    };
    let mut writable: IndexSet<_> = access.writable.iter().map(|path| spelt(path)).collect();
    // The person's own come last in the list, and matter most here.
    writable.reverse();
    if !access.is_project_read_only {
        writable.shift_insert(0, "the project".to_owned());
    }
    let readable = access.readable.iter().map(|path| spelt(path)).collect();
    let mut lines = vec!["in the sandbox:".to_owned()];
    for (label, items) in [
        (
            "closed to reading",
            &named(&access.unreadable, "~/.ssh and the other credentials"),
        ),
        ("readable inside those", &readable),
        ("open to writing", &writable),
        (
            "closed to writing",
            &named(
                &access.unwritable,
                "the policy, the agents' settings and Git's hooks",
            ),
        ),
        ("open hosts", &access.open_hosts),
        ("closed hosts", &access.closed_hosts),
    ] {
        if !items.is_empty() {
            let listed: Vec<_> = items
                .iter()
                .take(MOST_LISTED)
                .map(|item| visible(item))
                .collect();
            let more = if items.len() > MOST_LISTED {
                format!(", and {} more", items.len() - MOST_LISTED)
            } else {
                String::new()
            };
            lines.push(format!("  {label}: {}{more}", listed.join(", ")));
        }
    }
    lines.push(
        "  all other hosts are closed, and variables that hold secrets are removed".to_owned(),
    );
    for (label, notes) in [
        ("left out", &access.left_out),
        ("widened", &access.widened),
        ("cannot be closed, so prompts stay", &access.gaps),
    ] {
        lines.extend(
            notes
                .iter()
                .map(|note| format!("  {label}: {}", visible(note))),
        );
    }
    if access
        .unreadable
        .iter()
        .any(|closed| closed.path.ends_with("/.env"))
    {
        lines.push("`.env` is now closed. If your tests need it, run `callgate approvals add 'read(.env)' --repo`, and then `callgate setup --sandbox` again".to_owned());
    }
    lines.push("to open another host, allow http({'url': '*://HOST:*/*'}), and run `callgate setup --sandbox` again".to_owned());
    lines
}

pub fn prove(hosts: &[Host], service: &mut Service, here: &Location) -> Result<()> {
    let gate = service.gate_at(here)?;
    for host in hosts.iter().filter(|host| host.sandbox().is_some()) {
        match confinement::prove(*host, &gate, here, service.store()) {
            Ok(()) => say!(
                "{}: the sandbox follows the policy, and stopped a test write",
                host.name()
            ),
            Err(cause) => say!(
                "{}: the sandbox is set, but is not shown to work: {cause}",
                host.name()
            ),
        }
    }
    Ok(())
}
