//! The prefixes that routers put before their routes.

use std::ops::Range;

use pulse_syntax::{Family, Form};

use super::super::calls::{Call, UNKNOWN_PART};
use crate::codebase::File;
use crate::modules::Module;
use crate::resolve::{Expression, Resolution, Resolver, Symbol};

const MAX_DEPTH: usize = 8;

/// Calls that make a router for what lies under their first argument.
const GROUPS: &[&str] =
    &["basepath", "group", "mapgroup", "pathprefix", "prefix", "resource", "route", "scope"];
const PREFIX_KEYS: &[&str] = &["prefix", "url_prefix"];
/// Calls that put the routes of their other arguments, or of their block, under a prefix.
const MOUNT_CALLS: &[&str] = &[
    "configure",
    "group",
    "include_router",
    "merge",
    "mount",
    "namespace",
    "nest",
    "path",
    "re_path",
    "register",
    "register_blueprint",
    "resources",
    "route",
    "scope",
    "service",
    "use",
];

/// Everything that is routed from `bytes` of `file` lies under the prefix of `call`.
struct Mount<'w> {
    call: Call<'w>,
    prefix: String,
    /// The router that it is mounted on.
    parent: Option<Expression<'w>>,
    file: &'w File,
    bytes: Range<usize>,
}

pub(super) struct Mounts<'a, 'w> {
    resolver: &'a Resolver<'w>,
    all: Vec<Mount<'w>>,
}

impl<'a, 'w> Mounts<'a, 'w> {
    pub(super) fn find(resolver: &'a Resolver<'w>, files: &[&'w File]) -> Self {
        let mut mounts = Self { resolver, all: Vec::new() };
        for file in files {
            let has_groups = Call::all_in(file).any(|call| call.name().ends_with("group"));
            for call in Call::all_in(file) {
                if MOUNT_CALLS.contains(&call.name().as_str()) {
                    mounts.read_mount(call);
                } else if has_groups {
                    mounts.read_group_argument(call);
                }
            }
        }
        mounts
    }

    /// The prefixes of the router that `call` is made on. There is always at least the empty one.
    pub(super) fn prefixes(&self, call: Call<'w>) -> Vec<String> {
        self.prefixes_of(call.receiver(), call.whole, MAX_DEPTH)
    }

    /// The prefixes for a route annotation. Without a router, those of the mount of its function.
    pub(super) fn prefixes_of_handler(
        &self,
        annotation: Call<'w>,
        function: Symbol<'w>,
    ) -> Vec<String> {
        match function.definition().content.value.filter(|_| annotation.receiver().is_none()) {
            Some(body) => self.prefixes_around(function.expression(body), MAX_DEPTH),
            None => self.prefixes(annotation),
        }
    }

    fn prefixes_of(
        &self,
        router: Option<Expression<'w>>,
        used_at: Expression<'w>,
        depth: usize,
    ) -> Vec<String> {
        let Some(depth) = depth.checked_sub(1) else { return vec![String::new()] };
        let made = router.map(|router| self.resolver.origin(router)).and_then(Call::of);
        let own = made.map(|call| self.own_prefix(call)).unwrap_or_default();
        let outer = match made.and_then(|call| Some((call, call.receiver()?))) {
            // One router made from another, as opposed to `express.Router()`.
            Some((call, parent)) if !call.name().starts_with("new") && call.name() != "router" => {
                self.prefixes_of(Some(parent), call.whole, depth)
            }
            _ => self.prefixes_around(made.map_or(used_at, |call| call.whole), depth),
        };
        outer.into_iter().map(|outer| format!("{outer}/{own}")).collect()
    }

    /// The prefixes of the innermost mounts that hold `expression`.
    fn prefixes_around(&self, expression: Expression<'w>, depth: usize) -> Vec<String> {
        let at = expression.term().bytes.start;
        let contains = |mount: &&Mount| {
            mount.file == expression.file
                && mount.bytes.contains(&at)
                && mount.call.whole != expression
        };
        let smallest = self.all.iter().filter(contains).map(|mount| mount.bytes.len()).min();
        let innermost =
            self.all.iter().filter(contains).filter(|mount| Some(mount.bytes.len()) == smallest);
        let prefixes = innermost.flat_map(|mount| {
            let outer = self.prefixes_of(mount.parent, mount.call.whole, depth);
            outer.into_iter().map(|outer| format!("{outer}/{}", mount.prefix))
        });
        let prefixes: Vec<_> = prefixes.take(MAX_DEPTH).collect();
        if prefixes.is_empty() { vec![String::new()] } else { prefixes }
    }

    fn own_prefix(&self, call: Call<'w>) -> String {
        // `Router::new().route("/a", get(a))` adds a route; `router.route("/a")` starts a group.
        let is_group = GROUPS.contains(&call.name().as_str())
            && (call.name() != "route" || call.arguments().count() == 1);
        let prefix =
            call.named(PREFIX_KEYS).or_else(|| call.positional().next().filter(|_| is_group));
        prefix.and_then(|prefix| self.text(prefix)).unwrap_or_default()
    }

    fn read_mount(&mut self, call: Call<'w>) {
        let first = call.positional().next().and_then(|first| self.text(first));
        let has_first = first.is_some();
        let mut prefix =
            call.named(PREFIX_KEYS).and_then(|it| self.text(it)).or(first).unwrap_or_default();
        let mut targets: Vec<_> =
            call.positional().skip(usize::from(has_first)).flat_map(|it| self.target(it)).collect();
        targets.push((call.whole.file, call.trailing_bytes()));
        if call.name() == "resources" {
            prefix += "/:id";
        }
        let parent = call.receiver();
        let mount = |(file, bytes)| Mount { call, prefix: prefix.clone(), parent, file, bytes };
        self.all.extend(targets.into_iter().map(mount));
    }

    /// `registerUsers(api.Group("/users"))`: the function's routes belong to the group.
    fn read_group_argument(&mut self, call: Call<'w>) {
        let is_group = |argument: &Expression<'w>| {
            Call::of(self.resolver.origin(*argument)).is_some_and(|it| it.name().ends_with("group"))
        };
        let Some(group) = call.positional().find(is_group) else { return };
        if let Resolution::Symbol(function) = self.resolver.resolve(call.callee) {
            let (file, bytes) = (function.file, function.definition().bytes.clone());
            self.all.push(Mount { call, prefix: String::new(), parent: Some(group), file, bytes });
        }
    }

