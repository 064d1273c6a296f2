//! ASP.NET's controllers and minimal APIs.

use pulse_syntax::Family;

use super::{Framework, NONE};
use crate::links::calls::Names;
use crate::links::http::routes::{AnnotatedPath, Reader};
use crate::resolve::Symbol;

pub(super) const FRAMEWORK: Framework = Framework {
    family: Some(Family::CSharp),
    route_calls: Names("mapmethods"),
    group_calls: Names("mapgroup"),
    router_types: Names("mapgroup"),
    prefix_annotations: Names("routeprefix"),
    adjust_path: Some(fill_tokens),
    ..NONE
};

fn fill_tokens(_: &Reader, action: Symbol, path: &mut AnnotatedPath) {
    // A leading slash leaves the class's prefix out.
    if path.own.starts_with(['/', '~']) {
        path.prefix.clear();
    }
    let controller = action.parent().map_or("", |it| it.name().trim_end_matches("Controller"));
    for part in [&mut path.prefix, &mut path.own] {
        *part = part
            .replace('~', "")
            .replace("[controller]", controller)
            .replace("[action]", action.name());
    }
}
