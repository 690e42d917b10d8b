//! What a world's statements remember.

use std::collections::HashMap;

use super::machine::Variables;
use super::surfaces::Descriptor;

/// What earlier statements have set for later ones.
#[derive(Default)]
pub struct State {
    pub variables: Variables,
    pub surfaces: HashMap<String, Descriptor>,
    pub maps: HashMap<String, HashMap<Descriptor, String>>,
    /// The map being filled, and the one that objects use by default.
    pub filling: String,
    pub default_map: String,
    pub split: Option<usize>,
    pub pan_first: bool,
}
