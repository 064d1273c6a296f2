//! Positions the boxes: from `layout.yaml` where given, and otherwise in layers.

use super::layers::{self, Link, Placement};
use super::{Picture, is_suggested};

pub(super) const WIDTH: f64 = 200.0;
pub(super) const HEAD_HEIGHT: f64 = 56.0;
const PART_HEIGHT: f64 = 28.0;
const PADDING: f64 = 8.0;
/// Wide enough for an arrow's label.
const COLUMN_GAP: f64 = 120.0;
const CROWDED_COLUMN_GAP: f64 = 60.0;
const GAP: f64 = 30.0;
const MAX_LABELLED_EDGES: usize = 14;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

pub(super) struct Layout {
    /// One for each node. A component lies inside its repository, unless it has been placed.
    pub rects: Vec<Rect>,
    /// For each edge, the lanes that it passes through, from left to right.
    pub lanes: Vec<Vec<Rect>>,
}

impl Layout {
    pub(super) fn of(picture: &Picture) -> Self {
        let sized =
            |index| Rect { width: WIDTH, height: height_of(picture, index), ..Rect::default() };
        let mut layout = Self {
            rects: (0..picture.nodes.len()).map(sized).collect(),
            lanes: vec![Vec::new(); picture.edges.len()],
        };
        let repos_of = |edge| picture.ends(edge).map(|end| picture.repo_index(end));
        let between_repos = picture.edges.iter().map(repos_of).filter(|[from, to]| from != to);
        let is_linked = |repo: &usize| between_repos.clone().any(|ends| ends.contains(repo));
        let (linked, lone): (Vec<_>, Vec<_>) = picture.repos().partition(is_linked);

        layout.arrange_in_layers(picture, &linked);
        layout.arrange_in_rows(&lone, &linked);
        layout.apply_positions(picture);
        for repo in picture.repos() {
            let Rect { x, y, .. } = layout.rects[repo];
            for (part, row) in enclosed(picture, repo).zip(0..) {
                let y = y + HEAD_HEIGHT + f64::from(row) * (PART_HEIGHT + PADDING);
                layout.rects[part] =
                    Rect { x: x + PADDING, y, width: WIDTH - 2.0 * PADDING, height: PART_HEIGHT };
            }
        }
        layout
    }

    /// The bounding box of everything.
    pub(super) fn bounds(&self) -> Rect {
        Rect::around(self.rects.iter().chain(self.lanes.iter().flatten()))
    }

    fn arrange_in_layers(&mut self, picture: &Picture, repos: &[usize]) {
        let link = |(index, edge)| {
            let ends = picture.ends(edge);
            let [from, to] = ends.map(|end| repos.binary_search(&picture.repo_index(end)).ok());
            let bundle = 2 * ends[1] + usize::from(is_suggested(edge));
            let link = Link { from: from?, to: to?, bundle };
            (from != to).then_some((index, link))
        };
        let (edges, links): (Vec<usize>, Vec<Link>) =
            picture.edges.iter().enumerate().filter_map(link).unzip();
        let heights: Vec<_> = repos.iter().map(|&repo| self.rects[repo].height).collect();
        let layers = layers::arrange(&heights, &links);

        let tops = layers.boxes.iter().zip(&heights).map(|(spot, height)| spot.y - height / 2.0);
        let top = tops.fold(f64::INFINITY, f64::min);
        let gap = if is_crowded(picture) { CROWDED_COLUMN_GAP } else { COLUMN_GAP };
        let rect = |spot: &Placement, height: f64| {
            let x = spot.column as f64 * (WIDTH + gap);
            Rect { x, y: (spot.y - height / 2.0 - top).round(), width: WIDTH, height }
        };
        for ((&repo, spot), &height) in repos.iter().zip(&layers.boxes).zip(&heights) {
            self.rects[repo] = rect(spot, height);
        }
        for (edge, lanes) in edges.into_iter().zip(layers.lanes) {
            self.lanes[edge] = lanes.iter().map(|spot| rect(spot, 0.0)).collect();
        }
    }

    /// Repositories with no relationship go in a grid below the others.
    fn arrange_in_rows(&mut self, lone: &[usize], linked: &[usize]) {
        let above = Rect::around(
            linked.iter().map(|&repo| &self.rects[repo]).chain(self.lanes.iter().flatten()),
        );
        let square = (lone.len() as f64 / 2.0).sqrt().ceil().max(3.0);
        let per_row = square.max(above.width / (WIDTH + GAP)) as usize;
        let mut y = if linked.is_empty() { 0.0 } else { above.bottom() + 2.0 * GAP };
        for row in lone.chunks(per_row) {
            for (&repo, column) in row.iter().zip(0..) {
                self.rects[repo] =
                    Rect { x: f64::from(column) * (WIDTH + GAP), y, ..self.rects[repo] };
            }
            y = Rect::around(row.iter().map(|&repo| &self.rects[repo])).bottom() + GAP;
        }
    }

    /// Moves the placed nodes, and then moves down any other box that they landed on.
    fn apply_positions(&mut self, picture: &Picture) {
        let mut settled = Vec::new();
        let mut has_moved = vec![false; self.rects.len()];
        for (index, shape) in picture.nodes.iter().enumerate() {
            if let Some(position) = shape.position {
                self.rects[index] = Rect { x: position.x, y: position.y, ..self.rects[index] };
                settled.push(self.rects[index]);
                has_moved[index] = true;
            }
        }
        let mut automatic: Vec<_> = picture.repos().filter(|&repo| !has_moved[repo]).collect();
        automatic.sort_by(|&a, &b| self.rects[a].y.total_cmp(&self.rects[b].y));
        for repo in automatic {
            let rect = &mut self.rects[repo];
            while let Some(obstacle) = settled.iter().find(|other| other.touches(rect)) {
                rect.y = obstacle.bottom() + GAP;
                has_moved[repo] = true;
            }
            settled.push(*rect);
        }
        for (edge, lanes) in picture.edges.iter().zip(&mut self.lanes) {
            let has_moved = |end: usize| has_moved[end] || has_moved[picture.repo_index(end)];
            if picture.ends(edge).into_iter().any(has_moved) {
                lanes.clear();
            }
        }
    }
}

/// A crowded picture labels only the arrows of the selection, and so has its columns closer.
pub(super) fn is_crowded(picture: &Picture) -> bool {
    picture.edges.len() > MAX_LABELLED_EDGES
}

/// The components that are drawn inside the node at `index`.
fn enclosed(picture: &Picture, index: usize) -> impl Iterator<Item = usize> {
    picture.parts_of(index).filter(|&part| picture.nodes[part].position.is_none())
}

fn height_of(picture: &Picture, index: usize) -> f64 {
    HEAD_HEIGHT + enclosed(picture, index).count() as f64 * (PART_HEIGHT + PADDING)
}

impl Rect {
    pub(super) fn right(&self) -> f64 {
        self.x + self.width
    }

    pub(super) fn bottom(&self) -> f64 {
        self.y + self.height
    }

    fn touches(&self, other: &Self) -> bool {
        self.x < other.right()
            && other.x < self.right()
            && self.y < other.bottom() + PADDING
            && other.y < self.bottom() + PADDING
    }

    fn around<'a>(rects: impl Iterator<Item = &'a Self>) -> Self {
        let join = |a: Self, b: Self| {
            let (x, y) = (a.x.min(b.x), a.y.min(b.y));
            let (right, bottom) = (a.right().max(b.right()), a.bottom().max(b.bottom()));
            Self { x, y, width: right - x, height: bottom - y }
        };
        rects.copied().reduce(join).unwrap_or_default()
    }
}
