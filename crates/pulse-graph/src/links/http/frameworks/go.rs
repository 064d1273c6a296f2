//! Go's `net/http`, and with it chi, Gin, Echo, Fiber and gorilla/mux.

use pulse_syntax::Family;

use super::{Framework, NONE};
use crate::links::calls::Names;

pub(super) const FRAMEWORK: Framework = Framework {
    family: Some(Family::Go),
    route_calls: Names("handlefunc method methodfunc"),
    mount_calls: Names("stripprefix"),
    group_calls: Names("pathprefix"),
    router_names: Names("mux"),
    router_types: Names("echo engine mux newrouter routergroup servemux subrouter"),
    route_only_groups: true,
    ..NONE
};
