//! A function: dense arrays of values, blocks and edges.
//!
//! A value is an instruction if a block lists it, and a parameter if a block's parameters do.
//! Constants lie in no block and need not be unique. Any other value is garbage that an edit left
//! behind, as is a block that the entry cannot reach. Such a block may be empty.

use super::*;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, EntityRef, ListPool, PrimaryMap, SecondaryMap};
use std::ops::{Index, IndexMut};

/// The body of a function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// What it takes and returns. The entry block's parameters match.
    pub signature: Signature,
    /// Whether calls to it are to be inlined.
    pub inlining: Inlining,
    /// Instructions, parameters and constants.
    pub values: PrimaryMap<Value, Inst>,
    /// The blocks. The first is the entry, which no edge leads to.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The edges. Each belongs to at most one terminator.
    pub edges: PrimaryMap<Edge, EdgeData>,
    /// The stack slots. One whose address is not used takes no space.
    pub slots: PrimaryMap<Slot, SlotData>,
    /// The signatures of its calls.
    pub signatures: PrimaryMap<SignatureId, Signature>,
    /// The source positions that [`position_of`](Self::position_of) refers to.
    pub positions: PrimaryMap<PositionId, Position>,
    /// Where each instruction came from.
    pub position_of: SecondaryMap<Value, PackedOption<PositionId>>,
    /// The scopes of its source.
    pub scopes: PrimaryMap<Scope, ScopeData>,
    /// The variables of its source.
    pub variables: PrimaryMap<Variable, VariableData>,
    /// Where those are, once the pass `track` has run.
    pub bindings: Bindings,
    lists: PrimaryMap<List, EntityList<Value>>,
    pool: ListPool<Value>,
}

/// A front end's demand about inlining.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Inlining {
    /// The optimiser decides.
    #[default]
    Allowed,
    /// Inline every direct call that can be, at every level.
    Always,
    /// Inline no call.
    Never,
}

/// A basic block. [`Function`] lends out its parameters and instructions.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Whether it rarely runs.
    pub cold: bool,
    params: EntityList<Value>,
    insts: EntityList<Value>,
}

/// One way out of a block. [`Function::edge_args`] are bound to the target's parameters.
#[derive(Clone, Debug)]
pub struct EdgeData {
    /// Where it leads.
    pub target: Block,
    /// For a `switch`, its case as [`Type::wrap`] leaves it. For a `dispatch`, its [`label`](Self::label).
    pub case: i64,
    args: EntityList<Value>,
}

impl EdgeData {
    /// The label symbol whose address selects this edge of a `dispatch`.
    pub fn label(&self) -> Symbol {
        Symbol::from_bits(self.case as u32)
    }
}

/// Memory in the stack frame. It holds unspecified bytes until it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData {
    /// Its size in bytes.
    pub size: u32,
    /// Its alignment, a power of two.
    pub align: u32,
}

impl SlotData {
    /// The least size at which slots whose lifetimes never meet are made one. A smaller is likely to be promoted.
    pub const SHARED_SIZE: u32 = 65;

    /// Grows so that it can stand in for another slot too.
    pub fn make_room_for(&mut self, other: SlotData) {
        *self = SlotData { size: self.size.max(other.size), align: self.align.max(other.align) };
    }
}

impl Function {
    /// A function without blocks.
    pub fn new(signature: Signature) -> Function {
        Function {
            signature,
            inlining: Inlining::default(),
            values: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            edges: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            signatures: PrimaryMap::new(),
            positions: PrimaryMap::new(),
            position_of: SecondaryMap::new(),
            scopes: PrimaryMap::new(),
            variables: PrimaryMap::new(),
            bindings: Bindings::default(),
            lists: PrimaryMap::new(),
            pool: ListPool::new(),
        }
    }

    /// Where execution starts.
    #[inline]
    pub fn entry(&self) -> Block {
        Block::new(0)
    }

