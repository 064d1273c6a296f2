//! The start of the period that a report covers.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use pulse_base::{Error, Result};

/// Parses `today`, `yesterday`, a span such as `3h`, or a date. Days start at local midnight.
pub fn parse_since(text: &str, now: Timestamp) -> Result<Timestamp> {
    let local = now.to_zoned_datetime(TimeZone::system());
    let moment = match text.trim().to_lowercase().as_str() {
        "today" => local.start_of_day(),
        "yesterday" => local.yesterday().and_then(|day| day.start_of_day()),
        _ => (text.parse::<Span>().and_then(|span| local.checked_sub(span.abs())))
            .or_else(|_| {
                text.parse::<Timestamp>().map(|moment| moment.to_zoned_datetime(TimeZone::UTC))
            })
            .or_else(|_| text.parse::<DateTime>()?.to_zoned_datetime(local.time_zone().clone())),
    };
    moment.ok().map(|moment| moment.timestamp()).filter(|moment| *moment <= now).ok_or_else(|| {
        Error::invalid("since", format!("--since {text:?} is not a time in the past"))
            .hint("use today, yesterday, a span such as 3h or 7d, or a date such as 2026-01-31")
    })
}
