//! A diagram of a tree of planes, or of its top. What is behind a plane hangs to its left.

use glam::{DVec2, dvec2};

use super::panes::{FAINT, PAPER};
use crate::teach::Canvas;
use crate::viewer::text::Typewriter;

/// How a node looks.
pub struct Node {
    /// Behind, and in front.
    pub children: [Option<usize>; 2],
    pub label: String,
    pub colour: u32,
    pub is_filled: bool,
}

/// A node that is shown.
struct Placed {
    node: Node,
    depth: usize,
    /// An index among these.
    parent: Option<usize>,
    column: usize,
}

/// How many levels of a tree fit a pane of this height.
pub fn levels(height: usize, typewriter: &Typewriter) -> usize {
    (height / (typewriter.size * 2)).saturating_sub(1).max(2)
}

pub fn draw(
    canvas: &mut Canvas,
    typewriter: &mut Typewriter,
    root: usize,
    levels: usize,
    node: &dyn Fn(usize) -> Node,
) {
    let (mut placed, mut columns) = (Vec::new(), 0);
    place(&mut placed, &mut columns, node, (root, None), levels);
    let deepest = placed.iter().map(|own| own.depth).max().unwrap_or(0);
    let ([across, down], size) = (typewriter.cell(), dvec2(canvas.width as f64, canvas.height() as f64));
    let (top, step) =
        (2.6 * down as f64, ((size.y - 3.8 * down as f64) / deepest.max(1) as f64).min(3.0 * down as f64));
    let middle =
        |own: &Placed| dvec2(size.x * (own.column as f64 + 1.0) / (columns + 1) as f64, top + step * own.depth as f64);

    for own in &placed {
        if let Some(parent) = own.parent {
            canvas.line(middle(&placed[parent]), middle(own), own.node.colour);
        }
        // A stub stands for all that there is no room for.
        for (side, _) in [-1.0, 1.0]
            .into_iter()
            .zip(own.node.children)
            .filter(|(_, child)| child.is_some() && own.depth + 1 == levels)
        {
            canvas.line(middle(own), middle(own) + dvec2(0.3 * side, 1.0) * down as f64, FAINT);
        }
    }
    placed.sort_by_key(|own| own.node.is_filled);
    for own in &placed {
        let Node { label, colour, is_filled, .. } = &own.node;
        let size = [(label.chars().count() + 1) * across, down];
        let [left, top] =
            (middle(own) - 0.5 * DVec2::from(size.map(|side| side as f64))).to_array().map(|part| part as usize);
        canvas.shade([left, top], size, *colour, 256);
        if !is_filled {
            canvas.shade([left + 1, top + 1], size.map(|side| side.saturating_sub(2)), PAPER, 256);
        }
        typewriter.write(canvas, [left + across / 2, top], label, if *is_filled { PAPER } else { *colour });
    }
}

/// Gives each node of a subtree its own column, from left to right.
fn place(
    placed: &mut Vec<Placed>,
    columns: &mut usize,
    node: &dyn Fn(usize) -> Node,
    (index, parent): (usize, Option<usize>),
    levels: usize,
) {
    let (own, depth) = (placed.len(), parent.map_or(0, |parent| placed[parent].depth + 1));
    placed.push(Placed { node: node(index), depth, parent, column: 0 });
    let [back, front] = placed[own].node.children.map(|child| child.filter(|_| depth + 1 < levels));
    if let Some(child) = back {
        place(placed, columns, node, (child, Some(own)), levels);
    }
    placed[own].column = *columns;
    *columns += 1;
    if let Some(child) = front {
        place(placed, columns, node, (child, Some(own)), levels);
    }
}
