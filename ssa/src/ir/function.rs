//! A function: dense arrays of values, blocks and edges.
//!
//! A value is an instruction if a block lists it, and a parameter if a block's parameters do.
//! Constants lie in no block and need not be unique. Any other value is garbage that an edit left
//! behind, as is a block that the entry cannot reach. Such a block may be empty.

use super::pool::{Pool, Span};
use super::*;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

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
    /// What its `try`s stop.
    pub landings: PrimaryMap<Landing, LandingData>,
    /// Its inline assembly.
    pub assemblies: PrimaryMap<AssemblyId, Arc<Assembly>>,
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
    lists: PrimaryMap<List, Span>,
    /// The blocks' parameters and instructions.
    members: Pool,
    /// The contents of the lists, and the edges' arguments.
    operands: Pool,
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
#[derive(Clone, Copy, Debug, Default)]
pub struct BlockData {
    /// Whether it rarely runs.
    pub cold: bool,
    params: Span,
    insts: Span,
}

/// One way out of a block. [`Function::edge_args`] are bound to the target's parameters.
#[derive(Clone, Copy, Debug)]
pub struct EdgeData {
    /// Where it leads.
    pub target: Block,
    /// For a `switch`, its case as [`Type::wrap`] leaves it. For a `dispatch`, its [`label`](Self::label).
    pub case: i64,
    args: Span,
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
            landings: PrimaryMap::new(),
            assemblies: PrimaryMap::new(),
            positions: PrimaryMap::new(),
            position_of: SecondaryMap::new(),
            scopes: PrimaryMap::new(),
            variables: PrimaryMap::new(),
            bindings: Bindings::default(),
            lists: PrimaryMap::new(),
            members: Pool::default(),
            operands: Pool::default(),
        }
    }

    /// Becomes a copy of another function, mostly in the memory that it has.
    pub fn copy_from(&mut self, other: &Function) {
        let Function {
            signature,
            inlining,
            values,
            blocks,
            edges,
            slots,
            signatures,
            landings,
            assemblies,
            positions,
            position_of,
            scopes,
            variables,
            bindings,
            lists,
            members,
            operands,
        } = self;
        (*signature, *inlining) = (other.signature.clone(), other.inlining);
        copy_table(values, &other.values);
        copy_table(blocks, &other.blocks);
        copy_table(edges, &other.edges);
        copy_table(slots, &other.slots);
        copy_table(signatures, &other.signatures);
        copy_table(landings, &other.landings);
        copy_table(assemblies, &other.assemblies);
        copy_table(positions, &other.positions);
        position_of.clone_from(&other.position_of);
        copy_table(scopes, &other.scopes);
        copy_table(variables, &other.variables);
        bindings.clone_from(&other.bindings);
        copy_table(lists, &other.lists);
        members.copy_from(&other.members);
        operands.copy_from(&other.operands);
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
        self.members.get(self.blocks[block].params)
    }

    /// A block's instructions in order, the terminator last.
    #[inline]
    pub fn insts(&self, block: Block) -> &[Value] {
        self.members.get(self.blocks[block].insts)
    }

    /// A block's instructions without its terminator.
    #[inline]
    pub fn body(&self, block: Block) -> &[Value] {
        self.insts(block).split_last().map_or(&[], |(_, body)| body)
    }

    /// Where a block's instructions are stored. They stay there, for [`stored_inst`](Self::stored_inst),
    /// if the block is [emptied](Self::detach_insts) and filled again.
    #[inline]
    pub(crate) fn inst_places(&self, block: Block) -> Range<usize> {
        self.blocks[block].insts.places()
    }

    #[inline]
    pub(crate) fn stored_inst(&self, place: usize) -> Value {
        self.members.all()[place]
    }

    /// Empties a block, and leaves the storage of its instructions as it is.
    pub(crate) fn detach_insts(&mut self, block: Block) {
        self.blocks[block].insts = Span::default();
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
        self.operands.get(self.edges[edge].args)
    }

    /// The values that an edge passes, to change.
    #[inline]
    pub fn edge_args_mut(&mut self, edge: Edge) -> &mut [Value] {
        self.operands.get_mut(self.edges[edge].args)
    }

    /// The arguments of a call, the members of a `make`, or what a `return` returns.
    #[inline]
    pub fn list_of(&self, inst: &Inst) -> &[Value] {
        inst.list().map_or(&[], |list| self.operands.get(self.lists[list]))
    }

    /// Whether `list` is one of this function's.
    pub fn has_list(&self, list: List) -> bool {
        self.lists.is_valid(list)
    }

    /// The signature that a `call` or `call_runtime` goes through.
    #[inline]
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

    /// As [`for_each_use`](Self::for_each_use), for a visitor that does not mind being shown the
    /// instruction itself in place of an absent operand. That saves a branch on their number.
    #[inline]
    pub fn for_each_use_or_self(&self, value: Value, mut visit: impl FnMut(Value)) {
        let inst = &self.values[value];
        if inst.op.may_use_many() {
            return self.for_each_use(value, visit);
        }
        let [x, y, _] = inst.padded_args(value);
        visit(x);
        visit(y);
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
            map_all(self.operands.get_mut(self.lists[list]));
        }
        for edge in inst.edges().iter() {
            map_all(self.operands.get_mut(self.edges[edge].args));
        }
    }

    /// Replaces every use of a value, in garbage too, where a use may be of no value at all. It takes
    /// no notice of blocks, and so makes none of the unpredictable branches that a walk does.
    #[inline]
    pub(crate) fn map_all_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        for (value, inst) in self.values.iter_mut() {
            let [x, y, mut z] = inst.padded_args(value);
            if inst.args().len() > 2 {
                z = map(z);
            }
            inst.set_padded_args([map(x), map(y), z]);
        }
        self.operands.all_mut().iter_mut().for_each(|arg| *arg = map(*arg));
    }

    /// Lists the values that pass a test, garbage included, without a branch on its outcome.
    #[inline]
    pub(crate) fn select_values(&self, selected: &mut Vec<Value>, test: impl Fn(&Inst) -> bool) {
        selected.resize(self.values.len(), Value::new(0));
        let (places, mut count) = (selected.as_mut_slice(), 0);
        for (number, inst) in (0..).zip(self.values.values()) {
            places[count] = Value::from_bits(number);
            count += usize::from(test(inst));
        }
        selected.truncate(count);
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
        let lists = self.lists.values().map(|&list| of_all(self.operands.get(list)));
        let edges = self.edges.keys().map(|edge| 1 + of_all(self.edge_args(edge)));
        let clauses = self.landings.values().map(|landing| landing.clauses.len());
        let tables = [
            clauses.sum(),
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

    /// Adds an empty block that is as cold as another.
    pub fn add_block_like(&mut self, other: Block) -> Block {
        self.blocks.push(BlockData { cold: self.blocks[other].cold, ..BlockData::default() })
    }

    /// Adds a parameter to the end of a block's.
    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.values.push(Inst::from_fields(Op::Param, ty, [block.as_u32(), 0, 0]));
        self.members.push(&mut self.blocks[block].params, param);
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
        self.lists.push(self.operands.add(values))
    }

    /// Adds the edges of one terminator, each a case, a target and its arguments.
    pub fn add_edges<'a>(
        &mut self,
        edges: impl IntoIterator<Item = (i64, Block, &'a [Value])>,
    ) -> Edges {
        let start = self.edges.len() as u32;
        for (case, target, args) in edges {
            let args = self.operands.add(args);
            self.edges.push(EdgeData { target, case, args });
        }
        Edges { start, end: self.edges.len() as u32 }
    }

    /// Appends an instruction to a block.
    #[inline]
    pub fn push_inst(&mut self, block: Block, value: Value) {
        self.members.push(&mut self.blocks[block].insts, value);
    }

    /// Appends an argument to an edge.
    pub fn push_edge_arg(&mut self, edge: Edge, value: Value) {
        self.operands.push(&mut self.edges[edge].args, value);
    }

    /// Replaces a block's instructions.
    #[inline]
    pub fn set_insts(&mut self, block: Block, insts: &[Value]) {
        self.members.overwrite(&mut self.blocks[block].insts, insts);
    }

    /// Replaces a block's parameters with some of its own.
    pub fn set_params(&mut self, block: Block, params: &[Value]) {
        self.members.overwrite(&mut self.blocks[block].params, params);
    }

    /// Replaces an edge's arguments.
    pub fn set_edge_args(&mut self, edge: Edge, args: &[Value]) {
        self.operands.overwrite(&mut self.edges[edge].args, args);
    }

    /// Keeps those of a block's instructions that `keep` accepts.
    #[inline]
    pub fn retain_insts(&mut self, block: Block, mut keep: impl FnMut(Value) -> bool) {
        self.members.retain(&mut self.blocks[block].insts, |_, value| keep(value));
    }

    /// Keeps those of a block's parameters that `keep` accepts, and their arguments on some edges
    /// into it.
    #[inline]
    pub fn retain_params(
        &mut self,
        block: Block,
        incoming: impl Iterator<Item = Edge>,
        keep: impl Fn(Value) -> bool,
    ) {
        let params = self.members.get(self.blocks[block].params);
        if params.iter().all(|&param| keep(param)) {
            return;
        }
        for edge in incoming {
            self.operands.retain(&mut self.edges[edge].args, |index, _| keep(params[index]));
        }
        self.members.retain(&mut self.blocks[block].params, |_, param| keep(param));
    }
}

fn copy_table<K: EntityRef, V: Clone>(table: &mut PrimaryMap<K, V>, other: &PrimaryMap<K, V>) {
    let mut entries = Vec::from(std::mem::take(table));
    entries.clear();
    entries.extend_from_slice(other.values().as_slice());
    *table = entries.into();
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
