//! Times and durations as people type and read them.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use pulse_base::{Error, Result};

/// The moment that `--since` means. Days begin by the local clock.
pub(super) fn parse_since(text: &str, now: Timestamp) -> Result<Timestamp> {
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

/// "Fri 25 Dec 09:30", by the local clock.
pub(super) fn local(moment: Timestamp) -> String {
    moment.to_zoned_datetime(TimeZone::system()).strftime("%a %-d %b %H:%M").to_string()
}

/// "350 ms", "4.2 s", "12 min", "1.5 h".
pub(super) fn duration(milliseconds: i64) -> String {
    let seconds = milliseconds as f64 / 1000.0;
    match milliseconds {
        ..1000 => format!("{milliseconds} ms"),
        1000..60_000 => format!("{seconds:.1} s"),
        60_000..5_400_000 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}
