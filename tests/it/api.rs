//! The Rust names that the manual shows, with their signatures. If this stops compiling, a user's
//! program does.

use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::SystemTime;

use callgate::{
    Audience, Call, Decision, Error, Gate, JudgedPart, Keep, Mode, Offer, Policy, Reason, Rule,
    Scope, Service, Verdict,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

#[test]
fn the_service_keeps_its_signatures() {
    let _: fn() -> Result<Service, Error> = Service::for_user;
    let _: fn(&mut Service, &Call) -> Decision = Service::decide;
    let _: fn(&mut Service, &Call) -> Vec<Offer> = Service::offers;
    let _: fn(&mut Service, &Call, &Offer, Keep) -> Result<String, Error> = Service::save;
    let _: fn(&Service, &str, &Call, &Decision) -> Result<String, Error> = Service::record;
    let _: fn(Call, String) -> Call = Call::with_session;
    assert_eq!(
        words(
            &[Keep::Session, Keep::Here, Keep::Repo, Keep::Anywhere],
            Keep::as_str
        ),
        "session here repo anywhere"
    );
}

#[test]
fn a_decision_shows_its_parts() {
    let decision = Gate::new(Policy::default())
        .with_home("/nowhere")
        .decide(&Call::shell("make"));
    let part: &JudgedPart = &decision.parts()[0];
    assert_eq!(part.call(), "exec({'command': 'make'})");
    assert_eq!(
        (part.verdict(), part.reason()),
        (Verdict::Ask, Reason::Unmatched)
    );
    assert_eq!(part.does(), ["builds"]);
    assert_eq!(part.why(), "no rule matches");
}

fn value<T: Debug + Clone + Send + Sync + Unpin + 'static>() {}

fn plain<T: UnwindSafe + RefUnwindSafe>() {}

fn notation<T: FromStr<Err = Error> + Display + PartialEq>() {}

fn serial<T: Serialize>() {}

fn words<T: Copy + Ord + Hash + Display + FromStr<Err = Error> + Serialize + DeserializeOwned>(
    all: &[T],
    as_str: fn(T) -> &'static str,
) -> String {
    assert!(all.is_sorted() && all.iter().collect::<HashSet<_>>().len() == all.len());
    all.iter()
        .map(|word| as_str(*word))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn the_released_vocabularies_keep_their_words_and_order() {
    use Reason::*;
    assert_eq!(
        words(
            &[Verdict::Allow, Verdict::Ask, Verdict::Deny],
            Verdict::as_str
        ),
        "allow ask deny"
    );
    assert_eq!(
        words(
            &[Mode::Strict, Mode::Normal, Mode::Permissive, Mode::Yolo],
            Mode::as_str
        ),
        "strict normal permissive yolo"
    );
    assert_eq!(
        words(
            &[Audience::Personal, Audience::Team, Audience::Public],
            Audience::as_str
        ),
        "personal team public"
    );
    let reasons = [
        Allowed, Permissive, Yolo, Unmatched, Caution, Strict, Doubt, AskRule, DenyRule, Guard,
        Unattended, Approved, Refused, Error,
    ];
    assert_eq!(
        words(&reasons, Reason::as_str),
        "allowed permissive yolo unmatched caution strict doubt ask_rule deny_rule guard \
         approval_required_unattended approved refused error"
    );

    // These three may be matched without a wildcard.
    let (Verdict::Allow | Verdict::Ask | Verdict::Deny) = Verdict::Ask;
    let (Mode::Strict | Mode::Normal | Mode::Permissive | Mode::Yolo) = Mode::default();
    let (Audience::Personal | Audience::Team | Audience::Public) = Audience::default();
}

#[test]
fn the_released_functions_keep_their_signatures() {
    let _ = [
        value::<Call>,
        value::<Decision>,
        value::<Error>,
        value::<Gate>,
        value::<Offer>,
        value::<Policy>,
        value::<Rule>,
        value::<Scope>,
    ];
    let _ = [
        plain::<Call>,
        plain::<Decision>,
        plain::<Error>,
        plain::<Gate>,
        plain::<Offer>,
        plain::<Policy>,
        plain::<Rule>,
        plain::<Scope>,
    ];
    let _ = [
        notation::<Call>,
        notation::<Rule>,
        serial::<Call>,
        serial::<Decision>,
        serial::<Offer>,
    ];
    let _: fn(String, Map<String, Value>) -> Call = Call::new;
    let _: [fn(Call, PathBuf) -> Call; 2] = [Call::with_cwd, Call::with_root];
    let _: fn(Call, Audience) -> Call = Call::with_audience;
    let _: fn(&Call) -> &str = Call::tool;
    let _: fn(&Call) -> &Map<String, Value> = Call::input;
    let _: fn(&Decision) -> Reason = Decision::reason;
    let _: fn(&Decision) -> &str = Decision::message;
    let _: fn(&Error) -> &str = Error::message;
    let _: fn(&Error) -> Option<&Path> = Error::file;
    let _: fn(&Error) -> Option<usize> = Error::line;
    let _: fn(std::io::Error) -> Error = Error::from;
    let _: fn(serde_json::Error) -> Error = Error::from;
    let _: fn(Error) -> Box<dyn std::error::Error> = Box::from;
    let _: fn(PathBuf) -> Result<Gate, Error> = Gate::for_user;
    let _: fn(Gate, Mode) -> Result<Gate, Error> = Gate::with_mode;
    let _: fn(Gate, Audience) -> Gate = Gate::with_audience;
    let _: fn(Gate, bool) -> Gate = Gate::with_unattended;
    let _: fn(&Offer) -> &str = Offer::label;
    let _: fn(PathBuf) -> Result<Policy, Error> = Policy::load;
    let _: fn(&str) -> Result<Policy, Error> = Policy::from_str;
    let _: fn(&Policy) -> Mode = Policy::mode;
    let _: [fn(Scope, PathBuf) -> Scope; 2] = [Scope::in_folder, Scope::in_repo];
    let _: fn(Scope, Audience) -> Scope = Scope::for_audience;
    let _: fn(Scope, SystemTime) -> Scope = Scope::until;

    let (mut gate, call) = (
        Gate::new(Policy::default()).with_home("/nowhere"),
        Call::shell("frob it"),
    );
    let offers: Vec<Offer> = gate.offers(&call);
    let (rules, scope): (&[Rule], Scope) = (offers[0].rules(), offers[0].scope());
    assert_eq!(
        (&scope, scope.to_string().as_str()),
        (&Scope::default(), "anywhere")
    );
    gate.grant(rules[0].clone(), scope);
    assert_eq!(gate.decide(&call).verdict(), Verdict::Allow);
}
