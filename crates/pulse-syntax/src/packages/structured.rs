//! Manifests in JSON, TOML and XML.

use roxmltree::{Document, Node};
use serde_json::Value;

use super::ManifestBuilder;
use super::textual::requirement;

pub(crate) fn npm(builder: &mut ManifestBuilder) -> Result<(), String> {
    let json: Value = serde_json::from_str(builder.text).map_err(|cause| cause.to_string())?;
    builder.publishes(json["name"].as_str());
    builder.describes(json["description"].as_str());
    // `npm init` writes a script that only fails.
    let script = json["scripts"]["test"].as_str();
    builder.manifest.has_test_script = script.is_some_and(|it| !it.contains("no test specified"));
    let sections = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
    for (name, version) in sections.iter().flat_map(|section| entries(&json[section])) {
        let version = version.as_str().unwrap_or_default();
        let aliased = version.strip_prefix("npm:").map(|real| match real.rfind('@') {
            Some(at) if at > 0 => &real[..at],
            _ => real,
        });
        let folder =
            ["file:", "link:", "portal:"].iter().find_map(|scheme| version.strip_prefix(scheme));
        builder.depends_on(
            aliased.unwrap_or(name),
            folder.or(version.starts_with('.').then_some(version)),
        );
    }
    Ok(())
}

pub(crate) fn composer(builder: &mut ManifestBuilder) -> Result<(), String> {
    let json: Value = serde_json::from_str(builder.text).map_err(|cause| cause.to_string())?;
    builder.publishes(json["name"].as_str());
    builder.describes(json["description"].as_str());
    let required = entries(&json["require"]).chain(entries(&json["require-dev"]));
    // Names without a vendor are PHP itself and its extensions.
    required
        .filter(|(name, _)| name.contains('/'))
        .for_each(|(name, _)| builder.depends_on(name, None));
    Ok(())
}

pub(crate) fn cargo(builder: &mut ManifestBuilder) -> Result<(), String> {
    let toml = toml(builder.text)?;
    builder.publishes(toml["package"]["name"].as_str());
    builder.describes(toml["package"]["description"].as_str());
    let targets = entries(&toml["target"]).map(|(_, target)| target);
    for table in [&toml, &toml["workspace"]].into_iter().chain(targets) {
        let sections = entries(table).filter(|(section, _)| section.ends_with("dependencies"));
        for (name, source) in sections.flat_map(|(_, section)| entries(section)) {
            builder.depends_on(source["package"].as_str().unwrap_or(name), source["path"].as_str());
        }
    }
    Ok(())
}

/// `pyproject.toml`, with Poetry's and uv's tables, and `Pipfile`.
pub(crate) fn python(builder: &mut ManifestBuilder) -> Result<(), String> {
    let toml = toml(builder.text)?;
    let (project, poetry, uv) = (&toml["project"], &toml["tool"]["poetry"], &toml["tool"]["uv"]);
    builder.publishes(project["name"].as_str().or(poetry["name"].as_str()));
    builder.describes(project["description"].as_str().or(poetry["description"].as_str()));

    let groups =
        entries(&project["optional-dependencies"]).chain(entries(&toml["dependency-groups"]));
    let lists =
        [&project["dependencies"], &uv["dev-dependencies"], &toml["build-system"]["requires"]];
    let lists = lists.into_iter().chain(groups.map(|(_, list)| list));
    for line in lists.filter_map(Value::as_array).flatten().filter_map(Value::as_str) {
        if let Some((name, folder)) = requirement(line) {
            builder.depends_on(name, folder.or(uv["sources"][name]["path"].as_str()));
        }
    }

    let groups = entries(&poetry["group"]).map(|(_, group)| &group["dependencies"]);
    let tables = [
        &poetry["dependencies"],
        &poetry["dev-dependencies"],
        &toml["packages"],
        &toml["dev-packages"],
    ];
    for (name, source) in
        tables.into_iter().chain(groups).flat_map(entries).filter(|(name, _)| *name != "python")
    {
        builder.depends_on(name, source["path"].as_str());
    }
    Ok(())
}

pub(crate) fn maven(builder: &mut ManifestBuilder) -> Result<(), String> {
    let document = Document::parse(builder.text).map_err(|cause| cause.to_string())?;
    let project = document.root_element();
    let own_group =
        child_text(project, "groupId").or_else(|| child_text(child(project, "parent")?, "groupId"));
    let coordinates = |node: Node| {
        let group = child_text(node, "groupId")
            .filter(|group| *group != "${project.groupId}")
            .or(own_group);
        Some(format!("{}:{}", group.unwrap_or_default(), child_text(node, "artifactId")?))
    };
    builder.publishes(coordinates(project).as_deref());
    builder.describes(child_text(project, "description"));
    for name in project
        .descendants()
        .filter(|node| node.tag_name().name() == "dependency")
        .filter_map(coordinates)
    {
        builder.depends_on(&name, None);
    }
    Ok(())
}

pub(crate) fn nuget(builder: &mut ManifestBuilder) -> Result<(), String> {
    fn stem(path: &str) -> Option<&str> {
        Some(path.rsplit(['/', '\\']).next()?.rsplit_once('.')?.0)
    }
    let document = Document::parse(builder.text).map_err(|cause| cause.to_string())?;
    let id = document.descendants().find_map(|node| child_text(node, "PackageId"));
    builder.publishes(id.or(stem(builder.path)).filter(|_| builder.path.ends_with("proj")));
    builder.describes(document.descendants().find_map(|node| child_text(node, "Description")));
    for node in document.descendants() {
        match (node.tag_name().name(), node.attribute("Include")) {
            ("PackageReference" | "PackageVersion", Some(name)) => builder.depends_on(name, None),
            ("ProjectReference", Some(path)) => {
                builder.depends_on(stem(path).unwrap_or(path), Some(path))
            }
            _ => {}
        }
    }
    Ok(())
}

fn toml(text: &str) -> Result<Value, String> {
    toml_edit::de::from_str(text).map_err(|cause| cause.message().to_owned())
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

fn child<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|child| child.tag_name().name() == name)
}

fn child_text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    Some(child(node, name)?.text()?.trim())
}