    /// The code whose routes are mounted by passing `argument`.
    fn target(&self, argument: Expression<'w>) -> Vec<(&'w File, Range<usize>)> {
        let origin = self.resolver.origin(argument);
        let mut targets = vec![(origin.file, origin.term().bytes.clone())];
        let Some(call) = Call::of(origin) else {
            targets.extend(self.code_of(origin));
            return targets;
        };
        targets.extend(self.code_of(call.callee));
        match call.name().as_str() {
            // Rocket's `routes![a, b]`, and Koa's `router.routes()`.
            "routes" => targets.extend(
                call.arguments().chain(call.receiver()).flat_map(|it| self.target_of_name(it)),
            ),
            "include" if origin.file.family == Family::Python => {
                let module = call.positional().next().and_then(|it| self.text(it));
                let module =
                    module.and_then(|module| self.resolver.modules.find(origin.file, &module));
                targets.extend(
                    module.and_then(whole_file).or_else(|| self.code_of(call.positional().next()?)),
                );
            }
            _ => {}
        }
        targets
    }

    fn target_of_name(&self, name: Expression<'w>) -> Option<(&'w File, Range<usize>)> {
        let origin = self.resolver.origin(name);
        self.code_of(name).or(Some((origin.file, origin.term().bytes.clone())))
    }

    /// The function or module that a name refers to.
    fn code_of(&self, name: Expression<'w>) -> Option<(&'w File, Range<usize>)> {
        if !matches!(name.form(), Form::Name(_) | Form::Member { .. } | Form::Module(_)) {
            return None;
        }
        match self.resolver.resolve(name) {
            Resolution::Symbol(function) if function.kind().is_callable() => {
                Some((function.file, function.definition().bytes.clone()))
            }
            Resolution::Module(module) => whole_file(module),
            _ => None,
        }
    }

    fn text(&self, expression: Expression<'w>) -> Option<String> {
        self.resolver.texts(expression).into_iter().find(|text| text != UNKNOWN_PART)
    }
}

fn whole_file(module: Module<'_>) -> Option<(&File, Range<usize>)> {
    match module {
        Module::File(file) => Some((file, 0..usize::MAX)),
        _ => None,
    }
}
