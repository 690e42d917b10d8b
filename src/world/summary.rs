//! A world in numbers.

use super::World;

/// The counts that `farside info` prints.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Summary {
    /// As read: n - 2 for a polygon.
    pub triangles: usize,
    /// As read, lines and dots included.
    pub polygons: usize,
    /// The flat, convex polygons that those were compiled to.
    pub faces: usize,
    /// The pieces that the splitting planes cut the faces into.
    pub fragments: usize,
    /// How many more fragments there are than faces.
    pub cuts: usize,
    /// Splitting planes in the exact trees.
    pub tree_nodes: usize,
    /// The longest path in any of them.
    pub tree_depth: usize,
    /// Splitting planes in the classic tree.
    pub classic_planes: usize,
    /// Named by the level, or else found.
    pub sectors: usize,
    /// One-way, between those sectors.
    pub portals: usize,
    /// Whether the sectors were found from the geometry.
    pub sectors_found: bool,
    /// Objects that are drawn apart from the level.
    pub moving_objects: usize,
    /// Materials.
    pub materials: usize,
}

impl World {
    /// Counts everything. For a level with no sectors of its own, this finds them first.
    pub fn summary(&self) -> Summary {
        let trees = || self.shapes.iter().map(|shape| &shape.tree);
        let fragments: usize = trees().map(|tree| tree.fragments.len()).sum();
        let found = if self.sector_names.is_empty() { self.sectors() } else { None };
        let [triangles, polygons, portals] = self.as_read;
        Summary {
            triangles,
            polygons,
            faces: self.faces(),
            fragments,
            cuts: fragments - self.shapes.iter().map(|shape| shape.faces.len()).sum::<usize>(),
            tree_nodes: trees().map(|tree| tree.nodes.len()).sum(),
            tree_depth: trees().map(|tree| tree.depth()).max().unwrap_or(0),
            classic_planes: self.classic().planes(),
            sectors: found.map_or(self.sector_names.len(), |sectors| sectors.rooms.len()),
            portals: found.map_or(portals, |sectors| sectors.rooms.iter().map(|room| room.openings.len()).sum()),
            sectors_found: found.is_some(),
            moving_objects: self.moving_counts().0,
            materials: self.materials.len(),
        }
    }

    /// The level's own sectors, or those that have been found so far.
    pub fn sector_count(&self) -> usize {
        self.found_sectors.get().and_then(Option::as_ref).map_or(self.sector_names.len(), |found| found.rooms.len())
    }

    /// Flat, convex polygons in the level and in all objects.
    pub fn faces(&self) -> usize {
        self.level().faces.len() + self.moving_counts().1
    }
}
