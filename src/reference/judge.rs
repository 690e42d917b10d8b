//! Sets what each sample was painted with against what its ray meets.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::DVec3;

use super::rays::Rays;
use super::shadows;
use super::targets::{Hit, Target, Targets};
use crate::error::Result;
use crate::render::frame::{Frame, FrameMemory};
use crate::render::gates;
use crate::render::masks::{CELL, COLUMNS, Stamp};
use crate::render::rect::Rect;
use crate::render::renderer::Order;
use crate::render::tiles::{Rows, Tiles};
use crate::render::visibility::{DrawList, Region, Visibility};
use crate::render::{InstructionSet, Settings};
use crate::scene::Camera;
use crate::world::World;
use crate::world::bodies::Surface;

/// The side of a beam, in samples. Its faces are looked up once, and each of its cells then picks its own from those.
const BEAM: usize = 4 * CELL;

/// Finds the wrong pixels of frames. Like a [`Renderer`](crate::Renderer), it holds only working memory.
#[derive(Default)]
pub struct Reference {
    memory: FrameMemory,
    pub(crate) order: Order,
    tiles: Tiles<Judge>,
    verdicts: Vec<Verdict>,
}

/// What came of one pixel. The next order often paints a cell just the same, and then needs no rays there.
#[derive(Clone, Copy, Default)]
struct Verdict {
    /// A hash of what its cell was painted with.
    of: Option<u64>,
    is_wrong: bool,
}

impl Reference {
    /// A reference that judges the frames of the given instructions.
    pub fn with_instructions(instructions: InstructionSet) -> Self {
        Self { memory: FrameMemory::new(instructions), ..Self::default() }
    }

    /// For each of the settings, whether each pixel of its frame is wrong. All are taken at the first one's time.
    ///
    /// # Errors
    /// As for [`Renderer::render`](crate::Renderer::render).
    pub fn wrong_pixels(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &[Settings],
        size: [usize; 2],
    ) -> Result<Vec<Vec<bool>>> {
        let time = settings.first().map_or(0.0, |first| first.time);
        self.verdicts.clear();
        let mut judge = |settings: &Settings| {
            let frame = self.memory.cull(world, camera, &Settings { time, ..*settings }, size)?;
            let rays = Rays::new(camera, size, settings.samples);
            world.level.faces.index();
            self.verdicts.resize(size[0] * size[1], Verdict::default());
            let rows = Rows::new(&mut self.verdicts, size[0], size[0])?;
            let list = self.order.list(&frame)?;
            self.tiles.for_each(&frame, list, rows, |judge, draws, rows| judge.view(&frame, &rays, draws, None, rows));
            Ok(self.verdicts.iter().map(|verdict| verdict.is_wrong).collect())
        };
        settings.iter().map(&mut judge).collect()
    }
}

/// One draw's samples in one cell.
#[derive(Clone, Copy)]
struct Layer {
    surface: Surface,
    hides: bool,
    bits: u64,
    lit_by: u32,
}

/// One thread's working memory.
#[derive(Default)]
struct Judge {
    /// For each cell of the tile, far to near.
    layers: Vec<Vec<Layer>>,
    targets: Targets,
    /// For the views in mirrors and warps.
    nested: Option<Box<(Region, Visibility, Judge)>>,
}

impl Judge {
    /// Judges a view at a region's samples, or at all of the tile's, and then the views within it.
    fn view(
        &mut self,
        frame: &Frame,
        rays: &Rays,
        draws: &DrawList,
        region: Option<&Region>,
        verdicts: &mut [&mut [Verdict]],
    ) {
        self.cells(frame, rays, draws, region, verdicts);
        for (gate, members) in gates::in_draws(frame, draws) {
            let Some(surface) = draws.draws[members[0]].surface else { continue };
            let (body, face) = (frame.bodies.get(surface.body), surface.face as usize);
            let warp = frame.world.warps.of(body.shape.material(face)).map(|warp| &warp.transform);
            let Some(rays) = rays.beyond(&body.ring_in_world(face), warp) else { continue };
            let ((region, visibility, judge), frame) = (&mut **self.nested.get_or_insert_default(), gate.frame(frame));
            region.set(frame.instructions, draws, &members);
            judge.view(&frame, &rays, visibility.find_within(&frame, region), Some(region), verdicts);
        }
    }

