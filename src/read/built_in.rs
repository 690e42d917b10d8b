//! The levels that come with farside. All but the maze are the files in `levels/`.

use std::path::Path;

use super::store::Store;
use super::{level, maze, rend386};
use crate::error::Result;
use crate::scene::Scene;

/// A level that needs no files.
#[derive(Debug, Clone, Copy)]
pub struct BuiltIn {
    /// What [`Scene::load`] knows it by.
    pub name: &'static str,
    /// What it shows.
    pub about: &'static str,
    source: Source,
}

#[derive(Debug, Clone, Copy)]
enum Source {
    Level(&'static str),
    World(&'static str),
    Maze,
}

impl BuiltIn {
    /// The one with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        BUILT_IN.into_iter().find(|level| level.name.eq_ignore_ascii_case(name))
    }

    /// Its file, if that is in TOML.
    pub fn toml(&self) -> Option<&'static str> {
        if let Source::Level(text) = self.source { Some(text) } else { None }
    }
}

macro_rules! level {
    ($name:literal, $about:literal) => {
        BuiltIn {
            name: $name,
            about: $about,
            source: Source::Level(include_str!(concat!("../../levels/", $name, ".toml"))),
        }
    };
}

/// All the built-in levels. The first is the default.
pub const BUILT_IN: [BuiltIn; 13] = [
    level!("showcase", "A castle with mirrors, doors, moving light, an impossible room, and a tour"),
    level!("slanted-wall", "A wall between two boxes, which no depth sort gets right and one plane does"),
    level!("three-rooms", "Three rooms, two doorways and four one-way portals"),
    level!("planks", "Three planks in a cycle, which no order of whole polygons can paint"),
    level!("off-centre", "An object whose centre is across a plane from most of it"),
    BuiltIn {
        name: "windmill",
        about: "A small world in REND386's own format, with splits placed by hand",
        source: Source::World(include_str!("../../levels/windmill.wld")),
    },
    BuiltIn { name: "maze", about: "Generated rooms for benchmarks; maze:N has N sectors", source: Source::Maze },
    level!("puzzle-1", "The wall: one plane"),
    level!("puzzle-2", "The yard: the order of planes matters"),
    level!("puzzle-3", "The logs: a plane need not lie along anything"),
    level!("puzzle-4", "The stalls: a tree of planes"),
    level!("puzzle-5", "The house"),
    level!("puzzle-6", "The knot: no planes are enough without a cut"),
];

/// `None` if no built-in level has this name.
pub fn read(name: &str) -> Option<Result<Scene>> {
    let (name, size) = name.split_once(':').map_or((name, None), |(name, size)| (name, Some(size)));
    match (BuiltIn::named(name)?.source, size) {
        (Source::Maze, size) => Some(maze::generate(size)),
        (Source::Level(text), None) => Some(level::read(text, &Store::of(&[]), Path::new(""))),
        (Source::World(text), None) => Some(rend386::read_world(text, &Store::of(&[]), Path::new(name))),
        _ => None,
    }
}
