//! Finding garbage by trial deletion.
//!
//! Every live object and reference starts with its count, and each edge from another one is subtracted. What has
//! shares left is held from outside (a frame, a static, Rust) and keeps alive all that it leads to. An array with one
//! owner is simply a part of that owner; only shared arrays are nodes. No value is changed, and nothing recurses.

use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use hashbrown::HashMap;
use phpr_value::heap::{Heap, LiveTable};
use phpr_value::{Array, Object, Ref, Tag, Value};

use super::weak_map::Entries;

/// In place of a node's count, once it is known to be alive.
const ALIVE: i32 = i32::MIN;

/// An address, with no share. Nothing is freed while a [`Graph`] exists.
#[derive(Clone, Copy)]
enum Node {
    Object(usize),
    Reference(usize),
    Array(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Subtract,
    Mark,
    /// Counts the arrays that are garbage.
    Tally,
}

pub(super) struct Graph<'heap> {
    heap: &'heap Heap,
    /// Shares from outside, by id.
    objects: Vec<i32>,
    references: Vec<i32>,
    shared_arrays: HashMap<usize, i32>,
    unvisited: Vec<Node>,
    live_weak_maps: Vec<usize>,
    /// Edges that the latest pass has followed.
    edges: usize,
    dead_arrays: usize,
}

fn live(table: &LiveTable) -> impl Iterator<Item = (usize, usize)> {
    (1..=table.highest_id()).filter_map(|id| Some((id as usize, table.address_of(id)?)))
}

fn counts(table: &LiveTable) -> Vec<i32> {
    // SAFETY: the table holds live values, which start with their count.
    let count = |address| unsafe { *core::ptr::with_exposed_provenance::<i32>(address) };
    (0..=table.highest_id()).map(|id| table.address_of(id).map_or(ALIVE, count)).collect()
}

impl<'heap> Graph<'heap> {
    /// Marks all that is held from outside.
    pub(super) fn analyze(heap: &'heap Heap) -> Self {
        let mut graph = Graph {
            heap,
            objects: counts(&heap.objects),
            references: counts(&heap.references),
            shared_arrays: HashMap::new(),
            unvisited: Vec::new(),
            live_weak_maps: Vec::new(),
            edges: 0,
            dead_arrays: 0,
        };
        live(&heap.objects).for_each(|(_, address)| graph.walk(Node::Object(address), Pass::Subtract));
        live(&heap.references).for_each(|(_, address)| graph.walk(Node::Reference(address), Pass::Subtract));
        graph.edges = 0;
        for (id, address) in live(&heap.objects) {
            if graph.objects[id] > 0 {
                graph.objects[id] = ALIVE;
                graph.walk(Node::Object(address), Pass::Mark);
            }
        }
        for (id, address) in live(&heap.references) {
            if graph.references[id] > 0 {
                graph.references[id] = ALIVE;
                graph.walk(Node::Reference(address), Pass::Mark);
            }
        }
        for (&address, outside) in graph.shared_arrays.iter_mut().filter(|(_, outside)| **outside > 0) {
            *outside = ALIVE;
            graph.unvisited.push(Node::Array(address));
        }
        graph.finish_marking();
        graph
    }

    /// A measure of what a collection costs, even if it frees nothing.
    pub(super) fn live_edges(&self) -> usize {
        self.edges
    }

    pub(super) fn keep(&mut self, objects: &[Object]) {
        objects.iter().for_each(|object| self.follow(&object.into(), Pass::Mark));
        self.finish_marking();
    }

    /// A weak map's value is alive only if both the map and its key are.
    fn finish_marking(&mut self) {
        let alive = |graph: &Self| graph.objects.iter().filter(|&&outside| outside == ALIVE).count();
        self.drain(Pass::Mark);
        while !self.live_weak_maps.is_empty() {
            let before = alive(self);
            for address in self.live_weak_maps.clone() {
                // SAFETY: see `Node`.
                let map = ManuallyDrop::new(unsafe { Object::from_address(address) });
                let Some(entries) = map.native::<Entries>() else { continue };
                for (key, value) in entries.iter() {
                    if self.objects[key as usize] == ALIVE {
                        self.follow(value, Pass::Mark);
                    }
                }
                drop(entries);
                self.drain(Pass::Mark);
            }
            if alive(self) == before {
                break;
            }
        }
    }

