//! Puts a counter before each stretch of code that runs as one: a block, or what follows a call in it.

use super::record::{Line, Map, MappedFunction};
use super::runtime;
use crate::analysis::FlowGraph;
use crate::ir::*;
use crate::verify::verify_module;
use crate::{Edit, EditBuffers, Editor, Emit};
use cranelift_entity::SecondaryMap;
use std::sync::Arc;

/// Makes a verified module count what it runs, and write that out at exit.
pub fn instrument(module: &mut Module) -> Result<(), String> {
    let path = |file| module.path_of(file).to_string_lossy().into_owned();
    let mut map = Map { files: module.files.keys().map(path).collect(), ..Map::default() };
    let mut plans = Vec::new();
    for (symbol, function) in module.functions() {
        let stretches = stretches(function);
        let origin = module[symbol].origin.as_ref().and_then(|origin| origin.declaration.line);
        let declared =
            origin.filter(|&(_, line)| line > 0).map(|(file, line)| (file.as_u32(), line));
        let Some(&first) = stretches.iter().flat_map(|(_, lines)| lines).next() else { continue };
        let (sites, counters): (Vec<Value>, _) = stretches.into_iter().unzip();
        let name = module[symbol].name().into();
        map.functions.push(MappedFunction { name, start: declared.unwrap_or(first), counters });
        plans.push((symbol, sites));
    }
    if plans.is_empty() {
        return match module.functions().next() {
            Some(_) => Err("coverage needs source positions, and the module has none".into()),
            None => Ok(()),
        };
    }
    let (record, mut offset) = runtime::add(module, &map)?;
    for (symbol, sites) in plans {
        if let Definition::Function(function) = &mut module[symbol].definition {
            add_counters(Arc::make_mut(function), &sites, record, offset);
        }
        offset += 8 * sites.len() as i64;
    }
    verify_module(module).map_err(|limit| format!("with its counters, {limit}"))
}

/// The instruction that each counter goes before, with the lines that it counts. The first is the entry's.
fn stretches(function: &Function) -> Vec<(Value, Vec<Line>)> {
    let (mut flow, mut stretches) = (FlowGraph::default(), Vec::new());
    flow.compute(function);
    let is_call = |value: Value| matches!(function[value].op, Op::Call | Op::Asm);
    let line_of = |&value: &Value| {
        let position = function.position(value).filter(|_| !function[value].is_marker());
        position.filter(|at| at.line > 0).map(|at| (at.file.as_u32(), at.line))
    };
    for &block in flow.order() {
        // A call may never come back.
        for stretch in function.insts(block).split_inclusive(|&value| is_call(value)) {
            let mut lines: Vec<Line> = stretch.iter().filter_map(line_of).collect();
            lines.sort_unstable();
            lines.dedup();
            // No effect may come between a `try` and its call, so the counter goes before both.
            let site = match function[stretch[stretch.len() - 1]].is_guarded() {
                true => function.terminator(flow.predecessors(block)[0].block),
                false => stretch[0],
            };
            stretches.extend((stretches.is_empty() || !lines.is_empty()).then_some((site, lines)));
        }
    }
    stretches
}

/// The counters lie one after another, from `first` bytes into `record`.
fn add_counters(function: &mut Function, sites: &[Value], record: Symbol, first: i64) {
    let mut offsets = SecondaryMap::<Value, Vec<i64>>::new();
    sites.iter().zip((first..).step_by(8)).for_each(|(&site, offset)| offsets[site].push(offset));
    let (mut flow, mut buffers) = (FlowGraph::default(), EditBuffers::default());
    flow.compute(function);
    let mut editor = Editor::new(function, &mut buffers);
    let record = editor.symbol_address(record);
    for &block in flow.order() {
        editor.rewrite_block(block, |editor, value| {
            for &offset in &offsets[value] {
                let counter = editor.field_address(record, offset);
                let count = editor.load(Type::I64, counter, Marks::NONE);
                let count = editor.binary_constant(Op::Add, count, 1);
                editor.store(counter, count, Marks::NONE);
            }
            Edit::Keep
        });
    }
}
