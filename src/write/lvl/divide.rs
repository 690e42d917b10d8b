//! Divides a sector that the format's counts cannot hold.

use glam::DVec3;

use super::{Level, Triangle};
use crate::geometry::{Bounds, Location, Plane, polygon};
use crate::scene::Portal;

impl Level {
    /// Halves a sector at a plane, with a portal across it. Triangles that cross the plane become an object, which
    /// shows from both halves; so nothing is cut.
    pub(super) fn divide(&mut self, sector: usize) {
        let whole = std::mem::take(&mut self.sectors[sector]);
        let own = self
            .portals
            .iter()
            .filter(|portal| portal.from == sector)
            .flat_map(|portal| portal.corners.iter().copied());
        let bounds = Bounds::around(whole.iter().flat_map(Triangle::positions).chain(own));
        let axis = bounds.size().max_position();
        let mut centres: Vec<f64> = whole.iter().map(|triangle| polygon::centre(&triangle.positions())[axis]).collect();
        let plane = Plane {
            normal: DVec3::AXES[axis],
            offset: *centres.select_nth_unstable_by(whole.len() / 2, f64::total_cmp).1,
        };

        let (behind, mut parts) = (self.sectors.len(), [const { Vec::new() }; 4]);
        whole.into_iter().for_each(|triangle| {
            parts[Location::of(plane.distances(&triangle.positions()), 0.0) as usize].push(triangle)
        });
        let [mut front, mut back, mut on, across] = parts;
        // A plane that divides nothing would be tried again for ever.
        if on.is_empty() && across.is_empty() && (front.is_empty() || back.is_empty()) {
            on.extend(front.drain(..).chain(back.drain(..)));
        }
        self.sectors[sector] = front;
        self.sectors.push(back);
        self.objects.push([on, across].concat());

        for portal in std::mem::take(&mut self.portals) {
            if portal.from != sector && portal.to != sector {
                self.portals.push(portal);
                continue;
            }
            for (half, plane) in [(sector, plane), (behind, plane.flipped())] {
                let [from, to] = [portal.from, portal.to].map(|end| if end == sector { half } else { end });
                let part = polygon::front_part(&portal.corners, &plane, 0.0);
                self.portals.extend(part.map(|part| Portal { from, to, corners: part.into_vec() }));
            }
        }
        for (from, to) in [(sector, behind), (behind, sector)] {
            self.portals.extend(polygon::section(&plane, &bounds, 0.0).map(|ring| Portal {
                from,
                to,
                corners: ring.into_vec(),
            }));
        }
    }
}
