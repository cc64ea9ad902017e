//! Draws a flow graph in layers, in time that is in proportion to its size.
//!
//! A block lies one layer below the lowest that leads to it, and as near below those as there is room.
//! An edge that skips layers bows to the right, and one that goes back bows to the left.

use cranelift_entity::SecondaryMap;
use planish_ssa::Block;
use planish_ssa::passes::observer::View;
use std::fmt::{self, Write};

/// In pixels.
const NODE: (i64, i64) = (44, 18);
const PITCH: (i64, i64) = (56, 36);
const MAX_BOW: i64 = 72;

/// The blocks in reverse postorder, each with its successors' places in that order.
#[derive(PartialEq)]
pub struct Graph(Vec<(Block, Vec<usize>)>);

impl Graph {
    pub fn of(view: &View) -> Graph {
        let (function, order, mut places) = (view.function, view.blocks(), SecondaryMap::new());
        order.iter().zip(0..).for_each(|(&block, place)| places[block] = place);
        let node = |block| {
            let targets = function.edges_from(block).iter().map(|edge| function.edges[edge].target);
            let mut successors: Vec<usize> = targets.map(|target| places[target]).collect();
            successors.sort_unstable();
            successors.dedup();
            (block, successors)
        };
        Graph(order.into_iter().map(node).collect())
    }

    /// The middle of the top of each block.
    fn lay_out(&self) -> Vec<(i64, i64)> {
        let mut layers = vec![0; self.0.len()];
        for (place, (_, successors)) in self.0.iter().enumerate() {
            for &next in successors.iter().filter(|&&next| next > place) {
                layers[next] = layers[next].max(layers[place] + 1);
            }
        }
        let mut order: Vec<usize> = (0..layers.len()).collect();
        order.sort_by_key(|&place| layers[place]);
        // The sum and the number of the places that a block's predecessors would have it in.
        let (mut pulls, mut points) = (vec![(0, 0); layers.len()], vec![(0, 0); layers.len()]);
        for layer in order.chunk_by_mut(|&a, &b| layers[a] == layers[b]) {
            let wish = |pulls: &[(i64, i64)], place: usize| pulls[place].0 / pulls[place].1.max(1);
            layer.sort_by_key(|&place| wish(&pulls, place));
            let mut free = i64::MIN;
            for &place in &*layer {
                let x = free.max(wish(&pulls, place));
                (points[place], free) = ((x, layers[place] * PITCH.1), x + PITCH.0);
                let below =
                    self.0[place].1.iter().filter(|&&next| layers[next] == layers[place] + 1);
                let leftmost = x - (below.clone().count() as i64 - 1) * PITCH.0 / 2;
                for (&next, x) in below.zip((leftmost..).step_by(PITCH.0 as usize)) {
                    pulls[next] = (pulls[next].0 + x, pulls[next].1 + 1);
                }
            }
        }
        points
    }

    pub fn write_svg(&self, out: &mut String) -> fmt::Result {
        let points = self.lay_out();
        let [left, right] =
            [Iterator::min, Iterator::max].map(|end| end(points.iter().map(|it| it.0)));
        let margin = NODE.0 / 2 + MAX_BOW;
        let (left, right) = (left.unwrap_or(0) - margin, right.unwrap_or(0) + margin);
        let (width, height) =
            (right - left, points.iter().map(|it| it.1).max().unwrap_or(0) + NODE.1 + 8);
        write!(
            out,
            r#"<svg width="{width}" height="{height}" viewBox="{left} -4 {width} {height}">"#
        )?;
        for ((_, successors), &from) in self.0.iter().zip(&points) {
            successors.iter().try_for_each(|&next| write_edge(out, from, points[next]))?;
        }
        for ((block, _), (x, y)) in self.0.iter().zip(points) {
            let ((width, height), left, baseline) = (NODE, x - NODE.0 / 2, y + 13);
            write!(
                out,
                r#"<g data-is="{block}"><rect x="{left}" y="{y}" width="{width}" height="{height}"/>"#
            )?;
            write!(out, r#"<text x="{x}" y="{baseline}">{block}</text></g>"#)?;
        }
        out.write_str("</svg>")
    }
}

fn write_edge(out: &mut String, (x, y): (i64, i64), (to_x, to_y): (i64, i64)) -> fmt::Result {
    if to_y == y + PITCH.1 {
        return write!(out, r#"<path d="M{x} {}L{to_x} {to_y}"/>"#, y + NODE.1);
    }
    let (side, class) = if to_y > y { (1, "") } else { (-1, r#" class="back""#) };
    let bow = side * MAX_BOW.min(16 + (to_y - y).abs() / 4);
    let [(x, y), (to_x, to_y)] =
        [(x, y + 13), (to_x, to_y + 5)].map(|(x, y)| (x + side * NODE.0 / 2, y));
    let far = if side > 0 { x.max(to_x) } else { x.min(to_x) } + bow;
    write!(out, r#"<path{class} d="M{x} {y}C{far} {y} {far} {to_y} {to_x} {to_y}"/>"#)
}
