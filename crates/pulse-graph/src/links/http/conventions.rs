//! Routes declared by an OpenAPI file, or by a file's path (file-system routing).

use std::path::Path;

use indexmap::IndexMap;
use pulse_base::yaml;
use pulse_syntax::Family;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::super::End;
use super::address::{METHODS, method_named};
use super::{Address, Endpoint};
use crate::Codebase;
use crate::codebase::File;
use crate::resolve::Symbol;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OpenApi {
    paths: IndexMap<String, IndexMap<String, IgnoredAny>>,
    #[serde(default)]
    servers: Vec<Server>,
    base_path: Option<String>,
}

#[derive(Deserialize)]
struct Server {
    url: String,
}

/// The routes that are not already in `declared`.
pub(super) fn routes<'w>(codebase: &'w Codebase, declared: &[Endpoint<'w>]) -> Vec<Endpoint<'w>> {
    let scripts =
        codebase.files.iter().filter(|file| file.family == Family::JavaScript && !file.is_test());
    let mut routes: Vec<_> = scripts.flat_map(by_file_path).collect();

    let is_description = |text: &str| {
        text.contains("paths") && (text.contains("openapi") || text.contains("swagger"))
    };
    let described = codebase.scan(
        |file| !file.is_source() && !file.is_test(),
        |file, text| is_description(text).then(|| described(file))?,
    );
    // A client often keeps a copy of the description, so the code that serves a route counts first.
    let is_new = |route: &Endpoint| {
        !declared.iter().chain(&routes).any(|known| route.address.fit(&known.address).is_some())
    };
    let new: Vec<_> = described.into_iter().flatten().filter(is_new).collect();
    routes.extend(new);
    routes
}

/// Next.js, SvelteKit and Nuxt.
fn by_file_path(file: &File) -> Vec<Endpoint<'_>> {
    let path = format!("/{}", file.path);
    let without_ending = path.rsplit_once('.').map_or(path.as_str(), |(path, _)| path);
    let after = |folder: &str, text: &str| text.split_once(folder).map(|(_, rest)| rest.to_owned());
    let route = match file.stem() {
        "route" => after("/app/", &format!("/{}", file.folder())),
        "+server" => after("/routes/", &format!("/{}", file.folder())),
        _ => (after("/pages/api/", without_ending)
            .or_else(|| after("/server/api/", without_ending)))
        .map(|rest| format!("api/{}", rest.trim_end_matches("index"))),
    };
    let Some(route) = route else { return Vec::new() };
    // Nuxt writes `users.post.ts`, and a folder in parentheses is no part of the path.
    let suffix =
        route.rsplit_once('.').and_then(|(route, word)| Some((route, method_named(word)?)));
    let (route, method) =
        suffix.map_or((route.as_str(), None), |(route, method)| (route, Some(method)));
    let route =
        route.split('/').filter(|part| !part.starts_with('(')).collect::<Vec<_>>().join("/");

    let exported = Symbol::all_in(file).filter_map(|it| {
        Some((METHODS.iter().find(|method| **method == it.qualified_name())?, it))
    });
    let mut routes: Vec<_> = exported
        .map(|(method, it)| Endpoint {
            address: Address::new(Some(method), &route),
            end: End::symbol(it),
        })
        .collect();
    if routes.is_empty() && !matches!(file.stem(), "route" | "+server") {
        let handler = Symbol::all_in(file).find(|it| it.kind().is_callable());
        let line = handler.map_or(1, |it| it.declaration().line);
        routes.push(Endpoint {
            address: Address::new(method, &route),
            end: End { file, line, spans: vec![(file, 1..=u32::MAX)] },
        });
    }
    routes
}

fn described(file: &File) -> Option<Vec<Endpoint<'_>>> {
    let text = file.text();
    let api: OpenApi = serde_json::from_str(&text)
        .ok()
        .or_else(|| yaml::parse(&text, Path::new(file.path.as_str())).ok())?;
    let base =
        api.base_path.or_else(|| Some(api.servers.into_iter().next()?.url)).unwrap_or_default();
    let line_of = |path: &str| {
        let is_key = |line: &str| {
            line.trim_start()
                .trim_start_matches(['"', '\''])
                .strip_prefix(path)
                .is_some_and(|rest| rest.starts_with([':', '"', '\'']))
        };
        (1..).zip(text.lines()).find(|(_, line)| is_key(line)).map_or(1, |(number, _)| number)
    };
    let routes = api.paths.iter().flat_map(|(path, operations)| {
        let (url, end) = (format!("{base}/{path}"), End::line(file, line_of(path)));
        let methods = operations.keys().filter_map(|word| method_named(word));
        methods.map(move |method| Endpoint {
            address: Address::new(Some(method), &url),
            end: end.clone(),
        })
    });
    Some(routes.collect())
}
