//! The picture as one offline page. All of it is drawn here, where text is escaped; the script
//! only shows, hides and pans.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use pulse_store::Relationship;

use super::curves::{Curve, SWING, curves};
use super::layout::{Layout, Rect, is_crowded};
use super::{Note, Picture, is_suggested};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

const MARGIN: f64 = 40.0;
/// A small picture is not blown up to fill the window.
const MIN_VIEW_WIDTH: f64 = 900.0;

impl Picture {
    pub fn to_html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                    title { (self.name) " · Pulse" }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    main { (self.diagram()) (legend()) }
                    aside {
                        (self.overview())
                        @for index in 0..self.nodes.len() { (self.node_details(index)) }
                        @for (index, edge) in self.edges.iter().enumerate() {
                            section id={ "about-e" (index) } hidden { p.kind { "Relationship" } (self.relationship(edge)) }
                        }
                    }
                    script type="module" { (PreEscaped(SCRIPT)) }
                }
            }
        };
        page.into_string()
    }

    fn diagram(&self) -> Markup {
        let layout = Layout::of(self);
        let curves = curves(self, &layout);
        let bounds = layout.bounds();
        let width = (bounds.width + SWING + 2.0 * MARGIN).max(MIN_VIEW_WIDTH);
        let left = bounds.x + (bounds.width + SWING / 2.0 - width) / 2.0;
        let view = format!("{left} {} {width} {}", bounds.y - MARGIN, bounds.height + 3.0 * MARGIN);
        html! {
            svg viewBox=(view) .crowded[is_crowded(self)] aria-label="Repositories and their relationships" {
                defs {
                    marker id="arrow" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="9" markerHeight="9"
                        markerUnits="userSpaceOnUse" orient="auto" { path d="M0 1L10 5L0 9z" fill="context-stroke" {} }
                }
                @for (index, rect) in layout.rects.iter().enumerate() { (self.node(index, rect)) }
                @for (index, curve) in curves.iter().enumerate() { (self.edge(index, curve)) }
            }
        }
    }

    fn node(&self, index: usize, rect: &Rect) -> Markup {
        let shape = &self.nodes[index];
        let is_enclosed = !shape.is_repo() && shape.position.is_none();
        let subtitle = match shape.is_repo() {
            true => shape.purpose.clone(),
            false => (!is_enclosed).then(|| format!("part of {}", shape.repo)),
        };
        let name_y = match subtitle {
            _ if is_enclosed => 18,
            Some(_) => 24,
            None => 33,
        };
        html! {
            g.node.component[!shape.is_repo()] data-id={ "n" (index) } data-node=(shape.id) data-within={ "n" (self.repo_index(index)) }
                transform={ "translate(" (rect.x) " " (rect.y) ")" } tabindex="0" role="button" {
                title { (shape.name) }
                rect width=(rect.width) height=(rect.height) rx="8" {}
                text.name x="12" y=(name_y) { (fitted(&shape.name, 20)) }
                @if let Some(subtitle) = subtitle { text.purpose x="12" y="43" { (fitted(&subtitle, 27)) } }
            }
        }
    }

    fn edge(&self, index: usize, curve: &Curve) -> Markup {
        let edge = &self.edges[index];
        let [from, to] = self.ends(edge);
        html! {
            g.edge.suggested[is_suggested(edge)] data-id={ "e" (index) } data-from={ "n" (from) } data-to={ "n" (to) } {
                path.reach d=(curve.path) {}
                path.line d=(curve.path) marker-end="url(#arrow)" {}
                text x=(curve.label_at.x) y=(curve.label_at.y + 4.0) { (fitted(&edge.kind, 18)) }
            }
        }
    }

    fn overview(&self) -> Markup {
        let (repos, suggested) =
            (self.repos().count(), self.edges.iter().filter(|edge| is_suggested(edge)).count());
        let counts = [
            ("Repositories", repos),
            ("Components", self.nodes.len() - repos),
            ("Confirmed relationships", self.edges.len() - suggested),
            ("Suggested relationships", suggested),
        ];
        html! {
            section id="about-project" {
                p.kind { "Project" }
                h1 { (self.name) }
                dl { @for (label, count) in counts { dt { (label) } dd { (count) } } }
                p.muted { "Click a box or an arrow for its purpose, evidence and knowledge. Drag to pan, scroll to zoom." }
                (knowledge(&self.knowledge))
            }
        }
    }

    fn node_details(&self, index: usize) -> Markup {
        let shape = &self.nodes[index];
        let is_near = |edge: &&Relationship| {
            self.ends(edge).iter().any(|&end| end == index || self.repo_index(end) == index)
        };
        let edges: Vec<_> = self.edges.iter().filter(is_near).collect();
        html! {
            section id={ "about-n" (index) } hidden {
                p.kind { @if shape.is_repo() { "Repository" } @else { "Component of " (shape.repo) } }
                h1 { (shape.name) }
                @if let Some(purpose) = &shape.purpose { p { (purpose) } }
                @if let Some(owner) = &shape.owner { p.muted { "Owned by " (owner) } }
                @if !shape.tags.is_empty() { p { @for tag in &shape.tags { span.tag { (tag) } } } }
                @if !edges.is_empty() { h2 { "Relationships" } }
                @for edge in edges { (self.relationship(edge)) }
                (knowledge(&shape.knowledge))
            }
        }
    }

    fn relationship(&self, edge: &Relationship) -> Markup {
        let [from, to] = self.ends(edge).map(
            |end| html! { button type="button" data-id={ "n" (end) } { (self.nodes[end].name) } },
        );
        html! {
            article {
                p { (from) " " (edge.kind) " " (to) " " @if is_suggested(edge) { span.tag.caution { "suggested" } } }
                @if let Some(description) = &edge.description { p.muted { (description) } }
                @for place in &edge.evidence {
                    code { (place.repo) ":" (place.path) ":" (place.line) @if let Some(symbol) = &place.symbol { " " (symbol) } }
                }
            }
        }
    }
}

fn knowledge(notes: &[Note]) -> Markup {
    html! {
        @if !notes.is_empty() { h2 { "Knowledge" } }
        @for note in notes {
            details open[notes.len() <= 3] {
                summary { span.tag { (note.kind) } (note.title) }
                @if let Some(caveat) = &note.caveat { p.caution { (caveat) } }
                p.body { (note.body.trim()) }
            }
        }
    }
}

fn legend() -> Markup {
    html! { p.legend { span { i {} "confirmed" } span { i.dashed {} "suggested" } } }
}

/// SVG text does not clip itself. East Asian characters and emoji take two columns.
fn fitted(text: &str, columns: usize) -> String {
    let width = |c: char| if c >= '\u{2e80}' { 2 } else { 1 };
    if text.chars().map(width).sum::<usize>() <= columns {
        return text.to_owned();
    }
    let mut used = 0;
    let kept = text.chars().take_while(|&c| {
        used += width(c);
        used < columns
    });
    kept.chain(['…']).collect()
}
