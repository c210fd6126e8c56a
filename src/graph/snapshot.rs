//! A still picture of the part of the graph that some arrays depend on.

use std::sync::Arc;
use std::sync::atomic::{Ordering, fence};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Node, Op, State, View};

/// Vertices come after their inputs. Take and use one under the device's graph lock.
pub(crate) struct Graph {
    pub vertices: Vec<Vertex>,
}

pub(crate) struct Vertex {
    /// Before `node`, so that the node is the last owner of its operation when it drops.
    pub state: State,
    pub node: Arc<Node>,
    /// The vertex behind each input that is a node.
    pub inputs: SmallVec<[Option<usize>; 3]>,
    /// Whether its value was asked for.
    pub root: bool,
    /// Whether something outside this graph refers to it.
    pub held: bool,
}

impl Vertex {
    pub fn op(&self) -> Option<&Op> {
        match &self.state {
            State::Pending { op, .. } => Some(op),
            _ => None,
        }
    }

    pub fn was_inlined(&self) -> bool {
        matches!(self.state, State::Pending { inlined: true, .. })
    }
}

impl Graph {
    pub fn behind(roots: &[Arc<Node>]) -> Graph {
        let expected = roots.first().map_or(0, |root| root.backlog().depth as usize) + 8;
        let mut vertices: Vec<Vertex> = Vec::with_capacity(expected);
        let mut places = HashMap::with_capacity_and_hasher(expected, Default::default());
        // A node is pushed twice: to find its inputs, and then, with its state, to follow them.
        let mut stack: Vec<_> = roots.iter().rev().map(|root| (root.clone(), None)).collect();
        while let Some((node, state)) = stack.pop() {
            let Some(state) = state else {
                if !places.contains_key(&Arc::as_ptr(&node)) {
                    let (state, first) = (node.state.lock().clone(), stack.len() + 1);
                    stack.push((node, None));
                    let inputs = views(&state).iter().filter_map(View::node);
                    let unseen = inputs.filter(|input| !places.contains_key(&Arc::as_ptr(input)));
                    stack.extend(unseen.map(|input| (input.clone(), None)));
                    stack[first - 1].1 = Some(state);
                    // Deepest first: an accumulation then meets its terms one at a time.
                    if stack.len() > first + 1 {
                        let depth = |&n: &usize| stack[n].0.backlog().depth;
                        let deepest = (first..stack.len()).max_by_key(depth).unwrap_or(first);
                        stack[deepest..].rotate_left(1);
                    }
                }
                continue;
            };
            let place = |view: &View| view.node().map(|input| places[&Arc::as_ptr(input)]);
            let inputs = views(&state).iter().map(place).collect();
            places.insert(Arc::as_ptr(&node), vertices.len());
            vertices.push(Vertex { state, node, inputs, root: false, held: false });
        }
        for root in roots {
            vertices[places[&Arc::as_ptr(root)]].root = true;
        }
        mark_held(&mut vertices);
        Graph { vertices }
    }
}

fn views(state: &State) -> &[View] {
    match state {
        State::Pending { op, .. } => &op.inputs,
        _ => &[],
    }
}

/// Consumers are counted before their inputs, because another thread can get hold of an input
/// through a view and then drop the view. In this order one of the two is seen to be held.
fn mark_held(vertices: &mut [Vertex]) {
    let mut known = vec![1; vertices.len()];
    for (place, vertex) in vertices.iter_mut().enumerate().rev() {
        vertex.held = Arc::strong_count(&vertex.node) > known[place] || vertex.node.is_constant;
        fence(Ordering::Acquire);
        vertex.inputs.iter().flatten().for_each(|&input| known[input] += 1);
    }
}
