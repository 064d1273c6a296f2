//! Manifests that are lists of lines or scripts. In a script, only the usual idioms are recognised.

use regex::Regex;

use super::ManifestBuilder;

pub(crate) fn requirements(builder: &mut ManifestBuilder) -> Result<(), String> {
    for (name, folder) in builder.text.lines().filter_map(requirement) {
        builder.depends_on(name, folder);
    }
    Ok(())
}

/// The name in one of pip's requirements, and its folder if it has one.
pub(super) fn requirement(line: &str) -> Option<(&str, Option<&str>)> {
    let line = line.trim();
    let line = line.strip_prefix("-e ").or(line.strip_prefix("--editable ")).unwrap_or(line).trim();
    if line.starts_with(['#', '-']) {
        return None;
    }
    let first_word = line.split_whitespace().next()?;
    if first_word.starts_with(['.', '/']) {
        return Some((folder_name(first_word)?, Some(first_word)));
    }
    let named = match first_word.split_once("#egg=") {
        Some((_, egg)) => egg,
        None if first_word.contains("://") && !first_word.contains("@h") => {
            return Some((folder_name(first_word.split(".git").next()?)?, None));
        }
        None => first_word,
    };
    let name =
        named.split(|c: char| !(c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))).next()?;
    (!name.is_empty()).then_some((name, None))
}

fn folder_name(path: &str) -> Option<&str> {
    path.trim_end_matches('/').rsplit('/').next().filter(|name| !name.starts_with('.'))
}

pub(crate) fn setup_py(builder: &mut ManifestBuilder) -> Result<(), String> {
    let text = without_comments(builder.text, "#");
    builder.publishes(first(&text, r#"\bname\s*=\s*["']([^"']+)"#));
    builder.describes(first(&text, r#"\bdescription\s*=\s*["']([^"']+)"#));
    let lists =
        pattern(r#"(?:install_requires|tests_require)\s*=\s*\[((?:"[^"]*"|'[^']*'|[^\]])*)"#);
    let quoted = pattern(r#""([^"]*)"|'([^']*)'"#);
    for (_, [list]) in lists.captures_iter(&text).map(|found| found.extract()) {
        for (name, folder) in
            quoted.captures_iter(list).filter_map(|found| requirement(found.extract::<1>().1[0]))
        {
            builder.depends_on(name, folder);
        }
    }
    Ok(())
}

pub(crate) fn go(builder: &mut ManifestBuilder) -> Result<(), String> {
    let mut block = None;
    for line in builder.text.lines() {
        let code = line.split("//").next().unwrap_or_default();
        let words =
            block.into_iter().chain(code.split_whitespace().map(|word| word.trim_matches('"')));
        match words.collect::<Vec<_>>().as_slice() {
            [directive, "("] => block = Some(*directive),
            [_, ")"] => block = None,
            ["module", name] => builder.publishes(Some(name)),
            ["require", name, _] | ["replace", .., "=>", name, _] => builder.depends_on(name, None),
            ["replace", .., "=>", folder] => {
                builder.depends_on(folder_name(folder).unwrap_or(folder), Some(folder))
            }
            _ => {}
        }
    }
    Ok(())
}

pub(crate) fn gradle(builder: &mut ManifestBuilder) -> Result<(), String> {
    let text = without_comments(builder.text, "//");
    let coordinates = pattern(
        r#"["']([\w.-]+):([A-Za-z][\w.-]*)[:"']|group\s*[:=]\s*["']([\w.-]+)["']\s*,\s*name\s*[:=]\s*["']([\w.-]+)"#,
    );
    for (_, [group, artifact]) in coordinates.captures_iter(&text).map(|found| found.extract()) {
        builder.depends_on(&format!("{group}:{artifact}"), None);
    }
    let modules = pattern(r#"\bproject\(\s*(?:path\s*[:=]\s*)?["'](:[\w:.-]+)"#);
    modules.captures_iter(&text).for_each(|found| builder.depends_on(&found[1], None));
    builder.describes(first(&text, r#"(?m)^description\s*=?\s*["']([^"']+)"#));
    Ok(())
}

pub(crate) fn bundler(builder: &mut ManifestBuilder) -> Result<(), String> {
    let text = without_comments(builder.text, "#");
    builder.publishes(first(&text, r#"\.name\s*=\s*["']([^"']+)"#));
    builder.describes(first(&text, r#"\.summary\s*=\s*["']([^"']+)"#));
    with_folders(builder, &text, r#"(?:\bgem|\.add_\w*dependency)[\s(]+["']([^"']+)["']([^\n;]*)"#);
    Ok(())
}

pub(crate) fn mix(builder: &mut ManifestBuilder) -> Result<(), String> {
    let text = without_comments(builder.text, "#");
    builder.publishes(first(&text, r"\bapp:\s*:(\w+)"));
    with_folders(builder, &text, r#"\{\s*:(\w+)\s*,(\s*(?:"|\w+:)[^}]*)"#);
    Ok(())
}

/// `declaration` captures a name, and then options among which `path:` may be.
fn with_folders(builder: &mut ManifestBuilder, text: &str, declaration: &str) {
    let folder = pattern(r#"\bpath(?::|\s*=>)\s*["']([^"']+)"#);
    for (_, [name, options]) in
        pattern(declaration).captures_iter(text).map(|found| found.extract())
    {
        builder.depends_on(name, folder.captures(options).map(|found| found.extract::<1>().1[0]));
    }
}

fn first<'t>(text: &'t str, capture: &str) -> Option<&'t str> {
    Some(pattern(capture).captures(text)?.get(1)?.as_str())
}

fn without_comments(text: &str, marker: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(marker)).collect()
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
