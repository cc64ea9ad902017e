//! Writes the inside of a function, each instruction by its row of the op table.

use super::{Printer, Subject, direct_callee};
use crate::ir::*;
use crate::soft_float::constant_bits;
use crate::text::inference::{Bindings, needs_suffix, signature_of_call, value_rules};
use crate::text::literal::{write_float, write_quoted};
use crate::text::words::{FLAGS, ORDERINGS};
use cranelift_entity::{EntityRef, SecondaryMap};
use std::fmt::{self, Write};

/// The dense numbers of what is written of one function.
#[derive(Default)]
pub struct Numbering {
    order: Vec<Block>,
    blocks: SecondaryMap<Block, Option<u32>>,
    values: SecondaryMap<Value, Option<u32>>,
    slots: SecondaryMap<Slot, Option<u32>>,
}

/// Stands for a number until it is known how many come before it.
const WANTED: Option<u32> = Some(0);

impl Numbering {
    pub fn compute(&mut self, function: &Function) {
        self.find_blocks(function);
        self.values.clear();
        self.slots.clear();
        let homes = function.variables.values().filter_map(|variable| variable.home);
        for home in homes.filter(|&home| function.slots.is_valid(home)) {
            self.slots[home] = WANTED;
        }
        let mut count = 0..;
        for &block in &self.order {
            for &value in function.params(block).iter().chain(function.insts(block)) {
                let Some(inst) = function.values.get(value) else { continue };
                if inst.ty != Type::VOID {
                    self.values[value] = count.next();
                }
                let edge_args = edges(function, inst).flat_map(|edge| function.edge_args(edge));
                for &used in inst.args().iter().chain(list(function, inst)).chain(edge_args) {
                    let address =
                        function.values.get(used).filter(|used| used.op == Op::SlotAddress);
                    if let Some(slot) =
                        address.map(Inst::slot).filter(|&s| function.slots.is_valid(s))
                    {
                        self.slots[slot] = WANTED;
                    }
                }
            }
        }
        number_wanted(&mut self.blocks);
        number_wanted(&mut self.slots);
    }

    /// Gives everything the number of its handle, which no pass changes.
    pub fn keep_handles(&mut self) {
        fn keep<K: EntityRef>(numbers: &mut SecondaryMap<K, Option<u32>>) {
            numbers
                .iter_mut()
                .for_each(|(key, number)| *number = number.and(Some(key.index() as u32)));
        }
        keep(&mut self.blocks);
        keep(&mut self.values);
        keep(&mut self.slots);
    }

    fn find_blocks(&mut self, function: &Function) {
        self.order.clear();
        self.blocks.clear();
        let mut pending = vec![function.entry()];
        while let Some(block) = pending.pop() {
            if function.blocks.is_valid(block) && self.blocks[block].replace(0).is_none() {
                self.order.push(block);
                for inst in function.insts(block).iter().filter_map(|&v| function.values.get(v)) {
                    pending.extend(edges(function, inst).map(|edge| function.edges[edge].target));
                }
            }
        }
        self.order.sort_unstable();
    }

    /// The instructions in the order in which they are written.
    pub fn insts<'a>(&self, function: &'a Function) -> impl Iterator<Item = &'a Inst> {
        let values = self.order.iter().flat_map(|&block| function.insts(block));
        values.filter_map(|&value| function.values.get(value))
    }
}

fn number_wanted<K: EntityRef>(numbers: &mut SecondaryMap<K, Option<u32>>) {
    numbers.values_mut().flatten().zip(0..).for_each(|(number, next)| *number = next);
}

fn edges(function: &Function, inst: &Inst) -> impl Iterator<Item = Edge> {
    inst.edges().iter().take_while(|&edge| function.edges.is_valid(edge))
}

fn list<'a>(function: &'a Function, inst: &Inst) -> &'a [Value] {
    if inst.list().is_some_and(|list| function.has_list(list)) {
        function.list_of(inst)
    } else {
        &[]
    }
}

/// Whether a value is written as a number, which does not tell its type.
fn is_number(function: &Function, value: Value) -> bool {
    function.values.get(value).is_some_and(|inst| match inst.op {
        Op::Iconst => inst.ty != Type::BOOL && (inst.ty != Type::PTR || inst.bits() != 0),
        op => matches!(op, Op::Fconst | Op::Vconst),
    })
}

