//! Runs a search on an open index, and says what it did not look at.

use pulse_base::Result;
use pulse_base::units::{count, number};
use pulse_index::{Index, Kind, Lines, Match, Passage, Query, SearchOptions, SkippedFile};
use pulse_store::Record;
use regex::Regex;

use super::{Mode, Question, SearchRequest, SearchResults};
use crate::{Budget, Hit};

const MAX_SKIPPED_FILES_NAMED: usize = 3;
/// About what the line that introduces a hit takes.
const HEADLINE_BYTES: usize = 120;

pub(crate) struct Search<'a> {
    pub(crate) index: &'a Index,
    pub(crate) request: &'a SearchRequest<'a>,
    pub(crate) options: SearchOptions,
    /// Reads a record as it is now. `None` if it has gone since it was indexed.
    pub(crate) record: &'a dyn Fn(&str) -> Option<Record>,
}

impl Search<'_> {
    /// `mode` is what to report if the search is ranked.
    pub(crate) fn run(
        &self,
        question: &Question,
        mode: Mode,
        warnings: Vec<String>,
    ) -> Result<SearchResults> {
        let mut found = SearchResults { mode, results: Vec::new(), total: None, warnings };
        match question {
            Question::Ranked(query) => self.rank(query, &mut found)?,
            Question::Literal(_, pattern) | Question::Pattern(pattern) => {
                self.list_all(pattern, &mut found)?;
            }
        }
        if found.results.is_empty() && self.request.is_filtered() {
            let note =
                "only what passes the filters was searched; a path starts at its repository's root";
            found.warnings.push(note.to_owned());
        }
        Ok(found)
    }

    fn rank(&self, query: &Query, found: &mut SearchResults) -> Result<()> {
        let matches = self.index.search(query, &self.options)?;
        found.results = match self.request.budget {
            Some(budget) => self.in_full(&matches, budget, &mut found.warnings)?,
            None => matches.iter().filter_map(|found| self.hit(found)).collect(),
        };
        let named = self.skipped_files().filter(|file| file.is_named_by(query));
        for SkippedFile { repo, path, reason } in named.take(MAX_SKIPPED_FILES_NAMED) {
            let hint = reason.hint(&path).map(|hint| format!("; {hint}")).unwrap_or_default();
            found.warnings.push(format!(
                "{repo}: {path} matches by name, but is not indexed ({reason}){hint}"
            ));
        }
        Ok(())
    }

    fn hit(&self, found: &Match) -> Option<Hit> {
        let hit = match found.passage.kind {
            Kind::Knowledge => Hit::of_record(&(self.record)(&found.passage.id)?),
            _ => Hit::of_match(found),
        };
        let signals = if self.request.explain { found.signals.clone() } else { Vec::new() };
        Some(Hit { score: Some(found.score), signals, ..hit })
    }

    /// In order, each hit is given whole if that fits, or else as an excerpt, or else not at all.
    fn in_full(
        &self,
        matches: &[Match],
        budget: Budget,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Hit>> {
        let (mut hits, mut room, mut left_out) = (Vec::<Hit>::new(), budget.in_bytes(), 0);
        for found in matches {
            let Some(short) = self.hit(found) else { continue };
            let is_shown = |hit: &Hit| {
                (&hit.repo, &hit.path) == (&short.repo, &short.path)
                    && hit.start_line.is_some_and(|start| start <= found.focus.start)
                    && hit.end_line.is_some_and(|end| end >= found.focus.end)
            };
            if hits.iter().any(is_shown) {
                continue;
            }
            let Passage { lines, text, .. } = self.whole(found)?;
            let whole = match short.path {
                Some(_) => Hit {
                    start_line: Some(lines.start),
                    end_line: Some(lines.end),
                    excerpt: text,
                    ..short.clone()
                },
                None => Hit { excerpt: text, ..short.clone() },
            };
            match [whole, short].into_iter().find(|hit| hit.excerpt.len() + HEADLINE_BYTES <= room)
            {
                Some(hit) => {
                    room -= hit.excerpt.len() + HEADLINE_BYTES;
                    hits.push(hit);
                }
                None => left_out += 1,
            }
        }
        if left_out > 0 {
            warnings.push(format!("{} did not fit in the budget", count(left_out, "more hit")));
        }
        Ok(hits)
    }

    fn whole(&self, found: &Match) -> Result<Passage> {
        let Passage { repo: Some(repo), path: Some(path), .. } = &found.passage else {
            return Ok(found.passage.clone());
        };
        let file = self.index.read(repo, path, &self.options.viewpoint)?;
        let line = Lines { start: found.line, end: found.line };
        Ok(file.map_or_else(|| found.passage.clone(), |file| file.enclosing(line)))
    }

    fn list_all(&self, pattern: &Regex, found: &mut SearchResults) -> Result<()> {
        let all = self.index.find_all(pattern, &self.options)?;
        (found.mode, found.total) = (Mode::Exact, Some(all.lines));
        for (passage, lines) in all.groups {
            let hit = match passage.kind {
                Kind::Knowledge => (self.record)(&passage.id).map(|record| Hit::of_record(&record)),
                _ => Some(Hit::of_passage(&passage, passage.lines)),
            };
            found.results.extend(hit.map(|hit| hit.with_matches(lines)));
        }
        if self.request.files {
            found
                .results
                .dedup_by(|a, b| (&a.repo, &a.path, &a.file) == (&b.repo, &b.path, &b.file));
        }
        if all.lines > self.options.limit {
            found.warnings.push(format!(
                "the list is cut: {} in {} match, and the first {} are listed; raise the limit, or add a filter",
                count(all.lines, "line"),
                count(all.files, "file"),
                number(self.options.limit),
            ));
        }
        let skipped: Vec<_> = self.skipped_files().collect();
        if let Some(SkippedFile { repo, path, .. }) = skipped.first() {
            found.warnings.push(format!(
                "not searched: {} of data, minified code or excessive size, such as {repo}: {path}",
                count(skipped.len(), "file"),
            ));
        }
        Ok(())
    }

    fn skipped_files(&self) -> impl Iterator<Item = SkippedFile> {
        let is_searched =
            |file: &SkippedFile| self.options.only_repo.as_ref().is_none_or(|it| *it == file.repo);
        self.index.skipped_files().into_iter().filter(is_searched)
    }
}
