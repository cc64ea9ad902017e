//! Writes the blocks of a verified function.

use super::{FLAG_BITS, HAS_MARKS, HAS_NEW_POSITION, NEW_CONSTANT, StoredPosition};
use crate::analysis::FlowGraph;
use crate::binary::schema;
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use serde::Serialize;

/// The stored numbers of what a module's functions share.
#[derive(Default)]
pub struct Numbers {
    symbols: SecondaryMap<Symbol, u32>,
    signatures: Vec<Signature>,
    by_signature: FxHashMap<Signature, u32>,
}

impl Numbers {
    /// Numbers these symbols, and no signature yet.
    pub fn new(symbols: &[Symbol]) -> Numbers {
        let mut numbers = Numbers::default();
        symbols.iter().zip(0..).for_each(|(&symbol, number)| numbers.symbols[symbol] = number);
        numbers
    }

    pub fn symbol(&self, symbol: Symbol) -> u32 {
        self.symbols[symbol]
    }

    pub fn signature(&mut self, signature: &Signature) -> u32 {
        *self.by_signature.entry(signature.clone()).or_insert_with(|| {
            self.signatures.push(signature.clone());
            self.signatures.len() as u32 - 1
        })
    }

    pub fn signatures(&self) -> &[Signature] {
        &self.signatures
    }
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Encoder {
    flow: FlowGraph,
    blocks: SecondaryMap<Block, u32>,
    /// Constants are numbered among themselves, as they are met.
    values: SecondaryMap<Value, Option<i64>>,
}

impl Encoder {
    pub fn encode(&mut self, function: &Function, numbers: &mut Numbers) -> Vec<u8> {
        self.flow.compute(function);
        self.values.clear();
        let reached = function.blocks.keys().filter(|&block| self.flow.is_reachable(block));
        let (blocks, mut count) = (reached.collect::<Vec<_>>(), 0);
        for (&block, number) in blocks.iter().zip(0..) {
            self.blocks[block] = number;
            for &value in function.params(block).iter().chain(function.insts(block)) {
                (self.values[value], count) = (Some(count), count + 1);
            }
        }
        let mut out = Output {
            function,
            encoder: self,
            numbers,
            bytes: Vec::new(),
            user: 0,
            constant_count: 0,
            landings: FxHashMap::default(),
            position: None,
        };
        out.put((count as u32, blocks.len() as u32));
        blocks.into_iter().for_each(|block| out.block(block));
        out.bytes
    }
}

struct Output<'a> {
    function: &'a Function,
    encoder: &'a mut Encoder,
    numbers: &'a mut Numbers,
    bytes: Vec<u8>,
    /// The number of the instruction that is being written.
    user: i64,
    constant_count: i64,
    landings: FxHashMap<Landing, u32>,
    position: Option<Position>,
}

impl Output<'_> {
    fn put(&mut self, item: impl Serialize) {
        postcard::to_io(&item, &mut self.bytes).expect("writing to a vector cannot fail");
    }

    fn block(&mut self, block: Block) {
        let (function, params) = (self.function, self.function.params(block));
        self.put((function.blocks[block].cold, params.len() as u32));
        for param in params.iter().map(|&param| function[param]) {
            self.put((schema::Type::from(param.ty), param.marks.bits()));
        }
        self.user += params.len() as i64;
        for &value in function.insts(block) {
            self.inst(&function[value], function.position(value));
            self.user += 1;
        }
    }

    fn inst(&mut self, inst: &Inst, position: Option<Position>) {
        let (has_marks, has_moved) = (inst.marks != Marks::NONE, position != self.position);
        let flags = u32::from(has_marks) * HAS_MARKS + u32::from(has_moved) * HAS_NEW_POSITION;
        self.put((inst.op.number() << FLAG_BITS | flags, schema::Type::from(inst.ty)));
        if has_marks {
            self.put(inst.marks.bits());
        }
        if has_moved {
            self.move_to(position);
        }
        for (index, &(_, operand)) in inst.op.info().operands.iter().enumerate() {
            match operand {
                Operand::Value(_) => self.value(inst.arg(index)),
                Operand::List => self.list(self.function.list_of(inst)),
                Operand::Edges => self.edges(inst),
                Operand::Bits => self.put(inst.bits()),
                Operand::Symbol => self.put(self.numbers.symbol(inst.symbol())),
                Operand::Signature => {
                    let number =
                        self.numbers.signature(&self.function.signatures[inst.signature()]);
                    self.put(number);
                }
                Operand::Landing => self.landing(inst.landing()),
                Operand::Assembly => self.assembly(&self.function.assemblies[inst.assembly()]),
                _ => self.put(inst.immediate()),
            }
        }
    }

    fn move_to(&mut self, position: Option<Position>) {
        let last = std::mem::replace(&mut self.position, position).map_or(0, |last| last.line);
        let stored: StoredPosition = position.map(|Position { file, line, column, scope }| {
            (file.as_bits(), line.wrapping_sub(last) as i32, column, scope.map(Scope::as_bits))
        });
        self.put(stored);
    }

    fn value(&mut self, value: Value) {
        let inst = &self.function[value];
        match self.encoder.values[value] {
            Some(number) if inst.is_constant() => self.put(2 * number + 1),
            Some(number) => self.put(2 * (self.user - number)),
            None => {
                self.encoder.values[value] = Some(self.constant_count);
                self.constant_count += 1;
                self.put(NEW_CONSTANT);
                self.inst(inst, self.position);
            }
        }
    }

    fn list(&mut self, values: &[Value]) {
        self.put(values.len() as u32);
        values.iter().for_each(|&value| self.value(value));
    }

    fn edges(&mut self, terminator: &Inst) {
        self.put(terminator.edges().len() as u32);
        for edge in terminator.edges().iter() {
            let data = &self.function.edges[edge];
            match terminator.op {
                Op::Switch => self.put(data.case),
                Op::Dispatch => self.put(i64::from(self.numbers.symbol(data.label()))),
                _ => {}
            }
            self.put(self.encoder.blocks[data.target]);
            self.list(self.function.edge_args(edge));
        }
    }

    fn landing(&mut self, landing: Landing) {
        let next = self.landings.len() as u32;
        let number = *self.landings.entry(landing).or_insert(next);
        self.put(number);
        if number < next {
            return;
        }
        let (data, symbol) = (&self.function.landings[landing], |ty| self.numbers.symbol(ty));
        let clause = |clause: &Clause| match clause {
            Clause::Catch(ty) => schema::Clause::Catch(ty.map(symbol)),
            Clause::Filter(all) => {
                schema::Clause::Filter(all.iter().copied().map(symbol).collect())
            }
        };
        self.put(schema::Landing {
            personality: symbol(data.personality),
            clauses: data.clauses.iter().map(clause).collect(),
            is_cleanup: data.is_cleanup,
        });
    }

    fn assembly(&mut self, assembly: &Assembly) {
        self.put(schema::Assembly {
            template: assembly.template(),
            constraints: assembly.constraints(),
            is_intel: assembly.is_intel,
            aligns_stack: assembly.aligns_stack,
        });
    }
}
