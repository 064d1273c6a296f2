//! Routes that code declares, by a call on a router or by an annotation.

use pulse_syntax::{DeclarationKind, Family, Form};

use super::super::End;
use super::super::calls::{Call, UNKNOWN_PART};
use super::address::method_named;
use super::mounts::Mounts;
use super::{Address, Endpoint, Traffic};
use crate::resolve::{Expression, Resolution, Resolver, Symbol};

/// Calls that add a route for any method, or for those that their arguments name.
const ROUTE_CALLS: &[&str] = &[
    "add_api_route",
    "add_route",
    "add_url_rule",
    "all",
    "any",
    "api_route",
    "handle",
    "handlefunc",
    "mapmethods",
    "match",
    "route",
];
/// The usual names of router variables, and of the functions that create routers.
const ROUTER_NAMES: &[&str] =
    &["app", "bp", "fastify", "mux", "route", "router", "routes", "server"];
const ROUTER_FACTORIES: &[&str] =
    &["express", "fastify", "group", "hono", "mapgroup", "newrouter", "route", "router"];

/// Annotations on a class that give its routes a prefix, and those that make it a client.
const CLASS_PREFIXES: &[&str] =
    &["controller", "httpexchange", "path", "requestmapping", "route", "routeprefix"];
const CLIENT_CLASSES: &[&str] = &["feignclient", "registerrestclient", "client"];

/// The routes that Rails makes of `resources`.
const RESOURCE_ROUTES: &[(&str, &str, &str)] = &[
    ("index", "GET", ""),
    ("create", "POST", ""),
    ("show", "GET", "/:id"),
    ("update", "PUT", "/:id"),
    ("update", "PATCH", "/:id"),
    ("destroy", "DELETE", "/:id"),
];

/// Adds what `call` declares to `traffic`. Returns whether it is such a call.
pub(super) fn read<'w>(
    resolver: &Resolver<'w>,
    mounts: &Mounts<'_, 'w>,
    call: Call<'w>,
    traffic: &mut Traffic<'w>,
) -> bool {
    let reader = Reader { resolver, mounts, call, name: call.name() };
    if method_in_name(&reader.name).is_none()
        && !reader.adds_any()
        && reader.name != "requestmapping"
    {
        return false;
    }
    match call.annotated() {
        Some(annotated) => reader.annotation(annotated, traffic),
        None => match reader.registration() {
            Some(routes) => traffic.routes.extend(routes),
            None => return false,
        },
    }
    true
}

struct Reader<'a, 'w> {
    resolver: &'a Resolver<'w>,
    mounts: &'a Mounts<'a, 'w>,
    call: Call<'w>,
    name: String,
}

