//! How one file has changed.

use std::ops::RangeInclusive;

use pulse_store::{RepoName, RepoPath};
use similar::{DiffOp, DiffTag, TextDiff};

use crate::codebase::File;
use crate::links::overlap;
use crate::resolve::Symbol;

pub(super) struct Edit {
    pub(super) repo: RepoName,
    pub(super) path: RepoPath,
    /// Neither text is masked. The new text of a deleted file is empty.
    pub(super) old: String,
    pub(super) new: String,
    pub(super) operations: Vec<DiffOp>,
}

impl Edit {
    pub(super) fn new(repo: &RepoName, path: RepoPath, old: String, new: String) -> Self {
        let [from, to] = [&old, &new].map(|text| text.replace("\r\n", "\n"));
        let operations = TextDiff::from_lines(&from, &to).ops().to_vec();
        Self { repo: repo.clone(), path, old, new, operations }
    }

    /// The old lines that were replaced or deleted. An insertion after line `n` is the empty range
    /// `n + 1..=n`, which overlaps only what spans both of those lines.
    pub(super) fn changed_lines(&self) -> impl Iterator<Item = RangeInclusive<u32>> {
        let changed = self.operations.iter().filter(|it| it.tag() != DiffTag::Equal);
        changed.map(|it| it.old_range().start as u32 + 1..=it.old_range().end as u32)
    }

    /// The innermost declarations of `old_file` that have changed, except nested functions.
    pub(super) fn changed_symbols<'w>(&self, old_file: &'w File) -> Vec<Symbol<'w>> {
        let mut symbols: Vec<_> =
            self.changed_lines().flat_map(|lines| declarations_at(old_file, &lines)).collect();
        symbols.sort_by_key(|symbol| symbol.index);
        symbols.dedup();
        symbols
    }

    /// Where an old line is now. `None` if it was edited.
    pub(super) fn current_line(&self, line: u32) -> Option<u32> {
        let row = (line as usize).checked_sub(1)?;
        let mut kept = self.operations.iter().filter(|it| it.tag() == DiffTag::Equal);
        let run = kept.find(|it| it.old_range().contains(&row))?;
        Some((run.new_range().start + row - run.old_range().start) as u32 + 1)
    }
}

fn declarations_at<'w>(file: &'w File, lines: &RangeInclusive<u32>) -> Vec<Symbol<'w>> {
    let is_local = |symbol: &Symbol| {
        symbol.kind().is_callable()
            && symbol.parent().is_some_and(|outer| outer.kind().is_callable())
    };
    let touched: Vec<_> =
        Symbol::all_in(file).filter(|it| overlap(&it.lines(), lines) && !is_local(it)).collect();
    let is_innermost = |symbol: &&Symbol| {
        symbol.kind().is_callable()
            || lines.contains(&symbol.declaration().line)
            || !touched.iter().any(|it| it.parent() == Some(**symbol))
    };
    touched.iter().filter(is_innermost).copied().collect()
}
