//! The curve of each arrow.

use std::collections::BTreeMap;

use super::layout::{HEAD_HEIGHT, Layout, Rect};
use super::{Picture, is_suggested};

const PORT_SPACING: f64 = 16.0;
/// How far an arrow swings out when it leaves and enters on the same side.
pub(super) const SWING: f64 = 60.0;

pub(super) struct Curve {
    /// SVG path data.
    pub path: String,
    pub label_at: Point,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

/// Where an arrow meets a box.
#[derive(Clone, Copy)]
struct Port {
    node: usize,
    on_right: bool,
    /// The y coordinate that the arrow comes from, by which ports are ordered.
    towards: f64,
    /// Equal for the arrows that arrive along one lane, and so share a port.
    strand: usize,
}

pub(super) fn curves(picture: &Picture, layout: &Layout) -> Vec<Curve> {
    let ports: Vec<[Port; 2]> =
        (0..picture.edges.len()).map(|edge| ports_of(picture, layout, edge)).collect();
    let mut sides: BTreeMap<(usize, bool), Vec<Port>> = BTreeMap::new();
    for port in ports.iter().flatten() {
        let side = sides.entry((port.node, port.on_right)).or_default();
        if side.iter().all(|other| other.strand != port.strand) {
            side.push(*port);
        }
    }
    sides.values_mut().for_each(|side| side.sort_by(|a, b| a.towards.total_cmp(&b.towards)));

    let point = |port: &Port| {
        let (rect, side) = (layout.rects[port.node], &sides[&(port.node, port.on_right)]);
        let place = side.iter().position(|other| other.strand == port.strand).unwrap_or(0) as f64;
        let spacing = PORT_SPACING.min((rect.height.min(HEAD_HEIGHT) - 8.0) / side.len() as f64);
        let y = middle(&rect) + (place - (side.len() - 1) as f64 / 2.0) * spacing;
        Point { x: if port.on_right { rect.right() } else { rect.x }, y }
    };
    ports
        .iter()
        .zip(&layout.lanes)
        .map(|(ports, lanes)| curve(ports, ports.each_ref().map(point), lanes))
        .collect()
}

fn ports_of(picture: &Picture, layout: &Layout, edge: usize) -> [Port; 2] {
    let [from, to] = picture.ends(&picture.edges[edge]);
    let (start, end, lanes) = (layout.rects[from], layout.rects[to], &layout.lanes[edge]);
    let (rightwards, leftwards) = (start.right() < end.x, end.right() < start.x);
    let (first, last) =
        if leftwards { (lanes.last(), lanes.first()) } else { (lanes.first(), lanes.last()) };
    let shared = usize::MAX - usize::from(is_suggested(&picture.edges[edge]));
    let port =
        |node, on_right, next, strand| Port { node, on_right, towards: middle(next), strand };
    [
        port(from, !leftwards, first.unwrap_or(&end), 2 * edge),
        port(to, !rightwards, last.unwrap_or(&start), last.map_or(2 * edge + 1, |_| shared)),
    ]
}

fn curve(ports: &[Port; 2], [start, end]: [Point; 2], lanes: &[Rect]) -> Curve {
    let mut path = format!("M{:.1} {:.1}", start.x, start.y);
    if ports[0].on_right == ports[1].on_right {
        let out = start.x.max(end.x) + SWING;
        path +=
            &format!("C{out:.1} {:.1} {out:.1} {:.1} {:.1} {:.1}", start.y, end.y, end.x, end.y);
        let label_at = Point { x: out - SWING / 4.0, y: f64::midpoint(start.y, end.y) };
        return Curve { path, label_at };
    }
    let mut between: Vec<_> = lanes
        .iter()
        .flat_map(|lane| [lane.x, lane.right()].map(|x| Point { x, y: lane.y }))
        .collect();
    if !ports[0].on_right {
        between.reverse();
    }
    let points = [&[start], &between[..], &[end]].concat();
    for pair in points.windows(2) {
        let (a, b, x) = (pair[0], pair[1], f64::midpoint(pair[0].x, pair[1].x));
        path += &format!("C{x:.1} {:.1} {x:.1} {:.1} {:.1} {:.1}", a.y, b.y, b.x, b.y);
    }
    let (x, y) = (f64::midpoint(start.x, points[1].x), f64::midpoint(start.y, points[1].y));
    Curve { path, label_at: Point { x, y } }
}

/// Arrows meet a repository beside its name, clear of its components.
fn middle(rect: &Rect) -> f64 {
    rect.y + rect.height.min(HEAD_HEIGHT) / 2.0
}
