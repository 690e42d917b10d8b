//! Reads the state machines that move a world.
//!
//! ```text
//! animation 100
//! state up
//!   do arm=step(x,x,x x,x,15)
//!   if (power=1) arm=rotlimit(x,x,x x,x,70) [state=down] [exit]
//! ```

use std::collections::HashMap;

use super::arguments::Arguments;
use super::machine::{Action, Bracket, Machine, Operation};
use super::wld::Reader;
use crate::error::{Result, bail};
use crate::read::text;

impl Reader<'_> {
    pub(super) fn animation(&mut self, keyword: &str, rest: &str) -> Result<()> {
        if keyword == "animation" {
            let rate = Arguments::new(rest).number().unwrap_or(1.0);
            self.model.machines.push(Machine { rate, states: Vec::new(), names: HashMap::new() });
            return Ok(());
        }
        let action = if keyword == "state" { None } else { self.action(rest, keyword == "if") };
        let Some(machine) = self.model.machines.last_mut() else { bail!("`{keyword}` must come after `animation`") };
        match (keyword, machine.states.last_mut()) {
            ("state", _) => {
                machine.names.entry(text::first_word(rest).0.to_owned()).or_insert(machine.states.len());
                machine.states.push(Vec::new());
            }
            (_, Some(actions)) => actions.extend(action),
            (_, None) => bail!("`{keyword}` must come after `state`"),
        }
        Ok(())
    }

    /// An action with an unknown target or operation is dropped, and counted.
    fn action(&mut self, text: &str, is_conditional: bool) -> Option<Action> {
        let (conditions, text) = if is_conditional { text.split_once(')').unwrap_or_default() } else { ("", text) };
        let mut brackets = text.split('[');
        let call = brackets.next().unwrap_or_default();
        let (head, arguments) = call.split_once('(').unwrap_or((call, ""));
        let (target, name) = head.trim().split_once('=').unwrap_or(("", head.trim()));
        let (operation, node) = (Operation::named(name), self.node(target).ok());
        let Some(operation) =
            operation.filter(|operation| node.is_some() || !operation.needs_target() || target.starts_with("user_"))
        else {
            self.unknown.add(&format!("do {}", head.trim()));
            return None;
        };
        let mut arguments = Arguments::new(arguments.split(')').next().unwrap_or_default());
        Some(Action {
            conditions: self.bracket(conditions.trim_start_matches('(')).assignments,
            target: node,
            operation,
            arguments: std::array::from_fn(|_| arguments.number()),
            brackets: std::array::from_fn(|_| {
                self.bracket(brackets.next().unwrap_or_default().split(']').next().unwrap_or_default())
            }),
        })
    }

    fn bracket(&mut self, text: &str) -> Bracket {
        let (mut bracket, variables) = (Bracket::default(), &mut self.state.variables);
        for word in text.split([' ', '\t', ',']) {
            match word.split_once('=') {
                Some(("state", name)) => bracket.state = Some(name.to_owned()),
                Some((name, value)) => {
                    let next = variables.len();
                    bracket
                        .assignments
                        .push((*variables.entry(name.to_owned()).or_insert(next), value.parse().unwrap_or(0)));
                }
                None => bracket.exits |= word == "exit",
            }
        }
        bracket
    }
}
