//! `layout.yaml`: where people have placed repositories and components in the picture.

use std::collections::BTreeMap;

use pulse_base::{Error, Result, lenient, yaml};
use serde::{Deserialize, Serialize};

use super::version::{self, Version};
use super::{Node, Project};

pub(super) const FILE_NAME: &str = "layout.yaml";

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub x: f64,
    pub y: f64,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Layout {
    version: Version,
    #[serde(deserialize_with = "lenient::or_default")]
    positions: BTreeMap<Node, Position>,
}

impl Position {
    fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }
}

impl Project {
    /// The nodes that have been placed. The rest are laid out automatically.
    pub fn layout(&self) -> Result<BTreeMap<Node, Position>> {
        let layout =
            version::read(&self.directory.join(FILE_NAME), |layout: &Layout| layout.version)?;
        let mut positions = layout.unwrap_or_default().positions;
        positions.retain(|_, position| position.is_finite());
        Ok(positions)
    }

    pub fn place(&self, node: &Node, position: Position) -> Result<()> {
        if !position.is_finite() {
            return Err(Error::invalid("position", "a position is two ordinary numbers")
                .hint("as in `pulse graph place repo:web 120 80`"));
        }
        let (_lock, project) = self.lock()?;
        project.check_node(node)?;
        project.layout()?;
        yaml::update(&project.directory.join(FILE_NAME), |layout: &mut Layout| {
            layout.positions.insert(node.clone(), position);
            Ok(())
        })
    }
}
