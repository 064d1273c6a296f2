//! The files that a prompt names, in prose or in a stack trace.

use super::Frame;

const MAX_MENTIONS: usize = 48;

impl Frame {
    /// How many trailing path components it shares with `path`. Zero if only the file names match
    /// and the folders differ, since that is another file of the same name.
    pub fn shared_components(&self, path: &str) -> usize {
        let pairs = || self.path.rsplit('/').zip(path.rsplit('/'));
        let shared = pairs().take_while(|(own, other)| own.eq_ignore_ascii_case(other)).count();
        if shared == pairs().count() || shared > 1 { shared } else { 0 }
    }
}

/// Each file that `lines` name, once, with its line number if one follows the name.
pub fn file_mentions<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Frame> {
    let mut found: Vec<Frame> = Vec::new();
    for line in lines {
        let is_path_letter =
            |letter: char| letter.is_alphanumeric() || "/\\._-+@$".contains(letter);
        for token in line.split(|letter| !is_path_letter(letter)) {
            let path = token.trim_end_matches('.').trim_start_matches('@');
            if found.len() < MAX_MENTIONS && has_extension(path) {
                let end = path.as_ptr().addr() - line.as_ptr().addr() + path.len();
                let mention =
                    Frame { path: normalize(path), line: line_number(&line[end..]), symbol: None };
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
        && crate::Language::of(path).is_some()
}

fn normalize(path: &str) -> String {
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
        file_mentions(text.lines())
            .into_iter()
            .map(|mention| (mention.path, mention.line))
            .collect()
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
    fn the_same_name_in_another_folder_does_not_match() {
        let mention = Frame { path: "usr/lib/json/decoder.py".into(), line: None, symbol: None };
        assert_eq!(mention.shared_components("shop/decoder.py"), 0);
        assert_eq!(mention.shared_components("src/json/decoder.py"), 2);
    }
}
