//! A source file in one form for all languages: its terms, and what its names are bound to.
//!
//! This is all that following a name or a URL across files needs, with no syntax tree to keep.
//! It costs about a second parse, so it is made on demand and never while indexing.

mod bindings;
pub(crate) mod lower;
mod strings;

use std::ops::{Index, Range};
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::chunk::reading_of;
use crate::lines::Lines;
use crate::outline::parsed;
use crate::{Declaration, PARSE_TIME_LIMIT, outline};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TermId(u32);

/// An expression, or the mention of a type.
#[derive(Debug)]
pub struct Term {
    pub form: Form,
    /// For a member or a call, the line of its name.
    pub line: u32,
    pub bytes: Range<usize>,
}

#[derive(Debug)]
pub enum Form {
    Name(String),
    This,
    Super,
    /// What an import names, as written: `./token`, `shop.auth`, `crate`.
    Module(String),
    Member {
        object: TermId,
        name: String,
    },
    /// Also a constructor, a struct literal, a macro or an annotation.
    Call {
        callee: TermId,
        arguments: Vec<TermId>,
    },
    /// `items[0]` and `List<Item>` alike.
    Index {
        base: TermId,
        arguments: Vec<TermId>,
    },
    /// What a loop takes from a collection.
    Item(TermId),
    Function {
        returns: Holding,
    },
    Text(String),
    /// A template, or texts that are added together.
    Join(Vec<TermId>),
    /// A fallback, a conditional or a union.
    Either(Vec<TermId>),
    /// Also an object or a map, whose terms are pairs.
    List(Vec<TermId>),
    /// Also a named argument.
    Pair {
        key: String,
        value: TermId,
    },
    Other,
}

impl Form {
    /// The name of a name or of a member.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) | Self::Member { name, .. } => Some(name),
            _ => None,
        }
    }
}

/// A declaration, with what the code says about it.
#[derive(Debug)]
pub struct Definition {
    pub declaration: Declaration,
    pub bytes: Range<usize>,
    /// The definition around this one, as an index into [`Code::definitions`].
    pub parent: Option<usize>,
    /// Adds members to a type that is declared elsewhere, as an `impl` block does.
    pub is_extension: bool,
    pub holds: Holding,
    /// The types that it extends or implements.
    pub bases: Vec<TermId>,
    /// Its decorators and attributes.
    pub annotations: Vec<TermId>,
}

/// What is written about the content of a variable.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Holding {
    pub declared_type: Option<TermId>,
    pub value: Option<TermId>,
}

/// What a name stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    /// An index into [`Code::definitions`].
    Definition(usize),
    /// An import: another name for this term.
    Alias(TermId),
    /// A parameter or a local variable.
    Local(Holding),
}

#[derive(Debug)]
struct Binding {
    bound: Bound,
    scope: Range<usize>,
    /// Before this offset the name still has its outer meaning.
    from: usize,
    /// Bound in a class's body, and not seen by the functions in it.
    skips_functions: bool,
}

#[derive(Debug, Default)]
pub struct Code {
    /// In the order of the text.
    pub definitions: Vec<Definition>,
    /// The package or namespace that the file says it is in, with dots between its parts.
    pub package: Option<String>,
    /// Modules and types all of whose names are imported.
    pub wildcards: Vec<TermId>,
    /// Names that other files see besides the top-level ones, such as `default`.
    pub exports: Vec<(String, TermId)>,
    terms: Vec<Term>,
    bindings: FxHashMap<String, Vec<Binding>>,
    functions: Vec<Range<usize>>,
}

impl Code {
    /// Reads `text`. A file with no grammar, or one that takes too long, has only its declarations.
    pub fn read(path: impl AsRef<Path>, text: &str) -> Self {
        let (_, reader) = reading_of(path.as_ref(), text);
        let lines = Lines::new(text);
        match reader.grammar().zip(reader.parse(&lines, PARSE_TIME_LIMIT)) {
            Some((grammar, tree)) => {
                lower::lower(grammar, &tree, &lines, parsed::sites(grammar, &tree, &lines))
            }
            None => {
                let declarations = outline::unparsed_sections(reader, &lines).into_iter();
                let define = |section: outline::Section| {
                    Some(Definition::new(section.declaration?, lines.bytes(section.rows)))
                };
                Self { definitions: declarations.filter_map(define).collect(), ..Self::default() }
            }
        }
    }

    /// Every term, each after those that it is made of.
    pub fn terms(&self) -> impl Iterator<Item = (TermId, &Term)> {
        (0..).map(TermId).zip(&self.terms)
    }

    /// What `name` stands for at the byte offset `at`, as far as this file tells.
    pub fn lookup(&self, name: &str, at: usize) -> Option<Bound> {
        let is_visible = |binding: &&Binding| {
            let is_inner = |function: &Range<usize>| {
                function.start > binding.scope.start && function.contains(&at)
            };
            binding.scope.contains(&at)
                && binding.from <= at
                && !(binding.skips_functions && self.functions.iter().any(is_inner))
        };
        let visible = self.bindings.get(name)?.iter().filter(is_visible);
        let nearest = visible.max_by_key(|binding| (binding.scope.start, binding.from))?;
        Some(nearest.bound)
    }

    /// What `name` stands for at the top level.
    pub fn top_level(&self, name: &str) -> Option<Bound> {
        self.lookup(name, usize::MAX - 1)
    }

    /// The names that imports give to things that have another name of their own.
    pub fn aliases(&self) -> impl Iterator<Item = (&str, TermId)> {
        let imported = self.bindings.iter().flat_map(|(name, bindings)| {
            bindings.iter().filter_map(move |binding| match binding.bound {
                Bound::Alias(term) => Some((name.as_str(), term)),
                _ => None,
            })
        });
        let exported = self.exports.iter().map(|(name, term)| (name.as_str(), *term));
        imported.chain(exported).filter(|(name, term)| self[*term].form.name() != Some(name))
    }

    /// The definitions around the byte offset `at`, innermost first.
    pub fn enclosing(&self, at: usize) -> impl Iterator<Item = usize> {
        let started = self.definitions.partition_point(|definition| definition.bytes.start <= at);
        std::iter::successors(started.checked_sub(1), |index| self.definitions[*index].parent)
            .filter(move |index| self.definitions[*index].bytes.contains(&at))
    }
}

/// A module that a file imports, anywhere in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    /// As written: `left-pad/x`, `../cart`, `shop.carts`. In Rust, the first part of the path.
    pub module: String,
    pub line: u32,
}

pub fn imports(path: impl AsRef<Path>, text: &str) -> Vec<Import> {
    let import = |term: Term| match term.form {
        Form::Module(module) if !module.is_empty() => Some(Import { module, line: term.line }),
        _ => None,
    };
    let mut imports: Vec<_> = Code::read(path, text).terms.into_iter().filter_map(import).collect();
    imports.dedup();
    imports
}

impl Definition {
    fn new(declaration: Declaration, bytes: Range<usize>) -> Self {
        Self {
            declaration,
            bytes,
            parent: None,
            is_extension: false,
            holds: Holding::default(),
            bases: Vec::new(),
            annotations: Vec::new(),
        }
    }
}

impl Index<TermId> for Code {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id.0 as usize]
    }
}
