//! Adding, editing and removing records.

use std::fs;
use std::path::Path;

use pulse_base::{
    AtPath, Error, Lock, Result, conflict_line, read_text, too_large, write_atomically,
};

use super::{Knowledge, LARGEST_FILE, Record, Status, format};

impl Knowledge<'_> {
    /// Gives `record` an id and a file, and saves it.
    pub fn add(&self, record: Record) -> Result<Record> {
        let (lock, project) = self.project.lock()?;
        project.knowledge().create(&lock, record)
    }

    /// Applies `change` to the record as it is on disk now. Its file keeps its name, comments and
    /// unknown keys. A proposal that is confirmed moves in with the project's records.
    pub fn edit(&self, id: &str, change: impl FnOnce(&mut Record) -> Result<()>) -> Result<Record> {
        let (lock, project) = self.project.lock()?;
        project.knowledge().change(&lock, id, change)
    }

    pub fn remove(&self, id: &str) -> Result<Record> {
        let _lock = self.project.home().lock_files()?;
        let record = self.get(id)?;
        self.delete(&record.file)?;
        // The proposal that an interrupted confirmation left behind would now show again.
        if let Some(leftover) = self.find(&record.id)?.filter(|found| found.proposed) {
            self.delete(&leftover.file)?;
        }
        Ok(record)
    }

    pub(super) fn create(&self, _held: &Lock, mut record: Record) -> Result<Record> {
        record.settle()?;
        record.id = format::new_id();
        let [shared, proposals] = self.folders();
        let file =
            if record.proposed { proposals } else { shared }.join(format::file_name(&record));
        self.save(&file, &format::render(&record)?, &record)
    }

    pub(super) fn change(
        &self,
        _held: &Lock,
        id: &str,
        change: impl FnOnce(&mut Record) -> Result<()>,
    ) -> Result<Record> {
        let before = self.get(id)?;
        let mut record = before.clone();
        change(&mut record)?;
        record.id = before.id;
        record.settle()?;

        let old_text = read_text(&before.file, LARGEST_FILE)?.unwrap_or_default();
        let text = format::rewrite(&old_text, &record, &before.file)?;
        if !(before.proposed && record.status == Status::Confirmed) {
            return self.save(&before.file, &text, &record);
        }
        let [shared, _] = self.folders();
        let saved = self.save(&shared.join(format::file_name(&record)), &text, &record)?;
        self.delete(&before.file)?;
        Ok(saved)
    }

    /// Writes `text` only if it reads back, so that no command leaves an invalid file.
    fn save(&self, file: &Path, text: &str, record: &Record) -> Result<Record> {
        record.repo.iter().try_for_each(|repo| self.project.repo(repo.as_str()).map(drop))?;
        if text.len() > LARGEST_FILE {
            return Err(too_large("the record", LARGEST_FILE));
        }
        if let Some(line) = conflict_line(&record.body) {
            return Err(Error::invalid(
                "body",
                format!("line {line} of the text starts a merge conflict"),
            )
            .hint("resolve it, or put it in a ``` block if it is an example"));
        }
        let saved = self.parse(text, file)?;
        write_atomically(file, text)?;
        self.note_change(file);
        Ok(saved)
    }

    fn delete(&self, file: &Path) -> Result<()> {
        fs::remove_file(file).at("remove", file)?;
        self.note_change(file);
        Ok(())
    }

    /// Readers learn of a change from the time of the top folder, which a subfolder leaves alone.
    fn note_change(&self, file: &Path) {
        let mut folders = self.folders().into_iter();
        if let Some(top) = folders.find(|top| file.starts_with(top) && file.parent() != Some(top)) {
            // Making and deleting a file is the one way to touch a folder on every system.
            let _ = tempfile::NamedTempFile::new_in(top);
        }
    }
}
