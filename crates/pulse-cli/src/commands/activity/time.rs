//! Times and durations formatted for reports.

use jiff::Timestamp;
use jiff::tz::TimeZone;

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
