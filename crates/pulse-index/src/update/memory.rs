//! An index that never touches the disk.

use std::sync::Mutex;

use pulse_base::{Explain, Result};
use tantivy::SegmentReader;
use tantivy::directory::OwnedBytes;

use super::segments::{Segments, WRITING};
use super::table::{Checkout, Repo, Table};
use crate::storage::catalog::Catalog;
use crate::storage::generation::open_segments;
use crate::storage::schema;
use crate::{Document, Note};

pub(crate) fn build_in_memory(
    documents: &[Document],
    notes: &[&Note],
) -> Result<(Catalog, Vec<SegmentReader>)> {
    let index = schema::builder().create_in_ram().cannot(WRITING)?;
    let mut table = Table::default();
    let versions = Mutex::new(&mut table.versions);
    let mut segments = Segments::new(&index, &versions, usize::MAX);

    let mut repos: Vec<Repo> = Vec::new();
    for Document { repo, path, text } in documents {
        let slot = segments.add_file(repo, path.as_str(), text.as_bytes())?;
        match repos.iter_mut().find(|known| known.name == *repo) {
            Some(known) => known.checkouts[0].slots.push(slot),
            None => {
                let checkout = Checkout { slots: vec![slot], ..Checkout::default() };
                repos.push(Repo { name: repo.clone(), checkouts: vec![checkout] });
            }
        }
    }
    let notes = notes.iter().map(|note| segments.add_note(note)).collect::<Result<_>>()?;
    let segments = open_segments(&index, segments.finish()?)?;
    table.replace(repos, notes);
    let bytes = table.encode()?;
    let name = Catalog::file_name(&bytes);
    Ok((Catalog::decode(OwnedBytes::new(bytes), name)?, segments))
}
