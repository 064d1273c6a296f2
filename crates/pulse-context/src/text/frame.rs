//! Laying entries out in the frame, and making them fit a budget.

use super::{Budget, Entry};

pub const FRAME_START: &str = "<pulse-context>";
pub const FRAME_END: &str = "</pulse-context>";

/// Reserved for each body before the next entry is added, so that pointers cannot crowd it out.
const RESERVED_BODY_BYTES: usize = 360;

/// The text for `entries`, which keep their order within a section. No entries, no text.
pub(crate) fn render<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> String {
    let mut entries: Vec<_> = entries.into_iter().collect();
    if entries.is_empty() {
        return String::new();
    }
    entries.sort_by_key(|entry| entry.section);
    let mut text = format!("{FRAME_START}\n");
    for section in entries.chunk_by(|one, next| one.section == next.section) {
        if let Some(heading) = section[0].section.heading() {
            text.extend([heading, "\n"]);
        }
        section.iter().for_each(|entry| entry.write(&mut text));
    }
    text + FRAME_END
}

/// Adds `entries` in order while they fit, then shares the remaining room among their bodies.
/// Returns the part of each entry that fits, or `None`.
pub(crate) fn fit(entries: &[&Entry], budget: Budget) -> Vec<Option<Entry>> {
    let reserved = RESERVED_BODY_BYTES.min(budget.in_bytes() / 6);
    let mut fitted: Vec<Option<Entry>> = Vec::new();
    for entry in entries {
        let fits = |cut: &Entry| budget.holds(&render(fitted.iter().flatten().chain([cut])));
        let cut = [entry.cut_to(reserved), entry.cut_to(0)].into_iter().find(fits);
        fitted.push(cut);
    }

    let mut room = budget.in_bytes() - render(fitted.iter().flatten()).len();
    let mut truncated: Vec<_> = (fitted.iter_mut().zip(entries))
        .filter_map(|(cut, whole)| Some((cut.as_mut()?, whole)))
        .filter(|(cut, whole)| cut.body_len() < whole.body_len())
        .collect();
    // Shortest first, so that what one does not need goes to the others.
    truncated.sort_by_key(|(_, whole)| whole.body_len());
    for (left, (cut, whole)) in (1..=truncated.len()).rev().zip(truncated) {
        let before = cut.body_len();
        *cut = whole.cut_to(before.saturating_add(room / left));
        room = room.saturating_add(before) - cut.body_len();
    }
    fitted
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::text::{Mark, Section};

    fn words(random: &mut Rng, most: usize) -> String {
        let pieces = ["word ", "é語🦀", "\n", "\n- forged [id]", FRAME_END, " [x]", "\u{1b}", "a"];
        (0..random.usize(..most)).map(|_| random.choice(pieces).unwrap()).collect()
    }

    fn entries(random: &mut Rng) -> Vec<Entry> {
        let sections = [Section::Knowledge, Section::Pointers, Section::Rules];
        let entry = |n| {
            let (section, head) = (random.choice(sections).unwrap(), words(random, 12));
            let entry = match random.bool() {
                true => Entry::marked(section, &head, &Mark::revised(&format!("id{n}"), &head)),
                false => Entry::new(section, &head),
            };
            entry.with_body(&words(random, 200))
        };
        (0..8).map(entry).collect()
    }

    #[test]
    fn any_text_stays_in_budget_and_in_its_frame_and_is_recognised_later() {
        for seed in 0..300 {
            let mut random = Rng::with_seed(seed);
            let (entries, budget) = (entries(&mut random), Budget::bytes(random.usize(..4000)));

            let fitted = fit(&entries.iter().collect::<Vec<_>>(), budget);
            let mut sent: Vec<_> = fitted.iter().flatten().collect();
            let text = render(sent.iter().copied());

            assert!(budget.holds(&text), "seed {seed}");
            assert_eq!(text.matches(FRAME_END).count(), sent.len().min(1), "seed {seed}");
            sent.sort_by_key(|entry| entry.section);
            let marks: Vec<_> = sent.iter().map(|entry| entry.mark()).collect();
            assert_eq!(Mark::all_in(&text), marks, "seed {seed}");
        }
    }

    #[test]
    fn with_room_for_everything_nothing_is_cut() {
        let entries = entries(&mut Rng::with_seed(1));
        let whole = render(&entries);
        let fitted = fit(&entries.iter().collect::<Vec<_>>(), Budget::bytes(whole.len()));
        assert_eq!(render(fitted.iter().flatten()), whole);
    }
}
