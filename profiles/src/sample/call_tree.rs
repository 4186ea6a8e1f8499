//! The distinct stacks, as a tree that a signal handler can add to.
//!
//! Its room is reserved once, as address space that the system commits as nodes are added. A stack that was seen before
//! costs nothing more.

use std::io;
use std::time::Duration;

use phpr_engine::Func;
use phpr_engine::code::Ins;
use phpr_engine::observe::Chore;

use crate::{Tier, Times};

const MOST_NODES: usize = 1 << 21;

/// One level of a stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The instruction is only ever compared: it may be null, or not the function's.
    Call(&'static Func, *const Ins),
    Chore(Chore),
    /// No frame is running: the request is starting or ending.
    Engine,
    /// Frames that there was no room for.
    Truncated,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct NodeId(u32);

impl NodeId {
    /// It stands for no frame. It is nobody's child or sibling, so it also ends those lists.
    const ROOT: NodeId = NodeId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Node {
    pub step: Step,
    parent: NodeId,
    first_child: NodeId,
    next_sibling: NodeId,
    /// Of the samples whose stack ends here.
    pub own: Times,
}

impl Node {
    pub fn parent(&self) -> Option<NodeId> {
        Some(self.parent).filter(|&parent| parent != NodeId::ROOT)
    }
}

pub struct CallTree {
    nodes: Vec<Node>,
    /// The last stack, most of which the next one shares.
    last_path: Vec<(Step, NodeId)>,
}

impl CallTree {
    pub fn new(deepest: usize) -> io::Result<Self> {
        Self::with_room(MOST_NODES, deepest)
    }

    fn with_room(room: usize, deepest: usize) -> io::Result<Self> {
        let mut tree = CallTree { nodes: Vec::new(), last_path: Vec::with_capacity(deepest) };
        tree.nodes.try_reserve_exact(room)?;
        tree.add(NodeId::ROOT, Step::Engine);
        tree.nodes[0].first_child = NodeId::ROOT;
        tree.child(NodeId::ROOT, Step::Truncated);
        Ok(tree)
    }

    /// Parents come before their children.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        (0..).map(NodeId).zip(&self.nodes).skip(1)
    }

    fn add(&mut self, parent: NodeId, step: Step) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        let next_sibling = self.nodes.get(parent.index()).map_or(NodeId::ROOT, |parent| parent.first_child);
        self.nodes.push(Node { step, parent, first_child: NodeId::ROOT, next_sibling, own: Times::default() });
        self.nodes[parent.index()].first_child = id;
        id
    }

    /// `None` if it is new and the tree is full.
    fn child(&mut self, parent: NodeId, step: Step) -> Option<NodeId> {
        let mut id = self.nodes[parent.index()].first_child;
        while id != NodeId::ROOT {
            if self.nodes[id.index()].step == step {
                return Some(id);
            }
            id = self.nodes[id.index()].next_sibling;
        }
        (self.nodes.len() < self.nodes.capacity()).then(|| self.add(parent, step))
    }

    fn find(&mut self, stack: impl Iterator<Item = Step>) -> Option<NodeId> {
        let mut id = NodeId::ROOT;
        for (depth, step) in stack.enumerate().take(self.last_path.capacity()) {
            if self.last_path.get(depth).is_none_or(|known| known.0 != step) {
                self.last_path.truncate(depth);
                let child = self.child(id, step)?;
                self.last_path.push((step, child));
            }
            id = self.last_path[depth].1;
        }
        Some(id)
    }

    /// `stack` has its outermost frame first.
    pub fn charge(&mut self, stack: impl Iterator<Item = Step>, tier: Tier, time: Duration) {
        if let Some(id) = self.find(stack).or_else(|| self.child(NodeId::ROOT, Step::Truncated)) {
            self.nodes[id.index()].own.0[tier as usize] += time.as_nanos() as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEPS: [Step; 3] = [Step::Engine, Step::Unknown, Step::Chore(Chore::Collecting)];

    /// Charges each of the 27 stacks of three steps, `rounds` times.
    fn fill(tree: &mut CallTree, rounds: usize) -> (usize, u64) {
        for number in 0..27 * rounds {
            let stack = [1, 3, 9].into_iter().map(|unit| STEPS[number / unit % 3]);
            tree.charge(stack, Tier::Native, Duration::from_nanos(1));
        }
        (tree.nodes().count(), tree.nodes().map(|(_, node)| node.own.total()).sum())
    }

    #[test]
    fn repeated_stacks_take_no_more_room() {
        let mut tree = CallTree::new(8).unwrap();
        assert_eq!(fill(&mut tree, 1), (1 + 3 + 9 + 27, 27));
        assert_eq!(fill(&mut tree, 999), (1 + 3 + 9 + 27, 27_000));
    }

    #[test]
    fn a_full_tree_stops_growing_and_loses_no_time() {
        assert_eq!(fill(&mut CallTree::with_room(10, 8).unwrap(), 2), (9, 54));
    }
}
