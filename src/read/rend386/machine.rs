//! The state machines that move a world.

use std::collections::HashMap;

/// The number of each variable's name.
pub type Variables = HashMap<String, usize>;

pub struct Machine {
    /// Runs a second, at most.
    pub rate: f64,
    /// The first is where it starts.
    pub states: Vec<Vec<Action>>,
    /// The first state of each name.
    pub names: HashMap<String, usize>,
}

pub struct Action {
    /// Variables and the values that they must have.
    pub conditions: Vec<(usize, i64)>,
    pub target: Option<usize>,
    pub operation: Operation,
    /// `None` means no change, or no bound.
    pub arguments: [Option<f64>; 6],
    pub brackets: [Bracket; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    MoveTo,
    Step,
    StepOnce,
    Gravity,
    LimitPosition,
    LimitAngles,
    TestPosition,
    TestAngles,
    Selected,
    UseDetail,
    Attach,
    Sensor,
    Timer,
    Set,
}

#[derive(Default)]
pub struct Bracket {
    pub assignments: Vec<(usize, i64)>,
    pub state: Option<String>,
    pub exits: bool,
}

impl Action {
    /// Roughly the time that it takes, as a count of plain actions.
    pub fn cost(&self) -> usize {
        let of_bracket =
            |bracket: &Bracket| bracket.assignments.len() + bracket.state.as_ref().map_or(0, String::len) / 64;
        1 + (self.conditions.len() + self.brackets.iter().map(of_bracket).sum::<usize>()) / 2
    }
}

impl Operation {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "moveto" => Self::MoveTo,
            "step" => Self::Step,
            "abstep" => Self::StepOnce,
            "gravity" => Self::Gravity,
            "poslimit" => Self::LimitPosition,
            "rotlimit" => Self::LimitAngles,
            "postest" => Self::TestPosition,
            "rottest" => Self::TestAngles,
            "selected" => Self::Selected,
            "userep" => Self::UseDetail,
            "attach" => Self::Attach,
            "sensor" => Self::Sensor,
            "timer" => Self::Timer,
            "set" | "poptext" => Self::Set,
            _ => return None,
        })
    }

    pub fn needs_target(self) -> bool {
        !matches!(self, Self::Sensor | Self::Timer | Self::Set)
    }
}
