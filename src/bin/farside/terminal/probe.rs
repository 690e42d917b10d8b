//! Asks the terminal what it can do. Its environment cannot tell, least of all over SSH.

use crate::cli::Graphics;

#[derive(Debug, PartialEq)]
pub struct Abilities {
    pub graphics: Graphics,
    /// Pixels in a cell.
    pub cell: Option<[usize; 2]>,
    /// Whether it can report that a key was released.
    pub has_releases: bool,
    /// Whether it answers questions at all.
    pub answers: bool,
}

impl Abilities {
    pub fn probe() -> Self {
        Self::from_answers(&ask().unwrap_or_default())
    }

    fn from_answers(answers: &str) -> Self {
        // The numbers of each control sequence that starts and ends so.
        let numbers = |start: &str, end: char| {
            let sequences = answers.split('\x1b').filter_map(|sequence| sequence.strip_prefix(start)?.split_once(end));
            sequences
                .filter_map(|(numbers, _)| {
                    numbers.split_terminator(';').map(|number| number.parse().ok()).collect::<Option<Vec<usize>>>()
                })
                .next()
        };
        let attributes = numbers("[?", 'c');
        let graphics = match &attributes {
            _ if answers.contains("_Gi=31;OK") => Graphics::Kitty,
            Some(attributes) if attributes.iter().skip(1).any(|&attribute| attribute == 4) => Graphics::Sixel,
            _ => Graphics::Blocks,
        };
        let cell = numbers("[6;", 't')
            .and_then(|size| Some([*size.get(1)?, size[0]]))
            .filter(|cell| cell.iter().all(|side| (1..1000).contains(side)));
        Self { graphics, cell, has_releases: numbers("[?", 'u').is_some(), answers: attributes.is_some() }
    }
}

/// Asks for kitty's graphics, the size of a cell, kitty's keys, and last the device attributes, which all terminals
/// give.
#[cfg(unix)]
fn ask() -> Option<String> {
    use std::io::Write;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    const PATIENCE: Timespec = Timespec { tv_sec: 2, tv_nsec: 0 };
    const LONGEST: usize = 4096;
    let (mut out, input) = (std::io::stdout(), rustix::stdio::stdin());
    out.write_all(b"\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\\x1b[16t\x1b[?u\x1b[c")
        .and_then(|()| out.flush())
        .ok()?;
    let mut answers = String::new();
    while !Abilities::from_answers(&answers).answers && answers.len() < LONGEST {
        // A byte at a time leaves any keys that follow for the viewer.
        let mut byte = [0];
        if poll(&mut [PollFd::new(&input, PollFlags::IN)], Some(&PATIENCE)).ok()? == 0
            || rustix::io::read(input, &mut byte).ok()? == 0
        {
            break;
        }
        answers.push(byte[0].into());
    }
    Some(answers)
}

/// The console of Windows delivers records, and no answers.
#[cfg(not(unix))]
fn ask() -> Option<String> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answers_of_three_kinds_of_terminal() {
        let kitty = Abilities::from_answers("\x1b_Gi=31;OK\x1b\\\x1b[6;20;10t\x1b[?0u\x1b[?62;c");
        assert_eq!(
            kitty,
            Abilities { graphics: Graphics::Kitty, cell: Some([10, 20]), has_releases: true, answers: true }
        );
        assert_eq!(Abilities::from_answers("\x1b[?63;1;2;4;6c").graphics, Graphics::Sixel);
        let plain = Abilities::from_answers("\x1b[?4;6c");
        assert_eq!(plain, Abilities { graphics: Graphics::Blocks, cell: None, has_releases: false, answers: true });
    }
}
