//! The editor's planes, and how they are written into a level's file.

use glam::DVec3;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};

use crate::error::{Error, Result};
use crate::scene::Split;
use crate::world::World;
use crate::world::level::classic::ClassicTree;

/// Splitting planes, in the order that they go into the tree.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Planes(pub(super) Vec<Placed>);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Placed {
    pub split: Split,
    /// Its index among the level's own, if it came from there.
    pub original: Option<usize>,
}

/// Short enough to read in a file, and near enough for a wall to lie in its plane still.
pub(super) fn tidy(vector: DVec3) -> DVec3 {
    (vector * 1e9).round() / 1e9 + 0.0
}

impl Planes {
    pub(super) fn of(world: &World) -> Self {
        Self(
            world
                .level
                .splits
                .iter()
                .enumerate()
                .map(|(index, &split)| Placed { split, original: Some(index) })
                .collect(),
        )
    }

    pub(super) fn tree(&self, world: &World) -> ClassicTree {
        let planes = self.0.iter().map(|placed| (&placed.split, placed.original));
        ClassicTree::of_planes(planes).with_faces(&world.level.faces, &world.level.groups)
    }

    /// The text of the level that they were made in, with these as its `[[split]]` tables. All else stays as it is, but
    /// for an `on_split` that names a plane which is gone.
    ///
    /// # Errors
    /// If the text is not TOML.
    pub fn written_into(&self, text: &str) -> Result<String> {
        let mut document: DocumentMut = text.parse().map_err(Error::new)?;
        let old = document.remove("split").and_then(|item| item.into_array_of_tables().ok()).unwrap_or_default();
        let mut old: Vec<Option<Table>> = old.into_iter().map(Some).collect();
        // The tables keep their places in the file, and change which plane is in each.
        let places: Vec<_> = old.iter().flatten().filter_map(Table::position).collect();

        let mut tables = ArrayOfTables::new();
        for (index, Placed { split, original }) in self.0.iter().enumerate() {
            let mut table = original.and_then(|original| old.get_mut(original)?.take()).unwrap_or_default();
            set_point(&mut table, "at", split.point);
            set_point(&mut table, "normal", split.normal);
            if split.takes_polygons && !table.contains_key("takes_polygons") {
                table["takes_polygons"] = value(true);
            }
            table.set_position(Some(places.get(index).or(places.last()).copied().unwrap_or(isize::MAX)));
            tables.push(table);
        }
        if !tables.is_empty() {
            document["split"] = Item::ArrayOfTables(tables);
        }
        old.iter().flatten().for_each(|gone| forget(&mut document, gone));
        let written = document.to_string();
        Ok(if text.contains("\r\n") { written.replace("\r\n", "\n").replace('\n', "\r\n") } else { written })
    }
}

/// A point that has not changed stays as it was typed, and one that has keeps its comment.
fn set_point(table: &mut Table, key: &str, point: DVec3) {
    let number = |own: &toml_edit::Value| own.as_float().or(own.as_integer().map(|whole| whole as f64));
    let old = table.get(key).and_then(Item::as_array);
    if old.is_none_or(|old| !old.iter().map(number).eq(point.to_array().map(Some))) {
        let mut new = Array::from_iter(point.to_array());
        if let Some(old) = &old {
            *new.decor_mut() = old.decor().clone();
        }
        table[key] = Item::Value(new.into());
    }
}

/// Takes a deleted plane's name from the objects. The comment above it may be about more, so that goes to the end.
fn forget(document: &mut DocumentMut, gone: &Table) {
    let comment = gone.decor().prefix().and_then(|prefix| prefix.as_str()).filter(|prefix| prefix.contains('#'));
    document.set_trailing(format!(
        "{}{}",
        document.trailing().as_str().unwrap_or_default(),
        comment.unwrap_or_default()
    ));
    let Some(name) = gone.get("name").and_then(Item::as_str) else { return };
    let Some(objects) = document.get_mut("object") else { return };
    for index in 0.. {
        let Some(object) = objects.get_mut(index).and_then(Item::as_table_like_mut) else { return };
        if object.get("on_split").and_then(Item::as_str) == Some(name) {
            object.remove("on_split");
        }
    }
}
