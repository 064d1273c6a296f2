//! The manual's links.

use std::fs;
use std::path::{Path, PathBuf};

use harness::workspace;
use regex::Regex;

fn collect_pages(folder: &Path, pages: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            collect_pages(&path, pages);
        } else if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
}

/// The anchor that GitHub gives to a heading line.
fn anchor_of(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    title.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').collect()
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
    if anchor.is_empty() {
        return target.exists();
    }
    let text = fs::read_to_string(target).unwrap_or_default();
    text.lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor)
}

#[test]
fn every_relative_link_leads_to_a_file_and_heading_that_exist() {
    let mut pages = vec![workspace().join("README.md"), workspace().join("CONTRIBUTING.md")];
    collect_pages(&workspace().join("docs"), &mut pages);

    // A target with a colon is a URL.
    let relative_link = Regex::new(r"\]\(([^):\s]+)\)").unwrap();
    let mut checked = 0;
    let mut broken = Vec::new();
    for page in &pages {
        let text = fs::read_to_string(page).unwrap();
        for link in relative_link.captures_iter(&text) {
            checked += 1;
            if !resolves(page, &link[1]) {
                broken.push(format!("{}: {}", page.display(), &link[1]));
            }
        }
    }
    assert!(checked > pages.len(), "found only {checked} links");
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}