    /// The type of a value, or `void` if it is not one of this function's.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.values.get(value).map_or(Type::VOID, |inst| inst.ty)
    }

    /// Where in the source an instruction came from.
    #[inline]
    pub fn position(&self, value: Value) -> Option<Position> {
        self.positions.get(self.position_of[value].expand()?).copied()
    }

    /// A block's parameters.
    #[inline]
    pub fn params(&self, block: Block) -> &[Value] {
        self.blocks[block].params.as_slice(&self.pool)
    }

    /// A block's instructions in order, the terminator last.
    #[inline]
    pub fn insts(&self, block: Block) -> &[Value] {
        self.blocks[block].insts.as_slice(&self.pool)
    }

    /// The last instruction of a block that has any.
    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        *self.insts(block).last().expect("a reachable block ends with a terminator")
    }

    /// The edges out of a block.
    #[inline]
    pub fn edges_from(&self, block: Block) -> Edges {
        self.insts(block).last().map_or(Edges::default(), |&last| self[last].edges())
    }

    /// The values that an edge passes to its target's parameters.
    #[inline]
    pub fn edge_args(&self, edge: Edge) -> &[Value] {
        self.edges[edge].args.as_slice(&self.pool)
    }

    /// The values that an edge passes, to change.
    #[inline]
    pub fn edge_args_mut(&mut self, edge: Edge) -> &mut [Value] {
        self.edges[edge].args.as_mut_slice(&mut self.pool)
    }

    /// The arguments of a call, the members of a `make`, or what a `return` returns.
    #[inline]
    pub fn list_of(&self, inst: &Inst) -> &[Value] {
        inst.list().map_or(&[], |list| self.lists[list].as_slice(&self.pool))
    }

    /// Whether `list` is one of this function's.
    pub fn has_list(&self, list: List) -> bool {
        self.lists.is_valid(list)
    }

    /// The signature that a `call` or `call_runtime` goes through.
    pub fn call_signature(&self, inst: &Inst) -> Option<&Signature> {
        match inst.op {
            Op::Call | Op::TailCall => self.signatures.get(inst.signature()),
            Op::CallRuntime => inst.routine().map(Routine::signature),
            _ => None,
        }
    }

    /// The symbol that a `call` or `tail_call` names, unless it goes through a pointer.
    #[inline]
    pub fn callee(&self, inst: &Inst) -> Option<Symbol> {
        let address = matches!(inst.op, Op::Call | Op::TailCall).then(|| &self[inst.arg(0)])?;
        (address.op == Op::SymbolAddress).then(|| address.symbol())
    }

    /// Whether it makes a call that may return twice, by an edge that its flow graph lacks.
    pub fn is_returned_to_twice(&self) -> bool {
        self.signatures.values().any(|signature| signature.returns_twice)
    }

    /// Whether an instruction has no list, and neither takes nor yields a compound value.
    #[inline]
    pub fn is_scalar(&self, inst: &Inst) -> bool {
        !inst.ty.is_compound()
            && !inst.op.has_list()
            && inst.args().iter().all(|&arg| !self[arg].ty.is_compound())
    }

    /// Visits every value that an instruction uses, its edges' arguments included.
    #[inline]
    pub fn for_each_use(&self, value: Value, mut visit: impl FnMut(Value)) {
        let inst = &self.values[value];
        inst.args().iter().for_each(|&arg| visit(arg));
        self.list_of(inst).iter().for_each(|&arg| visit(arg));
        for edge in inst.edges().iter() {
            self.edge_args(edge).iter().for_each(|&arg| visit(arg));
        }
    }

    /// Replaces every value that an instruction uses, its edges' arguments included.
    #[inline]
    pub fn map_uses(&mut self, value: Value, mut map: impl FnMut(Value) -> Value) {
        self.values[value].args_mut().iter_mut().for_each(|arg| *arg = map(*arg));
        self.map_listed_uses(value, map);
    }

    /// Replaces the values in an instruction's list and on its edges.
    #[inline]
    pub fn map_listed_uses(&mut self, value: Value, mut map: impl FnMut(Value) -> Value) {
        let mut map_all = |args: &mut [Value]| args.iter_mut().for_each(|arg| *arg = map(*arg));
        let inst = &self.values[value];
        if let Some(list) = inst.list() {
            map_all(self.lists[list].as_mut_slice(&mut self.pool));
        }
        for edge in inst.edges().iter() {
            map_all(self.edges[edge].args.as_mut_slice(&mut self.pool));
        }
    }

    /// The number of instructions in all blocks. Parameters and constants are not instructions.
    pub fn inst_count(&self) -> usize {
        self.blocks.keys().map(|block| self.insts(block).len()).sum()
    }

    /// What it costs to compile: the entries of its tables, with a compound value counted as its
    /// scalars where it is defined and wherever it is used. The function need not be verified.
    pub fn weight(&self, types: &Types) -> usize {
        let scalars = |ty: Type| if ty.is_compound() { types.leaves(ty).len() } else { 1 };
        let of_all = |values: &[Value]| {
            values.iter().map(|&value| scalars(self.type_of(value))).sum::<usize>()
        };
        let of_inst =
            |inst: &Inst| scalars(inst.ty).max(1).max(of_all(inst.args()).saturating_sub(2));
        let lists = self.lists.values().map(|list| of_all(list.as_slice(&self.pool)));
        let edges = self.edges.keys().map(|edge| 1 + of_all(self.edge_args(edge)));
        let tables = [
            self.blocks.len(),
            self.slots.len(),
            self.positions.len(),
            self.scopes.len(),
            self.variables.len(),
        ];
        self.values.values().map(of_inst).chain(lists).chain(edges).chain(tables).sum()
    }

    /// Adds an empty block.
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Adds a parameter to the end of a block's.
    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.values.push(Inst::from_fields(Op::Param, ty, [block.as_u32(), 0, 0]));
        self.blocks[block].params.push(param, &mut self.pool);
        param
    }

    /// Adds a value that no block lists yet.
    #[inline]
    pub fn add_value(&mut self, inst: Inst, position: Option<PositionId>) -> Value {
        let value = self.values.push(inst);
        if position.is_some() {
            self.position_of[value] = position.into();
        }
        value
    }

    /// Adds a list of operands, for one instruction.
    pub fn add_list(&mut self, values: &[Value]) -> List {
        self.lists.push(EntityList::from_slice(values, &mut self.pool))
    }

    /// Adds the edges of one terminator, each a case, a target and its arguments.
    pub fn add_edges<'a>(
        &mut self,
        edges: impl IntoIterator<Item = (i64, Block, &'a [Value])>,
    ) -> Edges {
        let start = self.edges.len() as u32;
        for (case, target, args) in edges {
            let args = EntityList::from_slice(args, &mut self.pool);
            self.edges.push(EdgeData { target, case, args });
        }
        Edges { start, end: self.edges.len() as u32 }
    }

    /// Appends an instruction to a block.
    #[inline]
    pub fn push_inst(&mut self, block: Block, value: Value) {
        self.blocks[block].insts.push(value, &mut self.pool);
    }

    /// Appends an argument to an edge.
    pub fn push_edge_arg(&mut self, edge: Edge, value: Value) {
        self.edges[edge].args.push(value, &mut self.pool);
    }

    /// Replaces a block's instructions.
    pub fn set_insts(&mut self, block: Block, insts: &[Value]) {
        overwrite(&mut self.blocks[block].insts, insts, &mut self.pool);
    }

    /// Replaces a block's parameters with some of its own.
    pub fn set_params(&mut self, block: Block, params: &[Value]) {
        overwrite(&mut self.blocks[block].params, params, &mut self.pool);
    }

    /// Replaces an edge's arguments.
    pub fn set_edge_args(&mut self, edge: Edge, args: &[Value]) {
        overwrite(&mut self.edges[edge].args, args, &mut self.pool);
    }
}

/// Gives a list new contents, in its old storage where they fit.
fn overwrite(list: &mut EntityList<Value>, values: &[Value], pool: &mut ListPool<Value>) {
    let old_len = list.len(pool);
    if values.len() > old_len {
        list.grow_at(old_len, values.len() - old_len, pool);
    } else {
        list.truncate(values.len(), pool);
    }
    list.as_mut_slice(pool).copy_from_slice(values);
}

impl Index<Value> for Function {
    type Output = Inst;
    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.values[value]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.values[value]
    }
}
