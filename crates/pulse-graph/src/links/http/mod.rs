//! HTTP: the routes that are served, the requests that are made, and which reaches which.

mod address;
mod frameworks;
mod generated;
mod mounts;
mod requests;
mod routes;

use std::sync::LazyLock;

use pulse_syntax::is_generated;
use regex::Regex;
use rustc_hash::FxHashSet;

pub(crate) use self::address::Address;
use self::mounts::Mounts;
use self::requests::{Requests, is_library_request};
use super::calls::Call;
use super::{End, Kind, Link, pattern};
use crate::codebase::File;
use crate::resolve::Resolver;

/// A file is parsed only if it holds a path, or the name of something that takes one.
static MENTIONS_HTTP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x-u)
        ["'`}]/[\w:{<$] | (?:%[sv]|\$\w+)/\w | ["'](?:GET|POST|PUT|PATCH|DELETE)\b | ["'`]https?://(?u:[^\s"'`])*[:{$]
        | Mapping\b | \[(?:Http|Route) | @(?:Get|Post|Put|Patch|Delete|Path|GET|POST|Controller)\b
        | urlpatterns | \.as_view\( | \b(?:re_)?path\(\s*r?["'] | routes\.draw | \b(?:fetch|axios|ky|requests|httpx|reqwest|RestTemplate|WebClient|RestClient|HttpClient|Faraday|HTTParty)\b[.(:;\s]
        | include_router | register_blueprint | \b(?:app|[rR]outer)\.use\(
        | setGlobalPrefix | enableVersioning | outer\.register\( | Route:: | Request\.(?:newB|B)uilder | HttpMethod\. | @Value\(
        | (?i:api|client|http|session|template)\w*(?:\.|->)(?i:get|post|put|patch|delete|request) | _request\(
        | \bhttp\.(?:Get|Post|NewRequest) | Net::HTTP
        "#,
    )
});

#[derive(Clone)]
pub(crate) struct Endpoint<'w> {
    pub(crate) address: Address,
    pub(crate) end: End<'w>,
}

#[derive(Default)]
pub(crate) struct Traffic<'w> {
    pub(crate) routes: Vec<Endpoint<'w>>,
    pub(crate) requests: Vec<Endpoint<'w>>,
    /// Requests whose URL could not be worked out.
    pub(crate) unread_urls: Vec<End<'w>>,
    /// OpenAPI files that could not be read, each with the cause.
    pub(crate) unread_descriptions: Vec<(&'w File, String)>,
}

impl<'w> Traffic<'w> {
    pub(crate) fn find(resolver: &Resolver<'w>) -> Self {
        let mentions_http =
            |file: &'w File, text: &str| MENTIONS_HTTP.is_match(text).then(|| file.parsed());
        let files =
            resolver.codebase.scan(|file| file.is_source() && !file.is_test(), mentions_http);
        let ids_where = |test: fn(&File, &str) -> bool| -> FxHashSet<_> {
            let ids = resolver
                .codebase
                .scan(File::is_source, |file, text| test(file, text).then_some(file.id));
            ids.into_iter().collect()
        };
        let copies = ids_where(|file, text| is_generated(file.path.as_str(), text));
        let generated = &copies | &ids_where(generated::may_be_generated);

        let mut traffic = Self::read(resolver, &files);
        // A client's repository may hold the generated stubs of the server too.
        traffic.routes.retain(|route| !copies.contains(&route.end.file.id));
        traffic.unread_urls.retain(|end| !generated.contains(&end.file.id));
        for file in files.iter().filter(|file| generated.contains(&file.id)) {
            traffic.requests.extend(generated::assembled_requests(file, &traffic.requests));
        }
        traffic.requests.extend(generated::callers(resolver, &generated, &traffic.requests));
        traffic.routes.extend(frameworks::file_system::routes(resolver));
        frameworks::openapi::add_routes(resolver.codebase, &mut traffic);
        traffic
    }

    /// The routes and requests that the calls in `files` make.
    fn read(resolver: &Resolver<'w>, files: &[&'w File]) -> Self {
        let (mounts, mut requests) = (Mounts::find(resolver, files), Requests::new(resolver));
        let (mut traffic, mut unread) = (Self::default(), Vec::new());
        for call in files.iter().copied().flat_map(Call::all_in) {
            if routes::read(&mounts, call, &mut traffic) {
                continue;
            }
            let addresses = requests.read(call);
            if addresses.is_empty() && is_library_request(call) {
                unread.push(call);
            }
            let endpoint = |address| Endpoint { address, end: End::caller(call.whole) };
            traffic.requests.extend(addresses.into_iter().map(endpoint));
        }
        unread.retain(|call| !requests.is_forwarding(*call));
        traffic.unread_urls = unread.iter().map(|call| End::call(call.whole)).collect();
        traffic
    }

    pub(super) fn links(&self) -> Vec<Link<'w>> {
        let distinctive = self.requests.iter().filter(|request| request.address.is_distinctive());
        let links = distinctive.flat_map(|request| {
            self.routes_for(request).into_iter().map(|route| Link {
                kind: Kind::Http,
                name: route.address.to_string(),
                provider: route.end.clone(),
                user: request.end.clone(),
            })
        });
        links.collect()
    }

    /// The routes at `address`, and the requests that reach them. If the project has no such route,
    /// the requests that match `address`.
    pub(crate) fn at(&self, address: &Address) -> (Vec<&Endpoint<'w>>, Vec<&Endpoint<'w>>) {
        let routes = best_fitting(address, self.routes.iter());
        let reaches = |request: &&Endpoint| match routes.is_empty() {
            true => request.address.fit(address).is_some(),
            false => self
                .routes_for(request)
                .iter()
                .any(|reached| routes.iter().any(|it| std::ptr::eq(*it, *reached))),
        };
        // One route may take every method.
        let has_method = |request: &&Endpoint| {
            address.method.zip(request.address.method).is_none_or(|(a, b)| a == b)
        };
        let requests = self.requests.iter().filter(has_method).filter(reaches).collect();
        (routes, requests)
    }

    /// The routes of the one repository or component that a request goes to. None, if that cannot be told.
    fn routes_for(&self, request: &Endpoint) -> Vec<&Endpoint<'w>> {
        let from = request.end.file;
        let is_ours = |route: &&Endpoint| {
            request.address.public_domain().is_none_or(|domain| {
                route.end.file.repo.as_str().contains(domain)
                    || is_named_in(route, &request.address.host)
            })
        };
        let mut routes = best_fitting(&request.address, self.routes.iter().filter(is_ours));
        let is_own = |route: &&Endpoint| route.end.file.part == from.part;
        // A gateway serves the same paths as the services behind it, but reaches them by a host.
        let is_local_request = request.address.host.is_empty() && routes.iter().any(is_own);
        if is_local_request || routes.iter().all(is_own) {
            routes.retain(is_own);
            return routes;
        }
        routes.retain(|route| !is_own(route));
        let is_near = |route: &&Endpoint| route.end.file.repo == from.repo;
        if request.address.host.is_empty() && routes.iter().any(is_near) {
            routes.retain(is_near);
        }
        if spans_parts(&routes) {
            let line = crate::codebase::excerpt(&request.end.file.text(), request.end.line);
            let before_path = line.split_once('/').map_or(line.as_str(), |(before, _)| before);
            routes.retain(|route| {
                is_named_in(route, &format!("{} {before_path}", request.address.host))
            });
        }
        if spans_parts(&routes) { Vec::new() } else { routes }
    }
}

/// In each repository or component, a router picks the route with the most literal segments.
fn best_fitting<'a, 'w>(
    address: &Address,
    routes: impl Iterator<Item = &'a Endpoint<'w>>,
) -> Vec<&'a Endpoint<'w>> {
    let fitting: Vec<_> =
        routes.filter_map(|route| Some((address.fit(&route.address)?, route))).collect();
    let is_best = |(fit, route): &&(_, &Endpoint)| {
        !fitting
            .iter()
            .any(|(other_fit, other)| other.end.file.part == route.end.file.part && other_fit > fit)
    };
    fitting.iter().filter(is_best).map(|(_, route)| *route).collect()
}

fn spans_parts(routes: &[&Endpoint]) -> bool {
    routes.windows(2).any(|pair| pair[0].end.file.part != pair[1].end.file.part)
}

/// Whether `text` has the distinctive part of the route's repository or component name: `orders` for
/// `orders-service`.
fn is_named_in(route: &Endpoint, text: &str) -> bool {
    const FILLERS: &[&str] = &["service", "server", "backend", "api", "svc", "app"];
    let fold = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let name = FILLERS
        .iter()
        .fold(fold(route.end.file.part.name()), |name, filler| name.replace(filler, ""));
    !name.is_empty() && fold(text).contains(name.trim_end_matches('s'))
}
