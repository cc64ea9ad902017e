//! Cranelift's instruction for each op on scalars that C programs bring. Any other op is an error,
//! so that a gap here is never mistaken for something that Cranelift cannot do.

use super::body::{Translator, scalar};
use anyhow::{Result, bail};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, MemFlagsData, Value};
use planish_ssa::{Inst, Op, Type};

/// As in C, an access may be unaligned, and nothing is recorded in case it faults.
const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

impl Translator<'_> {
    /// Emits an instruction that neither calls nor branches, and returns its result.
    pub fn operation(&mut self, inst: &Inst) -> Result<Option<Value>> {
        if matches!(inst.op, Op::MemCopy | Op::MemMove | Op::MemFill) {
            self.block_operation(inst);
            return Ok(None);
        }
        let args: Vec<Value> = inst.args().iter().map(|&arg| self.value(arg)).collect();
        match (inst.op, &args[..]) {
            (Op::Store, &[address, value]) => self.out.ins().store(ACCESS, value, address, 0),
            (Op::AtomicStore, &[address, value]) => {
                self.out.ins().atomic_store(ACCESS, value, address)
            }
            (Op::Fence, _) => self.out.ins().fence(),
            (Op::Zext | Op::Sext | Op::Trunc | Op::Bitcast, &[x]) => {
                return Ok(Some(self.cast(inst, x)));
            }
            _ => return self.computation(inst, &args).map(Some),
        };
        Ok(None)
    }

    fn computation(&mut self, inst: &Inst, args: &[Value]) -> Result<Value> {
        use Op::*;
        let (ty, ins) = (scalar(inst.ty), self.out.ins());
        Ok(match (inst.op, args) {
            (Add | Offset, &[x, y]) => ins.iadd(x, y),
            (Sub, &[x, y]) => ins.isub(x, y),
            (Neg, &[x]) => ins.ineg(x),
            (Mul, &[x, y]) => ins.imul(x, y),
            (Smulhi, &[x, y]) => ins.smulhi(x, y),
            (Umulhi, &[x, y]) => ins.umulhi(x, y),
            (SdivUnchecked, &[x, y]) => ins.sdiv(x, y),
            (UdivUnchecked, &[x, y]) => ins.udiv(x, y),
            (SremUnchecked, &[x, y]) => ins.srem(x, y),
            (UremUnchecked, &[x, y]) => ins.urem(x, y),

            (And, &[x, y]) => ins.band(x, y),
            (Or, &[x, y]) => ins.bor(x, y),
            (Xor, &[x, y]) => ins.bxor(x, y),
            (Not, &[x]) if inst.ty == Type::BOOL => ins.bxor_imm_u(x, 1),
            (Not, &[x]) => ins.bnot(x),
            (Shl, &[x, y]) => ins.ishl(x, y),
            (Ushr, &[x, y]) => ins.ushr(x, y),
            (Sshr, &[x, y]) => ins.sshr(x, y),
            (Rotl, &[x, y]) => ins.rotl(x, y),
            (Rotr, &[x, y]) => ins.rotr(x, y),
            (Clz, &[x]) => ins.clz(x),
            (Ctz, &[x]) => ins.ctz(x),
            (Popcnt, &[x]) => ins.popcnt(x),
            (Bswap, &[x]) => ins.bswap(x),

            (Eq, &[x, y]) => ins.icmp(IntCC::Equal, x, y),
            (Ne, &[x, y]) => ins.icmp(IntCC::NotEqual, x, y),
            (Slt, &[x, y]) => ins.icmp(IntCC::SignedLessThan, x, y),
            (Sle, &[x, y]) => ins.icmp(IntCC::SignedLessThanOrEqual, x, y),
            (Ult, &[x, y]) => ins.icmp(IntCC::UnsignedLessThan, x, y),
            (Ule, &[x, y]) => ins.icmp(IntCC::UnsignedLessThanOrEqual, x, y),
            (SaddOverflows, &[x, y]) => ins.sadd_overflow(x, y).1,
            (UaddOverflows, &[x, y]) => ins.uadd_overflow(x, y).1,
            (SsubOverflows, &[x, y]) => ins.ssub_overflow(x, y).1,
            (SmulOverflows, &[x, y]) => ins.smul_overflow(x, y).1,
            // Cranelift has no rule for the next arm's op on this machine.
            (UmulOverflows, &[x, y]) if self.isa.name() == "riscv64" => {
                let high = ins.umulhi(x, y);
                self.out.ins().icmp_imm_u(IntCC::NotEqual, high, 0)
            }
            (UmulOverflows, &[x, y]) => ins.umul_overflow(x, y).1,
            (Select, &[condition, x, y]) => ins.select(condition, x, y),

            (Fadd, &[x, y]) => ins.fadd(x, y),
            (Fsub, &[x, y]) => ins.fsub(x, y),
            (Fmul, &[x, y]) => ins.fmul(x, y),
            (Fdiv, &[x, y]) => ins.fdiv(x, y),
            (Fma, &[x, y, z]) => ins.fma(x, y, z),
            (Fsqrt, &[x]) => ins.sqrt(x),
            (Fneg, &[x]) => ins.fneg(x),
            (Fabs, &[x]) => ins.fabs(x),
            (Fcopysign, &[x, y]) => ins.fcopysign(x, y),
            (Ffloor, &[x]) => ins.floor(x),
            (Fceil, &[x]) => ins.ceil(x),
            (Ftrunc, &[x]) => ins.trunc(x),
            (Fnearest, &[x]) => ins.nearest(x),
            (Feq, &[x, y]) => ins.fcmp(FloatCC::Equal, x, y),
            (Fne, &[x, y]) => ins.fcmp(FloatCC::NotEqual, x, y),
            (Flt, &[x, y]) => ins.fcmp(FloatCC::LessThan, x, y),
            (Fle, &[x, y]) => ins.fcmp(FloatCC::LessThanOrEqual, x, y),
            (Funordered, &[x, y]) => ins.fcmp(FloatCC::Unordered, x, y),

            (Fpromote, &[x]) => ins.fpromote(ty, x),
            (Fdemote, &[x]) => ins.fdemote(ty, x),
            (SintToFloat, &[x]) => ins.fcvt_from_sint(ty, x),
            (UintToFloat, &[x]) => ins.fcvt_from_uint(ty, x),
            (FloatToSint | FloatToSintUnchecked, &[x]) => ins.fcvt_to_sint_sat(ty, x),
            (FloatToUint | FloatToUintUnchecked, &[x]) => ins.fcvt_to_uint_sat(ty, x),

            (Load, &[address]) => ins.load(ty, ACCESS, address, 0),
            (AtomicLoad, &[address]) => ins.atomic_load(ty, ACCESS, address),
            (AtomicSwap, &[address, x]) => {
                ins.atomic_rmw(ty, ACCESS, AtomicRmwOp::Xchg, address, x)
            }
            (AtomicAdd, &[address, x]) => ins.atomic_rmw(ty, ACCESS, AtomicRmwOp::Add, address, x),
            (CompareSwap, &[address, old, new]) => ins.atomic_cas(ACCESS, address, old, new),
            (op, _) => bail!("{} is not translated", op.name()),
        })
    }

    fn cast(&mut self, inst: &Inst, x: Value) -> Value {
        let source = self.function[inst.arg(0)].ty;
        let (to, ins) = (scalar(inst.ty), self.out.ins());
        let resized = match inst.op {
            _ if scalar(source) == to => x,
            Op::Trunc => ins.ireduce(to, x),
            Op::Bitcast => ins.bitcast(to, MemFlagsData::new(), x),
            Op::Sext => ins.sextend(to, x),
            _ => ins.uextend(to, x),
        };
        match (inst.op, source, inst.ty) {
            (Op::Sext, Type::BOOL, _) => self.out.ins().ineg(resized),
            (Op::Trunc, _, Type::BOOL) => self.out.ins().band_imm_u(resized, 1),
            _ => resized,
        }
    }

    /// Cranelift has no such instructions. Its builder expands the small ones and calls the C
    /// library for the rest.
    fn block_operation(&mut self, inst: &Inst) {
        let [_, byte, length] = [0, 1, 2].map(|index| self.function[inst.arg(index)].as_int());
        let (config, to) = (self.isa.frontend_config(), self.value(inst.arg(0)));
        match (inst.op, byte, length) {
            (Op::MemFill, Some(byte), Some(length)) => {
                self.out.emit_small_memset(config, to, byte as u8, length as u64, 1, ACCESS);
            }
            (Op::MemCopy | Op::MemMove, _, Some(length)) => {
                let (from, disjoint) = (self.value(inst.arg(1)), inst.op == Op::MemCopy);
                self.out.emit_small_memory_copy(
                    config,
                    to,
                    from,
                    length as u64,
                    1,
                    1,
                    disjoint,
                    ACCESS,
                );
            }
            (op, ..) => {
                let [source, length] = [1, 2].map(|index| self.value(inst.arg(index)));
                match op {
                    Op::MemFill => self.out.call_memset(config, to, source, length),
                    Op::MemCopy => self.out.call_memcpy(config, to, source, length),
                    _ => self.out.call_memmove(config, to, source, length),
                }
            }
        }
    }
}
