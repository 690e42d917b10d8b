//! What the start of a frame works out, once, and every tile then reads.

use std::sync::OnceLock;
use std::time::Duration;

use fearless_simd::dispatch;
use glam::{DAffine3, DVec3};

use super::gates::Nesting;
use super::grid::Grid;
use super::instructions::InstructionSet;
use super::portals::Windows;
use super::probe::Probe;
use super::rect::Rect;
use super::settings::{Settings, Splits};
use super::stats::Stopwatch;
use super::view::View;
use crate::error::{Result, bail};
use crate::geometry::{Bounds, CompactBox};
use crate::limits;
use crate::scene::{Camera, Fog, Material, MaterialId, Sky};
use crate::world::World;
use crate::world::bodies::{Bodies, BodyId, Surface};
use crate::world::level::sectors::Sectors;
use crate::world::mipmap::MipMap;
use crate::world::shape::Basis;
use crate::world::snapshot::Snapshot;

/// Black and white both stand out from it.
const BACKGROUND: u32 = 0x58_5e_6a;

/// Where a frame is in a larger picture, such as a poster.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Part {
    /// The width and the height of the whole.
    pub whole: [usize; 2],
    /// The frame's top left pixel in that. At multiples of 32, no seam shows.
    pub corner: [usize; 2],
}

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub world: &'a World,
    pub bodies: Bodies<'a>,
    pub settings: Settings,
    pub instructions: InstructionSet,
    /// In rows of samples, as visibility sees it.
    pub view: View,
    /// In rows of pixels, as shading sees it.
    pub pixel_view: View,
    pub part: Part,
    /// See [`Camera::ambient`].
    pub ambient: Option<f32>,
    /// The sectors that cull, if any do.
    pub sectors: Option<&'a Sectors>,
    pub windows: &'a Windows,
    /// The moving bodies that the portals leave, each with where it can show.
    pub moving: &'a [(BodyId, Rect)],
    /// All of them, for views that the portals say nothing about.
    pub all_moving: &'a [(BodyId, Rect)],
    /// Where light is baked, for each body. The first tile that shows one works it out.
    pub probes: &'a [OnceLock<Probe>],
    pub fog: Option<Fog>,
    /// What mirrors and warps this view has come through.
    pub nesting: Nesting,
    /// If this is the view from a lamp, the polygon whose shadows are wanted.
    pub receiver: Option<&'a [DVec3]>,
    /// How long it took to work this out.
    pub time_taken: Duration,
}

/// The memory behind a [`Frame`], kept from one to the next.
#[derive(Default)]
pub struct FrameMemory {
    pub instructions: InstructionSet,
    snapshot: Snapshot,
    windows: Windows,
    moving: Vec<(BodyId, Rect)>,
    all_moving: Vec<(BodyId, Rect)>,
    probes: Vec<OnceLock<Probe>>,
}

impl FrameMemory {
    pub fn new(instructions: InstructionSet) -> Self {
        Self { instructions, ..Self::default() }
    }

    /// Places the objects, and follows the portals.
    pub fn cull<'a>(
        &'a mut self,
        world: &'a World,
        camera: &Camera,
        settings: &Settings,
        size: [usize; 2],
    ) -> Result<Frame<'a>> {
        self.cull_part(world, camera, settings, size, Part { whole: size, corner: [0; 2] })
    }

    pub fn cull_part<'a>(
        &'a mut self,
        world: &'a World,
        camera: &Camera,
        settings: &Settings,
        size: [usize; 2],
        part: Part,
    ) -> Result<Frame<'a>> {
        let mut time_taken = Duration::ZERO;
        let stopwatch = Stopwatch::start(&mut time_taken);
        check(camera, settings, size)?;
        limits::check(part.whole[0].max(part.whole[1]), limits::POSTER_SIDE, "pixels a side")?;
        if (0..2).any(|axis| part.corner[axis].saturating_add(size[axis]) > part.whole[axis]) {
            bail!("the part reaches outside the whole picture");
        }
        let (camera, back) = &camera.by_width(part.whole);
        let near = world.near + back;
        let Self { instructions, snapshot, windows, moving, all_moving, probes } = self;
        snapshot.take(world, settings.time, camera, part.whole[0]);
        let bodies = Bodies { world, snapshot };

        let view = View::new(camera, size, part, near, Grid::new(settings.samples));
        let sectors = sectors_to_follow(world, settings);
        dispatch!(instructions.level, simd => windows.find(simd, &bodies, sectors, &view));
        let sectors = sectors.filter(|_| windows.is_culling());

        let boxes = view.projector(&DAffine3::IDENTITY).for_boxes(view.eye, true);
        let sight = |body: BodyId| {
            let bounds = bodies.get(body).bounds();
            let around = CompactBox::around(bounds, view.eye);
            let (rect, _) = dispatch!(instructions.level, simd => boxes.project(simd, around, view.frame));
            let window = if rect.is_empty() { rect } else { rect.intersection(windows.of_box(sectors, &bounds, rect)) };
            (!window.is_empty()).then_some((body, window))
        };
        moving.clear();
        moving.extend(bodies.moving().filter_map(sight));
        all_moving.clear();
        all_moving.extend(bodies.moving().map(|body| (body, view.frame)));
        probes.clear();
        probes.resize_with(if world.lighting.baked { 1 + bodies.instances().count() } else { 0 }, OnceLock::new);

        let pixel_view = View::new(camera, size, part, near, Grid::new(1));
        drop(stopwatch);
        let (settings, instructions) = (*settings, *instructions);
        Ok(Frame {
            world,
            bodies,
            settings,
            instructions,
            view,
            pixel_view,
            part,
            ambient: camera.ambient,
            sectors,
            windows,
            moving,
            all_moving,
            probes,
            // Without perspective there is no eye for things to be far from.
            fog: world.fog.filter(|_| settings.light && *back == 0.0),
            nesting: Nesting::NONE,
            receiver: None,
            time_taken,
        })
    }
}

