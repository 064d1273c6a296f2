//! A command's human output, laid out in lines and aligned columns.

use console::Term;

use super::text::{Text, accent, bold, dim, good};

const GUTTER: usize = 2;
/// The last column of a table is not cut to less than this.
const MIN_LAST_COLUMN_WIDTH: usize = 20;

pub(crate) struct Page {
    text: String,
    colour: bool,
    /// Unknown when the output goes to a file or a pipe, where nothing is cut.
    width: Option<usize>,
}

impl Page {
    /// Returns what `write` puts on a page that is as wide as `term`.
    pub(super) fn render(term: &Term, colour: bool, write: impl FnOnce(&mut Self)) -> String {
        let width = term.size_checked().map(|(_, columns)| columns.into());
        let mut page = Self { text: String::new(), colour, width };
        write(&mut page);
        page.text
    }

    pub(crate) fn line(&mut self, text: impl Into<Text>) {
        self.text += &text.into().render(self.colour);
        self.text.push('\n');
    }

    /// A line that is cut at the terminal's edge instead of wrapping.
    pub(crate) fn clipped_line(&mut self, text: Text) {
        self.line(text.truncated(self.width.unwrap_or(usize::MAX)));
    }

    /// Adds a blank line, unless the page is empty or already ends with one.
    pub(crate) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub(crate) fn heading(&mut self, title: impl AsRef<str>) {
        self.gap();
        self.line(bold(title));
    }

    /// Reports a completed action, with a tick.
    pub(crate) fn done(&mut self, text: impl Into<Text>) {
        self.line(good("✓ ") + text);
    }

    /// Suggests a next command: `next("Index it with", "pulse index")`.
    pub(crate) fn next(&mut self, lead: &str, command: impl AsRef<str>) {
        self.line(dim(lead) + " " + accent(command));
    }

    pub(crate) fn table<const N: usize>(
        &mut self,
        header: [&str; N],
        rows: impl IntoIterator<Item = [Text; N]>,
    ) {
        self.columns([header.map(|title| dim(title.to_uppercase()))].into_iter().chain(rows));
    }

    /// Labels and their values, one pair a line.
    pub(crate) fn fields<'a>(&mut self, fields: impl IntoIterator<Item = (&'a str, Text)>) {
        self.columns(fields.into_iter().map(|(label, value)| [dim(label), value]));
    }

    /// Aligned rows with no header.
    pub(crate) fn columns<const N: usize>(&mut self, rows: impl IntoIterator<Item = [Text; N]>) {
        let rows: Vec<_> = rows.into_iter().map(|row| row.map(Text::on_one_line)).collect();
        let widths: [usize; N] =
            std::array::from_fn(|i| rows.iter().map(|row| row[i].width()).max().unwrap_or(0));
        let before_last: usize = widths.iter().rev().skip(1).map(|width| width + GUTTER).sum();
        let limit = self.width.map(|width| width.max(before_last + MIN_LAST_COLUMN_WIDTH));

        for row in rows {
            let used = row.iter().rposition(|cell| cell.width() > 0).unwrap_or(0);
            let padded = row.into_iter().zip(widths).take(used + 1).enumerate();
            let line: Text = padded
                .map(|(i, (cell, width))| {
                    let padding = if i == used { 0 } else { width - cell.width() + GUTTER };
                    cell + " ".repeat(padding)
                })
                .collect();
            self.line(line.truncated(limit.unwrap_or(usize::MAX)));
        }
    }
}
