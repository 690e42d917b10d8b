//! A level's lights, baked and live, and its fog.

use glam::{DAffine3, DVec3, Vec3};
use toml::Spanned;

use super::{Level, format};
use crate::error::Result;
use crate::limits;
use crate::scene::{Fog, Light, Lighting, LiveLight, ObjectId, Source};

impl Level<'_> {
    /// `place` carries the light, when it is part of an object. It is relative to the `carrier`, if that moves.
    pub(super) fn add_light(
        &mut self,
        entry: &Spanned<format::Light>,
        place: &DAffine3,
        carrier: Option<ObjectId>,
    ) -> Result<()> {
        let written = entry.get_ref();
        let source = match (written.sun, written.at, written.range.map_or(8.0, |range| range.0)) {
            (Some(sun), None, _) if sun.get() != DVec3::ZERO => Source::Sun { direction: sun.get() },
            (None, at, range) if range > 0.0 => Source::Lamp { position: at.map_or(DVec3::ZERO, |at| at.get()), range },
            _ => {
                return self.fault(
                    entry,
                    "a light has either `sun`, the direction towards it, or `at` and a positive `range`",
                );
            }
        };
        let strength = written.strength.map_or(1.0, |strength| strength.0 as f32);
        let light =
            Light { source, colour: written.colour.map_or(Vec3::ONE, |colour| colour.0) * strength }.transformed(place);
        let flicker = written.flicker.map_or(0.0, |flicker| flicker.0 as f32);
        if !(0.0..=1.0).contains(&flicker) {
            return self.fault(entry, "a light's `flicker` is from 0 to 1");
        }
        if written.live || flicker > 0.0 || carrier.is_some() {
            self.scene.live_lights.push(LiveLight { light, parent: carrier, flicker });
        } else {
            self.lights.push(light);
        }
        self.at(entry, limits::check(self.lights.len() + self.scene.live_lights.len(), limits::LIGHTS, "lights"))
    }

    /// A level with no lights of its own keeps the studio light.
    pub(super) fn add_lights(&mut self) -> Result<()> {
        self.file.light.iter().try_for_each(|light| self.add_light(light, &DAffine3::IDENTITY, None))?;
        if !self.lights.is_empty() || !self.scene.live_lights.is_empty() || self.file.ambient.is_some() {
            let ambient = self.file.ambient.map_or(Vec3::splat(0.25), |ambient| ambient.0);
            self.scene.lighting = Lighting { ambient, lights: std::mem::take(&mut self.lights), baked: true };
        }
        if let Some(entry) = &self.file.fog {
            let format::Fog { colour, distance } = entry.get_ref();
            if !distance.0.is_normal() || distance.0 < 0.0 {
                return self.fault(entry, "the fog's `distance` is positive");
            }
            self.scene.fog = Some(Fog { colour: colour.0, distance: distance.0 });
        }
        Ok(())
    }
}