fn sectors_to_follow<'a>(world: &'a World, settings: &Settings) -> Option<&'a Sectors> {
    match settings {
        Settings { portals: false, .. } => None,
        // Found sectors are the cells of a BSP tree. Trimming the exact order skips every cell that their portals
        // would, on all threads, so following them as well would only cost time.
        Settings { splits: Splits::Exact, trim: true, .. } => world.level.named_sectors.as_ref(),
        _ => world.level.sectors(),
    }
}

/// Refuses a size, a setting or a camera that cannot be rendered.
fn check(camera: &Camera, settings: &Settings, [width, height]: [usize; 2]) -> Result<()> {
    if width == 0 || height == 0 {
        bail!("a frame of {width} by {height} has no pixels");
    }
    if !Settings::SAMPLES.contains(&settings.samples) {
        bail!("a pixel has 1, 2, 4 or 8 samples, not {}", settings.samples);
    }
    limits::check(width.max(height), limits::FRAME_SIDE, "pixels a side")?;
    limits::check(settings.mirrors, limits::MIRRORS, "mirrors within each other")?;
    limits::check_number(settings.time)?;
    camera.check()
}

impl<'a> Frame<'a> {
    /// Where one of the level's faces can show.
    #[inline(always)]
    pub fn window_of_face(&self, face: u32, group: u32) -> Rect {
        self.sectors.map_or(self.view.frame, |sectors| self.windows.of_face(sectors, face, group))
    }

    /// Where something within a box can show.
    #[inline]
    pub fn window_of_box(&self, bounds: &Bounds) -> Rect {
        self.windows.of_box(self.sectors, bounds, self.view.frame)
    }

    /// The same world from another eye, in the exact order and trimmed. That needs no portals and no list, so any tile
    /// can take such a view by itself.
    pub fn seen_from(&self, view: View) -> Self {
        let settings = Settings { splits: Splits::Exact, trim: true, ..self.settings };
        Self { view, settings, sectors: None, moving: self.all_moving, ..*self }
    }

    /// Whether a face counts in this view. From a lamp, only those that cast a shadow do.
    #[inline(always)]
    pub fn sees(&self, face: impl Fn() -> Basis) -> bool {
        self.receiver.is_none() || self.material(face().material).1.casts_shadow() && !face().is_wire()
    }

    /// What stands for a material at this time.
    #[inline(always)]
    pub fn material(&self, material: MaterialId) -> (MaterialId, &'a Material) {
        let id = self.world.assets.material_at(material, self.settings.time);
        (id, &self.world.assets.materials[id])
    }

    #[inline(always)]
    pub fn basis(&self, surface: Surface) -> Basis {
        self.bodies.get(surface.body).shape.basis(surface.face as usize)
    }

    /// The sky, unless there is none or a colour was asked for.
    pub fn sky(&self) -> Option<(Sky, &'a MipMap)> {
        self.world.sky.zip(self.world.assets.sky()).filter(|_| self.settings.background.is_none())
    }

    /// From a place on screen, in pixels from the optical centre, to a direction in the sky's own frame.
    pub fn screen_to_sky(&self) -> glam::DMat3 {
        let turned = (self.world.wind * self.settings.time % 360.0).to_radians();
        glam::DMat3::from_rotation_y(turned) * self.pixel_view.to_eye.inverse()
    }

    /// The colour where there is neither a polygon nor a sky.
    pub fn background(&self) -> u32 {
        self.settings.background.unwrap_or(BACKGROUND) & 0xff_ffff
    }

    /// How many sectors are seen, if portals were followed.
    pub fn sectors_seen(&self) -> Option<usize> {
        self.sectors.map(|_| self.windows.rooms().len())
    }
}
