//! Translates a function's blocks, calls and constants. The rest is in [`ops`](super::ops).
//!
//! The function is decomposed, so aggregates and `i128` occur only where they cross a call. Such a
//! value becomes the list of its scalars.

use super::Names;
use anyhow::{Result, bail};
use cranelift_codegen::ir::{self, ArgumentPurpose, InstBuilder, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use planish_ssa::analysis::FlowGraph;
use planish_ssa::{
    Block, Edge, Function, Inst, Module, Op, Param, Passing, Signature, Slot, Symbol, Type, Value,
};
use std::collections::HashMap;

pub const TRAP: ir::TrapCode = ir::TrapCode::unwrap_user(1);

pub struct Translator<'a> {
    pub out: FunctionBuilder<'a>,
    pub function: &'a Function,
    pub isa: &'a dyn TargetIsa,
    module: &'a Module,
    names: &'a Names,
    values: HashMap<Value, Vec<ir::Value>>,
    /// Cranelift's constants are instructions. Each is made once in every block that uses it.
    constants: HashMap<(Op, Type, [u32; 3]), ir::Value>,
    blocks: HashMap<Block, ir::Block>,
    slots: HashMap<Slot, ir::StackSlot>,
    addresses: HashMap<Symbol, ir::GlobalValue>,
    signatures: HashMap<&'a Signature, ir::SigRef>,
    callees: HashMap<(Symbol, ir::SigRef), ir::FuncRef>,
}

pub fn translate(
    module: &Module,
    names: &Names,
    function: &Function,
    isa: &dyn TargetIsa,
) -> Result<ir::Function> {
    let (mut result, mut context) = (ir::Function::new(), FunctionBuilderContext::new());
    result.signature = signature(module, &function.signature, isa);
    let out = FunctionBuilder::new(&mut result, &mut context);
    let (values, constants, blocks, slots, addresses, signatures, callees) = Default::default();
    #[rustfmt::skip]
    let translator = Translator {
        out, function, isa, module, names, values, constants, blocks, slots, addresses, signatures, callees,
    };
    translator.run()?;
    Ok(result)
}

/// A `bool` is a byte that holds 0 or 1.
pub fn scalar(ty: Type) -> ir::Type {
    match ty {
        Type::BOOL | Type::I8 => types::I8,
        Type::I16 => types::I16,
        Type::I32 => types::I32,
        Type::F32 => types::F32,
        Type::F64 => types::F64,
        _ => types::I64,
    }
}

/// Cranelift has no variadic calls, so one becomes an ordinary call.
fn signature(module: &Module, signature: &Signature, isa: &dyn TargetIsa) -> ir::Signature {
    let scalars = |&Param { ty, passing, .. }| {
        module.types.leaves(ty).iter().map(move |leaf| {
            let plain = ir::AbiParam::new(scalar(leaf.ty));
            let special = |purpose| ir::AbiParam { purpose, ..plain };
            match passing {
                Passing::SignExtended => plain.sext(),
                Passing::ZeroExtended => plain.uext(),
                Passing::ResultPointer => special(ArgumentPurpose::StructReturn),
                Passing::ByValue { size, .. } => {
                    special(ArgumentPurpose::StructArgument(size.next_multiple_of(8)))
                }
                _ => plain,
            }
        })
    };
    ir::Signature {
        params: signature.params.iter().flat_map(scalars).collect(),
        returns: scalars(&signature.result).collect(),
        call_conv: isa.default_call_conv(),
    }
}

impl<'a> Translator<'a> {
    fn run(mut self) -> Result<()> {
        let (function, mut flow) = (self.function, FlowGraph::default());
        flow.compute(function);
        for &block in flow.order() {
            let new = self.out.create_block();
            if function.blocks[block].cold && block != function.entry() {
                self.out.set_cold_block(new);
            }
            self.blocks.insert(block, new);
            for &param in function.params(block) {
                let leaves = self.module.types.leaves(function[param].ty).iter();
                let params = leaves.map(|leaf| self.out.append_block_param(new, scalar(leaf.ty)));
                self.values.insert(param, params.collect());
            }
        }
        for &block in flow.order() {
            self.out.switch_to_block(self.blocks[&block]);
            self.constants.clear();
            for &value in function.insts(block) {
                let results = self.instruction(&function[value])?;
                self.values.insert(value, results);
            }
        }
        self.out.seal_all_blocks();
        self.out.finalize(self.isa.frontend_config());
        Ok(())
    }

    fn instruction(&mut self, inst: &'a Inst) -> Result<Vec<ir::Value>> {
        let (function, types) = (self.function, &self.module.types);
        let source_type = inst.args().first().map(|&arg| function[arg].ty);
        match inst.op {
            Op::Make => return Ok(self.scalars(function.list_of(inst))),
            Op::Concat => return Ok(self.scalars(inst.args())),
            Op::High => return Ok(vec![self.scalars(inst.args())[1]]),
            Op::Trunc if source_type == Some(Type::I128) => {
                return Ok(vec![self.scalars(inst.args())[0]]);
            }
            Op::Extract => {
                let member = types.members(function[inst.arg(0)].ty)[inst.immediate() as usize];
                let from_member = &self.scalars(inst.args())[member.first_leaf as usize..];
                return Ok(from_member[..types.leaves(member.ty).len()].to_vec());
            }
            Op::Call => return Ok(self.call(inst)),
            Op::Jump => {
                let (target, args) = self.edge(inst.edges().at(0));
                self.out.ins().jump(target, &args);
            }
            Op::Branch => {
                let condition = self.value(inst.arg(0));
                let [(yes, yes_args), (no, no_args)] =
                    [0, 1].map(|i| self.edge(inst.edges().at(i)));
                self.out.ins().brif(condition, yes, &yes_args, no, &no_args);
            }
            Op::Switch => self.switch(inst),
            Op::Return => {
                let results = self.scalars(function.list_of(inst));
                self.out.ins().return_(&results);
            }
            Op::Trap | Op::Unreachable => _ = self.out.ins().trap(TRAP),
            _ if inst.ty.is_compound() => {
                bail!("{} of a compound is not translated", inst.op.name())
            }
            _ => return Ok(self.operation(inst)?.into_iter().collect()),
        }
        Ok(Vec::new())
    }

