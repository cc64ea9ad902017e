//! Reads what debug metadata says of a whole module: its files, declarations, scopes and types.
//!
//! Each node is read once, when it is first needed. What a function makes of them is in `body::debug`.

mod types;

use crate::Result;
use crate::metadata::{Metadata, Node};
use crate::unit::Unit;
use planish_ssa::{Declaration, File, Module, Origin, SourceType, SourceUnit, Symbol};
use rustc_hash::FxHashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

/// What has been read, by the offset of each node.
#[derive(Default)]
pub struct Source {
    files: FxHashMap<usize, File>,
    file_of_name: FxHashMap<String, File>,
    scopes: FxHashMap<usize, ScopeNode>,
    variables: FxHashMap<usize, Rc<VariableNode>>,
    /// Only those that take longer to read again than to look up.
    locations: FxHashMap<usize, Location>,
    types: FxHashMap<usize, SourceType>,
    unread_types: Vec<(SourceType, usize)>,
}

/// A `DILocation`.
#[derive(Clone, Copy)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: Option<usize>,
    pub inlined_at: Option<usize>,
}

/// A `DISubprogram`, a `DILexicalBlock` or a `DILexicalBlockFile`.
#[derive(Clone)]
pub struct ScopeNode {
    pub file: Option<File>,
    pub kind: ScopeKind,
}

#[derive(Clone)]
pub enum ScopeKind {
    /// With its variables, of which some may be mentioned nowhere else.
    Function(Arc<Declaration>, Rc<[usize]>),
    Block {
        parent: usize,
    },
    /// A part of a block that comes from another file.
    Part {
        parent: usize,
    },
    /// Something that holds functions, such as a file or a namespace.
    Outer,
}

/// A `DILocalVariable`.
pub struct VariableNode {
    pub declaration: Declaration,
    pub scope: Option<usize>,
    pub parameter: Option<u16>,
}

/// Reads nodes into a module.
pub struct Reader<'r, 'a> {
    metadata: &'r Metadata<'a>,
    module: &'r mut Module,
    source: &'r mut Source,
}

impl<'a> Unit<'a> {
    pub fn source(&mut self) -> Reader<'_, 'a> {
        Reader { metadata: &self.metadata, module: &mut self.module, source: &mut self.source }
    }

    /// Describes the module, and each function and global that it defines with a `!dbg`.
    pub fn describe_symbols(&mut self) -> Result {
        self.source().compile_unit()?;
        let (mut functions, mut data) = (FxHashMap::default(), Vec::new());
        for symbol in self.module.symbols().keys() {
            let Some(reference) = self.globals[symbol].description else { continue };
            let node = self.metadata.follow(self.text.at(reference))?.offset();
            if self.module[symbol].data().is_some() {
                data.push((symbol, node));
            } else if let ScopeKind::Function(declaration, _) = self.source().scope(node)?.kind {
                self.module[symbol].origin = Some(Origin { declaration, within: None });
                functions.insert(node, symbol);
            }
        }
        for (symbol, node) in data {
            self.module[symbol].origin = self.source().global(node, &functions)?;
        }
        Ok(())
    }
}

