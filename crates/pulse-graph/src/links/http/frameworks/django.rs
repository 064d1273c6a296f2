//! Django, and Django REST framework.

use pulse_syntax::{Family, Form};

use super::{Framework, NONE};
use crate::codebase::File;
use crate::links::End;
use crate::links::calls::{Call, Names};
use crate::links::http::Endpoint;
use crate::links::http::address::{METHODS, method_named};
use crate::links::http::mounts::{Mounts, Region};
use crate::links::http::routes::{Reader, methods_in};
use crate::modules::Module;
use crate::resolve::{Expression, Resolution, Symbol};

pub(super) const FRAMEWORK: Framework = Framework {
    family: Some(Family::Python),
    read_routes: Some(routes),
    read_mounts: Some(included_patterns),
    ..NONE
};

const PATH_CALLS: Names = Names("path re_path url");
/// The routes that a router makes of a view set.
const ACTIONS: &[(&str, &str, &str)] = &[
    ("list", "GET", ""),
    ("create", "POST", ""),
    ("retrieve", "GET", "/<pk>"),
    ("update", "PUT", "/<pk>"),
    ("partial_update", "PATCH", "/<pk>"),
    ("destroy", "DELETE", "/<pk>"),
];
/// A base class with one of these in its name brings handlers of its own.
const GENERIC_VIEWS: Names =
    Names("create delete destroy detail form list retrieve template update");

/// Whether `call` is an entry of `urlpatterns`.
fn is_pattern(call: Call) -> bool {
    let file = call.whole.file;
    let imports_urls = || {
        Expression::all_in(file)
            .filter_map(|it| it.form().module())
            .any(|it| it.starts_with("django") && it.ends_with("urls"))
    };
    call.callee.name().is_some_and(|name| name != "Path" && PATH_CALLS.has(name))
        && call.positional().count() > 1
        && (file.path.as_str().contains("urls") || imports_urls())
}

fn routes<'w>(reader: &Reader<'_, 'w>) -> Option<Vec<Endpoint<'w>>> {
    let call = reader.call;
    if reader.name == "register" && call.receiver().is_some_and(|it| is_rest_router(reader, it)) {
        return Some(view_set(reader, call.positional().nth(1).and_then(|it| reader.symbol(it))));
    }
    let view = call.positional().nth(1).filter(|_| is_pattern(call))?;
    let path = reader.resolver.text(call.positional().next()?).unwrap_or_default();
    let own = End::call(call.whole);
    // Decorators may be around it: `csrf_exempt(Parcels.as_view())`.
    let layers: Vec<_> =
        std::iter::successors(Some(view), |it| Call::of(*it)?.positional().next()).collect();
    let called = |name| {
        layers
            .iter()
            .filter_map(|it| Call::of(reader.resolver.origin(*it)))
            .find(|it| it.name() == name)
    };
    if called("include").is_some() {
        return Some(Vec::new());
    }
    let Some(as_view) = called("as_view") else {
        let function = layers.last().and_then(|it| reader.symbol(*it));
        return Some(reader.endpoints(None, &path, &function.into_iter().fold(own, End::with)));
    };
    let class = as_view.receiver().and_then(|it| reader.symbol(it));
    let handlers = handlers(reader, as_view, class).into_iter();
    let routes = handlers.flat_map(|(method, name)| {
        reader.endpoints(method, &path, &with_handler(reader, own.clone(), class, &name))
    });
    Some(routes.collect())
}

fn is_rest_router<'w>(reader: &Reader<'_, 'w>, router: Expression<'w>) -> bool {
    reader.mounts.is_router(router)
        || reader.resolver.makers(reader.call).any(|it| it.name().ends_with("router"))
}

/// Each method that a class-based view serves, and the name of its handler.
fn handlers<'w>(
    reader: &Reader<'_, 'w>,
    as_view: Call<'w>,
    class: Option<Symbol<'w>>,
) -> Vec<(Option<&'static str>, String)> {
    let mapping = as_view.positional().flat_map(Expression::items).filter_map(Expression::pair);
    let mut handlers: Vec<_> = mapping
        .filter_map(|(method, name)| Some((Some(method_named(method)?), name.text()?.to_owned())))
        .collect();
    if handlers.is_empty() {
        let is_defined =
            |(_, name): &(_, String)| class.is_some_and(|it| reader.method(it, name).is_some());
        handlers.extend(METHODS.iter().map(|it| (Some(*it), it.to_lowercase())).filter(is_defined));
        let mut bases = class.into_iter().flat_map(|class| {
            class.definition().bases.iter().filter_map(move |id| class.expression(*id).name())
        });
        if handlers.is_empty() || bases.any(|name| GENERIC_VIEWS.is_in(&name.to_lowercase())) {
            handlers.push((None, String::new()));
        }
    }
    handlers
}