impl<'w> Reader<'_, 'w> {
    fn adds_any(&self) -> bool {
        let file = self.call.whole.file;
        ROUTE_CALLS.contains(&self.name.as_str())
            || (matches!(self.name.as_str(), "path" | "re_path" | "url")
                && file.family == Family::Python
                && file.stem().contains("urls"))
            || (self.name == "resources" && file.family == Family::Ruby)
    }

    /// `@app.get("/users")`, `@GetMapping("/users")`, `[HttpGet("{id}")]`
    fn annotation(&self, function: Symbol<'w>, traffic: &mut Traffic<'w>) {
        let has_sibling_method =
            Call::annotating(function).any(|it| method_in_name(&it.name()).is_some());
        if !function.kind().is_callable() || (self.name == "route" && has_sibling_method) {
            return;
        }
        let class = function.parent().filter(|it| it.kind().is_type());
        let class_annotation = |names: &[&str]| {
            Call::annotating(class?).find(|it| names.contains(&it.name().as_str()))
        };
        let client = class_annotation(CLIENT_CLASSES);
        let own = self.paths(self.call).or_else(|| {
            self.paths(
                Call::annotating(function)
                    .find(|it| matches!(it.name().as_str(), "path" | "route"))?,
            )
        });

        let client_prefix =
            client.and_then(|it| it.named(&["path"])).map(|it| self.resolver.texts(it));
        let prefixes = client_prefix.or_else(|| self.paths(class_annotation(CLASS_PREFIXES)?));
        let prefixes =
            prefixes.unwrap_or_else(|| self.mounts.prefixes_of_handler(self.call, function));
        let controller = class.map_or("", |it| it.name().trim_end_matches("Controller"));
        let full_path = |prefix: &str, path: &str| {
            // In ASP.NET, a path with a leading slash ignores the class's prefix.
            let is_absolute =
                function.file.family == Family::CSharp && path.starts_with(['/', '~']);
            let path = if is_absolute {
                path.trim_start_matches('~').to_owned()
            } else {
                format!("/{prefix}/{path}")
            };
            path.replace("[controller]", controller).replace("[action]", function.name())
        };
        let own = own.unwrap_or_else(|| vec![String::new()]);
        let paths =
            prefixes.iter().flat_map(|prefix| own.iter().map(|path| full_path(prefix, path)));
        let endpoints = self.endpoints(
            paths.collect(),
            &End::line(function.file, self.call.whole.term().line).with(function),
        );

        // Retrofit and Refit declare requests on an interface, with the same annotations as a
        // server.
        let is_interface = class.is_some_and(|it| it.kind() == DeclarationKind::Interface);
        if client.is_some() || (is_interface && !self.name.ends_with("mapping")) {
            traffic.requests.extend(endpoints);
        } else {
            traffic.routes.extend(endpoints);
        }
    }

    /// `app.get("/users", list)`, `mux.HandleFunc("GET /users", list)`, `get "/users" do`
    fn registration(&self) -> Option<Vec<Endpoint<'w>>> {
        let handlers: Vec<_> =
            self.call.positional().flat_map(|argument| self.handlers(argument)).collect();
        let has_closure =
            self.call.positional().any(|it| matches!(it.form(), Form::Function { .. }));
        if !self.adds_any() && !self.is_made_on_router(has_closure || !handlers.is_empty()) {
            return None;
        }
        let own = self.paths(self.call).unwrap_or_else(|| vec![String::new()]);
        let is_group = self.name == "route"
            && self.call.arguments().count() == 1
            && own != [""]
            && self.call.named(&["url", "path"]).is_none();
        let includes = self.call.positional().filter_map(Call::of).any(|it| it.name() == "include");
        if is_group || includes {
            return Some(Vec::new());
        }

        let end = handlers.into_iter().fold(End::call(self.call.whole), End::with);
        let mut routes = Vec::new();
        for prefix in self.mounts.prefixes(self.call) {
            for path in &own {
                // Go's `ServeMux` takes the method in the pattern.
                let (method, path) = path
                    .split_once(' ')
                    .map_or((None, path.as_str()), |(word, path)| (method_named(word), path));
                let path = format!("/{prefix}/{}", path.trim_start_matches(UNKNOWN_PART));
                match method {
                    _ if self.name == "resources" => routes.extend(self.resources(&path, &end)),
                    None => routes.extend(self.endpoints(vec![path], &end)),
                    method => routes
                        .push(Endpoint { address: Address::new(method, &path), end: end.clone() }),
                }
            }
        }
        Some(routes)
    }

    /// Tells `app.get("/users", list)` from `client.get("/users")`.
    fn is_made_on_router(&self, has_handler: bool) -> bool {
        let file = self.call.whole.file;
        let Some(receiver) = self.call.receiver() else {
            // Sinatra, Rails and Ktor, whose routes are not declared inside a Ruby method.
            let is_in_method = Symbol::around(file, self.call.whole.term().bytes.start)
                .any(|it| it.kind().is_callable());
            let has_block = self.call.trailing_bytes().len() > ")".len();
            return (matches!(file.family, Family::Ruby | Family::Elixir) && !is_in_method)
                || (file.family == Family::Jvm && has_block);
        };
        let name = self.call.receiver_name().trim_start_matches('$').to_lowercase();
        let maker = Call::of(self.resolver.origin(receiver)).map(Call::name).unwrap_or_default();
        let is_router = ROUTER_NAMES.contains(&name.as_str())
            || name.ends_with("router")
            || ROUTER_FACTORIES.contains(&maker.as_str());
        let is_client =
            ["http", "client", "request", "axios"].iter().any(|word| name.contains(word));
        // Only servers write methods in capitals, as Gin and Echo do, or as ASP.NET's `MapGet`.
        let is_upper_case = file.family == Family::Go
            && self.call.callee.name().is_some_and(|it| !it.contains(char::is_lowercase));
        is_upper_case
            || self.name.starts_with("map")
            || (has_handler && !is_client)
            || maker == "route"
            || (is_router && (self.call.arguments().count() > 1 || file.family == Family::Python))
    }

    /// The functions that an argument names, also inside `get(list).post(create)` or `as_view()`.
    fn handlers(&self, argument: Expression<'w>) -> Vec<Symbol<'w>> {
        let parts = match Call::of(argument) {
            Some(call)
                if method_named(&call.name()).is_some()
                    || call.name() == "as_view"
                    || call.name().ends_with("func") =>
            {
                call.positional().chain(call.receiver()).collect()
            }
            _ => vec![argument],
        };
        let handler = |part: Expression<'w>| match self.resolver.resolve(part) {
            Resolution::Symbol(symbol) if !symbol.kind().is_value() => vec![symbol],
            _ if part != argument && Call::of(part).is_some() => self.handlers(part),
            _ => Vec::new(),
        };
        parts.into_iter().flat_map(handler).collect()
    }

    fn paths(&self, call: Call<'w>) -> Option<Vec<String>> {
        let candidates = call
            .named(&["path", "value", "url", "uri"])
            .into_iter()
            .chain(call.positional().take(2));
        let is_path = |text: &String| {
            text != UNKNOWN_PART
                && (text.contains('/')
                    || !text.contains(char::is_uppercase)
                    || method_named(text).is_none())
        };
        let texts = candidates
            .map(|it| self.resolver.texts(it).into_iter().filter(is_path).collect::<Vec<_>>());
        texts.into_iter().find(|texts| !texts.is_empty())
    }

    fn endpoints(&self, paths: Vec<String>, end: &End<'w>) -> Vec<Endpoint<'w>> {
        let methods = self.methods();
        let addresses =
            paths.iter().flat_map(|path| methods.iter().map(|method| Address::new(*method, path)));
        addresses.map(|address| Endpoint { address, end: end.clone() }).collect()
    }

    /// `None` in the result means any method.
    fn methods(&self) -> Vec<Option<&'static str>> {
        if let Some(method) = method_in_name(&self.name) {
            return vec![Some(method)];
        }
        // A Django view takes any method, whatever it is called.
        if matches!(self.name.as_str(), "path" | "re_path" | "url") {
            return vec![None];
        }
        // They are named among its arguments, or by a `.Methods(…)` that is called on its result.
        let Expression { file, .. } = self.call.whole;
        let chained = Call::all_in(file)
            .find(|it| it.name() == "methods" && it.receiver() == Some(self.call.whole));
        let arguments = self.call.arguments().chain(chained.into_iter().flat_map(Call::arguments));
        let methods: Vec<_> = arguments.flat_map(methods_in).map(Some).collect();
        match (methods.is_empty(), self.name.as_str(), file.family) {
            (true, "route", Family::Python) => vec![Some("GET")],
            (true, ..) => vec![None],
            (false, ..) => methods,
        }
    }

    fn resources(&self, path: &str, end: &End<'w>) -> Vec<Endpoint<'w>> {
        let actions = |key| self.call.named(&[key]).map(|it| self.resolver.texts(it));
        let (only, except) = (actions("only"), actions("except").unwrap_or_default());
        let is_kept = |action: &str| {
            only.as_ref().is_none_or(|only| only.iter().any(|it| it == action))
                && !except.iter().any(|it| it == action)
        };
        let kept = RESOURCE_ROUTES.iter().filter(|(action, ..)| is_kept(action));
        kept.map(|(_, method, rest)| Endpoint {
            address: Address::new(Some(method), &format!("{path}{rest}")),
            end: end.clone(),
        })
        .collect()
    }
}

