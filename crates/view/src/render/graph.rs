//! The one graph layout: which lane each line of a chain runs in.
//!
//! It is made from the chain's head alone, so any page is drawn without reading the others.
//! Branches that fork from one step share a stem: the last of them runs in the stem's lane, and the
//! others peel off it just before their first step.

use std::collections::HashMap;

use seqthink_core::model::{Head, Position, Span};

/// Branches take these in turn. Colour 0 is the main line's.
pub const BRANCH_COLOURS: usize = 6;

pub struct Graph {
    /// The tracks of each lane, from the top. They never share a row.
    lanes: Vec<Vec<Track>>,
    branches: HashMap<String, Line>,
    /// By the step that they leave.
    stems: HashMap<Position, Spot>,
    /// Some branches found no lane. Their steps stand in one further lane, unconnected.
    has_overflow: bool,
}

struct Track {
    top: Position,
    bottom: Position,
    colour: usize,
}

struct Line {
    lane: Option<usize>,
    colour: usize,
    first: Position,
    from: Option<Position>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Spot {
    pub lane: usize,
    pub colour: usize,
}

/// What a lane holds in one row.
#[derive(Debug, Default, Clone, Copy)]
pub struct Stroke {
    pub colour: usize,
    pub up: bool,
    pub down: bool,
}

/// The graph at the height of one entry.
#[derive(Debug, Clone)]
pub struct Slice {
    pub node: Spot,
    /// One for each lane.
    pub strokes: Vec<Stroke>,
    /// The lane of the stem that this entry's branch peels off, on its first step.
    pub peels_from: Option<usize>,
    /// The stem that leaves this entry.
    pub stem: Option<Spot>,
}

impl Graph {
    pub fn new(head: &Head, max_lanes: usize) -> Self {
        let main = head.main.map(|Span(top, bottom)| Track { top, bottom, colour: 0 });
        let mut graph = Self {
            lanes: vec![main.into_iter().collect()],
            branches: HashMap::new(),
            stems: HashMap::new(),
            has_overflow: false,
        };
        let branches = head.branches.iter().enumerate();
        let last_child: HashMap<_, _> =
            branches.clone().map(|(index, branch)| (branch.from, index)).collect();
        let mut waiting: Vec<_> = branches
            .map(|(index, branch)| {
                let stem = branch.from.filter(|_| last_child.get(&branch.from) == Some(&index));
                (stem.unwrap_or(branch.span.0), stem.is_some(), index, branch)
            })
            .collect();
        waiting.sort_unstable_by_key(|&(top, is_stem, index, _)| (top, is_stem, index));
        for (top, is_stem, index, branch) in waiting {
            let (Span(first, bottom), colour) = (branch.span, branch_colour(index));
            let lane = graph.place(Track { top, bottom, colour }, max_lanes);
            if let Some(lane) = lane.filter(|_| is_stem) {
                graph.stems.insert(top, Spot { lane, colour });
            }
            graph.has_overflow |= lane.is_none();
            graph
                .branches
                .insert(branch.id.clone(), Line { lane, colour, first, from: branch.from });
        }
        graph
    }

    /// Tracks arrive from the top down, and take the first lane that is free by then.
    fn place(&mut self, track: Track, max_lanes: usize) -> Option<usize> {
        let is_free = |lane: &Vec<Track>| lane.last().is_none_or(|last| last.bottom < track.top);
        let free = self.lanes.iter().skip(1).position(is_free).map(|index| index + 1);
        let lane = free.unwrap_or(self.lanes.len());
        if lane == self.lanes.len() && lane < max_lanes {
            self.lanes.push(Vec::new());
        }
        self.lanes.get_mut(lane)?.push(track);
        Some(lane)
    }

    pub fn slice(&self, position: Position, branch: Option<&str>) -> Slice {
        let mut strokes: Vec<_> = self.lanes.iter().map(|lane| stroke(lane, position)).collect();
        strokes.extend(self.has_overflow.then(Stroke::default));
        let line = branch.and_then(|id| self.branches.get(id));
        let node = line.map_or_else(Spot::default, |line| Spot {
            lane: line.lane.unwrap_or(self.lanes.len()),
            colour: line.colour,
        });
        let fork = line.filter(|line| line.first == position).and_then(|line| line.from);
        let own_stem = fork.and_then(|fork| self.stems.get(&fork)).map(|stem| stem.lane);
        Slice {
            node,
            strokes,
            peels_from: own_stem.filter(|&lane| lane != node.lane),
            stem: self.stems.get(&position).copied(),
        }
    }
}

/// The colour of the branch at an index of the head's list.
pub fn branch_colour(index: usize) -> usize {
    1 + index % BRANCH_COLOURS
}

fn stroke(lane: &[Track], at: Position) -> Stroke {
    let next = lane.get(lane.partition_point(|track| track.bottom < at));
    next.filter(|track| track.top <= at).map_or_else(Stroke::default, |track| Stroke {
        colour: track.colour,
        up: track.top < at,
        down: at < track.bottom,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use seqthink_core::model::{Body, Entry, Pointer, Step, StepNumber, Timestamp};

    use super::*;

    /// Each pair is a step's line, 0 being the main one, and a choice of the step that it forks from.
    fn chain(steps: &[(u8, u32)]) -> (Head, Vec<Step>) {
        let (mut head, mut made) = (Head::default(), Vec::new());
        for (number, &(line, choice)) in (1..).zip(steps) {
            let mut step = Step::new(StepNumber(number), "text");
            step.branch = (line > 0).then(|| line.to_string());
            if step.branch.as_ref().is_some_and(|id| head.branch(id).is_none()) {
                let from = Some(choice % number).filter(|&from| from > 0).map(Position);
                step.branch_from = Some(Pointer { number: StepNumber(1), position: from });
            }
            let (at, author, body) = (Timestamp(0), String::new(), Body::Step(step.clone()));
            head.apply(&Entry { position: Position(number), at, author, body });
            made.push(step);
        }
        (head, made)
    }

    /// The step that someone reaches who follows the drawn line up from a step.
    fn drawn_parent(slices: &[Slice], row: usize) -> Option<usize> {
        let lane = slices[row].peels_from.unwrap_or(slices[row].node.lane);
        let mut at = row;
        while slices[at].strokes[lane].up {
            at -= 1;
            assert!(slices[at].strokes[lane].down, "a line is broken");
            if slices[at].node.lane == lane || slices[at].stem.is_some_and(|it| it.lane == lane) {
                return Some(at);
            }
        }
        None
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_drawn_line_leads_to_the_true_parent(
            steps in prop::collection::vec((0..12u8, 0..6u32), 1..60),
            max_lanes in 2..14usize,
        ) {
            let (head, steps) = chain(&steps);
            let graph = Graph::new(&head, max_lanes);
            let slice = |(at, step): (u32, &Step)| graph.slice(Position(at), step.branch.as_deref());
            let slices: Vec<_> = (1..).zip(&steps).map(slice).collect();
            for (row, step) in steps.iter().enumerate() {
                prop_assert!(slices[row].strokes.len() <= max_lanes + 1);
                let fork = step.branch_from.and_then(|from| from.position).map(|at| at.0 as usize - 1);
                let parent = steps[..row].iter().rposition(|it| it.branch == step.branch).or(fork);
                let drawn = drawn_parent(&slices, row);
                prop_assert!(drawn == parent || drawn.is_none() && graph.has_overflow);
            }
        }
    }
}
