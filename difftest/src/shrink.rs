//! Reduces a failing program to a small one that fails too.
//!
//! A node is replaced only by the simplest text of its kind or by a descendant of the same kind, so the bounds that
//! make every program end hold for the smaller ones as well.

use std::collections::VecDeque;

use crate::program::Node;

pub fn shrink(mut program: Node, mut still_fails: impl FnMut(&Node) -> bool) -> Node {
    while shrink_by_levels(&mut program, &mut still_fails) {}
    program
}

/// Tries the outer nodes first, which are the largest, and each level from last to first, since a declaration can go
/// only after its uses have. Tells whether anything went.
fn shrink_by_levels(program: &mut Node, still_fails: &mut impl FnMut(&Node) -> bool) -> bool {
    let mut progressed = false;
    let mut paths = VecDeque::from([Vec::new()]);
    while let Some(path) = paths.pop_front() {
        for candidate in replacements(node_at(program, &path)) {
            let original = std::mem::replace(node_at(program, &path), candidate);
            if still_fails(program) {
                progressed = true;
                break;
            }
            *node_at(program, &path) = original;
        }
        let children = node_at(program, &path).children().count();
        paths.extend((0..children).rev().map(|index| [&path[..], &[index]].concat()));
    }
    progressed
}

fn node_at<'a>(program: &'a mut Node, path: &[usize]) -> &'a mut Node {
    path.iter().fold(program, |node, &index| node.child_mut(index).expect("a path leads to a node"))
}

/// Every replacement is shorter than the node, which is why shrinking ends.
fn replacements(node: &Node) -> Vec<Node> {
    let Some(simplest) = node.kind.simplest() else { return Vec::new() };
    let length = node.to_string().len();
    let same_kind = node.children().filter(|child| child.kind == node.kind).cloned();
    let candidates = std::iter::once(Node::text(node.kind, simplest)).chain(same_kind);
    candidates.filter(|candidate| candidate.to_string().len() < length).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate;

    #[test]
    fn only_what_the_failure_needs_is_left() {
        let fails = |program: &Node| program.to_string().contains("intdiv(");
        let program = (0..).map(generate).find(fails).unwrap();
        let original_length = program.to_string().len();
        let shrunk = shrink(program, fails);
        assert!(fails(&shrunk));
        assert!(shrunk.to_string().len() < original_length / 10, "{shrunk}");
    }
}
