//! The `*** Begin Patch` format of Codex, opencode and Hermes.

use super::edit::{Change, Edit, Hunk};

/// `None` for anything that is not plainly such a patch. A line that might be a header to any
/// agent is one here, so that no file goes unseen.
pub(super) fn parse(patch: &str) -> Option<Vec<Change>> {
    let mut changes: Vec<Change> = Vec::new();
    for line in patch.trim().lines() {
        let Some(header) = line.trim().strip_prefix("***") else {
            add_line(&mut changes.last_mut()?.edit, line)?;
            continue;
        };
        let (verb, path) = header.split_once(':').unwrap_or((header, ""));
        let path = path.trim().to_owned();
        let edit = match (verb.trim(), changes.last_mut()) {
            ("Begin Patch" | "End Patch", _) => continue,
            ("End of File", Some(Change { edit: Edit::Patch(hunks), .. })) => {
                hunks.last_mut()?.at_end = true;
                continue;
            }
            _ if path.is_empty() => return None,
            ("Move to", Some(change)) if change.moved_to.is_none() => {
                change.moved_to = Some(path);
                continue;
            }
            ("Add File", _) => Edit::Write(String::new()),
            ("Update File", _) => Edit::Patch(Vec::new()),
            ("Delete File", _) => Edit::Delete,
            _ => return None,
        };
        changes.push(Change { path, edit, moved_to: None });
    }
    (!changes.is_empty()).then_some(changes)
}

fn add_line(edit: &mut Edit, line: &str) -> Option<()> {
    match edit {
        Edit::Write(content) if !line.is_empty() => content.extend([line.strip_prefix('+')?, "\n"]),
        Edit::Patch(hunks) => add_to_hunks(hunks, line)?,
        _ if line.is_empty() => {}
        _ => return None,
    }
    Some(())
}

fn add_to_hunks(hunks: &mut Vec<Hunk>, line: &str) -> Option<()> {
    if let Some(anchor) = line.strip_prefix("@@") {
        let after = Some(anchor.trim_end_matches('@').trim()).filter(|anchor| !anchor.is_empty());
        hunks.push(Hunk { after: after.map(String::from), ..Hunk::default() });
        return Some(());
    }
    if hunks.is_empty() {
        hunks.push(Hunk::default());
    }
    let hunk = hunks.last_mut()?;
    let (sign, text) = if line.is_empty() { (" ", "") } else { line.split_at_checked(1)? };
    if sign != "+" {
        hunk.old.push(text.to_owned());
    }
    if sign != "-" {
        hunk.new.push(text.to_owned());
    }
    matches!(sign, " " | "+" | "-").then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_gives_each_file_its_new_content() {
        let patch = "*** Begin Patch\n*** Add File: new.txt\n+one\n*** Update File: old.txt\n*** Move to: moved.txt\n\
                     @@ b\n-x\n+y\n c\n*** Delete File: gone.txt\n*** End Patch\n";
        let changes = parse(patch).unwrap();
        let results: Vec<_> = changes
            .iter()
            .map(|change| change.edit.applied_to("x\nc\nb\nx\nc\n").unwrap())
            .collect();
        assert_eq!(results, ["one\n", "x\nc\nb\ny\nc\n", ""]);
        assert_eq!(changes[1].moved_to.as_deref(), Some("moved.txt"));
    }

    #[test]
    fn an_indented_header_counts_and_an_unknown_one_is_refused() {
        let indented = parse("*** Update File: a\n+x\n  *** Delete File: b").unwrap();
        assert_eq!(indented[1].path, "b");
        assert_eq!(parse("*** Update File: a\n+x\n*** Rename File: b -> c"), None);
    }
}
