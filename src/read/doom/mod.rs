//! Doom's WAD files. A map's sectors become sectors and its two-sided lines portals, through the floor-plan code.

mod actions;
mod animations;
mod art;
mod game;
mod lumps;
mod map;
mod movers;
mod reader;
mod regions;
mod surfaces;
mod things;
mod wad;

pub use reader::read;
