//! Traces a change to its uses, and through their callers to the routes and topics that they serve.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{Affected, Impact};
use crate::codebase::File;
use crate::links::{Kind, Link};
use crate::resolve::{Resolver, Symbol};

/// The longest chain of calls followed from a change to a route or message.
const MAX_CALL_DEPTH: usize = 3;
/// The most callers followed per level. With more, nearly everything depends on it anyway.
const MAX_CALLERS: usize = 40;

pub(super) struct Trace<'a, 'w> {
    pub(super) resolver: &'a Resolver<'w>,
    pub(super) impact: Impact,
    /// Lines that behave differently after the change.
    touched: Vec<(&'w File, RangeInclusive<u32>)>,
    /// Functions that use what changed, whose own callers are still to be found.
    callers: Vec<Symbol<'w>>,
    /// The declarations whose uses have been listed.
    traced: Vec<Symbol<'w>>,
}

impl<'a, 'w> Trace<'a, 'w> {
    pub(super) fn new(resolver: &'a Resolver<'w>) -> Self {
        let impact = Impact { warnings: resolver.codebase.warnings.clone(), ..Impact::default() };
        Self { resolver, impact, touched: Vec::new(), callers: Vec::new(), traced: Vec::new() }
    }

    /// Takes `symbols` as targets, and finds their uses in `files`.
    pub(super) fn symbols(
        &mut self,
        symbols: &[Symbol<'w>],
        files: &[&'w File],
        by_name_too: bool,
    ) {
        for symbol in symbols {
            self.impact.targets.push(symbol.place());
            self.changed(symbol.file, symbol.lines());
        }
        self.uses(symbols, files, by_name_too);
    }

    pub(super) fn changed(&mut self, file: &'w File, lines: RangeInclusive<u32>) {
        self.touched.push((file, lines));
    }

    pub(super) fn uses(&mut self, symbols: &[Symbol<'w>], files: &[&'w File], by_name_too: bool) {
        let names: Vec<_> = symbols.iter().map(|symbol| symbol.name()).collect();
        let mut second_names = Vec::new();
        self.traced.extend(symbols);
        for found in self.resolver.uses(symbols, &names, files.to_vec()) {
            let is_listed = found.is_confident || by_name_too || found.has_unresolved_import;
            let Some(target) = found.target.filter(|_| is_listed) else { continue };
            let verb = if found.is_confident { "uses" } else { "may use" };
            let via = format!("{verb} {}", target.qualified_name());
            self.affect(found.file, found.line, via, found.is_confident);
            if found.is_confident {
                self.spread_to(found.file, found.line);
                second_names.extend(self.resolver.second_names(found.file, found.line, target));
            }
        }
        second_names.retain(|it| !self.traced.contains(it));
        if !second_names.is_empty() {
            let names: Vec<_> = second_names.iter().map(|it| it.name()).collect();
            self.uses(&second_names, &self.resolver.mentions(&names).files, by_name_too);
        }
    }

    pub(super) fn affect(&mut self, file: &File, line: u32, via: String, confident: bool) {
        let (place, file) = (file.place(line), file.full_path.clone());
        self.impact.affected.push(Affected { place, via, confident, file });
    }

    fn spread_to(&mut self, file: &'w File, line: u32) {
        self.changed(file, line..=line);
        let around =
            Symbol::all_in(file).filter(|it| it.kind().is_callable() && it.lines().contains(&line));
        self.callers.extend(around.last().filter(|function| !self.callers.contains(function)));
    }

    pub(super) fn finish(mut self) -> Impact {
        if !self.touched.is_empty() {
            self.follow_links();
        }
        let Impact { targets, affected, .. } = &mut self.impact;
        targets.dedup();
        let is_near = |it: &Affected| targets.iter().any(|target| target.repo == it.place.repo);
        affected.sort_by_cached_key(|it| (!it.confident, is_near(it), it.place.clone()));
        let mut listed = BTreeSet::new();
        affected.retain(|it| listed.insert(it.place.clone()));
        self.impact
    }

    fn follow_links(&mut self) {
        let links = self.resolver.links();
        let served = links.iter().filter(|link| link.kind != Kind::Package);
        let serving_repos: BTreeSet<_> = served.map(|link| &link.provider.file.repo).collect();
        let mut followed = 0;
        for _ in 1..MAX_CALL_DEPTH {
            let callers = self.callers.iter().skip(followed).copied();
            let callers = callers.filter(|it| serving_repos.contains(&it.file.repo));
            let callers: Vec<_> = callers.take(MAX_CALLERS).collect();
            followed = self.callers.len();
            let names: Vec<_> = callers.iter().map(|caller| caller.name()).collect();
            let uses = self.resolver.uses(&callers, &names, self.resolver.mentions(&names).files);
            for found in uses.iter().filter(|found| found.is_confident) {
                self.spread_to(found.file, found.line);
            }
        }
        for Link { kind, name, provider, user } in &links {
            if self.touched.iter().any(|(file, lines)| provider.touches(file, lines)) {
                self.affect(user.file, user.line, kind.role(false, name), true);
            }
        }
    }
}
