//! Picking one of the offers that are shown, in `check --prompt` and `review`.

use crate::error::{Error, Result};
use crate::gate::offer::Offer;
use crate::store::service::saving::SaveRequest;
use crate::text::cut_at;
use crate::verdict::Keep;

/// An offer that a person has picked from the list.
pub struct Pick<'o> {
    pub number: usize,
    pub offer: &'o Offer,
    /// `None` for the default scope.
    pub keep: Option<Keep>,
}

impl Pick<'_> {
    pub fn request(&self) -> SaveRequest<'static> {
        SaveRequest {
            keep: self.keep,
            ..SaveRequest::default()
        }
    }
}

/// Reads `N`, or `N SCOPE`.
pub fn pick<'o>(answer: &str, offers: &'o [Offer]) -> Result<Pick<'o>> {
    let (word, scope) = cut_at(answer, ' ');
    let number = word.parse::<usize>().unwrap_or(0);
    let Some(offer) = number.checked_sub(1).and_then(|index| offers.get(index)) else {
        let help = match offers.len() {
            0 => "this call has no offer".to_owned(),
            last => format!("pick one from 1 to {last}, as in `1 repo`"),
        };
        return Err(Error::new(format!("there is no offer `{word}`")).help(help));
    };
    let keep = scope.map(|scope| scope.trim().parse()).transpose()?;
    Ok(Pick {
        number,
        offer,
        keep,
    })
}
