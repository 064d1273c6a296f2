//! Makes new segments and a new catalog visible together.

use std::fs;
use std::path::{Path, PathBuf};

use pulse_base::{Explain, Result};
use tantivy::indexer::{IndexWriterOptions, NoMergePolicy};
use tantivy::{IndexWriter, SegmentMeta, Term};

use super::compact::{Occasion, merge, merges};
use super::fail_point;
use super::segments::WRITING;
use crate::storage::catalog::{Catalog, Slot};
use crate::storage::directory::SharedDirectory;
use crate::storage::generation::Generation;
use crate::storage::{Layout, schema};

const COMPACTING: &str = "compact the index";

/// The tantivy index that an update writes to.
pub(super) struct Destination {
    pub(super) index: tantivy::Index,
    folder: PathBuf,
    /// `None` in a new folder, which readers do not know yet.
    catalog_name: Option<String>,
}

pub(super) struct Changes {
    pub(super) added: Vec<SegmentMeta>,
    pub(super) deleted: Vec<Slot>,
    pub(super) catalog: Vec<u8>,
}

impl Destination {
    pub(super) fn after(generation: Generation, folder: PathBuf) -> Self {
        let Generation { mut index, catalog, .. } = generation;
        index.set_tokenizers(schema::tokenizers());
        Self { index, folder, catalog_name: Some(catalog.name) }
    }

    pub(super) fn create(layout: &Layout) -> Result<Self> {
        let folder = layout.create_folder()?;
        let directory = SharedDirectory::open(&folder).cannot(WRITING)?;
        let index = schema::builder().open_or_create(directory).cannot(WRITING)?;
        Ok(Self { index, folder, catalog_name: None })
    }

    pub(super) fn commit(
        &self,
        changes: Changes,
        layout: &Layout,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let name = Catalog::file_name(&changes.catalog);
        if self.catalog_name.as_ref() == Some(&name) {
            return Ok(());
        }
        fail_point("index::segments")?;
        pulse_base::write_private(self.folder.join(&name), &changes.catalog)?;
        fail_point("index::catalog")?;
        let mut writer = self.writer().cannot(WRITING)?;
        apply(&mut writer, changes, &name).cannot(WRITING)?;
        fail_point("index::commit")?;
        let is_fresh = self.catalog_name.is_none();
        if is_fresh {
            layout.make_current(&self.folder)?;
        }
        fail_point("index::current")?;

        // The generation is visible by now, so what follows can only fail to save space.
        remove_catalogs_but(&name, &self.folder);
        let occasion = if is_fresh { Occasion::FirstBuild } else { Occasion::Update };
        let merged = merges(&self.index, occasion).and_then(|groups| merge(writer, &groups));
        warnings.extend(merged.cannot(COMPACTING).err().map(|error| error.to_string()));
        Ok(())
    }

    pub(super) fn compact_when_idle(&self) -> Result<()> {
        match merges(&self.index, Occasion::Idle).cannot(COMPACTING)?.as_slice() {
            [] => Ok(()),
            groups => self.writer().and_then(|writer| merge(writer, groups)).cannot(COMPACTING),
        }
    }

    /// Deletes a failed update's files, since a full disk is the likely cause.
    pub(super) fn discard_uncommitted(&self) {
        let _ = self.writer();
    }

    fn writer(&self) -> tantivy::Result<IndexWriter> {
        let options = IndexWriterOptions::builder().num_merge_threads(rayon::current_num_threads());
        let writer = self.index.writer_with_options(options.build())?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        // A killed writer may have left a file under the very name that this one will want.
        writer.garbage_collect_files().wait()?;
        Ok(writer)
    }
}

fn apply(writer: &mut IndexWriter, changes: Changes, catalog_name: &str) -> tantivy::Result<()> {
    for slot in changes.deleted.into_iter().flat_map(|slot| [slot, slot | schema::FURTHER_PAGE]) {
        writer.delete_term(Term::from_field_u64(schema::SLOT, slot.into()));
    }
    changes.added.into_iter().try_for_each(|segment| writer.add_segment(segment))?;
    let mut commit = writer.prepare_commit()?;
    commit.set_payload(catalog_name);
    commit.commit().map(drop)
}

fn remove_catalogs_but(current: &str, folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if name.to_string_lossy().starts_with("catalog-") && name != current {
            let _ = fs::remove_file(entry.path());
        }
    }
}
