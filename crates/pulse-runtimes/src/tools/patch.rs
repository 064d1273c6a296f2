//! The `*** Begin Patch` format of Codex, opencode and Hermes.

use super::FileUse;
use super::edit::{Change, Edit, Hunk};

pub(crate) struct Patch {
    pub changes: Vec<Change>,
    /// False if a line was skipped or no file is named, so `changes` may be incomplete.
    pub is_well_formed: bool,
}

impl Patch {
    pub(crate) fn parse(text: &str) -> Self {
        let mut changes = Vec::new();
        let mut skipped_a_line = false;
        for line in text.trim().lines() {
            // Some runtimes accept an indented header, so it counts here too: no file may be missed.
            let parsed = match line.trim().strip_prefix("***") {
                Some(header) => add_header(&mut changes, header),
                None => changes.last_mut().and_then(|change| add_line(&mut change.edit, line)),
            };
            skipped_a_line |= parsed.is_none();
        }
        Self { is_well_formed: !skipped_a_line && !changes.is_empty(), changes }
    }

    pub(crate) fn into_files(self) -> Vec<FileUse> {
        let files = |Change { path, edit, moved_to }| {
            let moved = moved_to.map(|path| FileUse { path, edit: Some(Edit::Overwrite) });
            [FileUse { path, edit: Some(edit) }].into_iter().chain(moved)
        };
        self.changes.into_iter().flat_map(files).collect()
    }
}

fn add_header(changes: &mut Vec<Change>, header: &str) -> Option<()> {
    let (verb, path) = header.split_once(':').unwrap_or((header, ""));
    let path = path.trim().to_owned();
    let edit = match (verb.trim(), changes.last_mut()) {
        ("Begin Patch" | "End Patch", _) => return Some(()),
        ("End of File", Some(Change { edit: Edit::Patch(hunks), .. })) => {
            hunks.last_mut()?.at_end = true;
            return Some(());
        }
        _ if path.is_empty() => return None,
        ("Move to", Some(change)) if change.moved_to.is_none() => {
            change.moved_to = Some(path);
            return Some(());
        }
        ("Add File", _) => Edit::Write(String::new()),
        ("Update File", _) => Edit::Patch(Vec::new()),
        ("Delete File", _) => Edit::Delete,
        _ => return None,
    };
    changes.push(Change { path, edit, moved_to: None });
    Some(())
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
        let anchor = Some(anchor.trim_end_matches('@').trim()).filter(|anchor| !anchor.is_empty());
        hunks.push(Hunk { anchor: anchor.map(String::from), ..Hunk::default() });
        return Some(());
    }
    if hunks.is_empty() {
        hunks.push(Hunk::default());
    }
    let sign = line.chars().next().unwrap_or(' ');
    let text = line.get(1..).unwrap_or_default().to_owned();
    let hunk = hunks.last_mut().filter(|_| matches!(sign, ' ' | '+' | '-'))?;
    hunk.lines.push((sign, text));
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_gives_each_file_its_new_content() {
        let patch = "*** Begin Patch\n*** Add File: new.txt\n+one\n*** Update File: old.txt\n*** Move to: moved.txt\n\
                     @@ b\n-x\n+y\n c\n*** Delete File: gone.txt\n*** End Patch\n";
        let changes = Patch::parse(patch).changes;
        let results: Vec<_> = changes
            .iter()
            .map(|change| change.edit.applied_to("x\nc\nb\nx\nc\n").unwrap())
            .collect();
        assert_eq!(results, ["one\n", "x\nc\nb\ny\nc\n", ""]);
        assert_eq!(changes[1].moved_to.as_deref(), Some("moved.txt"));
    }

    #[test]
    fn an_indented_header_counts_and_an_unknown_one_is_refused() {
        let indented = Patch::parse("*** Update File: a\n+x\n  *** Delete File: b").changes;
        assert_eq!(indented[1].path, "b");
        assert!(!Patch::parse("*** Update File: a\n+x\n*** Rename File: b -> c").is_well_formed);
    }
}
