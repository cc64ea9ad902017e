//! Tells an [`Observer`] what the passes do.
//!
//! What became of a check or a rotate is found by looking at the function before and after each pass, so
//! no pass can forget to report it. The passes only give their reasons, as notes to the [`Gate`].

mod checks;
mod rotates;

use super::gate::{Notes, Verdict};
use super::observer::{Observer, Snapshot, Topic, View, remark};
use super::{Gate, Pass};
use crate::ir::*;
use checks::{Check, Doubts};
use cranelift_entity::SecondaryMap;
use std::sync::Arc;

pub(super) struct Witness {
    observer: Arc<dyn Observer>,
    gate: Gate,
    /// The checks of the function that a pass is running on, as they were before it.
    checks: Vec<Check>,
    /// The first value that this pass may add.
    first_new: Value,
    doubts: SecondaryMap<Symbol, Doubts>,
}

impl Witness {
    /// The gate must be taking notes.
    pub fn new(observer: Arc<dyn Observer>, gate: Gate) -> Witness {
        let (checks, doubts) = (Vec::new(), SecondaryMap::new());
        Witness { observer, gate, checks, first_new: Value::from_bits(0), doubts }
    }

    fn view<'a>(
        &self,
        module: &'a Module,
        symbol: Symbol,
        function: &'a Function,
    ) -> Option<View<'a>> {
        let view = View { module, symbol, function, pass: "input", rewrites: &[] };
        self.observer.follows(module[symbol].name()).then_some(view)
    }

    pub fn start(&mut self, module: &Module) {
        self.doubts.clear();
        for view in module.functions().filter_map(|(symbol, body)| self.view(module, symbol, body))
        {
            self.count_ops("before", &view);
            self.observer.after_pass(&Snapshot(view));
        }
    }

    pub fn before_walk(&mut self, module: &Module, symbol: Symbol, function: &Function) {
        self.checks =
            self.view(module, symbol, function).iter().flat_map(checks::in_function).collect();
        self.first_new = function.values.next_key();
    }

    pub fn after_walk(
        &mut self,
        passes: &[Pass],
        module: &Module,
        symbol: Symbol,
        function: &Function,
    ) {
        let Notes { rewrites, checks, .. } = self.gate.take_notes();
        let Some(view) = self.view(module, symbol, function) else { return };
        let names = passes.iter().map(|pass| pass.name()).collect::<Vec<_>>().join(",");
        let view = View { pass: &names, rewrites: &rewrites, ..view };
        rewrites.iter().for_each(|rewrite| self.observer.count("rewrites", rewrite.name, 1));
        self.report_changed_checks(&view, passes[0], checks);
        self.report_new_rotates(&view);
        self.observer.after_pass(&Snapshot(view));
    }

    pub fn after_module_wide(&mut self, pass: Pass, module: &Module) {
        for (caller, call, callee, verdict) in self.gate.take_notes().calls {
            let body = module[caller].function();
            let Some(view) = body.and_then(|body| self.view(module, caller, body)) else {
                continue;
            };
            let outcome = if verdict.is_ok() { "inlined" } else { "not inlined" };
            let summary = format!("@{} {outcome}", module[callee].name().escape_debug());
            verdict.iter().for_each(|_| self.observer.count("rewrites", pass.name(), 1));
            self.remark(&view, view.function.position(call), Topic::Inlining, summary, verdict);
        }
        for view in module.functions().filter_map(|(symbol, body)| self.view(module, symbol, body))
        {
            self.observer.after_pass(&Snapshot(View { pass: pass.name(), ..view }));
        }
    }

    /// Reports what is left in a function that has been through all its passes.
    pub fn finish(&mut self, module: &Module, symbol: Symbol, function: &Function) {
        if let Some(view) = self.view(module, symbol, function) {
            self.count_ops("after", &view);
            self.report_kept_checks(&view);
            self.report_missed_rotates(&view);
        }
    }

    fn count_ops(&self, group: &'static str, view: &View) {
        let insts =
            view.insts().map(|(_, value)| &view.function[value]).filter(|inst| !inst.is_marker());
        insts.for_each(|inst| self.observer.count(group, inst.op.name(), 1));
    }

    fn remark(
        &self,
        view: &View,
        at: Option<Position>,
        topic: Topic,
        summary: String,
        verdict: Verdict,
    ) {
        self.observer.remark(&remark((view.module, view.symbol, at), topic, summary, verdict));
    }
}
