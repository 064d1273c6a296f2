//! Resolves the members of modules, types and objects.

use pulse_store::RepoName;
use pulse_syntax::{DeclarationKind, Family, Form, TypeAndValue};

use super::{Expression, Resolution, Resolver, Symbol, Value};
use crate::codebase::File;
use crate::modules::Module;

impl<'w> Resolver<'w> {
    /// What `object.name` means in the file `from`.
    pub(crate) fn member(&self, from: &'w File, object: &Value<'w>, name: &str) -> Resolution<'w> {
        let found = match object {
            Value::Of(owner) => {
                self.member_of_symbol(*owner, name).or_else(|| self.accessor(from, *owner, name))
            }
            Value::Module(Module::Namespace(path)) => self.in_namespace(from, path, name),
            Value::Module(module) => self.member_of_module(module, name),
            Value::Literal(literal) => self.member_of_literal(*literal, name),
            Value::External | Value::Collection(_) => Some(Resolution::External),
            Value::Function(..) | Value::Unknown => None,
        };
        let extension = || self.dart_extension(from, object, name);
        match found {
            Some(found) if found.is_in_project() => found,
            _ => extension().or(found).unwrap_or(Resolution::Unknown),
        }
    }

    /// The member that a generated accessor of `owner`, or of a base, stands for.
    fn accessor(&self, from: &'w File, owner: Symbol<'w>, name: &str) -> Option<Resolution<'w>> {
        let search = || {
            let mut members = Symbol::all_in(owner.file).filter(|it| it.parent() == Some(owner));
            members.find(|it| it.answers_to(name, from)).map(Resolution::Symbol).or_else(|| {
                self.bases(owner).find_map(|base| match base {
                    Value::Of(base) => self.accessor(from, base, name),
                    _ => None,
                })
            })
        };
        (from.family == Family::Jvm)
            .then(|| self.with_cycle_guard(("accessor", owner.file.id, owner.index), search))??
    }

    /// A member that a Dart `extension` adds. For a library's type it is only a match by name.
    fn dart_extension(
        &self,
        from: &File,
        object: &Value<'w>,
        name: &str,
    ) -> Option<Resolution<'w>> {
        let declared =
            (from.family == Family::Dart).then(|| self.searched.borrow().get(name).cloned())??;
        declared.into_iter().find_map(|member| {
            let extension = member.parent().filter(|it| it.kind() == DeclarationKind::Type)?;
            match (object, self.bases(extension).next()?) {
                (Value::Of(own), Value::Of(on))
                    if own.is_same_as(on) || self.inherits(*own, on) =>
                {
                    Some(Resolution::Symbol(member))
                }
                (
                    Value::External | Value::Collection(_),
                    Value::External | Value::Collection(_),
                ) => Some(Resolution::Unknown),
                _ => None,
            }
        })
    }

    fn member_of_module(&self, module: &Module<'w>, name: &str) -> Option<Resolution<'w>> {
        let declared = match module {
            Module::File(file) => self.exported(file, name),
            Module::Folder(repo, folder) => self.in_folder(repo, folder, name),
            Module::Namespace(_) => None,
        };
        let child = || self.modules.child(module, name).map(Resolution::Module);
        declared.filter(|found| *found != Resolution::Unknown).or_else(child).or_else(|| {
            match module {
                Module::File(file) => self.by_wildcard(file, name),
                _ => None,
            }
        })
    }

    fn exported(&self, file: &'w File, name: &str) -> Option<Resolution<'w>> {
        let code = file.code();
        match code.exports.iter().find(|(exported, _)| exported == name) {
            Some(&(_, id)) => Some(self.resolve(Expression { file, id })),
            None => code.top_level(name).map(|bound| self.bound(file, bound)),
        }
    }

    /// A name at the top level of a Go package.
    pub(super) fn in_folder(
        &self,
        repo: &RepoName,
        folder: &str,
        name: &str,
    ) -> Option<Resolution<'w>> {
        let mut symbols = self.go_files(repo, folder).flat_map(Symbol::all_in);
        symbols.find(|symbol| symbol.qualified_name() == name).map(Resolution::Symbol)
    }

    fn go_files(&self, repo: &RepoName, folder: &str) -> impl Iterator<Item = &'w File> {
        let files = self.codebase.files_under(repo, folder).iter();
        files.filter(move |file| file.family == Family::Go && file.folder() == folder)
    }

    fn member_of_literal(&self, literal: Expression<'w>, name: &str) -> Option<Resolution<'w>> {
        let defines = |symbol: &Symbol| {
            literal.items().any(|it| it.term().bytes == symbol.definition().bytes)
        };
        if let Some(method) =
            Symbol::all_in(literal.file).filter(|it| it.name() == name).find(defines)
        {
            return Some(Resolution::Symbol(method));
        }
        let part = literal.items().find(|part| match part.form() {
            Form::Pair { key, .. } | Form::Name(key) => key == name,
            _ => false,
        })?;
        match part.form() {
            // An anonymous literal's properties are symbols only if the literal is exported.
            Form::Pair { value, .. } if self.is_default_export(literal) => {
                Some(self.resolve(part.to(*value)))
            }
            Form::Name(_) if self.is_default_export(literal) => Some(self.resolve(part)),
            _ => Some(Resolution::Local(part.file, TypeAndValue::untyped(part.id))),
        }
    }

    /// Whether `literal` is exported, as in `module.exports = { … }`, which re-exports its entries.
    fn is_default_export(&self, literal: Expression) -> bool {
        literal.file.code().exports.iter().any(|(_, id)| *id == literal.id)
    }

    fn member_of_symbol(&self, owner: Symbol<'w>, name: &str) -> Option<Resolution<'w>> {
        let search = || {
            if let Some(own) = self.own_member(owner, name) {
                return Some(Resolution::Symbol(own));
            }
            if owner.kind() == DeclarationKind::Module && owner.file.family == Family::Rust {
                let inside = owner.definition().bytes.end.saturating_sub(1);
                return Some(self.name(owner.file, name, inside));
            }
            let assigned = self.declared_or_assigned(owner.file, owner.definition().content);
            let bases = self.bases(owner).chain([assigned]);
            // A library's base class proves nothing, since its members are not known.
            bases.map(|base| self.member(owner.file, &base, name)).find(Resolution::is_in_project)
        };
        self.with_cycle_guard(("member", owner.file.id, owner.index, name), search)?
    }

    /// Declared in the type itself, or added to it from elsewhere.
    fn own_member(&self, owner: Symbol<'w>, name: &str) -> Option<Symbol<'w>> {
        let is_member_of = |prefix: &str, symbol: &Symbol| {
            symbol.name() == name
                && symbol.qualified_name().strip_suffix(name).and_then(|it| it.strip_suffix('.'))
                    == Some(prefix)
        };
        if name == owner.name() && owner.file.family.has_implicit_this() {
            return None;
        }
        let mut beside: Vec<_> = Symbol::all_in(owner.file)
            .filter(|it| is_member_of(owner.qualified_name(), it))
            .collect();
        // `cart.lines` is the field, and in Rust may also be a method of that name.
        beside.sort_by_key(|symbol| symbol.file.family == Family::Rust && symbol.kind().is_value());
        beside.first().copied().or_else(|| match owner.file.family {
            Family::JavaScript | Family::Python | Family::Dart | Family::Lua => None,
            Family::Go => {
                let mut symbols =
                    self.go_files(&owner.file.repo, owner.file.folder()).flat_map(Symbol::all_in);
                symbols.find(|it| is_member_of(owner.name(), it))
            }
            _ => self
                .declared(name)
                .into_iter()
                .find(|added| self.owner(*added).is_some_and(|it| it.is_same_as(owner))),
        })
    }

    /// The type or object that a definition is a member of.
    pub(crate) fn owner(&self, member: Symbol<'w>) -> Option<Symbol<'w>> {
        let prefix = member.qualified_name().strip_suffix(member.name())?.strip_suffix('.')?;
        let named = |it: &Symbol| it.qualified_name() == prefix;
        let around = std::iter::successors(member.parent(), |it| it.parent()).find(named);
        match around {
            Some(owner) if !owner.definition().is_extension => Some(owner),
            _ => self.type_called(member, prefix.rsplit('.').next()?).or(around),
        }
    }

    /// The type that `name` means just outside `symbol`.
    fn type_called(&self, symbol: Symbol<'w>, name: &str) -> Option<Symbol<'w>> {
        let outside = symbol.parent().filter(|it| it.definition().is_extension).unwrap_or(symbol);
        let at = outside.definition().bytes.start;
        let bound = symbol.file.code().lookup(name, at).map(|bound| self.bound(symbol.file, bound));
        match bound.or_else(|| self.unimported(symbol.file, name, at))? {
            Resolution::Symbol(found) => Some(found),
            _ => None,
        }
    }

    pub(super) fn enclosing_type(&self, file: &'w File, at: usize) -> Option<Symbol<'w>> {
        Symbol::around(file, at).find_map(|outer| match outer.kind() {
            _ if outer.definition().is_extension => {
                self.type_called(outer, outer.name()).or(Some(outer))
            }
            DeclarationKind::Method => self.owner(outer),
            DeclarationKind::Module if file.family == Family::Ruby => Some(outer),
            kind => kind.is_type().then_some(outer),
        })
    }

    /// A bare name that is a member of one of the types around it.
    pub(super) fn implicit_member(
        &self,
        file: &'w File,
        name: &str,
        at: usize,
    ) -> Option<Resolution<'w>> {
        let own = file.family.has_implicit_this().then(|| self.enclosing_type(file, at))?;
        let outwards = std::iter::successors(own, |inner| inner.parent());
        outwards
            .filter(|it| !it.kind().is_callable())
            .find_map(|it| self.member_of_symbol(it, name))
    }

    /// What a type extends or implements, also by the `impl` blocks of its file.
    pub(super) fn bases(&self, owner: Symbol<'w>) -> impl Iterator<Item = Value<'w>> {
        let parts = owner.file.code().definitions.iter();
        let parts = parts.filter(move |it| it.declaration.qualified_name == owner.qualified_name());
        parts.flat_map(|part| &part.bases).map(move |&id| self.value(owner.expression(id)))
    }

    /// Whether a call to `base` may run `member`, which overrides or implements it.
    pub(crate) fn may_dispatch_to(&self, base: Symbol<'w>, member: Symbol<'w>) -> bool {
        let (Some(declaring), Some(overriding)) = (self.owner(base), self.owner(member)) else {
            return false;
        };
        let is_structural =
            base.file.family == Family::Go && declaring.kind() == DeclarationKind::Interface;
        is_structural || self.inherits(overriding, declaring)
    }

    /// The types that extend `class`, directly or through others.
    pub(crate) fn subclasses(&self, class: Symbol<'w>) -> Vec<Symbol<'w>> {
        let mut found = vec![class];
        let mut searched = 0;
        while searched < found.len() {
            let names: Vec<_> = found[searched..].iter().map(|it| it.name()).collect();
            searched = found.len();
            let types = self.mentions(&names).files.into_iter().flat_map(Symbol::all_in);
            let extends = |it: &Symbol<'w>| {
                it.kind().is_type() && !found.contains(it) && self.inherits(*it, class)
            };
            found.extend(types.filter(extends).collect::<Vec<_>>());
        }
        found.split_off(1)
    }

    fn inherits(&self, subtype: Symbol<'w>, ancestor: Symbol<'w>) -> bool {
        let leads_there = |base| match base {
            Value::Of(base) => base.is_same_as(ancestor) || self.inherits(base, ancestor),
            _ => false,
        };
        let search = || self.bases(subtype).any(leads_there);
        self.with_cycle_guard(("inherits", subtype.file.id, subtype.index), search).unwrap_or(false)
    }
}
