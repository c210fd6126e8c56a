//! The order in which groups run.

use smallvec::SmallVec;

use super::Group;
use crate::graph::Graph;
use crate::layout::sorted_by_key;

/// Runs each group just before the first one that needs it, so that few temporaries live at once.
pub(super) fn depth_first(graph: &Graph, groups: Vec<Group>) -> Vec<Group> {
    if groups.len() < 2 {
        return groups;
    }
    let levels: Vec<u64> = groups.iter().map(|group| group.level.into()).collect();
    let mut writers = vec![SmallVec::<[usize; 1]>::new(); graph.vertices.len()];
    for (g, group) in groups.iter().enumerate() {
        group.outputs.iter().for_each(|output| writers[output.vertex].push(g));
    }

    let mut waiting: Vec<_> = groups.into_iter().map(Some).collect();
    let mut ordered = Vec::with_capacity(waiting.len());
    // A group is pushed twice: to find those that it needs, and then to follow them.
    let roots = sorted_by_key(0..waiting.len(), |g| levels[g]);
    let mut stack: Vec<_> = roots.into_iter().rev().map(|g| (g, false)).collect();
    while let Some((g, ready)) = stack.pop() {
        let Some(group) = &waiting[g] else { continue };
        if ready {
            ordered.extend(waiting[g].take());
            continue;
        }
        stack.push((g, true));
        let is_input = |&v: &usize| group.outputs.iter().all(|output| output.vertex != v);
        let needed = group.needs(graph).filter(is_input).flat_map(|v| &writers[v]);
        // The longest chain goes first.
        let needed = sorted_by_key(needed.copied(), |writer| !levels[writer]);
        stack.extend(needed.into_iter().map(|writer| (writer, false)));
    }
    ordered
}
