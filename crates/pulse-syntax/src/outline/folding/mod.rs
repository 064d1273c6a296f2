//! Hides from the parser what declares nothing, such as the bodies of functions. That is most of a
//! file.
//!
//! Each part is guessed from the text alone, so the outline must confirm the bodies and values.

mod braced;
mod python;

use std::ops::Range;

use super::{DeclarationKind, Section};
use crate::lines::{Lines, line_number};

/// How a language marks the body of a function.
#[derive(Clone, Copy)]
pub(crate) enum Bodies {
    /// By braces, after a signature whose first row has this text.
    Braced(&'static str),
    /// By indentation, as Python does.
    Indented,
}

/// What some hidden rows are taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Body,
    /// What stands between the brackets of an assigned value.
    Value,
    Import,
}

/// A text with the same rows, of which the hidden ones are empty.
pub(super) struct Folded {
    pub(super) text: String,
    /// In order, and apart from each other.
    hidden: Vec<(Part, Range<usize>)>,
}

impl Folded {
    /// `None` if there is nothing to hide.
    pub(super) fn of(lines: &Lines, bodies: Bodies) -> Option<Self> {
        let hidden = match bodies {
            Bodies::Braced(marker) => {
                braced::bodies(lines, marker).into_iter().map(|rows| (Part::Body, rows)).collect()
            }
            Bodies::Indented => python::parts(lines),
        };
        let shown = |rows| &lines.text()[lines.bytes(rows)];
        let mut text = shown(0..hidden.first()?.1.start).to_owned();
        let next_starts = hidden.iter().skip(1).map(|(_, rows)| rows.start).chain([lines.count()]);
        for ((part, rows), next_start) in hidden.iter().zip(next_starts) {
            text.extend(std::iter::repeat_n('\n', rows.len() - 1));
            if matches!((bodies, part), (Bodies::Indented, Part::Body)) {
                // With no closing brace, only a statement can say where the function ends.
                text.extend([&lines.row(rows.start)[..lines.indent(rows.start)], "pass"]);
            }
            text.extend(["\n", shown(rows.end..next_start)]);
        }
        Some(Self { text, hidden })
    }

    /// Whether each part lies inside what it should. `sections` are those of the folded text.
    pub(super) fn is_confirmed_by(&self, sections: &[Section]) -> bool {
        let lie_inside = |wanted: Part, may_hold: fn(DeclarationKind) -> bool| {
            let declarations = sections.iter().filter_map(|section| section.declaration.as_ref());
            let mut holders = declarations.filter(|it| may_hold(it.kind)).peekable();
            self.hidden.iter().filter(|(part, _)| *part == wanted).all(|(_, rows)| {
                let (first, last) = (line_number(rows.start), line_number(rows.end - 1));
                while holders.next_if(|holder| holder.end_line < last).is_some() {}
                holders.peek().is_some_and(|holder| holder.line < first)
            })
        };
        lie_inside(Part::Body, DeclarationKind::is_callable)
            && lie_inside(Part::Value, |kind| kind.is_callable() || kind.is_value())
    }
}
