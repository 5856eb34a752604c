//! The order that people number files in: 2 before 10, whatever the case.

use std::path::{Path, PathBuf};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Run {
    /// Without leading zeros, a longer number is a larger one.
    Number {
        length: usize,
        digits: Vec<u8>,
    },
    Text(Vec<u8>),
}

fn runs(name: &[u8]) -> Vec<Run> {
    let run = |run: &[u8]| {
        if !run[0].is_ascii_digit() {
            return Run::Text(run.to_ascii_lowercase());
        }
        let digits: Vec<u8> = run.iter().copied().skip_while(|&digit| digit == b'0').collect();
        Run::Number { length: digits.len(), digits }
    };
    name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(run).collect()
}

pub(super) fn sort(paths: &mut [PathBuf]) {
    // The extension is left out so that `cat.obj` comes before `cat-01.obj`.
    let key = |path: &Path| -> Vec<_> {
        path.with_extension("").iter().map(|name| runs(name.as_encoded_bytes())).collect()
    };
    paths.sort_by_cached_key(|path| (key(path), path.clone()));
}