/// The method in `get`, `MapGet`, `HttpGet`, `GetMapping` or `add_get`.
fn method_in_name(name: &str) -> Option<&'static str> {
    let bare = ["map", "http", "add_"].iter().find_map(|start| name.strip_prefix(start));
    method_named(
        bare.or_else(|| name.strip_suffix("mapping"))
            .or_else(|| name.strip_suffix("exchange"))
            .unwrap_or(name),
    )
}

/// The methods that an argument names: `"POST"`, `http.MethodPost`, `{ method }`, `get(list)`.
pub(super) fn methods_in(argument: Expression) -> Vec<&'static str> {
    match argument.form() {
        Form::Text(word) | Form::Name(word) | Form::Member { name: word, .. } => {
            method_named(word).into_iter().collect()
        }
        Form::Pair { key, value }
            if matches!(key.to_lowercase().as_str(), "method" | "methods" | "via" | "type") =>
        {
            methods_in(argument.to(*value))
        }
        Form::List(parts) | Form::Either(parts) => {
            parts.iter().flat_map(|id| methods_in(argument.to(*id))).collect()
        }
        Form::Call { callee, .. } if argument.file.family == Family::Rust => {
            let earlier =
                Call::of(argument).and_then(Call::receiver).filter(|it| Call::of(*it).is_some());
            [argument.to(*callee)].into_iter().chain(earlier).flat_map(methods_in).collect()
        }
        _ => Vec::new(),
    }
}
