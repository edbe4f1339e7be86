//! How much work one line may cause.

use crate::analysis::doubt::Doubt;
use crate::limits;

/// What a line has used so far. Past a limit the walk stops, and the line is doubt.
#[derive(Default)]
pub struct Budget {
    steps: usize,
    depth: usize,
    words: usize,
    bytes: usize,
}

impl Budget {
    pub fn spend_words(&mut self, words: usize) {
        self.words += words;
    }

    pub fn spend_bytes(&mut self, bytes: usize) {
        self.bytes += bytes;
    }

    /// Goes one level deeper, until `leave`.
    pub fn enter(&mut self) -> Result<(), Doubt> {
        self.steps += 1;
        if self.depth >= limits::NESTING {
            return Err(Doubt::Limit(limits::NESTING, "levels of nesting"));
        }
        self.depth += 1;
        Ok(())
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn overrun(&self, parts: usize) -> Option<Doubt> {
        if self.steps > 2 * limits::PARTS || parts > limits::PARTS {
            Some(Doubt::Limit(limits::PARTS, "parts"))
        } else if self.words > limits::WORDS {
            Some(Doubt::Limit(limits::WORDS, "words"))
        } else if self.bytes > limits::EXPANDED_BYTES {
            Some(Doubt::Limit(
                limits::EXPANDED_BYTES >> 20,
                "MiB after expansion",
            ))
        } else {
            None
        }
    }
}
