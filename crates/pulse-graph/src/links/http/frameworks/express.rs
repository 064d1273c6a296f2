//! Express, and with it Koa, Hono and Fastify.

use pulse_syntax::Family;

use super::{Framework, NONE};
use crate::links::calls::Names;

pub(super) const FRAMEWORK: Framework = Framework {
    family: Some(Family::JavaScript),
    mount_calls: Names("register"),
    group_calls: Names("basepath"),
    router_names: Names("fastify"),
    router_types: Names("express fastify fastifyinstance hono"),
    route_only_groups: true,
    ..NONE
};
