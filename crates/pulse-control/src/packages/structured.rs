//! Manifests in JSON, TOML and XML.

use roxmltree::{Document, Node};
use serde_json::Value;

use super::Reading;
use super::lines::requirement;

pub(super) fn npm(reading: &mut Reading) -> Result<(), String> {
    let json: Value = serde_json::from_str(reading.text).map_err(|cause| cause.to_string())?;
    reading.publishes(json["name"].as_str());
    let sections = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
    for (name, version) in sections.iter().flat_map(|section| entries(&json[section])) {
        let version = version.as_str().unwrap_or_default();
        let aliased = version.strip_prefix("npm:").map(|real| match real.rfind('@') {
            Some(at) if at > 0 => &real[..at],
            _ => real,
        });
        let folder =
            ["file:", "link:", "portal:"].iter().find_map(|scheme| version.strip_prefix(scheme));
        reading.depends_on(
            aliased.unwrap_or(name),
            folder.or(version.starts_with('.').then_some(version)),
        );
    }
    Ok(())
}

pub(super) fn composer(reading: &mut Reading) -> Result<(), String> {
    let json: Value = serde_json::from_str(reading.text).map_err(|cause| cause.to_string())?;
    reading.publishes(json["name"].as_str());
    let required = entries(&json["require"]).chain(entries(&json["require-dev"]));
    // Names without a vendor are PHP itself and its extensions.
    required
        .filter(|(name, _)| name.contains('/'))
        .for_each(|(name, _)| reading.depends_on(name, None));
    Ok(())
}

pub(super) fn cargo(reading: &mut Reading) -> Result<(), String> {
    let toml = toml(reading.text)?;
    reading.publishes(toml["package"]["name"].as_str());
    let targets = entries(&toml["target"]).map(|(_, target)| target);
    for table in [&toml, &toml["workspace"]].into_iter().chain(targets) {
        let sections = entries(table).filter(|(section, _)| section.ends_with("dependencies"));
        for (name, source) in sections.flat_map(|(_, section)| entries(section)) {
            reading.depends_on(source["package"].as_str().unwrap_or(name), source["path"].as_str());
        }
    }
    Ok(())
}

/// `pyproject.toml`, with Poetry's and uv's tables, and `Pipfile`.
pub(super) fn python(reading: &mut Reading) -> Result<(), String> {
    let toml = toml(reading.text)?;
    let (project, poetry, uv) = (&toml["project"], &toml["tool"]["poetry"], &toml["tool"]["uv"]);
    reading.publishes(project["name"].as_str().or(poetry["name"].as_str()));

    let groups =
        entries(&project["optional-dependencies"]).chain(entries(&toml["dependency-groups"]));
    let lists =
        [&project["dependencies"], &uv["dev-dependencies"], &toml["build-system"]["requires"]];
    let lists = lists.into_iter().chain(groups.map(|(_, list)| list));
    for line in lists.filter_map(Value::as_array).flatten().filter_map(Value::as_str) {
        if let Some((name, folder)) = requirement(line) {
            reading.depends_on(name, folder.or(uv["sources"][name]["path"].as_str()));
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
        reading.depends_on(name, source["path"].as_str());
    }
    Ok(())
}

pub(super) fn maven(reading: &mut Reading) -> Result<(), String> {
    let document = Document::parse(reading.text).map_err(|cause| cause.to_string())?;
    let project = document.root_element();
    let own_group =
        child_text(project, "groupId").or_else(|| child_text(child(project, "parent")?, "groupId"));
    let coordinates = |node: Node| {
        let group = child_text(node, "groupId")
            .filter(|group| *group != "${project.groupId}")
            .or(own_group);
        Some(format!("{}:{}", group.unwrap_or_default(), child_text(node, "artifactId")?))
    };
    reading.publishes(coordinates(project).as_deref());
    for name in project
        .descendants()
        .filter(|node| node.tag_name().name() == "dependency")
        .filter_map(coordinates)
    {
        reading.depends_on(&name, None);
    }
    Ok(())
}

pub(super) fn nuget(reading: &mut Reading) -> Result<(), String> {
    fn stem(path: &str) -> Option<&str> {
        Some(path.rsplit(['/', '\\']).next()?.rsplit_once('.')?.0)
    }
    let document = Document::parse(reading.text).map_err(|cause| cause.to_string())?;
    let id = document.descendants().find_map(|node| child_text(node, "PackageId"));
    reading.publishes(id.or(stem(reading.path)).filter(|_| reading.path.ends_with("proj")));
    for node in document.descendants() {
        match (node.tag_name().name(), node.attribute("Include")) {
            ("PackageReference" | "PackageVersion", Some(name)) => reading.depends_on(name, None),
            ("ProjectReference", Some(path)) => {
                reading.depends_on(stem(path).unwrap_or(path), Some(path))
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
