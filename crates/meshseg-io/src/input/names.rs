//! What frames are called.

use std::collections::HashSet;

use super::listing::Source;
use super::plan::Slot;
use crate::formats::{Outline, Timing};

/// File names where they tell the files apart, and otherwise whole paths.
pub(super) fn of_slots(sources: &[Source], outlines: &[Outline], slots: &[Slot]) -> Vec<String> {
    let paths: HashSet<_> = sources.iter().map(|source| &source.path).collect();
    let names: HashSet<_> = paths.iter().map(|path| path.file_name()).collect();
    let name = |slot: &Slot| {
        let (path, outline) = (&sources[slot.source].path, &outlines[slot.source]);
        let name = path.file_name().filter(|_| names.len() == paths.len());
        let name = name.unwrap_or(path.as_os_str()).display();
        let has_targets = matches!(&outline.timing, Timing::Clips(all) if all.is_of_targets);
        match slot.frame.checked_sub(outline.timing.has_rest_in_front().into()) {
            None => format!("{name} (unanimated)"),
            Some(frame) if has_targets => format!("{name} ({})", outline.timing.clips()[frame].0),
            Some(frame) if outline.frames > 1 => format!("{name}[{frame}]"),
            Some(_) => name.to_string(),
        }
    };
    slots.iter().map(name).collect()
}

/// A frame's name for a person to read. An index in a name counts within its file, so where the
/// frame's number in the input is another, that is added: `b.npz[1] (frame 10)`.
pub fn frame_label(name: &str, number: Option<usize>) -> String {
    match number {
        Some(number) if name.ends_with(']') && !name.ends_with(&format!("[{number}]")) => {
            format!("{name} (frame {number})")
        }
        _ => name.into(),
    }
}