    fn cells(
        &mut self,
        frame: &Frame,
        rays: &Rays,
        draws: &DrawList,
        region: Option<&Region>,
        verdicts: &mut [&mut [Verdict]],
    ) {
        let (tile, grid) = (draws.tile, frame.view.lens.grid);
        let across = tile.width().div_ceil(CELL);
        let cell_at = |x: usize, y: usize| y / CELL * across + x / CELL;
        self.layers.iter_mut().for_each(Vec::clear);
        self.layers.resize_with(across * tile.height().div_ceil(CELL), Vec::new);
        draws.for_each_face_stamp(frame.instructions, |draw, surface, Stamp { bits, x, y }| {
            self.layers[cell_at(x.into(), y.into())].push(Layer {
                surface,
                hides: draw.hides,
                bits,
                lit_by: draw.lit_by,
            });
        });

        for beam in squares(draws.window, BEAM) {
            let mut has_targets = false;
            for cell in squares(beam, CELL) {
                let within = cell.relative_to(tile);
                let (left, top) = (within.left as usize, within.top as usize);
                let layers = &mut self.layers[cell_at(left, top)];
                // A nested view only adds to the verdicts of the outermost.
                let painted = region.is_none().then(|| fingerprint(frame, draws, layers));
                let block = region.map(|region| region.block_at([left as u16, top as u16]));
                if block.is_some_and(|block| block.is_none())
                    || painted.is_some() && verdicts[grid.pixel_row(top)][left].of == painted
                {
                    continue;
                }
                if !std::mem::replace(&mut has_targets, true) {
                    self.targets.find(frame, rays, &rays.beam(beam));
                }
                let mut trial = Trial::new(frame, rays, draws, &self.targets, cell, layers);
                for (y, x) in itertools::iproduct!(0..cell.height(), 0..cell.width()) {
                    let verdict = &mut verdicts[grid.pixel_row(top + y)][left + x];
                    if painted.is_some() && y % grid.samples == 0 {
                        *verdict = Verdict { of: painted, is_wrong: false };
                    }
                    if block.flatten().is_none_or(|block| block.rows[y] >> ((left + x) % COLUMNS) & 1 != 0) {
                        let ray = rays.through(cell.left as usize + x, cell.top as usize + y);
                        verdict.is_wrong = verdict.is_wrong || !trial.agrees(ray, 1 << (y * CELL + x));
                    }
                }
            }
        }
    }
}

/// A rectangle in squares, of which the last may be cut short.
fn squares(rect: Rect, side: usize) -> impl Iterator<Item = Rect> {
    let corners = itertools::iproduct!((rect.top..rect.bottom).step_by(side), (rect.left..rect.right).step_by(side));
    corners.map(move |(top, left)| {
        Rect { left, top, right: left + side as i32, bottom: top + side as i32 }.intersection(rect)
    })
}

/// The same for any two paintings of a cell that must get the same verdict.
fn fingerprint(frame: &Frame, draws: &DrawList, layers: &mut [Layer]) -> u64 {
    // Where nothing is painted twice, the order of painting does not matter.
    let (all, each) =
        layers.iter().fold((0, 0), |(all, each), layer| (all | layer.bits, each + layer.bits.count_ones()));
    if all.count_ones() == each {
        layers.sort_unstable_by_key(|layer| (layer.surface.body, layer.surface.face, layer.bits));
    }
    let mut hasher = DefaultHasher::new();
    for layer in layers {
        (layer.surface, layer.hides, layer.bits).hash(&mut hasher);
        draws.lights(layer.lit_by).for_each(|light| light.hash(&mut hasher));
    }
    let Settings { samples, filter, light, mirrors, .. } = frame.settings;
    (samples, filter as u8, light, mirrors).hash(&mut hasher);
    hasher.finish()
}

