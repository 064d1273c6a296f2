//! NestJS.

use pulse_syntax::Family;

use super::{Framework, NONE};
use crate::codebase::{ancestors, join};
use crate::links::calls::{Call, Names};
use crate::links::http::Address;
use crate::links::http::routes::{AnnotatedPath, Reader};
use crate::resolve::Symbol;

pub(super) const FRAMEWORK: Framework = Framework {
    family: Some(Family::JavaScript),
    application_calls: Names("enableversioning setglobalprefix"),
    adjust_path: Some(add_prefix_and_version),
    ..NONE
};

fn add_prefix_and_version<'w>(
    reader: &Reader<'_, 'w>,
    handler: Symbol<'w>,
    path: &mut AnnotatedPath,
) {
    let text = |it| reader.resolver.text(it);
    let setup = |name| application_call(reader, handler, name);
    if let Some(call) = setup("setglobalprefix") {
        let route = Address::new(None, &format!("/{}/{}", path.prefix, path.own));
        let excluded =
            call.named(&["exclude"]).map(|it| reader.resolver.texts(it)).unwrap_or_default();
        if !excluded.iter().any(|it| route.fit(&Address::new(None, it)).is_some()) {
            path.base = call.positional().next().and_then(text).unwrap_or_default();
        }
    }
    let is_in_path = |call: &Call| call.named(&["type"]).is_none_or(|it| it.name() == Some("URI"));
    if let Some(call) = setup("enableversioning").filter(is_in_path) {
        let own = Call::annotating(handler)
            .find(|it| it.name() == "version")
            .and_then(|it| it.positional().next());
        let of_class = || Call::annotating(handler.parent()?).find_map(|it| it.named(&["version"]));
        if let Some(version) =
            own.or_else(of_class).or(call.named(&["defaultVersion"])).and_then(text)
        {
            path.prefix = format!("v{version}/{}", path.prefix);
        }
    }
}

/// A repository may hold several applications, each with its own `main.ts` or manifest.
fn application_call<'w>(
    reader: &Reader<'_, 'w>,
    handler: Symbol<'w>,
    name: &str,
) -> Option<Call<'w>> {
    let repo = &handler.file.repo;
    let has = |folder, name| {
        join(folder, name).is_some_and(|it| reader.resolver.codebase.file(repo, &it).is_some())
    };
    let root =
        ancestors(handler.file.folder()).find(|it| has(it, "main.ts") || has(it, "package.json"));
    reader.mounts.application_calls.iter().copied().find(|call| {
        let file = call.whole.file;
        call.name() == name
            && file.repo == *repo
            && ancestors(file.folder()).any(|it| it == root.unwrap_or_default())
    })
}
