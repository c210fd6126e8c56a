//! The order in which groups run.

use smallvec::SmallVec;

use super::group::Group;
use crate::ir::Graph;
use crate::layout::sorted_by_key;

type Groups = SmallVec<[usize; 4]>;

/// Runs each group just before the first one that needs it, so that few temporaries live at once.
pub(super) fn depth_first(graph: &Graph, groups: Vec<Group>) -> Vec<Group> {
    if groups.len() < 2 {
        return groups;
    }
    let mut writers = vec![Groups::new(); graph.vertices.len()];
    for (g, group) in groups.iter().enumerate() {
        group.outputs.iter().for_each(|output| writers[output.vertex].push(g));
    }
    // For each group, the groups that it needs, by the length of the chain behind them.
    let (mut needs, mut heights) = (vec![Groups::new(); groups.len()], vec![0; groups.len()]);
    for g in sorted_by_key(0..groups.len(), |g| (!groups[g].level).into()) {
        let is_input = |&v: &usize| groups[g].outputs.iter().all(|output| output.vertex != v);
        let needed = groups[g].needs(graph).filter(is_input).flat_map(|v| &writers[v]);
        needs[g] = sorted_by_key(needed.copied(), |writer| heights[writer]);
        heights[g] = needs[g].last().map_or(0, |&highest| heights[highest] + 1);
    }

    // A group is pushed twice: to find the groups that it needs, and then to follow them.
    let rank = |g: usize| (u64::from(!groups[g].level) << 32) | heights[g];
    let mut stack: Vec<_> =
        sorted_by_key(0..groups.len(), rank).iter().map(|&g| (g, false)).collect();
    let mut waiting: Vec<_> = groups.into_iter().map(Some).collect();
    let mut ordered = Vec::with_capacity(waiting.len());
    while let Some((g, ready)) = stack.pop() {
        if ready {
            ordered.extend(waiting[g].take());
        } else if waiting[g].is_some() {
            stack.push((g, true));
            stack.extend(needs[g].iter().map(|&writer| (writer, false)));
        }
    }
    ordered
}
