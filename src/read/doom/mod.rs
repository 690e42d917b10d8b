//! Doom's WAD files. A map's sectors become sectors and its two-sided lines portals, through the floor-plan code.

mod actions;
mod art;
mod game;
mod lumps;
mod map;
mod reader;
mod regions;
mod surfaces;
mod things;
mod wad;

pub use reader::read;
