//! Runs a world's state machines once, at load, and records what they do as keys.
//!
//! A frame must be a function of time alone, so the machines cannot wait for the real viewer. A visitor is supposed
//! who steps in and out of every sensor once a second, and picks whatever is waiting to be picked.

use std::collections::{BTreeMap, HashMap};

use glam::DVec3;

use super::machine::{Action, Machine, Operation};
use super::model::{Model, Placing, millimetres};
use crate::scene::Keys;

/// Seconds from one step to the next.
const STEP: f64 = 1.0 / 30.0;
/// Seconds that are recorded. Then everything starts again.
const LENGTH: f64 = 600.0;
/// A world with very many actions gets a shorter recording: this many actions in all.
const ACTIONS: usize = 20_000_000;
/// Steady movement needs a key only once in this many steps.
const STEADY: usize = 8;

#[derive(Default)]
pub struct Recording {
    pub motions: HashMap<usize, Keys>,
    /// For a node whose details are picked by a machine: when the choice is automatic, and then when each is locked,
    /// as a scale of 1.
    pub details: HashMap<usize, Vec<Keys>>,
    /// The nodes that the viewer can board.
    pub rides: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    state: usize,
    entered: f64,
    last_run: f64,
}

struct Simulation<'a> {
    model: &'a Model,
    time: f64,
    placings: Vec<Placing>,
    variables: HashMap<usize, i64>,
    /// The times at which each node's detail changes, and to which.
    picks: BTreeMap<usize, Vec<(f64, usize)>>,
}

pub fn record(model: &Model) -> Recording {
    let actions = || model.machines.iter().flat_map(|machine| &machine.states).flatten();
    let targets = |wanted: &dyn Fn(Operation) -> bool| {
        let mut targets: Vec<usize> =
            actions().filter(|action| wanted(action.operation)).filter_map(|action| action.target).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    };
    let mut tracks: Vec<Track> = targets(&moves)
        .into_iter()
        .filter(|&node| !model.nodes[node].is_fixed)
        .map(|node| Track::new(node, model.nodes[node].placing))
        .collect();
    let keyed = tracks.len() + targets(&|operation| operation == Operation::UseDetail).len();
    let work = actions().map(Action::cost).sum::<usize>() + model.machines.len() + STEADY * keyed;
    let steps = ((LENGTH / STEP) as usize).min(ACTIONS / work.max(1)) * usize::from(work > 0);

    let placings = model.nodes.iter().map(|node| node.placing).collect();
    let mut simulation = Simulation { model, time: 0.0, placings, variables: HashMap::new(), picks: BTreeMap::new() };
    let mut progress = vec![Progress::default(); model.machines.len()];
    for step in 1..=steps {
        simulation.time = step as f64 * STEP;
        model.machines.iter().zip(&mut progress).for_each(|(machine, progress)| simulation.run(machine, progress));
        tracks.iter_mut().for_each(|track| track.follow(simulation.time, simulation.placings[track.node]));
    }

    let period = simulation.time;
    Recording {
        motions: tracks.into_iter().map(|track| (track.node, Keys { period, ..track.keys })).collect(),
        details: simulation
            .picks
            .into_iter()
            .map(|(node, picks)| (node, turns(1 + model.nodes[node].details.len(), &picks, period)))
            .collect(),
        rides: targets(&|operation| operation == Operation::Attach),
    }
}

/// For each choice of detail, a scale that is 1 while it is picked and 0 otherwise.
fn turns(details: usize, picks: &[(f64, usize)], period: f64) -> Vec<Keys> {
    let start = |detail| if detail == 0 { DVec3::ONE } else { DVec3::ZERO };
    let mut turns: Vec<Keys> =
        (0..details).map(|detail| Keys { scale: vec![(0.0, start(detail))], period, ..Keys::default() }).collect();
    for &[(_, before), (time, after)] in picks.array_windows().filter(|[a, b]| a.1 != b.1) {
        for (detail, jump) in [(before, [DVec3::ONE, DVec3::ZERO]), (after, [DVec3::ZERO, DVec3::ONE])] {
            if let Some(keys) = turns.get_mut(detail) {
                keys.scale.extend(jump.map(|scale| (time, scale)));
            }
        }
    }
    turns
}

fn moves(operation: Operation) -> bool {
    use Operation::{Gravity, LimitAngles, LimitPosition, MoveTo, Step, StepOnce};
    matches!(operation, MoveTo | Step | StepOnce | Gravity | LimitPosition | LimitAngles)
}

