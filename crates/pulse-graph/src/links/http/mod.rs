//! HTTP: the routes that are served, the requests that are made, and which reaches which.

mod address;
mod conventions;
mod mounts;
mod requests;
mod routes;

use std::sync::LazyLock;

use regex::Regex;

pub(crate) use self::address::Address;
use self::mounts::Mounts;
use super::calls::Call;
use super::{End, Kind, Link, pattern};
use crate::resolve::Resolver;

/// A file is parsed only if it holds a path, or the name of something that takes one.
static MENTIONS_HTTP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x-u)
        ["'`}]/[\w:{<$] | %[sv]/\w | ["'](?:GET|POST|PUT|PATCH|DELETE)\b | ["'`]https?://(?u:[^\s"'`])*[:{$]
        | Mapping\b | \[(?:Http|Route) | @(?:Get|Post|Put|Patch|Delete|Path|GET|POST|Controller)\b
        | urlpatterns | routes\.draw | \b(?:fetch|axios|ky|requests|httpx|reqwest|RestTemplate|WebClient|RestClient|HttpClient|Faraday|HTTParty)\b[.(:;\s]
        | \bhttp\.(?:Get|Post|NewRequest) | Net::HTTP | \b(?:api|client|http|session)\.(?:get|post|put|patch|delete)\b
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
}

impl<'w> Traffic<'w> {
    pub(crate) fn find(resolver: &Resolver<'w>) -> Self {
        let files = resolver.codebase.production_files_where(|text| MENTIONS_HTTP.is_match(text));
        let mounts = Mounts::find(resolver, &files);
        let mut traffic = Self::default();
        for call in files.into_iter().flat_map(Call::all_in) {
            if !routes::read(resolver, &mounts, call, &mut traffic) {
                traffic.requests.extend(requests::read(resolver, call));
            }
        }
        // Code comes first, so that it wins over a description of the same route.
        traffic.routes.extend(conventions::routes(resolver.codebase, &traffic.routes));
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
        let requests = self.requests.iter().filter(reaches).collect();
        (routes, requests)
    }

    /// The routes of the one repository that a request goes to. None, if that cannot be told.
    fn routes_for(&self, request: &Endpoint) -> Vec<&Endpoint<'w>> {
        let own_repo = &request.end.file.repo;
        let is_ours = |route: &&Endpoint| {
            request.address.public_domain().is_none_or(|domain| {
                route.end.file.repo.as_str().contains(domain)
                    || is_named_in(route, &request.address.host)
            })
        };
        let mut routes = best_fitting(&request.address, self.routes.iter().filter(is_ours));
        let is_own = |route: &&Endpoint| route.end.file.repo == *own_repo;
        // A gateway serves the same paths as the services behind it, but reaches them by a host.
        let is_local_request = request.address.host.is_empty() && routes.iter().any(is_own);
        if is_local_request || routes.iter().all(is_own) {
            routes.retain(is_own);
            return routes;
        }
        routes.retain(|route| !is_own(route));
        if spans_repos(&routes) {
            let line = crate::codebase::excerpt(&request.end.file.text(), request.end.line);
            let before_path = line.split_once('/').map_or(line.as_str(), |(before, _)| before);
            routes.retain(|route| {
                is_named_in(route, &format!("{} {before_path}", request.address.host))
            });
        }
        if spans_repos(&routes) { Vec::new() } else { routes }
    }
}

/// In each repository, a router picks the route with the most literal segments.
fn best_fitting<'a, 'w>(
    address: &Address,
    routes: impl Iterator<Item = &'a Endpoint<'w>>,
) -> Vec<&'a Endpoint<'w>> {
    let fitting: Vec<_> =
        routes.filter_map(|route| Some((address.fit(&route.address)?, route))).collect();
    let is_best = |(fit, route): &&(_, &Endpoint)| {
        !fitting
            .iter()
            .any(|(other_fit, other)| other.end.file.repo == route.end.file.repo && other_fit > fit)
    };
    fitting.iter().filter(is_best).map(|(_, route)| *route).collect()
}

fn spans_repos(routes: &[&Endpoint]) -> bool {
    routes.windows(2).any(|pair| pair[0].end.file.repo != pair[1].end.file.repo)
}

/// Whether `text` has the distinctive part of the route's repository name: `orders` for
/// `orders-service`.
fn is_named_in(route: &Endpoint, text: &str) -> bool {
    const FILLERS: &[&str] = &["service", "server", "backend", "api", "svc", "app"];
    let fold = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let name = FILLERS
        .iter()
        .fold(fold(route.end.file.repo.as_str()), |name, filler| name.replace(filler, ""));
    !name.is_empty() && fold(text).contains(name.trim_end_matches('s'))
}