    pub(super) fn dead_objects(&self) -> Vec<Object> {
        let ids = self.objects.iter().zip(0..).filter(|&(&outside, _)| outside != ALIVE);
        ids.filter_map(|(_, id)| Object::with_id(id)).collect()
    }

    pub(super) fn dead_references(&self) -> Vec<Ref> {
        let dead = live(&self.heap.references).filter(|&(id, _)| self.references[id] != ALIVE);
        // SAFETY: see `Node`.
        dead.map(|(_, address)| Ref::clone(&ManuallyDrop::new(unsafe { Ref::from_address(address) }))).collect()
    }

    pub(super) fn count_dead_arrays(mut self, objects: &[Object], references: &[Ref]) -> usize {
        objects.iter().for_each(|object| self.walk(Node::Object(object.address()), Pass::Tally));
        references.iter().for_each(|reference| self.walk(Node::Reference(reference.address()), Pass::Tally));
        self.dead_arrays
    }

    #[inline(always)]
    fn walk(&mut self, node: Node, pass: Pass) {
        self.visit(node, pass);
        self.drain(pass);
    }

    #[inline(always)]
    fn drain(&mut self, pass: Pass) {
        while let Some(node) = self.unvisited.pop() {
            self.visit(node, pass);
        }
    }

    #[inline(always)]
    fn visit(&mut self, node: Node, pass: Pass) {
        // SAFETY: see `Node`.
        unsafe {
            match node {
                Node::Object(address) => {
                    let object = ManuallyDrop::new(Object::from_address(address));
                    self.follow_all(object.slots(), pass);
                    if object.extras().is_some() {
                        self.visit_extras(&object, pass);
                    }
                }
                Node::Reference(address) => self.follow(ManuallyDrop::new(Ref::from_address(address)).get(), pass),
                Node::Array(address) => self.visit_array(&ManuallyDrop::new(Array::from_address(address)), pass),
            }
        }
    }

    fn visit_array(&mut self, array: &Array, pass: Pass) {
        match array.as_list() {
            Some(values) => self.follow_all(values, pass),
            None => {
                self.edges += array.len();
                array.values().for_each(|value| self.follow(value, pass));
            }
        }
    }

    fn visit_extras(&mut self, object: &Object, pass: Pass) {
        let Some(extras) = object.extras() else { return };
        match extras.dynamic.refcount() {
            1 => self.visit_array(&extras.dynamic, pass),
            _ => self.follow_array(&extras.dynamic, pass),
        }
        if pass == Pass::Mark && object.native::<Entries>().is_some() {
            return self.live_weak_maps.push(object.address());
        }
        // State that is in use hides its edges, which only makes their targets look held from outside.
        if let Ok(native) = extras.native.try_borrow()
            && let Some(native) = &*native
        {
            native.visit(&mut |value| {
                self.edges += 1;
                self.follow(value, pass);
            });
        }
    }

    #[inline(always)]
    fn follow_all(&mut self, values: &[Value], pass: Pass) {
        self.edges += values.len() + 1;
        values.iter().for_each(|value| self.follow(value, pass));
    }

    #[inline(always)]
    fn follow(&mut self, value: &Value, pass: Pass) {
        if value.tag() < Tag::Array {
            return;
        }
        let (outside, node) = if let Some(object) = value.as_object() {
            (&mut self.objects[object.id() as usize], Node::Object(object.address()))
        } else if let Some(reference) = value.as_reference() {
            (&mut self.references[reference.id() as usize], Node::Reference(reference.address()))
        } else {
            return value.as_array().map_or((), |array| self.follow_array(array, pass));
        };
        match pass {
            Pass::Subtract => *outside -= 1,
            Pass::Mark if *outside != ALIVE => {
                *outside = ALIVE;
                self.unvisited.push(node);
            }
            _ => {}
        }
    }

    fn follow_array(&mut self, array: &Array, pass: Pass) {
        let (shares, address) = (array.refcount(), array.address());
        let is_first_visit = match (shares, pass) {
            (..=0, _) => false,
            (1, _) => true,
            (_, Pass::Subtract) => {
                let outside = self.shared_arrays.entry(address).or_insert(shares);
                *outside -= 1;
                *outside == shares - 1
            }
            _ => self.shared_arrays.insert(address, ALIVE) != Some(ALIVE),
        };
        if is_first_visit {
            self.dead_arrays += usize::from(pass == Pass::Tally);
            self.unvisited.push(Node::Array(address));
        }
    }
}
