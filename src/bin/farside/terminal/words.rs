//! The viewer's words as rows of text.

use crossterm::style::{Color, Stylize};
use farside::viewer::{HELP, Hud};
use itertools::Itertools;

/// How many rows are kept for them. It stays the same as captions come and go, so that the picture does too.
pub fn rows(hud: &Hud) -> usize {
    if hud.lab.is_some() { 9 } else { 4 }
}

fn wrapped(text: &str, columns: usize) -> Vec<String> {
    textwrap::wrap(text, columns).into_iter().map(String::from).collect()
}

/// What goes under the picture. Where not all fits, the last of it is left out.
pub fn below(hud: &Hud, [columns, rows]: [usize; 2]) -> Vec<String> {
    let styled = |text: &str, style: fn(String) -> String| wrapped(text, columns).into_iter().map(style).collect_vec();
    let message = hud.message.iter().flat_map(|message| match hud.is_fault {
        true => styled(message, |line| line.red().to_string()),
        false => styled(message, |line| line.dim().to_string()),
    });
    let mut lines = if hud.is_fault { message.clone().collect() } else { Vec::new() };
    if let Some(lab) = &hud.lab {
        let keys = lab.buttons.iter().filter(|button| !button.key.is_empty() && button.action.is_some());
        lines.extend(styled(&lab.heading, |line| line.yellow().to_string()));
        lines.extend(styled(&keys.map(|button| format!("{}: {}", button.key, button.label)).join("  "), |line| {
            line.dim().to_string()
        }));
        lines.extend(lab.text.iter().flat_map(|text| wrapped(text, columns)));
    }
    lines.extend(hud.caption.iter().flat_map(|caption| styled(caption, |line| line.bold().to_string())));
    lines.extend(hud.wipe.iter().map(|(_, [left, right])| format!("left: {left} | right: {right}")));
    let swatch = |colour: &u32| {
        let [_, r, g, b] = colour.to_be_bytes();
        "█".with(Color::Rgb { r, g, b })
    };
    let legend = hud
        .legend
        .iter()
        .map(|line| format!("{} {}", line.colours.iter().map(swatch).join(""), line.meaning))
        .join("  ");
    lines.extend(Some(legend).filter(|legend| !legend.is_empty()));
    lines.extend(wrapped(&hud.status.join(" | "), columns).into_iter().filter(|line| !line.is_empty()));
    lines.extend(message.filter(|_| !hud.is_fault));
    lines.truncate(rows);
    lines
}

/// The help or the list of levels, which take the whole terminal.
pub fn sheet(hud: &Hud, [columns, rows]: [usize; 2]) -> Option<Vec<String>> {
    if hud.shows_help {
        // Each group is a paragraph, since a table of them would not fit 24 rows.
        let group = |(heading, keys): &(&str, &[(&str, &str)])| {
            let keys = keys.iter().map(|(key, meaning)| format!("[{key}] {meaning}").replace(' ', "\u{a0}")).join("  ");
            [heading.yellow().to_string()]
                .into_iter()
                .chain(wrapped(&keys, columns).into_iter().map(|line| line.replace('\u{a0}', " ")))
        };
        return Some(HELP.iter().flat_map(group).take(rows).collect());
    }
    let chosen = hud.levels.iter().position(|level| level.is_chosen)?;
    let levels = hud.levels.iter().skip((chosen + 2).saturating_sub(rows)).map(|level| {
        let label: String = level.label.chars().take(columns).collect();
        if level.is_chosen { label.reverse().to_string() } else { label }
    });
    Some(["Levels: use the arrows and Enter".yellow().to_string()].into_iter().chain(levels).take(rows).collect())
}