impl Printer<'_> {
    pub(super) fn body(&mut self, function: &Function) -> fmt::Result {
        self.out.push_str(" {\n");
        self.end_line(Subject::Heading);
        for (slot, SlotData { size, align }) in &function.slots {
            if let Some(number) = self.numbering.slots[slot] {
                writeln!(self.out, "    slot s{number} [size {size}, align {align}]")?;
            }
        }
        self.scopes_and_variables(function)?;
        self.end_line(Subject::Declarations);
        for block in std::mem::take(&mut self.numbering.order) {
            self.block_header(function, block)?;
            self.end_line(Subject::Block(block));
            for &value in function.insts(block) {
                self.out.push_str("    ");
                match function.values.get(value) {
                    Some(inst) => self.instruction(function, value, inst)?,
                    None => self.out.push('?'),
                }
                self.out.push('\n');
                self.end_line(Subject::Value(value));
            }
        }
        self.out.write_str("}\n")
    }

    fn block_header(&mut self, function: &Function, block: Block) -> fmt::Result {
        self.name('b', self.numbering.blocks[block])?;
        let params = function.params(block);
        if block != function.entry() && !params.is_empty() {
            for (index, &param) in params.iter().enumerate() {
                self.out.push_str(if index == 0 { "(" } else { ", " });
                self.named_param(function, param, function.type_of(param).into())?;
            }
            self.out.push(')');
        }
        self.out.write_str(if function.blocks[block].cold { ": [cold]\n" } else { ":\n" })
    }

    pub(super) fn named_param(
        &mut self,
        function: &Function,
        value: Value,
        param: Param,
    ) -> fmt::Result {
        self.name('v', self.numbering.values[value])?;
        self.out.push_str(": ");
        self.param(param)?;
        let is_non_nil =
            function.values.get(value).is_some_and(|p| p.marks.contains(Marks::NON_NIL));
        self.out.write_str(if is_non_nil { " nonnil" } else { "" })
    }

    fn name(&mut self, prefix: char, number: Option<u32>) -> fmt::Result {
        let start = self.out.len();
        match number {
            Some(number) => write!(self.out, "{prefix}{number}")?,
            None => write!(self.out, "{prefix}?")?,
        }
        self.end_name(start);
        Ok(())
    }

    fn instruction(&mut self, function: &Function, value: Value, inst: &Inst) -> fmt::Result {
        let info = inst.op.info();
        if let Some(number) = self.numbering.values[value] {
            self.name('v', Some(number))?;
            self.out.push_str(" = ");
        }
        self.out.push_str(info.name);
        let mut bindings = Bindings::default();
        if needs_suffix(info) || inst.op == Op::Asm && inst.ty != Type::VOID {
            write!(self.out, ".{}", inst.ty)?;
            bindings.bind(info.result, inst.ty);
        }
        for (&arg, rule) in inst.args().iter().zip(value_rules(info)) {
            if !is_number(function, arg) {
                bindings.bind(rule, function.type_of(arg));
            }
        }
        let mut lead = " ";
        for (index, &(_, operand)) in info.operands.iter().enumerate() {
            match operand {
                Operand::AliasClass | Operand::Signature | Operand::Landing => continue,
                Operand::Value(rule) => {
                    let (arg, expected) = (inst.arg(index), bindings.of_number(info, rule));
                    self.operand(lead, function, arg, expected == Some(function.type_of(arg)))?;
                    bindings.bind(rule, function.type_of(arg));
                }
                Operand::Assembly => self.assembly(function, inst)?,
                Operand::List if inst.op == Op::Asm => self.assembly_arguments(function, inst)?,
                Operand::List if index > 0 => self.call_arguments(function, inst)?,
                Operand::List => {
                    for &member in list(function, inst) {
                        self.operand(std::mem::replace(&mut lead, ", "), function, member, true)?;
                    }
                }
                Operand::Edges => self.edges(inst.args().is_empty(), function, inst)?,
                Operand::Symbol => self.symbol(lead, inst.symbol())?,
                Operand::TrapCode => write!(self.out, "{lead}{}", inst.trap_code())?,
                Operand::Variable => write!(self.out, "{lead}{}", inst.variable())?,
                Operand::Routine => {
                    write!(self.out, "{lead}{}", inst.routine().map_or("?", Routine::name))?;
                }
                _ => write!(self.out, "{lead}{}", inst.immediate())?,
            }
            lead = ", ";
        }
        if inst.op == Op::Try {
            function
                .landings
                .get(inst.landing())
                .into_iter()
                .try_for_each(|it| self.landing(it))?;
        }
        self.instruction_attributes(inst, function.position(value))
    }

    fn landing(&mut self, landing: &LandingData) -> fmt::Result {
        self.attribute();
        self.symbol("personality ", landing.personality)?;
        for clause in &landing.clauses {
            self.attribute();
            match clause {
                Clause::Catch(Some(ty)) => self.symbol("catch ", *ty)?,
                Clause::Catch(None) => self.out.push_str("catch any"),
                Clause::Filter(types) => {
                    self.out.push_str("filter(");
                    for (index, &ty) in types.iter().enumerate() {
                        self.symbol(if index == 0 { "" } else { ", " }, ty)?;
                    }
                    self.out.push(')');
                }
            }
        }
        if landing.is_cleanup {
            self.attribute().push_str("cleanup");
        }
        Ok(())
    }

    fn instruction_attributes(&mut self, inst: &Inst, position: Option<Position>) -> fmt::Result {
        let (info, marks) = (inst.op.info(), inst.marks);
        for (word, _) in FLAGS.iter().filter(|&(_, flag)| marks.contains(flag)) {
            self.attribute().push_str(word);
        }
        if let Some(word) = ORDERINGS.word(marks.ordering()).filter(|_| info.has(Trait::Ordered)) {
            self.attribute().push_str(word);
        }
        if marks.alignment() > 1 {
            write!(self.attribute(), "align {}", marks.alignment())?;
        }
        if info.takes(Operand::AliasClass) && inst.immediate() != 0 {
            write!(self.attribute(), "class {}", inst.immediate())?;
        }
        self.position(position)?;
        self.end_attributes();
        Ok(())
    }

    pub(super) fn slot_name(&mut self, slot: Slot) -> fmt::Result {
        self.name('s', self.numbering.slots[slot])
    }

    /// Writes a call's arguments, and its signature unless the callee's prototype tells it.
    fn call_arguments(&mut self, function: &Function, inst: &Inst) -> fmt::Result {
        let args = list(function, inst);
        let signature =
            function.call_signature(inst).filter(|_| inst.op.info().takes(Operand::Signature));
        let types = args.iter().map(|&arg| function.type_of(arg));
        let prototype = direct_callee(function, inst)
            .and_then(|callee| self.prototypes[callee].as_ref())
            .filter(|prototype| signature == Some(&signature_of_call(prototype, types)));
        let named = prototype.map(|prototype| prototype.params.len());
        let named = if self.excerpt.is_some() { Some(args.len()) } else { named };
        self.arguments(function, args, named.unwrap_or(args.len()))?;
        signature.filter(|_| named.is_none()).into_iter().try_for_each(|signature| {
            self.out.push_str(" as ");
            self.signature(signature, None)
        })
    }

    fn assembly(&mut self, function: &Function, inst: &Inst) -> fmt::Result {
        let Some(assembly) = function.assemblies.get(inst.assembly()) else {
            return self.out.write_str(" ?");
        };
        self.out.push(' ');
        write_quoted(&mut self.out, assembly.template().as_bytes())?;
        self.out.push_str(", ");
        write_quoted(&mut self.out, assembly.constraints().as_bytes())
    }

    /// Writes the arguments of an `asm`, and starts its attributes.
    fn assembly_arguments(&mut self, function: &Function, inst: &Inst) -> fmt::Result {
        self.arguments(function, list(function, inst), 0)?;
        if let Some(assembly) = function.assemblies.get(inst.assembly()) {
            let flags = [("intel", assembly.is_intel), ("aligned_stack", assembly.aligns_stack)];
            for (word, _) in flags.into_iter().filter(|&(_, is_set)| is_set) {
                self.attribute().push_str(word);
            }
        }
        Ok(())
    }

    /// Writes values in parentheses. The types of the first `known` go without saying.
    fn arguments(&mut self, function: &Function, args: &[Value], known: usize) -> fmt::Result {
        self.out.push('(');
        for (index, &arg) in args.iter().enumerate() {
            self.operand(if index == 0 { "" } else { ", " }, function, arg, index < known)?;
        }
        self.out.write_char(')')
    }

    fn edges(&mut self, is_first: bool, function: &Function, inst: &Inst) -> fmt::Result {
        let gap = if inst.edges().len() > 2 { "\n        " } else { " " };
        for (index, edge) in edges(function, inst).enumerate() {
            let (data, args) = (&function.edges[edge], function.edge_args(edge));
            write!(self.out, "{}{gap}", if is_first && index == 0 { "" } else { "," })?;
            match inst.op {
                Op::Switch if index == 0 => self.out.push_str("default => "),
                Op::Switch => write!(self.out, "{} => ", data.case)?,
                Op::Dispatch => {
                    self.symbol("", data.label())?;
                    self.out.push_str(" => ");
                }
                _ => {}
            }
            self.name('b', self.numbering.blocks[data.target])?;
            if !args.is_empty() {
                self.arguments(function, args, args.len())?;
            }
        }
        Ok(())
    }

    fn operand(
        &mut self,
        lead: &str,
        function: &Function,
        value: Value,
        is_type_known: bool,
    ) -> fmt::Result {
        self.out.push_str(lead);
        let Some(inst) = function.values.get(value).filter(|inst| inst.is_constant()) else {
            return self.name('v', self.numbering.values[value]);
        };
        match (inst.op, inst.ty.lane(), inst.bits()) {
            (Op::SymbolAddress, ..) => self.symbol("", inst.symbol())?,
            (Op::SlotAddress, ..) => self.slot_name(inst.slot())?,
            (_, ty, _) if ty.is_float() => write_float(&mut self.out, ty, constant_bits(inst))?,
            (_, Type::BOOL, bits) => write!(self.out, "{}", bits != 0)?,
            (_, Type::PTR, 0) => self.out.push_str("nil"),
            (_, _, bits) => write!(self.out, "{bits}")?,
        }
        if !is_type_known && is_number(function, value) {
            write!(self.out, ":{}", inst.ty)?;
        }
        Ok(())
    }
}
