//! Uses that led somewhere before a change, were not edited, and now lead nowhere.

use rustc_hash::FxHashSet;

use super::diff::Diff;
use crate::codebase::File;
use crate::links::{Kind, Link, Links, Slot};
use crate::resolve::{Expression, Resolution, Resolver, Symbol};

/// A use, in the codebase as it was.
pub(super) struct Broken<'w> {
    pub(super) file: &'w File,
    pub(super) line: u32,
    pub(super) via: String,
    /// The file that had what it uses.
    pub(super) provider: &'w File,
}

pub(super) fn find<'w>(diff: &Diff, before: &Resolver<'w>, links: &Links<'w>) -> Vec<Broken<'w>> {
    let mut broken = of_symbols(diff, before);
    broken.extend(of_links(diff, links));
    broken
}

fn of_symbols<'w>(diff: &Diff, before: &Resolver<'w>) -> Vec<Broken<'w>> {
    let removed: Vec<_> =
        diff.edits_in(before.codebase).flat_map(|(_, file)| removed(diff, file)).collect();
    if removed.is_empty() {
        return Vec::new();
    }
    let names: Vec<_> = removed.iter().map(|symbol| symbol.name()).collect();
    let after = Resolver::new(diff.now);
    // Languages with namespaces find a symbol that has moved by its name.
    after.mentions(&names);
    let uses = before.uses(&removed, &names, before.mentions(&names).files);
    let broken = uses.into_iter().filter(|it| it.is_confident).filter_map(|found| {
        let (target, (file, line)) = (found.target?, diff.follow(found.file, found.line)?);
        let is_alias = |name: &str| {
            let mut aliases = file.code().aliases().filter(|(alias, _)| *alias == name);
            aliases.any(|(_, id)| {
                [Some(target.name()), Some("default")].contains(&file.code()[id].form.name())
            })
        };
        let is_use = |it: &Expression| {
            it.term().line == line
                && it.form().name().is_some_and(|name| name == target.name() || is_alias(name))
        };
        let is_dangling =
            |it| matches!(after.resolve(it), Resolution::Unknown | Resolution::External);
        Expression::all_in(file).filter(is_use).any(is_dangling).then(|| Broken {
            file: found.file,
            line: found.line,
            via: format!("uses {}", target.qualified_name()),
            provider: target.file,
        })
    });
    broken.collect()
}

/// The symbols that `old` declared, and that its new version neither declares nor imports.
fn removed<'w>(diff: &Diff, old: &'w File) -> Vec<Symbol<'w>> {
    let new = diff.now.file(&old.repo, old.path.as_str());
    let kept: FxHashSet<_> =
        new.into_iter().flat_map(Symbol::all_in).map(Symbol::qualified_name).collect();
    let is_reexported = |symbol: &Symbol| {
        let outermost = symbol.qualified_name().split('.').next().unwrap_or_default();
        let is_bound = |new: &File| {
            new.code().top_level(outermost).is_some()
                || new.code().exports.iter().any(|(name, _)| name == outermost)
        };
        !kept.contains(outermost) && new.is_some_and(is_bound)
    };
    Symbol::all_in(old)
        .filter(|it| !kept.contains(it.qualified_name()) && !is_reexported(it))
        .collect()
}

fn of_links<'w>(diff: &Diff, before: &Links<'w>) -> Vec<Broken<'w>> {
    // A package that leaves the project can still be installed from its registry.
    let links: Vec<_> = before.links.iter().filter(|link| link.kind != Kind::Package).collect();
    if links.is_empty() {
        return Vec::new();
    }
    let after = diff.now.links(Slot::WorkingTree).links;
    let linked: FxHashSet<_> =
        after.iter().map(|it| (it.kind, it.user.file.id, it.user.line)).collect();
    let broken = links.into_iter().filter_map(|Link { kind, name, provider, user }| {
        let (file, line) = diff.follow(user.file, user.line)?;
        (!linked.contains(&(*kind, file.id, line))).then(|| Broken {
            file: user.file,
            line: user.line,
            via: kind.role(false, name),
            provider: provider.file,
        })
    });
    broken.collect()
}
