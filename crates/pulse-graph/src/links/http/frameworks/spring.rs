//! Spring, and with it JAX-RS, Feign and Ktor.

use pulse_syntax::Family;

use super::{Framework, NONE};
use crate::links::calls::Names;
use crate::links::http::routes::{AnnotatedPath, Reader};
use crate::links::spring_settings::{expand, setting};
use crate::resolve::Symbol;

pub(super) const FRAMEWORK: Framework = Framework {
    family: Some(Family::Jvm),
    route_calls: Names("requestmapping"),
    prefix_annotations: Names("httpexchange path requestmapping"),
    client_annotations: Names("feignclient registerrestclient"),
    route_only_groups: true,
    adjust_path: Some(add_context_path),
    ..NONE
};

const BASE_SETTINGS: &[&str] = &["server.servlet.context-path", "spring.webflux.base-path"];

fn add_context_path(reader: &Reader, handler: Symbol, path: &mut AnnotatedPath) {
    let codebase = reader.resolver.codebase;
    let base = BASE_SETTINGS.iter().find_map(|key| setting(codebase, handler.file, key));
    path.base = expand(codebase, handler.file, &base.unwrap_or_default());
}
