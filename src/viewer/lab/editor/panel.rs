//! The editor's words and buttons: the score, and what to do about it.

use super::Editor;
use crate::error::printable;
use crate::geometry::{Plane, polygon, tolerance};
use crate::render::{Settings, Splits};
use crate::viewer::action::{Action, Edit};
use crate::viewer::hud::{Button, LabPanel};
use crate::viewer::level::Level;
use crate::world::World;

const MOST_BUTTONS: usize = 12;

impl Editor {
    pub fn panel(&self, level: &Level, settings: &Settings) -> LabPanel {
        let (totals, count, puzzle) = (self.scores.totals(), self.planes.0.len(), level.world.puzzle());
        let par = puzzle.zip(totals[0]).filter(|&(puzzle, wrong)| self.scores.in_a_million(wrong) <= puzzle.wrong);
        let is_solved = par.is_some_and(|(puzzle, _)| count <= puzzle.planes);
        let words = match puzzle {
            Some(puzzle) if is_solved => format!("Solved. {}", puzzle.moral),
            Some(_) if par.is_some() => "That is as good as planes get. Can you do it with fewer?".to_owned(),
            Some(puzzle) if self.shows_hint => format!("{} Hint: {}", puzzle.task, puzzle.hint),
            Some(puzzle) => puzzle.task.clone(),
            None => "Each plane divides the part of space that it is placed in. Magenta pixels are wrong.".to_owned(),
        };
        let advice = || totals[0].filter(|&wrong| wrong > 0 && par.is_none()).and_then(|_| self.advice(&level.world));
        let remark = self.remark.map(str::to_owned).or_else(advice);

        let [own, none, exact] = totals.map(|total| total.map_or("...".to_owned(), |total| total.to_string()));
        let planes = format!("{count} plane{}", if count == 1 { "" } else { "s" });
        let target = puzzle.map_or(String::new(), |puzzle| format!(" (par {})", puzzle.planes));
        LabPanel {
            heading: format!(
                "Wrong pixels from all sides: {own} with your {planes}{target}; {none} with none; {exact} in the exact order"
            ),
            text: [printable(&words)].into_iter().chain(remark).collect(),
            buttons: self.buttons(level, settings, is_solved),
            is_solved,
        }
    }

    /// Why wrong pixels are left, where the picture may not show it.
    fn advice(&self, world: &World) -> Option<String> {
        // In a whole level something crosses every plane.
        let crossed = world
            .puzzle()
            .and_then(|_| (0..self.planes.0.len()).find_map(|index| Some((index + 1, self.crosser(world, index)?))));
        let sentences = [
            crossed.map(|(number, name)| format!("The {} reaches across plane {number}.", printable(name))),
            (!self.shows_errors).then(|| "No wrong pixel shows from here: try Worst view.".to_owned()),
        ];
        sentences.into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
    }

    /// The name of an object that is on both sides of a plane, within the space that this divides.
    fn crosser<'a>(&self, world: &'a World, index: usize) -> Option<&'a str> {
        let ((plane, cell), slack) = (self.plane_and_cell(index), tolerance::coplanar(&world.bounds()));
        // What lies in the cell's own walls has been dealt with by them.
        let inside = || cell.iter().map(|wall| Plane { offset: wall.offset + slack, ..*wall });
        let crosser = world.level.groups.iter().find(|group| {
            let parts =
                group.faces.clone().filter_map(|face| polygon::within(&world.level.faces.ring(face), inside(), 0.0));
            let distances: Vec<f64> = parts.flatten().map(|corner| plane.distance(corner)).collect();
            distances.iter().any(|&distance| distance > slack) && distances.iter().any(|&distance| distance < -slack)
        })?;
        Some(world.instances.as_read[crosser.object?.index()].0.as_str()).filter(|name| !name.is_empty())
    }

    /// Those that come and go are last, so that the others stay where they are.
    fn buttons(&self, level: &Level, settings: &Settings, is_solved: bool) -> Vec<Button> {
        let (count, is_puzzle) = (self.planes.0.len(), level.world.puzzle().is_some());
        let edit = |label: &str, key, edit| Button::new(label, key, Action::Edit(edit));
        let of_selected = |label: &str, key, own| edit(label, key, own).only_if(self.selected.is_some());
        let mut buttons = vec![
            edit("Undo", "Z", Edit::Undo).only_if(!self.history.is_empty()),
            of_selected("Delete", "Del", Edit::Delete),
            edit("Worst view", "E", Edit::WorstView).only_if(self.worst_view().is_some()),
            edit("Split sooner", ",", Edit::Reorder(-1)).only_if(self.selected > Some(0)),
            edit("Split later", ".", Edit::Reorder(1)).only_if(self.selected.is_some_and(|index| index + 1 < count)),
            of_selected("Nudge -", "[", Edit::Slide(-1.0)),
            of_selected("Nudge +", "]", Edit::Slide(1.0)),
            edit("Save", "R", Edit::Save),
            match settings.splits {
                Splits::Classic => Button::new("Show cuts", "3", Action::Order(Splits::Exact)),
                _ => Button::new("My planes", "2", Action::Order(Splits::Classic)),
            },
            match is_puzzle {
                true => edit("Hint", "Y", Edit::Hint).only_if(!is_solved),
                false => Button::new("Close", "Esc", Action::Editor),
            },
        ];
        if level.next_puzzle().is_some() {
            buttons.push(Button { is_chosen: is_solved, ..edit("Next puzzle", "Enter", Edit::NextPuzzle) });
        }
        let select = |index: usize| Button {
            is_chosen: self.selected == Some(index),
            ..edit(&format!("Plane {}", index + 1), "", Edit::Select(index))
        };
        let first = self.selected.unwrap_or(0).saturating_sub(MOST_BUTTONS - 1);
        buttons.extend((first..count).take(MOST_BUTTONS).map(select));
        buttons
    }
}
