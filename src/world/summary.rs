//! A world in numbers.

use super::compiled::World;

/// What a world holds, in numbers.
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
    /// Splitting planes in the level's BSP tree.
    pub tree_nodes: usize,
    /// The longest path in it.
    pub tree_depth: usize,
    /// Splitting planes in the classic tree.
    pub classic_planes: usize,
    /// Named by the level, or else found.
    pub sectors: usize,
    /// One-way, between those sectors.
    pub portals: usize,
    /// Whether the sectors were found from the geometry.
    pub sectors_found: bool,
    /// Objects that never change, but are not part of the level.
    pub standing_objects: usize,
    /// Objects that are placed afresh for each frame.
    pub moving_objects: usize,
    /// Materials.
    pub materials: usize,
}

impl World {
    /// Counts everything. For a level with no sectors of its own, this finds them first.
    pub fn summary(&self) -> Summary {
        let level = &self.level;
        let found = if level.sector_names.is_empty() { level.sectors() } else { None };
        let [triangles, polygons, portals] = self.as_read;
        let cuts = level.bsp.pieces.saturating_sub(level.faces.len());
        Summary {
            triangles,
            polygons,
            faces: self.faces(),
            fragments: self.faces() + cuts,
            cuts,
            tree_nodes: level.bsp.nodes.len(),
            tree_depth: level.bsp.depth(),
            classic_planes: level.classic().planes(),
            sectors: self.sector_count(),
            portals: found.map_or(portals, |sectors| sectors.rooms.iter().map(|room| room.openings.len()).sum()),
            sectors_found: found.is_some(),
            standing_objects: self.instances.standing.len(),
            moving_objects: self.faces_of_moving().count(),
            materials: self.assets.materials.len(),
        }
    }

    /// The level's own sectors, or those that have been found so far.
    pub fn sector_count(&self) -> usize {
        let found = self.level.found_sectors.get().and_then(Option::as_ref);
        found.map_or(self.level.sector_names.len(), |found| found.rooms.len())
    }

    /// Flat, convex polygons in the level and in all objects, each at its finest detail.
    pub fn faces(&self) -> usize {
        self.instances.faces + self.faces_of_moving().sum::<usize>()
    }

    fn faces_of_moving(&self) -> impl Iterator<Item = usize> {
        self.instances.moving.values().filter_map(|moving| Some(self.assets.shape(moving.object.mesh()?).len()))
    }
}