impl Simulation<'_> {
    fn run(&mut self, machine: &Machine, progress: &mut Progress) {
        let elapsed = self.time - progress.last_run;
        let Some(actions) = machine.states.get(progress.state).filter(|_| (elapsed + 1e-9) * machine.rate >= 1.0)
        else {
            return;
        };
        progress.last_run = self.time;
        // A pick while something moves would only stop the ride.
        let is_idle = !actions.iter().any(|action| moves(action.operation));
        for action in actions {
            if action.conditions.iter().any(|(variable, value)| self.variables.get(variable).unwrap_or(&0) != value) {
                continue;
            }
            let bracket =
                &action.brackets[usize::from(self.perform(action, elapsed, self.time - progress.entered, is_idle))];
            self.variables.extend(bracket.assignments.iter().copied());
            let next = bracket.state.as_ref().and_then(|name| machine.names.get(name).copied());
            if let Some(state) = next.filter(|&state| state != progress.state) {
                (progress.state, progress.entered) = (state, self.time);
            }
            if bracket.exits || next.is_some() {
                return;
            }
        }
    }

    /// Returns whether the second bracket applies.
    fn perform(&mut self, action: &Action, elapsed: f64, in_state: f64, is_idle: bool) -> bool {
        let arguments = action.arguments;
        let triple = |first: usize, default: DVec3| {
            DVec3::from(std::array::from_fn(|axis| arguments[first + axis].unwrap_or(default[axis])))
        };
        let (least, most) = (triple(0, DVec3::NEG_INFINITY), triple(3, DVec3::INFINITY));
        let is_within = |value: DVec3| value.cmpge(least).all() && value.cmple(most).all();
        let limit = |value: &mut DVec3| is_within(std::mem::replace(value, value.max(least).min(most)));
        let visitor_is_in = self.time % 2.0 >= 1.0;
        let Some(node) = action.target else {
            return match action.operation {
                Operation::Sensor => visitor_is_in,
                Operation::Timer => in_state >= arguments[0].unwrap_or(0.0),
                _ => false,
            };
        };
        let mut unmoved = self.placings[node];
        let placing = if self.model.nodes[node].is_fixed { &mut unmoved } else { &mut self.placings[node] };
        match action.operation {
            Operation::MoveTo => {
                *placing = Placing { position: triple(0, placing.position), angles: triple(3, placing.angles) }
            }
            Operation::Step | Operation::StepOnce => {
                let share = if action.operation == Operation::Step { elapsed } else { 1.0 };
                placing.position += triple(0, DVec3::ZERO) * share;
                placing.angles = (placing.angles + triple(3, DVec3::ZERO) * share) % 360.0;
            }
            Operation::Gravity => {
                placing.position +=
                    (triple(0, DVec3::ZERO) + triple(3, DVec3::ZERO) * (in_state - 0.5 * elapsed)) * elapsed
            }
            Operation::LimitPosition => return limit(&mut placing.position),
            Operation::LimitAngles => return limit(&mut placing.angles),
            Operation::TestAngles => return is_within(placing.angles),
            Operation::TestPosition => {
                return is_within(millimetres(self.model.to_world(node, |node| self.placings[node]).translation));
            }
            Operation::Selected => return visitor_is_in && is_idle,
            Operation::UseDetail => {
                let (picks, picked) =
                    (self.picks.entry(node).or_insert_with(|| vec![(0.0, 0)]), arguments[0].unwrap_or(0.0) as usize);
                picks.pop_if(|&mut (time, _)| time == self.time);
                picks.push((self.time, picked.min(self.model.nodes[node].details.len())));
            }
            Operation::Attach | Operation::Sensor | Operation::Timer | Operation::Set => {}
        }
        false
    }
}

/// One node's keys so far.
struct Track {
    node: usize,
    keys: Keys,
    last: Placing,
    /// How it changed in the last step, and for how many steps it has done so.
    change: [DVec3; 2],
    steady: usize,
}

impl Track {
    fn new(node: usize, start: Placing) -> Self {
        let mut track = Self { node, keys: Keys::default(), last: start, change: [DVec3::NAN; 2], steady: 0 };
        track.follow(0.0, start);
        track.change = [DVec3::NAN; 2];
        track
    }

    /// While the movement is steady, the last key moves along with it.
    fn follow(&mut self, time: f64, placing: Placing) {
        let change = [placing.position - self.last.position, placing.angles - self.last.angles];
        let is_steady = (0..2).all(|part| change[part].abs_diff_eq(self.change[part], 1e-6));
        self.steady = if is_steady && (self.steady < STEADY || change[1] == DVec3::ZERO) { self.steady + 1 } else { 0 };
        if self.steady > 0 {
            self.keys.position.pop();
            self.keys.rotation.pop();
        }
        let transform = placing.transform();
        self.keys.position.push((time, transform.position));
        self.keys.rotation.push((time, transform.rotation));
        (self.last, self.change) = (placing, change);
    }
}
