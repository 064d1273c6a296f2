//! Languages that can use each other's names, and how they find them.

use pulse_syntax::Language;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    JavaScript,
    Python,
    Go,
    Rust,
    Jvm,
    CSharp,
    Php,
    Ruby,
    Elixir,
    Swift,
    C,
    Sql,
    Terraform,
    Shell,
    /// No grammar: its names are matched as words.
    Other,
}

impl Family {
    pub(crate) fn of(language: Option<Language>) -> Self {
        match language.map_or("", Language::name) {
            "JavaScript" | "TypeScript" | "Svelte" | "Vue" => Self::JavaScript,
            "Python" => Self::Python,
            "Go" => Self::Go,
            "Rust" => Self::Rust,
            "Java" | "Kotlin" => Self::Jvm,
            "C#" => Self::CSharp,
            "PHP" => Self::Php,
            "Ruby" => Self::Ruby,
            "Elixir" => Self::Elixir,
            "Swift" => Self::Swift,
            "C" | "C++" => Self::C,
            "SQL" => Self::Sql,
            "Terraform" => Self::Terraform,
            "Shell" => Self::Shell,
            _ => Self::Other,
        }
    }

    /// Whether a name is found by its namespace, in whichever file it is declared.
    pub(crate) fn has_namespaces(self) -> bool {
        !matches!(self, Self::JavaScript | Self::Python | Self::Go | Self::Rust | Self::Other)
    }

    /// Whether a method reaches the members of its type by their bare names.
    pub(crate) fn has_implicit_this(self) -> bool {
        matches!(self, Self::Jvm | Self::CSharp | Self::Ruby | Self::Swift | Self::C)
    }

    /// Whether a name that matches in another repository is the same thing, with no more to show.
    pub(crate) fn shares_names_across_repos(self) -> bool {
        matches!(self, Self::Jvm | Self::CSharp | Self::Php | Self::Elixir)
    }
}