/// The judging of one cell.
struct Trial<'a> {
    frame: &'a Frame<'a>,
    rays: &'a Rays,
    draws: &'a DrawList,
    targets: &'a Targets,
    /// Those that the cell's rays may meet.
    near: Vec<&'a Target>,
    /// Near to far, each with its index in `near`.
    layers: Vec<(Layer, Option<usize>)>,
    /// For each of `near`, the last sample at which it was found painted.
    painted_at: Vec<u64>,
}

impl<'a> Trial<'a> {
    fn new(
        frame: &'a Frame,
        rays: &'a Rays,
        draws: &'a DrawList,
        targets: &'a Targets,
        cell: Rect,
        layers: &[Layer],
    ) -> Self {
        let beam = rays.beam(cell);
        let near: Vec<&Target> = targets.list.iter().filter(|target| targets.is_in(target, &beam)).collect();
        let find = |surface: Surface| near.binary_search_by_key(&(surface.body, surface.face), |target| target.id).ok();
        let layers = layers.iter().rev().map(|&layer| (layer, find(layer.surface))).collect();
        Self { frame, rays, draws, targets, painted_at: vec![0; near.len()], near, layers }
    }

    /// Whether the ray meets what a sample was painted with, in that order, and nothing else.
    fn agrees(&mut self, ray: DVec3, sample: u64) -> bool {
        let Self { frame, rays, draws, targets, .. } = *self;
        let (mut last, mut end): (Option<Hit>, Option<Hit>) = (None, None);
        for &(layer, index) in self.layers.iter().filter(|(layer, _)| layer.bits & sample != 0) {
            let Some(index) = index else {
                // A line or a dot has no width for a ray to meet.
                let is_wire = frame.bodies.get(layer.surface.body).shape.is_wire(layer.surface.face as usize);
                if is_wire && !layer.hides {
                    continue;
                }
                return is_wire;
            };
            let Some(hit) = targets.hit(self.near[index], frame, rays, ray) else { return false };
            let is_hole = self.near[index].is_solid(frame, ray, &hit) == Some(false);
            if is_hole || hit.is_glass == layer.hides || last.is_some_and(|last| hit.is_clearly_before(&last)) {
                return false;
            }
            let is_painted_with = |light| draws.lights(layer.lit_by).any(|own| own == light);
            if !shadows::agree(frame, rays, self.near[index], ray, is_painted_with) {
                return false;
            }
            self.painted_at[index] = sample;
            last = Some(hit);
            // What lies behind the surface that ends the sample does not matter.
            if layer.hides {
                end = last;
                break;
            }
        }
        let is_missing = |target: &Target| {
            targets.hit(target, frame, rays, ray).is_some_and(|hit| {
                hit.is_sure
                    && end.is_none_or(|end| hit.is_clearly_before(&end))
                    && target.is_solid(frame, ray, &hit) == Some(true)
            })
        };
        !self.near.iter().zip(&self.painted_at).any(|(target, &painted_at)| painted_at != sample && is_missing(target))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Scene;

    #[test]
    fn it_finds_errors_when_the_exact_order_is_broken_on_purpose() {
        let mut world = World::new(Scene::load("planks").unwrap()).unwrap();
        let camera = world.opening_view(1.0, 0.0);
        let wrong = |world: &World| {
            let marks = Reference::default().wrong_pixels(world, &camera, &[Settings::default()], [120, 120]).unwrap();
            marks[0].iter().filter(|&&wrong| wrong).count()
        };
        assert_eq!(wrong(&world), 0);
        world.level.bsp.nodes.iter_mut().for_each(|node| node.children.reverse());
        assert!(wrong(&world) > 100);
        world.level.bsp.nodes.clear();
        assert!(wrong(&world) > 100, "a hole is an error too");
    }
}
