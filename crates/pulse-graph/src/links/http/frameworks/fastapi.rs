//! FastAPI, and with it Flask and aiohttp.

use pulse_syntax::Family;

use super::{Framework, NONE};
use crate::links::calls::Names;

pub(super) const FRAMEWORK: Framework = Framework {
    family: Some(Family::Python),
    route_calls: Names("add_api_route add_route add_url_rule api_route"),
    mount_calls: Names("include_router register_blueprint"),
    router_names: Names("bp"),
    router_types: Names("apirouter blueprint fastapi flask"),
    ..NONE
};
