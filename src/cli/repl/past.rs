//! The recent calls on which the REPL tries each edit.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::agents::history::History;
use crate::call::Call;
use crate::cli::impact::Impact;
use crate::error::Result;
use crate::policy::Policy;
use crate::policy::list::List;
use crate::store::Store;
use crate::store::service::Service;
use crate::verdict::{Audience, Mode};

/// An edit must answer at once, so only the newest of a long history are used. `callgate diff` uses it all.
const MOST_CALLS: usize = 10_000;
const MOST_BYTES: u64 = 32 << 20;

pub struct Past {
    named: Option<PathBuf>,
    calls: VecDeque<Call>,
    bytes_read: u64,
}

impl Past {
    pub fn new(named: Option<PathBuf>, store: &Store) -> Result<Self> {
        named
            .as_ref()
            .map(|path| History::find(Some(path), store))
            .transpose()?;
        Ok(Self {
            named,
            calls: VecDeque::new(),
            bytes_read: 0,
        })
    }

    fn refresh(&mut self, store: &Store) -> Result<()> {
        let mut history = History::find(self.named.as_deref(), store)?;
        if std::mem::replace(&mut self.bytes_read, history.bytes()) == self.bytes_read {
            return Ok(());
        }
        history.files.sort_by_cached_key(|file| {
            std::cmp::Reverse(file.metadata().and_then(|file| file.modified()).ok())
        });
        let mut newer = 0;
        history.files.retain(|file| {
            let fits = newer < MOST_BYTES;
            newer += file.metadata().map_or(0, |file| file.len());
            fits
        });
        history.files.reverse();
        self.calls.clear();
        let keep = |call, _| {
            self.calls.push_back(call);
            self.calls
                .drain(..self.calls.len().saturating_sub(MOST_CALLS));
        };
        history.each(keep).map(drop)
    }

    /// `None` when there is no history. Each side is a policy and the session's grants.
    pub fn impact(
        &mut self,
        service: &Service,
        before: (Policy, List),
        after: (Policy, List),
        cwd: Option<&Path>,
    ) -> Option<Impact> {
        self.refresh(&service.store)
            .ok()
            .filter(|()| !self.calls.is_empty())?;
        let mut sides = [before, after].map(|(policy, session)| {
            let mut service = service.with_policy(policy);
            // Past calls have their own audience, and yolo would show no change at all.
            service.settings.audience = Audience::Personal;
            service.settings.mode.take_if(|mode| *mode == Mode::Yolo);
            (service, session)
        });
        let mut impact = Impact::default();
        for call in self.calls.iter().map(|call| call.clone().standing_in(cwd)) {
            let service = sides.each_mut().map(|(service, session)| {
                service.for_call(&call).map(|gate| crate::gate::Gate {
                    session: session.clone(),
                    ..gate
                })
            });
            if let [Ok(old), Ok(new)] = service {
                impact.add(&call, &old, &new);
            }
        }
        Some(impact.sorted())
    }
}
