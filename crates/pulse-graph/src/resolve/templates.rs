//! What a name in a component's markup means.

use pulse_syntax::{DeclarationKind, Family, TypeAndValue};

use super::{Expression, Resolution, Resolver, Symbol, Value};
use crate::codebase::File;

impl<'w> Resolver<'w> {
    /// `None` if the name means what it would in the file's script.
    pub(super) fn name_in_markup(
        &self,
        file: &'w File,
        name: &str,
        at: usize,
    ) -> Option<Resolution<'w>> {
        if let Some(class) = self.angular_component(file, at) {
            // A template sees only its class's members and its own variables.
            let member =
                Some(self.member(file, &Value::Of(class), name)).filter(Resolution::is_in_project);
            return member.or(Some(Resolution::Local(file, TypeAndValue::default())));
        }
        // Vue's `methods` and `computed`.
        let method = Symbol::all_in(file)
            .find(|it| it.name() == name && it.kind() == DeclarationKind::Method);
        method.filter(|_| file.code().lookup(name, at).is_none()).map(Resolution::Symbol)
    }

    /// The class whose template is `file`, or is written in it at the byte offset `at`.
    pub(crate) fn angular_component(&self, file: &'w File, at: usize) -> Option<Symbol<'w>> {
        if file.path.as_str().ends_with(".ts") {
            return component_around(file, at);
        }
        let name = Some(file.path.file_name()).filter(|name| name.ends_with(".html"))?;
        let below = self.codebase.files_under(&file.repo, file.folder()).iter();
        let scripts =
            below.filter(|it| it.family == Family::JavaScript && it.folder() == file.folder());
        let url = scripts
            .flat_map(Expression::all_in)
            .filter_map(|it| it.entry("templateUrl"))
            .find(|url| url.text().is_some_and(|url| url.trim_start_matches("./") == name))?;
        component_around(url.file, url.term().bytes.start)
    }
}

impl File {
    /// A Vue, Svelte or Astro file.
    pub(crate) fn is_component(&self) -> bool {
        [".astro", ".svelte", ".vue"].iter().any(|ending| self.path.as_str().ends_with(ending))
    }
}

/// The class whose decorator holds the byte offset `at`.
fn component_around(file: &File, at: usize) -> Option<Symbol<'_>> {
    Symbol::all_in(file).find(|class| {
        class.definition().annotations.iter().any(|id| file.code()[*id].bytes.contains(&at))
    })
}