    fn edge(&mut self, edge: Edge) -> (ir::Block, Vec<ir::BlockArg>) {
        let args = self.scalars(self.function.edge_args(edge)).into_iter().map(Into::into);
        (self.blocks[&self.function.edges[edge].target], args.collect())
    }

    /// Cranelift's `Switch` passes no arguments, so an edge that has some gets a block of its own.
    fn switch(&mut self, inst: &Inst) {
        let (mut switch, mut otherwise, mut detours) = (Switch::new(), None, Vec::new());
        let ty = self.function[inst.arg(0)].ty;
        for edge in inst.edges().iter() {
            let (mut target, args) = self.edge(edge);
            if !args.is_empty() {
                let detour = self.out.create_block();
                detours.push((detour, target, args));
                target = detour;
            }
            match otherwise {
                None => otherwise = Some(target),
                Some(_) => {
                    switch.set_entry(ty.unsigned(self.function.edges[edge].case).into(), target)
                }
            }
        }
        let value = self.value(inst.arg(0));
        switch.emit(&mut self.out, value, otherwise.expect("a switch has a default edge"));
        for (detour, target, args) in detours {
            self.out.switch_to_block(detour);
            self.out.ins().jump(target, &args);
        }
    }

    fn call(&mut self, inst: &Inst) -> Vec<ir::Value> {
        let function = self.function;
        let original = &function.signatures[inst.signature()];
        let import = || self.out.import_signature(signature(self.module, original, self.isa));
        let signature = *self.signatures.entry(original).or_insert_with(import);
        let (callee, args) = (&function[inst.arg(0)], self.scalars(function.list_of(inst)));
        let call = if callee.op == Op::SymbolAddress {
            let (name, colocated) = self.name(callee.symbol());
            let data = ir::ExtFuncData { name, signature, colocated, patchable: false };
            let import = || self.out.import_function(data);
            let callee = *self.callees.entry((callee.symbol(), signature)).or_insert_with(import);
            self.out.ins().call(callee, &args)
        } else {
            let callee = self.value(inst.arg(0));
            self.out.ins().call_indirect(signature, callee, &args)
        };
        self.out.inst_results(call).to_vec()
    }

    /// A symbol's name, and whether it is near enough to reach directly.
    fn name(&mut self, symbol: Symbol) -> (ir::ExternalName, bool) {
        let name = self.out.func.declare_imported_user_function(self.names[symbol].clone());
        (ir::ExternalName::user(name), self.module[symbol].is_local())
    }

    /// A value that is one scalar.
    pub fn value(&mut self, value: Value) -> ir::Value {
        self.scalars(&[value])[0]
    }

    fn scalars(&mut self, values: &[Value]) -> Vec<ir::Value> {
        let mut scalars = Vec::new();
        for value in values {
            match &self.function[*value] {
                inst if !inst.is_constant() => scalars.extend(&self.values[value]),
                inst if inst.ty != Type::I128 => scalars.push(self.constant(inst)),
                inst => {
                    let halves = [inst.bits(), inst.bits() >> 63];
                    scalars
                        .extend(halves.map(|half| self.constant(&Inst::constant(Type::I64, half))));
                }
            }
        }
        scalars
    }

    fn constant(&mut self, inst: &Inst) -> ir::Value {
        let key = (inst.op, inst.ty, inst.fields());
        if let Some(&known) = self.constants.get(&key) {
            return known;
        }
        let value = match (inst.op, inst.ty) {
            (Op::SlotAddress, _) => {
                let slot = self.function.slots[inst.slot()];
                let data = ir::StackSlotData::new(
                    ir::StackSlotKind::ExplicitSlot,
                    slot.size,
                    slot.align.ilog2() as u8,
                );
                let slot = *self
                    .slots
                    .entry(inst.slot())
                    .or_insert_with(|| self.out.create_sized_stack_slot(data));
                self.out.ins().stack_addr(types::I64, slot, 0)
            }
            (Op::SymbolAddress, _) => {
                let (name, colocated) = self.name(inst.symbol());
                let data =
                    ir::GlobalValueData::Symbol { name, offset: 0.into(), colocated, tls: false };
                let address = *self
                    .addresses
                    .entry(inst.symbol())
                    .or_insert_with(|| self.out.create_global_value(data));
                self.out.ins().symbol_value(types::I64, address)
            }
            (_, Type::F32) => self.out.ins().f32const(f32::from_bits(inst.bits() as u32)),
            (_, Type::F64) => self.out.ins().f64const(f64::from_bits(inst.bits() as u64)),
            (_, ty) => self.out.ins().iconst(scalar(ty), ty.unsigned(inst.bits()) as i64),
        };
        self.constants.insert(key, value);
        value
    }
}
