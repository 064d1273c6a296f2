//! Finds every line that matches a pattern. It reads the stored text, in which secrets are masked.

use pulse_base::Result;
use rayon::prelude::*;
use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;

use super::{FileText, Index, View, VisibleDoc};
use crate::{Lines, Passage, SearchOptions};

#[derive(Debug, Default)]
pub struct ExactMatches {
    /// The first lines, up to the limit, each group with the declaration or chunk that it is in.
    pub groups: Vec<(Passage, Vec<MatchingLine>)>,
    /// How many lines and files match in all.
    pub lines: usize,
    pub files: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct MatchingLine {
    pub line: u32,
    pub text: String,
}

/// A longer line is shown from just before its match.
const MAX_BYTES_BEFORE_MATCH: usize = 120;

impl Index {
    /// Production code comes first, then the current repository, and then the order is by path.
    pub fn find_all(&self, pattern: &Regex, options: &SearchOptions) -> Result<ExactMatches> {
        let view = View::new(self, &options.viewpoint);
        let is_searched = options.selector();
        let files: Vec<_> = view.all().filter(is_searched).collect();
        let search = |file: VisibleDoc<'_>| Ok(matching_lines(pattern, &file.text()?));
        let lines = files.par_iter().map(|file| search(*file)).collect::<Result<Vec<_>>>()?;
        let mut found: Vec<_> =
            files.into_iter().zip(lines).filter(|it| !it.1.is_empty()).collect();
        found.sort_by_key(|(file, _)| {
            let is_elsewhere = file.repo() != options.current_repo.as_ref();
            (file.row.role() as u8, is_elsewhere, file.repo(), file.path())
        });

        let lines = found.iter().map(|(_, lines)| lines.len()).sum();
        let mut matches = ExactMatches { groups: Vec::new(), lines, files: found.len() };
        let mut room = options.limit;
        for (file, mut lines) in found {
            lines.truncate(room);
            room -= lines.len();
            if !lines.is_empty() {
                matches.groups.extend(grouped(&FileText::of(&view, &file)?, &lines, pattern));
            }
        }
        Ok(matches)
    }
}

/// The line on which each match starts, each once.
fn matching_lines(pattern: &Regex, text: &str) -> Vec<u32> {
    let (mut lines, mut line, mut from) = (Vec::new(), 1, 0);
    while let Some(found) = pattern.find_at(text, from).filter(|it| it.start() < text.len()) {
        line += text[from..found.start()].matches('\n').count() as u32;
        lines.push(line);
        let Some(newline) = text[found.start()..].find('\n') else { break };
        (line, from) = (line + 1, found.start() + newline + 1);
    }
    lines
}

fn grouped(file: &FileText, lines: &[u32], pattern: &Regex) -> Vec<(Passage, Vec<MatchingLine>)> {
    let mut groups: Vec<(Passage, Vec<_>)> = Vec::new();
    for &line in lines {
        let place = Lines { start: line, end: line };
        let text = file.text_of(place);
        let before = pattern.find(text).map_or(0, |found| found.start());
        let text = match text.floor_char_boundary(before.saturating_sub(MAX_BYTES_BEFORE_MATCH)) {
            0 => text.to_owned(),
            start => format!("…{}", &text[start..]),
        };
        let passage = file.enclosing(place);
        match groups.iter_mut().find(|(known, _)| known.lines == passage.lines) {
            Some((_, lines)) => lines.push(MatchingLine { line, text }),
            None => groups.push((passage, vec![MatchingLine { line, text }])),
        }
    }
    groups
}
