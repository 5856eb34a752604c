//! What goes to the terminal.

use std::ffi::OsString;
use std::io::{ErrorKind, Write};

use serde::Serialize;

/// Where results and errors go, and in what form.
pub struct Output {
    json: bool,
    pub verbose: bool,
    /// The command line, quoted for a shell.
    pub command: Option<String>,
}

/// Names from files may hold control characters, which a terminal would obey.
fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() && !matches!(c, '\n' | '\t') { '\u{fffd}' } else { c })
        .collect()
}

fn note(kind: &str, text: &str) {
    writeln!(std::io::stderr(), "{kind}: {}", printable(text)).ok();
}

impl Output {
    pub fn new(json: bool, verbose: bool, arguments: &[OsString]) -> Self {
        let words: Vec<_> = arguments.iter().skip(1).map(|word| word.to_string_lossy()).collect();
        let command =
            shlex::try_join(["meshseg"].into_iter().chain(words.iter().map(AsRef::as_ref))).ok();
        Self { json, verbose, command }
    }

    /// Prints a command's result: `value` as JSON, or `text` for a person.
    pub fn result(
        &self,
        value: &impl Serialize,
        text: impl FnOnce() -> String,
    ) -> anyhow::Result<()> {
        let text = if self.json { serde_json::to_string(value)? } else { printable(&text()) };
        match writeln!(std::io::stdout(), "{}", text.trim_end()) {
            Err(fault) if fault.kind() != ErrorKind::BrokenPipe => Err(fault.into()),
            _ => Ok(()),
        }
    }

    pub fn warnings(&self, warnings: &[String]) {
        warnings.iter().for_each(|warning| note("warning", warning));
    }

    pub fn error(&self, fault: &anyhow::Error) {
        note("error", &fault.to_string());
    }
}

/// A count with thousands separators and its noun, such as "1 pose" or "16,843 faces".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count as u64), if count == 1 { "" } else { "s" })
}

/// Rows of a label and its value, lined up.
pub fn fields(rows: &[(&str, String)]) -> String {
    let width = rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    let filled = rows.iter().filter(|(_, value)| !value.is_empty());
    filled.map(|(label, value)| format!("  {label:width$}  {value}\n")).collect()
}

/// A list with its middle left out if it is long.
pub fn abridged(names: &[impl AsRef<str>], most: usize) -> String {
    let mut names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    if names.len() > most {
        names.splice(most - 2..names.len() - 1, ["…"]);
    }
    names.join(", ")
}

pub fn timing(seconds: &meshseg::Seconds) -> String {
    let meshseg::Seconds { read, solve, write } = seconds;
    format!("{read:.2} s to read, {solve:.2} s to solve, {write:.2} s to write")
}
