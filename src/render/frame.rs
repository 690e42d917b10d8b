//! What the serial start of a frame works out, and every tile then reads.

use fearless_simd::{Level, dispatch};
use glam::{DAffine3, DVec3, Vec3};

use super::portals::Windows;
use super::probe::Probe;
use super::rect::Rect;
use super::settings::{Settings, Splits};
use super::view::{Projector, View};
use crate::geometry::{Bounds, tolerance};
use crate::scene::Camera;
use crate::world::sectors::Sectors;
use crate::world::shape::Shape;
use crate::world::{LEVEL, Placement, World};

/// The level or a moving object, as this frame sees it.
pub struct Body {
    pub placement: Placement,
    pub to_local: DAffine3,
    pub projector: Projector,
    /// Where it can show.
    pub window: Rect,
    /// In world space.
    pub bounds: Bounds,
    /// Of a ball around it, from the middle of that box.
    pub radius: f64,
    /// The most that any of its faces may be from a plane and still lie in it.
    pub slack: f64,
    /// The most that its transform lengthens anything by.
    pub stretch: f64,
    pub probe: Probe,
}

impl Body {
    /// `None` if its box is outside the window.
    fn seen(
        level: Level,
        world: &World,
        settings: &Settings,
        view: &View,
        placement: Placement,
        bounds: Bounds,
        mut window: Rect,
    ) -> Option<Self> {
        let (shape, transform) = (&world.shapes[placement.shape], &placement.transform);
        let (tree, to_local) = (&shape.tree, transform.inverse());
        let projector = view.within(transform, &to_local, tree.origin);
        if placement.shape != LEVEL {
            window =
                dispatch!(level, simd => projector.project_box(simd, tree.nodes[0].corners, window, tree.margin()));
        }
        if window.is_empty() {
            return None;
        }
        let probe = if settings.light {
            Probe::new(&world.lighting, bounds.centre(), &to_local)
        } else {
            Probe::even(Vec3::ONE)
        };
        // No direction is stretched by more than the root of the largest row sum of this product.
        let stretch = ((transform.matrix3.transpose() * transform.matrix3).abs() * DVec3::ONE).max_element().sqrt();
        let slack = tolerance::coplanar(&shape.faces.whole()) * stretch + tolerance::cut(&bounds);
        Some(Self {
            placement,
            to_local,
            projector,
            window,
            bounds,
            radius: shape.radius * stretch,
            slack,
            stretch,
            probe,
        })
    }
}

/// One side of one face.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Surface {
    /// An index into the frame's bodies.
    pub body: u32,
    pub face: u32,
    pub front: bool,
    pub opaque: bool,
}

/// The memory behind a [`Frame`], kept from one to the next.
#[derive(Default)]
pub struct Stage {
    windows: Windows,
    bodies: Vec<Body>,
    transforms: Vec<DAffine3>,
}

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub world: &'a World,
    pub settings: &'a Settings,
    pub view: View,
    /// The sectors that cull, if any do.
    pub sectors: Option<&'a Sectors>,
    pub windows: &'a Windows,
    /// The level first, then the objects that may be seen.
    pub bodies: &'a [Body],
}

impl Stage {
    /// Follows the portals and places the objects.
    pub fn set<'a>(
        &'a mut self,
        level: Level,
        world: &'a World,
        camera: &Camera,
        settings: &'a Settings,
        view: View,
    ) -> Frame<'a> {
        let sectors = match settings {
            Settings { portals: false, .. } => None,
            // Found sectors are the cells of a tree. Trimming the exact order skips every cell that their portals
            // would, on all threads, so following them as well would only cost time.
            Settings { splits: Splits::Exact, trim: true, .. } => world.named_sectors(),
            _ => world.sectors(),
        };
        dispatch!(level, simd => self.windows.find(simd, world, sectors, &view));
        let sectors = sectors.filter(|_| self.windows.is_culling());

        self.bodies.clear();
        world.place(settings.time, camera, view.frame.width(), &mut self.transforms, |placement| {
            let bounds = world.shapes[placement.shape].faces.whole().transformed(&placement.transform);
            let window =
                if placement.shape == LEVEL { view.frame } else { self.windows.of_box(sectors, &bounds, view.frame) };
            if !window.is_empty() {
                self.bodies.extend(Body::seen(level, world, settings, &view, placement, bounds, window));
            }
        });
        Frame { world, settings, view, sectors, windows: &self.windows, bodies: &self.bodies }
    }
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub fn shape(&self, body: u32) -> &'a Shape {
        &self.world.shapes[self.bodies[body as usize].placement.shape]
    }

    /// A number that only this surface's face has.
    #[inline(always)]
    pub fn id(&self, surface: Surface) -> u32 {
        self.bodies[surface.body as usize].placement.first_id + surface.face
    }

    /// Of surfaces in one plane, the greatest shows: a front over a back, and then the later over the earlier.
    #[inline(always)]
    pub fn layer(&self, surface: Surface) -> (bool, u32) {
        (surface.front, self.id(surface))
    }

    /// Where a face can show.
    #[inline(always)]
    pub fn window(&self, body: u32, face: u32, group: u32) -> Rect {
        if body as usize == LEVEL {
            self.windows.of_face(self.sectors, face, group)
        } else {
            self.bodies[body as usize].window
        }
    }
}
