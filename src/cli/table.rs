//! Rows in aligned columns. The last column takes what is left of the terminal's width.

use clap::builder::styling::Style;
use console::{Alignment, measure_text_width, pad_str, truncate_str};

use super::terminal::{self, DIM, paint, plain};

const GAP: &str = "  ";
const LEAST_LAST_COLUMN: usize = 12;

type Cell = (Style, String);

/// A line for the headings, then one for each row.
pub(crate) fn table(columns: &[(&str, Alignment)], rows: Vec<Vec<Cell>>) -> Vec<String> {
    let headings = columns.iter().map(|(heading, _)| (DIM, (*heading).to_owned())).collect();
    let clean = |row: Vec<Cell>| {
        row.into_iter().map(|(style, text)| (style, plain(&text).replace(['\n', '\t'], " ")))
    };
    let rows: Vec<Vec<Cell>> =
        [headings].into_iter().chain(rows).map(|row| clean(row).collect()).collect();
    let widest = |column: usize| {
        rows.iter().map(|row| measure_text_width(&row[column].1)).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..columns.len() - 1).map(widest).collect();
    let taken: usize = widths.iter().map(|width| width + GAP.len()).sum();
    let left = terminal::width().map(|width| width.saturating_sub(taken).max(LEAST_LAST_COLUMN));
    let cell = |(column, (style, text)): (usize, &Cell)| match (widths.get(column), left) {
        (Some(&width), _) => paint(*style, &pad_str(text, width, columns[column].1, None)),
        (None, Some(left)) => paint(*style, &truncate_str(text, left, "…")),
        (None, None) => paint(*style, text),
    };
    rows.iter().map(|row| row.iter().enumerate().map(cell).collect::<Vec<_>>().join(GAP)).collect()
}
