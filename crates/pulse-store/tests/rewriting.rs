//! Rewriting a file that people edit changes what was asked, and nothing else.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use pulse_base::yaml;
use pulse_store::{Manifest, Repo};

const FILE: &str = "project.yaml";

const BY_HAND: &str = "\
# The shop.
id: shop
future: {kept: true} # from a newer release

repos:
  # The storefront.
  - name: web
    purpose: 'Sells things' # quoted
    owner: team-a
  # The backend.
  - name: api
    tags: [orders, billing]

# Tuning.
settings:
  contextTokens: 800 # measured
";

fn edited(text: &str, change: impl FnOnce(&mut Manifest)) -> String {
    let mut manifest: Manifest = yaml::parse(text, Path::new(FILE)).unwrap();
    change(&mut manifest);
    yaml::rewrite(text, &manifest, Path::new(FILE)).unwrap()
}

fn repo(name: &str) -> Repo {
    Repo::named(name.parse().unwrap())
}

#[test]
fn a_changed_value_leaves_the_rest_byte_for_byte() {
    let text = edited(BY_HAND, |manifest| manifest.repos[1].tags.push("tax".into()));
    assert_eq!(text, BY_HAND.replace("billing]", "billing, tax]"));
}

#[test]
fn a_new_entry_joins_its_list() {
    let tags = vec!["jobs".into()];
    let text = edited(BY_HAND, |manifest| manifest.repos.push(Repo { tags, ..repo("worker") }));
    assert_eq!(
        text,
        BY_HAND.replace("billing]\n", "billing]\n  - name: worker\n    tags:\n      - jobs\n")
    );
}

#[test]
fn removing_an_entry_keeps_the_comments_of_its_neighbours() {
    let text = edited(BY_HAND, |manifest| drop(manifest.repos.remove(0)));
    for kept in ["# The shop.", "# The backend.\n  - name: api", "# Tuning.\nsettings:"] {
        assert!(text.contains(kept), "{kept:?} is not in\n{text}");
    }
    let text = edited(BY_HAND, |manifest| manifest.repos.clear());
    assert!(text.contains("# Tuning.\nsettings:"), "{text}");
}

#[test]
fn windows_line_ends_stay() {
    let text = edited(&BY_HAND.replace('\n', "\r\n"), |manifest| manifest.repos.push(repo("x")));
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
}

#[derive(Debug, Clone)]
enum Edit {
    Add(Option<String>, Vec<String>),
    Remove(usize),
    Describe(usize, Option<String>),
    Tag(usize, Vec<String>),
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let awkward = [
        "no",
        "null",
        "1e3",
        "a: b",
        "# x",
        "- x",
        "'",
        "\"",
        "*a",
        "[x]",
        "a\nb",
        "a\n\n  b\n",
        "é日本",
        "---",
    ];
    let awkward = || prop::sample::select(awkward.to_vec()).prop_map(String::from);
    let text = || prop::option::of(prop_oneof![awkward(), "[ -~\n\t]{1,120}"]);
    let tags = || {
        let tag = awkward().prop_filter("tags are trimmed", |tag| tag.trim() == tag);
        prop::collection::btree_set(tag, 0..4).prop_map(Vec::from_iter).prop_shuffle()
    };
    let edit = prop_oneof![
        (text(), tags()).prop_map(|(purpose, tags)| Edit::Add(purpose, tags)),
        (0..8usize).prop_map(Edit::Remove),
        (0..8usize, text()).prop_map(|(at, purpose)| Edit::Describe(at, purpose)),
        (0..8usize, tags()).prop_map(|(at, tags)| Edit::Tag(at, tags)),
    ];
    prop::collection::vec(edit, 1..8)
}

fn apply(edit: Edit, step: usize, repos: &mut Vec<Repo>) {
    let count = repos.len();
    match edit {
        Edit::Add(purpose, tags) => repos.push(Repo { purpose, tags, ..repo(&format!("r{step}")) }),
        _ if count == 0 => {}
        Edit::Remove(at) => drop(repos.remove(at % count)),
        Edit::Describe(at, purpose) => repos[at % count].purpose = purpose,
        Edit::Tag(at, tags) => repos[at % count].tags = tags,
    }
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_edits_read_back_and_keep_what_people_wrote(
        edits in edits(),
        layout in prop::sample::select(vec![
            BY_HAND.to_owned(),
            BY_HAND.replace("\n  - ", "\n- ").replace("\n    ", "\n  "),
            BY_HAND.replace("\n  ", "\n    "),
            "# The shop.\nfuture: {kept: true}\nrepos: [{name: web}]\n# Tuning.\n".to_owned(),
            "# The shop.\nfuture: {kept: true}\nrepos:\n# Tuning.\nid: shop".to_owned(),
        ]),
    ) {
        let mut text = layout;
        let mut expected = yaml::parse::<Manifest>(&text, Path::new(FILE)).unwrap().repos;
        for (step, edit) in edits.into_iter().enumerate() {
            apply(edit, step, &mut expected);
            text = edited(&text, |manifest| manifest.repos.clone_from(&expected));
            prop_assert_eq!(&yaml::parse::<Manifest>(&text, Path::new(FILE)).unwrap().repos, &expected);
        }
        for kept in ["# The shop.", "future: {kept: true}", "# Tuning."] {
            prop_assert!(text.contains(kept), "{:?} is not in\n{}", kept, text);
        }
    }
}
