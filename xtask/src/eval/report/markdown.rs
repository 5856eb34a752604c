//! Markdown that also reads well in a terminal.

use anyhow::{Context, Result};

/// A table whose first row is its header. The first column is text, and the others are figures.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut rows: Vec<Vec<String>> = rows.into_iter().collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(2, usize::max);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let rule = |(column, &width): (usize, &usize)| {
        "-".repeat(width - 1) + if column == 0 { "-" } else { ":" }
    };
    rows.insert(1, widths.iter().enumerate().map(rule).collect());
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if column == 0 { format!("| {cell:width$} ") } else { format!("| {cell:>width$} ") }
        });
        cells.collect::<String>() + "|\n"
    };
    rows.iter().map(line).collect()
}

/// Replaces what stands between `<!-- name -->` and `<!-- /name -->`.
pub fn replace_passage(page: &mut String, name: &str, text: &str) -> Result<()> {
    let (open, close) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
    let start = page.find(&open).with_context(|| format!("the page lacks {open}"))? + open.len();
    let length = page[start..].find(&close).with_context(|| format!("the page lacks {close}"))?;
    page.replace_range(start..start + length, &format!("\n{text}\n"));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_marked_passage_is_replaced() {
        let mut page = String::from("before <!-- a -->old<!-- /a --> after");
        replace_passage(&mut page, "a", "new").unwrap();
        assert_eq!(page, "before <!-- a -->\nnew\n<!-- /a --> after");
        assert!(replace_passage(&mut page, "b", "new").is_err());
    }
}
