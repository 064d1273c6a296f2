//! A language-neutral form of a source file: its expressions and types ("terms"), its definitions,
//! and its name bindings.
//!
//! It is enough to resolve a name or a URL across files, so the syntax tree can be dropped.
//! Building it costs about as much as a parse, so callers cache it.

mod bindings;
mod components;
pub(crate) mod lower;
mod markup;
mod strings;

use std::ops::{Index, Range};
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::lower::Lowering;
use crate::chunk::kind_and_reader;
use crate::language::Reader;
use crate::languages::TSX;
use crate::lines::Lines;
use crate::outline::parsed;
use crate::tree::PARSE_TIMEOUT;
use crate::{Declaration, outline};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TermId(u32);

/// An expression, or a reference to a type.
#[derive(Debug, Serialize, Deserialize)]
pub struct Term {
    pub form: Form,
    /// For a member or a call, the line of its name.
    pub line: u32,
    pub bytes: Range<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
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
    /// A call, constructor, struct literal, macro or annotation.
    Call {
        callee: TermId,
        arguments: Vec<TermId>,
    },
    /// Indexing or type arguments: `items[0]`, `List<Item>`.
    Index {
        base: TermId,
        arguments: Vec<TermId>,
    },
    /// An element of a collection, as a loop variable gets it.
    Item(TermId),
    Function {
        /// The text of each parameter's name or pattern.
        parameters: Vec<String>,
        returns: TypeAndValue,
    },
    Text(String),
    /// A template string, or a concatenation.
    Join(Vec<TermId>),
    /// A fallback, a conditional or a union.
    Either(Vec<TermId>),
    /// A list, or an object or map, whose terms are then pairs.
    List(Vec<TermId>),
    /// An entry of a map, or a named argument.
    Pair {
        key: String,
        value: TermId,
    },
    Other,
}

impl Form {
    /// The identifier of a [`Form::Name`] or [`Form::Member`].
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) | Self::Member { name, .. } => Some(name),
            _ => None,
        }
    }

    pub fn module(&self) -> Option<&str> {
        if let Self::Module(written) = self { Some(written) } else { None }
    }
}

/// A declaration with its type, value, base types and annotations.
#[derive(Debug, Serialize, Deserialize)]
pub struct Definition {
    pub declaration: Declaration,
    pub bytes: Range<usize>,
    /// The definition around this one, as an index into [`Code::definitions`].
    pub parent: Option<usize>,
    /// Adds members to a type that is declared elsewhere, as an `impl` block does.
    pub is_extension: bool,
    pub content: TypeAndValue,
    /// The types that it extends or implements.
    pub bases: Vec<TermId>,
    /// Its decorators and attributes.
    pub annotations: Vec<TermId>,
}

/// A variable's declared type and initial value, where the source gives them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TypeAndValue {
    pub declared_type: Option<TermId>,
    pub value: Option<TermId>,
}

impl TypeAndValue {
    /// A value with no declared type.
    pub fn untyped(value: TermId) -> Self {
        Self { declared_type: None, value: Some(value) }
    }
}

/// What a name is bound to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum BindingTarget {
    /// An index into [`Code::definitions`].
    Definition(usize),
    /// An import: another name for this term.
    Alias(TermId),
    /// A parameter or a local variable.
    Local(TypeAndValue),
}

#[derive(Debug, Serialize, Deserialize)]
struct Binding {
    bound: BindingTarget,
    scope: Range<usize>,
    /// The offset from which the binding is visible. Before it, an outer binding applies.
    from: usize,
    /// Bound in a class's body but not visible in its methods, as in Python.
    skips_functions: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Code {
    /// In the order of the text.
    pub definitions: Vec<Definition>,
    /// The package or namespace that the file says it is in, with dots between its parts.
    pub package: Option<String>,
    /// The modules and types of wildcard imports.
    pub wildcards: Vec<TermId>,
    /// Exports other than the top-level names, such as `default`.
    pub exports: Vec<(String, TermId)>,
    terms: Vec<Term>,
    bindings: FxHashMap<String, Vec<Binding>>,
    functions: Vec<Range<usize>>,
    /// The expressions in a component's markup, in order.
    markup: Vec<Range<usize>>,
}

impl Code {
    /// Reads `text`. A file with no grammar, or one that takes too long, has only its declarations.
    pub fn read(path: impl AsRef<Path>, text: &str) -> Self {
        let (path, lines) = (path.as_ref(), Lines::new(text));
        let (_, reader) = kind_and_reader(path, text);
        let parsed = reader.grammar().zip(reader.parse(&lines, PARSE_TIMEOUT));
        let mut lowering = match &parsed {
            Some((grammar, tree)) => {
                let mut lowering =
                    Lowering::new(grammar, text, parsed::sites(grammar, tree, &lines));
                lowering.lower(grammar, tree);
                lowering
            }
            None => {
                let mut lowering = Lowering::new(&TSX, text, Vec::new());
                let define = |section: outline::Section| {
                    Some(Definition::new(section.declaration?, lines.bytes(section.rows)))
                };
                let sections = outline::unparsed_sections(reader, &lines).into_iter();
                lowering.code.definitions = sections.filter_map(define).collect();
                lowering
            }
        };
        // Nodes are known by their addresses, so every tree must live until all are lowered.
        let markup = components::parse_markup(path, &lines);
        for (bytes, tree) in &markup {
            lowering.lower(&TSX, tree);
            lowering.code.markup.push(bytes.clone());
        }
        if matches!(reader, Reader::Scripts(_)) {
            lowering.code.define_component(path, &lines);
        }
        lowering.code
    }

    fn push(&mut self, term: Term) -> TermId {
        self.terms.push(term);
        TermId(self.terms.len() as u32 - 1)
    }

    /// Whether the byte offset `at` is in an expression of a component's markup.
    pub fn is_in_markup(&self, at: usize) -> bool {
        let next = self.markup.partition_point(|bytes| bytes.end <= at);
        self.markup.get(next).is_some_and(|bytes| bytes.contains(&at))
    }

    /// Every term, children before their parents.
    pub fn terms(&self) -> impl Iterator<Item = (TermId, &Term)> {
        (0..).map(TermId).zip(&self.terms)
    }

    /// What `name` is bound to at the byte offset `at`, within this file.
    pub fn lookup(&self, name: &str, at: usize) -> Option<BindingTarget> {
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

    /// What `name` is bound to at the top level.
    pub fn top_level(&self, name: &str) -> Option<BindingTarget> {
        self.lookup(name, usize::MAX - 1)
    }

    /// Imports and exports that rename something: the new name, and the original.
    pub fn aliases(&self) -> impl Iterator<Item = (&str, TermId)> {
        let imported = self.bindings.iter().flat_map(|(name, bindings)| {
            bindings.iter().filter_map(move |binding| match binding.bound {
                BindingTarget::Alias(term) => Some((name.as_str(), term)),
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
            content: TypeAndValue::default(),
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
