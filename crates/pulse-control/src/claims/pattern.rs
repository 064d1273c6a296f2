//! Whether two globs can name the same file. Glob libraries match a glob against a path only.
//!
//! The wildcards are `*`, `**` and `?`. Brackets are literal, as in `app/[id]/page.tsx`.

pub(super) fn overlap(a: &str, b: &str) -> bool {
    let ignores_case = cfg!(any(target_os = "macos", windows));
    let [a, b] =
        [a, b].map(|glob| if ignores_case { glob.to_lowercase() } else { glob.to_owned() });
    let [a, b] = [&a, &b].map(|glob| glob.split('/').collect::<Vec<_>>());
    intersect(&a, &b, &"**", |a, b| names_overlap(a, b))
}

fn names_overlap(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| name.chars().collect::<Vec<_>>());
    intersect(&a, &b, &'*', |a, b| a == b || *a == '?' || *b == '?')
}

/// Whether some sequence matches both patterns. `any` is the wildcard for a run of any length.
fn intersect<T: PartialEq>(a: &[T], b: &[T], any: &T, fit: impl Fn(&T, &T) -> bool) -> bool {
    // rest_fits[i][j] answers the question for a[i..] and b[j..].
    let mut rest_fits = vec![vec![false; b.len() + 2]; a.len() + 2];
    for i in (0..=a.len()).rev() {
        for j in (0..=b.len()).rev() {
            rest_fits[i][j] = match (a.get(i), b.get(j)) {
                (None, None) => true,
                (x, y) if x == Some(any) || y == Some(any) => {
                    rest_fits[i + 1][j] || rest_fits[i][j + 1]
                }
                (Some(x), Some(y)) => rest_fits[i + 1][j + 1] && fit(x, y),
                _ => false,
            };
        }
    }
    rest_fits[0][0]
}

#[cfg(test)]
mod tests {
    use globset::GlobBuilder;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::overlap;

    #[test]
    fn globs_overlap_when_a_file_could_match_both() {
        assert!(
            overlap("src/**", "**/*.rs")
                && overlap("src/a*", "src/*b")
                && overlap("app/[id].ts", "app/*")
        );
        assert!(
            !overlap("src/*.rs", "src/*.md")
                && !overlap("src/*", "src/a/b")
                && !overlap("**/*.md", "src/a.rs")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_glob_overlaps_the_paths_that_it_matches(
            glob in r"((\*\*|[ab?]?\*?[ab?])/){0,2}[ab?]\*?",
            path in "([ab]{1,2}/){0,2}[ab]{1,2}",
        ) {
            let matcher = GlobBuilder::new(&glob).literal_separator(true).build().unwrap().compile_matcher();
            prop_assert_eq!(overlap(&glob, &path), matcher.is_match(&path));
            prop_assert_eq!(overlap(&path, &glob), matcher.is_match(&path));
        }
    }
}
