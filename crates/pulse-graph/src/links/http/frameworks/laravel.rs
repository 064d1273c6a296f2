//! Laravel.

use pulse_syntax::Family;

use super::rails::ACTIONS;
use super::{Framework, NONE};
use crate::links::End;
use crate::links::http::Endpoint;
use crate::links::http::routes::Reader;

pub(super) const FRAMEWORK: Framework =
    Framework { family: Some(Family::Php), read_routes: Some(routes), ..NONE };

fn routes<'w>(reader: &Reader<'_, 'w>) -> Option<Vec<Endpoint<'w>>> {
    let handler = reader.call.positional().nth(1)?;
    if reader.call.receiver_name() == "Route"
        && matches!(reader.name.as_str(), "resource" | "apiresource")
    {
        let controller = handler.object().and_then(|it| reader.symbol(it));
        let renamed = ACTIONS.iter().map(|&(action, method, rest)| {
            (if action == "create" { "store" } else { action }, method, rest)
        });
        let with_action = |action: &str, end| {
            controller.and_then(|it| reader.method(it, action)).into_iter().fold(end, End::with)
        };
        return Some(reader.resource(&renamed.collect::<Vec<_>>(), with_action));
    }
    // `[GiftController::class, 'wrap']`
    let controller = reader.symbol(handler.items().next()?.object()?)?;
    let action = reader.method(controller, handler.items().nth(1)?.text()?)?;
    let handled = |route: Endpoint<'w>| Endpoint { end: route.end.with(action), ..route };
    Some(reader.registration()?.into_iter().map(handled).collect())
}
