//! Names from a level, made fit for the files that are written.

use std::collections::HashSet;

/// A name that is safe in a path and as one word of an OBJ file.
pub fn plain_name(name: &str) -> String {
    name.chars().map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

/// The same, with a number after any that would repeat in some letter case.
pub fn distinct_names<'a>(names: impl Iterator<Item = &'a str>, length: usize) -> Vec<String> {
    let (mut taken, mut next) = (HashSet::new(), 0..);
    let mut distinct = |name: &str| {
        let name = plain_name(&name[..name.floor_char_boundary(length)]);
        let mut tries = [name.clone()].into_iter().chain(next.by_ref().map(|number| format!("{name}_{number}")));
        tries.find(|name| !name.is_empty() && taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    names.map(&mut distinct).collect()
}
