//! The spellings that a file system may take for one name. Only denies and asks see past them.

use std::borrow::Cow;
use std::path::Path;

use crate::text::lower_case;

/// Whether `A` and `a` are the same name.
#[derive(Clone, Copy, PartialEq)]
pub enum NameCase {
    Counts,
    Ignored,
}

/// macOS shows all of a person's files under this folder too, by links that `readlink` does not
/// show.
const DATA_VOLUME: &str = "/System/Volumes/Data";

impl NameCase {
    /// The usual file system of macOS ignores case. So may a mounted one anywhere, which the
    /// packaged rules allow for.
    pub const USUAL: Self = if cfg!(target_os = "macos") {
        Self::Ignored
    } else {
        Self::Counts
    };

    /// One form for all spellings. APFS takes `é` for `e` with an accent, and `ſ` for `s`.
    pub fn fold(self, name: &str) -> Cow<'_, str> {
        if name.is_ascii() {
            return if self == Self::Ignored {
                lower_case(name)
            } else {
                name.into()
            };
        }
        let composer = icu_normalizer::ComposingNormalizerBorrowed::new_nfc();
        let composed = composer.normalize(name);
        if self == Self::Counts {
            return composed;
        }
        let upper = composed.to_lowercase().to_uppercase();
        let lower: String = upper.chars().flat_map(char::to_lowercase).collect();
        composer.normalize(&lower).into_owned().into()
    }

    pub fn is_inside(self, path: &Path, folder: &Path) -> bool {
        let [path, folder] = [path, folder].map(Path::to_string_lossy);
        let [path, folder] = [&path, &folder].map(|text| self.fold(without_firmlink(text)));
        Path::new(path.as_ref()).starts_with(folder.as_ref())
    }
}

pub fn without_firmlink(path: &str) -> &str {
    match path.split_at_checked(DATA_VOLUME.len()) {
        Some((start, "")) if start.eq_ignore_ascii_case(DATA_VOLUME) => "/",
        Some((start, rest)) if start.eq_ignore_ascii_case(DATA_VOLUME) && rest.starts_with('/') => {
            rest
        }
        _ => path,
    }
}
