//! Remarks on rotates: those that a pass has found, and the pairs of shifts that are left in the end.

use super::Witness;
use crate::ir::*;
use crate::passes::Rewrite;
use crate::passes::observer::{Topic, View};

fn is_rotate(inst: &Inst) -> bool {
    matches!(inst.op, Op::Rotl | Op::Rotr)
}

impl Witness {
    pub(super) fn report_new_rotates(&self, view: &View) {
        let (function, mut last_subject) = (view.function, None);
        for (_, value) in
            view.insts().filter(|&(_, it)| it >= self.first_new && is_rotate(&function[it]))
        {
            if let Some(&Rewrite { name, site: Some((subject, _)) }) = view.maker_of(value)
                && !is_rotate(&function[subject])
                && last_subject.replace(subject) != Some(subject)
            {
                let reason =
                    format!("`{name}` has made one {} rotate of two shifts", function[value].ty);
                self.remark(
                    view,
                    function.position(value),
                    Topic::Rotate,
                    "rotate found".into(),
                    Ok(reason),
                );
            }
        }
    }

    pub(super) fn report_missed_rotates(&self, view: &View) {
        for (_, value) in view.insts() {
            if let Some(reason) = why_no_rotate(view.function, &view.function[value]) {
                let position = view.function.position(value);
                self.remark(view, position, Topic::Rotate, "no rotate".into(), Err(reason));
            }
        }
    }
}

/// What is amiss, if an instruction joins two opposite shifts of one value.
fn why_no_rotate(function: &Function, join: &Inst) -> Option<String> {
    if !matches!(join.op, Op::Or | Op::Xor | Op::Add) || join.ty.is_vector() {
        return None;
    }
    let [a, b] = [0, 1].map(|index| &function[join.arg(index)]);
    let (up, down) = if a.op == Op::Shl { (a, b) } else { (b, a) };
    if up.op != Op::Shl || !matches!(down.op, Op::Ushr | Op::Sshr) || up.arg(0) != down.arg(0) {
        return None;
    }
    let width = i64::from(join.ty.bits());
    let count = |shift: &Inst| function[shift.arg(1)].as_int().map(|count| count & (width - 1));
    Some(match count(up).zip(count(down)).map(|(up, down)| up + down) {
        _ if down.op == Op::Sshr => "the right shift copies the sign".into(),
        Some(sum) if sum == width => "the pass `rotate` has not looked at it".into(),
        Some(sum) => format!("the counts sum to {sum}, and the value has {width} bits"),
        None if join.op == Op::Or => format!("nothing shows that the counts sum to {width}"),
        None => format!("at a count of 0, `{}` gives another value than a rotate", join.op.name()),
    })
}
