//! The cells of a Jupyter notebook as a script, without their outputs.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    /// One string, or a list with one for each line.
    #[serde(borrow)]
    source: &'a RawValue,
}

pub struct Notebook {
    /// Each line is on the line that holds it in the file, if the file has one line for each, as
    /// Jupyter writes it. Prose becomes comments.
    pub script: String,
    /// A file name in the script's language.
    pub script_name: String,
}

impl Notebook {
    /// `None` if `json` is not a notebook of format 4.
    pub fn parse(json: &str) -> Option<Self> {
        let File { cells, metadata } = serde_json::from_str(json).ok()?;
        let line_ends: Vec<_> = memchr::memchr_iter(b'\n', json.as_bytes()).collect();
        let mut lines = Vec::new();
        for Cell { cell_type, source } in cells {
            let comment = if cell_type == "code" { "" } else { "# " };
            let pieces: Vec<&RawValue> = serde_json::from_str(source.get()).unwrap_or(vec![source]);
            for piece in pieces {
                let offset = piece.get().as_ptr().addr() - json.as_ptr().addr();
                let row = line_ends.partition_point(|&end| end < offset);
                lines.resize(row.max(lines.len()), String::new());
                let text: String = serde_json::from_str(piece.get()).ok()?;
                lines.extend(text.lines().map(|line| format!("{comment}{line}")));
            }
        }
        let ending = metadata["language_info"]["file_extension"].as_str().unwrap_or(".py");
        Some(Self { script: lines.join("\n"), script_name: format!("notebook{ending}") })
    }
}
