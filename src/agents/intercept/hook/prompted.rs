//! What may be learnt from an answer: nothing wider than the words of the host's prompt.

use crate::agents::import::Import;
use crate::call::Call;
use crate::gate::Gate;
use crate::gate::matching::url::Pieces;
use crate::gate::offer::Offer;
use crate::policy::entry::Entry;
use crate::rule::pattern::Pattern;
use crate::workbench::lint::cover::Comparer;

/// The broadest offer that lies within the `prompted` rules, or else the one for this very call.
pub fn widest_offer(call: &Call, prompted: &[String], gate: &Gate) -> Option<Offer> {
    let shown = Import::allows_of(prompted, gate.policy());
    let comparer = Comparer::new(gate);
    let is_shown = |grant: &Entry| shown.iter().any(|rule| includes(rule, grant, &comparer));
    let within = gate
        .offers(call)
        .into_iter()
        .find(|offer| offer.grants(gate.catalog()).iter().all(is_shown));
    within.or_else(|| gate.exact_offer(call))
}

fn includes(shown: &Entry, grant: &Entry, comparer: &Comparer<'_>) -> bool {
    let mut grant = Entry {
        scope: shown.scope.clone(),
        ..grant.clone()
    };
    // A prompt names a host, on any port. An offer for one of its origins leaves the port out.
    for (field, pattern) in &mut grant.rule.fields {
        if field.name() == "url"
            && let Some(shown) = shown.rule.pattern("url")
            && host_in(shown).is_some()
            && host_in(shown) == host_in(pattern)
        {
            pattern.clone_from(shown);
        }
    }
    comparer.includes_as_text(shown, &grant)
}

fn host_in(url: &Pattern) -> Option<&str> {
    Some(Pieces::new(url.glob()?).host)
}
