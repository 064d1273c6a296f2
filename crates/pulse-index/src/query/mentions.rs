//! The files that a prompt names, in its own words or in a stack trace.

const MOST_MENTIONS: usize = 48;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Mention {
    /// With `/`. It may be absolute, from another machine, or a bare name.
    pub(crate) path: String,
    pub(crate) line: Option<u32>,
}

impl Mention {
    /// How many names, counted from the end, it shares with `path`. None if they part ways while
    /// both go on, since that is another file of the same name.
    pub(crate) fn agreement(&self, path: &str) -> usize {
        let pairs = || self.path.rsplit('/').zip(path.rsplit('/'));
        let shared = pairs().take_while(|(said, real)| said.eq_ignore_ascii_case(real)).count();
        if shared == pairs().count() || shared > 1 { shared } else { 0 }
    }
}

pub(super) fn mentions<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Mention> {
    let mut found: Vec<Mention> = Vec::new();
    for line in lines {
        let is_path_letter =
            |letter: char| letter.is_alphanumeric() || "/\\._-+@$".contains(letter);
        for token in line.split(|letter| !is_path_letter(letter)) {
            let path = token.trim_end_matches('.').trim_start_matches('@');
            if found.len() < MOST_MENTIONS && has_extension(path) {
                let end = path.as_ptr().addr() - line.as_ptr().addr() + path.len();
                let mention = Mention { path: normal(path), line: line_number(&line[end..]) };
                found.retain(|earlier| earlier.path != mention.path || mention.line.is_none());
                if !found.iter().any(|earlier| earlier.path == mention.path) {
                    found.push(mention);
                }
            }
        }
    }
    found
}

fn has_extension(path: &str) -> bool {
    path.len() < 512
        && path.rsplit_once('.').is_some_and(|(stem, extension)| {
            !stem.is_empty() && extension.len() <= 6 && extension.starts_with(char::is_alphabetic)
        })
        && pulse_syntax::Language::of(path).is_some()
}

fn normal(path: &str) -> String {
    let names = path.split(['/', '\\']).filter(|name| !matches!(*name, "" | "." | ".."));
    names.collect::<Vec<_>>().join("/")
}

/// Reads `:12`, `(12,3)`, `#L12` and `", line 12`.
fn line_number(after: &str) -> Option<u32> {
    let openings = [":line ", ":", "(", "#L", "\", line ", " line "];
    let digits = openings.iter().find_map(|opening| after.strip_prefix(opening))?;
    digits.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<(String, Option<u32>)> {
        mentions(text.lines()).into_iter().map(|mention| (mention.path, mention.line)).collect()
    }

    #[test]
    fn frames_of_each_language_give_a_path_and_a_line() {
        for (frame, path) in [
            (r#"  File "/srv/app/cart.py", line 12, in total"#, "srv/app/cart.py"),
            ("    at total (./src/cart.ts:12:5)", "src/cart.ts"),
            ("\tat shop.Cart.total(Cart.java:12)", "Cart.java"),
            (r"src\Cart.cs(12,3): error CS1002", "src/Cart.cs"),
            ("panicked at src/cart.rs:12:9:", "src/cart.rs"),
        ] {
            assert_eq!(read(frame), [(path.to_owned(), Some(12))], "{frame}");
        }
    }

    #[test]
    fn prose_names_only_real_file_names() {
        assert_eq!(
            read("See cart.py. Version 1.2 calls self.total, e.g. twice"),
            [("cart.py".into(), None)]
        );
    }

    #[test]
    fn a_namesake_in_another_folder_is_not_meant() {
        let mention = Mention { path: "usr/lib/json/decoder.py".into(), line: None };
        assert_eq!(mention.agreement("shop/decoder.py"), 0);
        assert_eq!(mention.agreement("src/json/decoder.py"), 2);
    }
}
