//! Traces a change to its uses, and through their callers to the routes and topics that they serve.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use pulse_store::CodeLocation;

use super::{Affected, Impact, lines_of, place_of};
use crate::codebase::File;
use crate::links::{End, Kind};
use crate::resolve::{Resolver, Symbol};

/// The longest chain of calls followed from a change to a route or message.
const MAX_CALL_DEPTH: usize = 3;
/// The most callers followed per level. With more, nearly everything depends on it anyway.
const MAX_CALLERS: usize = 40;

/// Lines that behave differently after the change.
struct Touched<'w> {
    file: &'w File,
    lines: RangeInclusive<u32>,
}

pub(super) struct Trace<'a, 'w> {
    pub(super) resolver: &'a Resolver<'w>,
    pub(super) impact: Impact,
    touched: Vec<Touched<'w>>,
    /// Functions that use what changed, whose own callers are still to be found.
    callers: Vec<Symbol<'w>>,
}

impl<'a, 'w> Trace<'a, 'w> {
    pub(super) fn new(resolver: &'a Resolver<'w>) -> Self {
        let impact = Impact { warnings: resolver.codebase.warnings.clone(), ..Impact::default() };
        Self { resolver, impact, touched: Vec::new(), callers: Vec::new() }
    }

    /// Takes `symbols` as targets, and finds their uses in `files`.
    pub(super) fn symbols(
        &mut self,
        symbols: &[Symbol<'w>],
        files: &[&'w File],
        by_name_too: bool,
    ) {
        for symbol in symbols {
            self.impact.targets.push(place_of(*symbol));
            self.changed(symbol.file, lines_of(*symbol));
        }
        self.uses(symbols, files, by_name_too);
    }

    pub(super) fn changed(&mut self, file: &'w File, lines: RangeInclusive<u32>) {
        self.touched.push(Touched { file, lines });
    }

    pub(super) fn uses(&mut self, symbols: &[Symbol<'w>], files: &[&'w File], by_name_too: bool) {
        let names: Vec<_> = symbols.iter().map(|symbol| symbol.name()).collect();
        for found in self.resolver.uses(symbols, &names, files.to_vec()) {
            let Some(target) = found.target.filter(|_| found.is_confident || by_name_too) else {
                continue;
            };
            let verb = if found.is_confident { "uses" } else { "may use" };
            self.affect(
                found.file,
                found.line,
                format!("{verb} {}", target.qualified_name()),
                found.is_confident,
            );
            if found.is_confident {
                self.spread_to(found.file, found.line);
            }
        }
    }

    pub(super) fn affect(&mut self, file: &File, line: u32, via: String, confident: bool) {
        self.impact.affected.push(Affected {
            place: file.place(line),
            via,
            confident,
            file: file.full_path.clone(),
        });
    }

    fn spread_to(&mut self, file: &'w File, line: u32) {
        self.changed(file, line..=line);
        let around = Symbol::all_in(file)
            .filter(|it| it.kind().is_callable() && lines_of(*it).contains(&line));
        self.callers.extend(around.last().filter(|function| !self.callers.contains(function)));
    }

    pub(super) fn finish(mut self) -> Impact {
        if !self.touched.is_empty() {
            self.follow_links();
        }
        let Impact { targets, affected, .. } = &mut self.impact;
        targets.dedup();
        let is_in_target_repo =
            |place: &CodeLocation| targets.iter().any(|target| target.repo == place.repo);
        affected.sort_by(|a, b| {
            (!a.confident, is_in_target_repo(&a.place), &a.place).cmp(&(
                !b.confident,
                is_in_target_repo(&b.place),
                &b.place,
            ))
        });
        let mut listed = BTreeSet::new();
        affected.retain(|it| listed.insert(it.place.clone()));
        self.impact
    }

    fn follow_links(&mut self) {
        let links = self.resolver.links();
        let provides = |file: &File| {
            links
                .iter()
                .any(|link| link.kind != Kind::Package && link.provider.file.repo == file.repo)
        };
        let mut followed = 0;
        for _ in 1..MAX_CALL_DEPTH {
            let callers: Vec<_> = self.callers[followed..]
                .iter()
                .filter(|it| provides(it.file))
                .take(MAX_CALLERS)
                .copied()
                .collect();
            followed = self.callers.len();
            let names: Vec<_> = callers.iter().map(|caller| caller.name()).collect();
            for found in self.resolver.uses(&callers, &names, self.resolver.mentions(&names).files)
            {
                if found.is_confident {
                    self.spread_to(found.file, found.line);
                }
            }
        }
        for link in &links {
            let is_touched =
                |end: &End| self.touched.iter().any(|it| end.touches(it.file, &it.lines));
            if is_touched(&link.provider) {
                self.affect(
                    link.user.file,
                    link.user.line,
                    link.kind.role(false, &link.name),
                    true,
                );
            }
        }
    }
}