/// The standard actions, and those added with `@action(detail=True, methods=["post"])`.
fn view_set<'w>(reader: &Reader<'_, 'w>, class: Option<Symbol<'w>>) -> Vec<Endpoint<'w>> {
    let mut actions: Vec<_> =
        ACTIONS.iter().map(|&(name, method, rest)| (name, method, rest.to_owned())).collect();
    for method in class.into_iter().flat_map(methods_of) {
        let Some(action) = Call::annotating(method).find(|it| it.name() == "action") else {
            continue;
        };
        let name = action.named(&["url_path"]).and_then(Expression::text).unwrap_or(method.name());
        let is_detail =
            action.named(&["detail"]).is_some_and(|it| it.term().bytes.len() == "True".len());
        let rest = format!("{}/{name}", if is_detail { "/<pk>" } else { "" });
        let verbs = action.named(&["methods"]).map_or(vec!["GET"], methods_in);
        actions.extend(verbs.into_iter().map(|verb| (method.name(), verb, rest.clone())));
    }
    let actions: Vec<_> =
        actions.iter().map(|(name, verb, rest)| (*name, *verb, rest.as_str())).collect();
    reader.resource(&actions, |name, end| with_handler(reader, end, class, name))
}

/// Adds the handler, and the parts of its class that serve every request, such as `get_queryset`.
fn with_handler<'w>(
    reader: &Reader<'_, 'w>,
    end: End<'w>,
    class: Option<Symbol<'w>>,
    name: &str,
) -> End<'w> {
    let Some(class) = class else { return end };
    let mut end = reader.method(class, name).into_iter().fold(end, End::with);
    let is_hook = |it: &Symbol| {
        ["get_", "perform_", "filter_", "dispatch", "initial"]
            .iter()
            .any(|start| it.name().starts_with(start))
    };
    let mut first = *class.lines().start();
    for other in methods_of(class).filter(|it| !is_hook(it)) {
        end.spans.push((class.file, first..=other.lines().start().saturating_sub(1)));
        first = other.lines().end() + 1;
    }
    end.spans.push((class.file, first..=*class.lines().end()));
    end.spans.retain(|(_, lines)| !lines.is_empty());
    end
}

fn methods_of(class: Symbol<'_>) -> impl Iterator<Item = Symbol<'_>> {
    Symbol::all_in(class.file)
        .filter(move |it| it.parent() == Some(class) && it.kind().is_callable())
}

/// Mounts what `include(…)` names, and the lists that are spliced into a file's own patterns.
fn included_patterns<'w>(mounts: &mut Mounts<'_, 'w>, file: &'w File) {
    let patterns: Vec<_> = Call::all_in(file).filter(|it| is_pattern(*it)).collect();
    for pattern in &patterns {
        let include = pattern.positional().filter_map(Call::of).find(|it| it.name() == "include");
        let Some(included) = include.and_then(|it| it.positional().next()) else { continue };
        // `include((patterns, "app"))`
        let named =
            included.items().next().filter(|it| Call::of(*it).is_none()).unwrap_or(included);
        let prefix = pattern.positional().next().and_then(|it| mounts.resolver.text(it));
        let regions = regions(mounts, named);
        mounts.add(pattern.whole, None, &prefix.unwrap_or_default(), regions);
    }
    if file.code().top_level("urlpatterns").is_none() {
        return;
    }
    let is_in_pattern = |it: Expression| {
        patterns.iter().any(|own| own.whole.term().bytes.contains(&it.term().bytes.start))
    };
    for name in Expression::all_in(file).filter(|it| it.name().is_some() && !is_in_pattern(*it)) {
        let is_import = name.object().is_some_and(|it| it.form().module().is_some());
        let origin = mounts.resolver.origin(name);
        let is_list =
            matches!(origin.form(), Form::List(_) | Form::Join(_)) || origin.name() == Some("urls");
        if is_list && !is_import && !matches!(name.form(), Form::Name(it) if it == "urlpatterns") {
            let regions = regions(mounts, name);
            mounts.add(name, None, "", regions);
        }
    }
}

/// Where the patterns of a module's name, a module, a list or a `router.urls` are declared.
fn regions<'w>(mounts: &Mounts<'_, 'w>, patterns: Expression<'w>) -> Vec<Region<'w>> {
    let resolver = mounts.resolver;
    let origin = resolver.origin(patterns);
    let module = match (origin.text(), resolver.resolve(patterns)) {
        (Some(name), _) => resolver.modules.find(patterns.file, name),
        (None, Resolution::Module(module)) => Some(module),
        // Another file may add to its list after it has declared it.
        (None, Resolution::Symbol(list))
            if list.name() == "urlpatterns" && list.file != patterns.file =>
        {
            Some(Module::File(list.file))
        }
        _ => None,
    };
    match module {
        Some(Module::File(file)) => match resolver.name(file, "urlpatterns", usize::MAX - 1) {
            Resolution::Symbol(list) => vec![(list.file, 0..usize::MAX)],
            _ => vec![(file, 0..usize::MAX)],
        },
        _ => mounts
            .regions(origin.object().filter(|_| origin.name() == Some("urls")).unwrap_or(origin)),
    }
}