impl<'a> Reader<'_, 'a> {
    fn compile_unit(&mut self) -> Result {
        let Some(unit) = self.metadata.compile_unit else { return Ok(()) };
        let unit = self.metadata.node(unit)?;
        let Some(file) = self.metadata.link(&unit, "file")? else { return Ok(()) };
        let language = match unit.word("language").trim_start_matches("DW_LANG_") {
            "Rust" => 28,
            name if name.starts_with("C_plus_plus") => 4,
            _ => SourceUnit::USUAL_LANGUAGE,
        };
        let file = self.metadata.node(file)?;
        let (name, directory) = (file.string("filename"), file.string("directory"));
        self.module.unit = Some(SourceUnit { name, directory, language });
        Ok(())
    }

    /// What a `DIGlobalVariableExpression` says, if its datum is the whole of a variable.
    fn global(
        &mut self,
        at: usize,
        functions: &FxHashMap<usize, Symbol>,
    ) -> Result<Option<Origin>> {
        let outer = self.metadata.node(at)?;
        let is_whole = |mut text: crate::cursor::Cursor| text.eat_word("!DIExpression()");
        let variable = self.metadata.link(&outer, "var")?;
        let Some(variable) = variable.filter(|_| outer.field("expr").is_some_and(is_whole)) else {
            return Ok(None);
        };
        let variable = self.metadata.node(variable)?;
        let declaration = Arc::new(self.declaration(&variable)?);
        let mut scope = self.metadata.link(&variable, "scope")?;
        for _ in 0..planish_ssa::verify::MAX_SCOPE_DEPTH {
            let within = match scope.map(|at| self.scope(at)).transpose()?.map(|node| node.kind) {
                None | Some(ScopeKind::Outer) => None,
                Some(ScopeKind::Block { parent } | ScopeKind::Part { parent }) => {
                    scope = Some(parent);
                    continue;
                }
                Some(ScopeKind::Function(..)) => match scope.and_then(|at| functions.get(&at)) {
                    None => break,
                    function => function.copied(),
                },
            };
            return Ok((!declaration.name.is_empty()).then_some(Origin { declaration, within }));
        }
        Ok(None)
    }

    /// The file that a node's `file` names.
    fn file(&mut self, owner: &Node<'a>) -> Result<Option<File>> {
        let Some(at) = self.metadata.link(owner, "file")? else { return Ok(None) };
        if let Some(&file) = self.source.files.get(&at) {
            return Ok(Some(file));
        }
        let node = self.metadata.node(at)?;
        let (mut name, directory) = (node.string("filename"), node.string("directory"));
        if self.module.unit.as_ref().is_some_and(|unit| unit.directory != directory) {
            name = Path::new(&directory).join(name).to_string_lossy().into();
        }
        let file = self.source.file_of_name.entry(name);
        let file = *file.or_insert_with_key(|name| self.module.files.push(name.clone()));
        self.source.files.insert(at, file);
        Ok(Some(file))
    }

    fn declaration(&mut self, node: &Node<'a>) -> Result<Declaration> {
        let ty = self.source_type(self.metadata.link(node, "type")?)?;
        let line = self.file(node)?.zip(node.number("line"));
        Ok(Declaration { name: node.string("name"), ty, line })
    }

    pub fn location(&mut self, at: usize) -> Result<Location> {
        const SHORT: usize = 200;
        if let Some(&location) = self.source.locations.get(&at) {
            return Ok(location);
        }
        let node = self.metadata.node(at)?;
        let location = Location {
            line: node.number("line").unwrap_or(0),
            column: node.number("column").unwrap_or(0),
            scope: self.metadata.link(&node, "scope")?,
            inlined_at: self.metadata.link(&node, "inlinedAt")?,
        };
        if node.length > SHORT {
            self.source.locations.insert(at, location);
        }
        Ok(location)
    }

    pub fn scope(&mut self, at: usize) -> Result<ScopeNode> {
        if let Some(scope) = self.source.scopes.get(&at) {
            return Ok(scope.clone());
        }
        let node = self.metadata.node(at)?;
        let kind = match (node.kind, self.metadata.link(&node, "scope")?) {
            ("DISubprogram", _) => {
                let retained = self.metadata.list(&node, "retainedNodes")?.into_iter().flatten();
                ScopeKind::Function(Arc::new(self.declaration(&node)?), retained.collect())
            }
            ("DILexicalBlock", Some(parent)) => ScopeKind::Block { parent },
            ("DILexicalBlockFile", Some(parent)) => ScopeKind::Part { parent },
            _ => ScopeKind::Outer,
        };
        let scope = ScopeNode { file: self.file(&node)?, kind };
        self.source.scopes.insert(at, scope.clone());
        Ok(scope)
    }

    /// The variable at an offset. Any other node gives one without a name.
    pub fn variable(&mut self, at: usize) -> Result<Rc<VariableNode>> {
        if let Some(variable) = self.source.variables.get(&at) {
            return Ok(variable.clone());
        }
        let node = self.metadata.node(at)?;
        let declaration = (node.kind == "DILocalVariable").then(|| self.declaration(&node));
        let variable = Rc::new(VariableNode {
            declaration: declaration.transpose()?.unwrap_or_default(),
            scope: self.metadata.link(&node, "scope")?,
            parameter: node.number("arg"),
        });
        self.source.variables.insert(at, variable.clone());
        Ok(variable)
    }
}
