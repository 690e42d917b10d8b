//! What must hold of a scene before it is compiled or written, however it was made.

use glam::DVec3;
use rayon::prelude::*;

use super::{Camera, Filing, Light, LiveLight, Material, Mesh, Object, Scene, Source, Texture, Warp};
use crate::error::{Result, bail};
use crate::geometry::{Location, polygon, tolerance};
use crate::limits::{self, check, check_number};

/// How many there are of each thing that a part of a scene can refer to.
#[derive(Clone, Copy)]
pub struct Counts {
    pub textures: usize,
    pub materials: usize,
    pub meshes: usize,
    pub objects: usize,
    pub splits: usize,
}

impl Scene {
    /// Refuses dangling indices, numbers that are not finite, and anything past a limit.
    pub(crate) fn check(&self) -> Result<()> {
        let meshes = || self.meshes.par_iter().chain(self.sectors.par_iter().map(|sector| &sector.mesh));
        check(self.objects.len(), limits::OBJECTS, "objects")?;
        check(self.sectors.len(), limits::SECTORS, "sectors")?;
        check(self.splits.len().max(self.areas.len()), limits::SPLITS, "splitting planes or areas")?;
        check(self.lighting.lights.len() + self.live_lights.len(), limits::LIGHTS, "lights")?;
        check(self.warps.len(), limits::WARPS, "warps")?;
        check(self.textures.iter().map(|texture| texture.texels.len()).sum(), limits::TEXELS, "texels")?;
        check(meshes().map(|mesh| mesh.triangles().max(mesh.polygons.len())).sum(), limits::TRIANGLES, "triangles")?;

        let counts = self.counts();
        self.textures.iter().try_for_each(Texture::check)?;
        self.materials.iter().try_for_each(|material| material.check(counts))?;
        meshes().map(|mesh| mesh.check(counts)).find_first(Result::is_err).unwrap_or(Ok(()))?;
        self.objects.iter().enumerate().try_for_each(|(index, object)| object.check(index, counts))?;
        self.lighting.lights.iter().try_for_each(Light::check)?;
        self.live_lights.iter().try_for_each(|live| live.check(counts))?;
        self.warps.iter().try_for_each(Warp::check)?;
        check_number(self.wind)?;
        if self.fog.is_some_and(|fog| !fog.colour.is_finite() || !fog.distance.is_normal() || fog.distance < 0.0) {
            bail!("fog needs a colour, and a distance above 0");
        }
        if !self.cues.is_sorted_by(|a, b| a.at < b.at) {
            bail!("each cue of a tour must be later than the one before");
        }
        for cue in &self.cues {
            cue.freeze.into_iter().chain([cue.at]).try_for_each(|time| check_number(time).map(drop))?;
        }
        check_point(&self.lighting.ambient.as_dvec3())?;
        self.sky.iter().try_for_each(|sky| exists(sky.texture.index(), counts.textures, "texture"))?;
        self.areas.iter().try_for_each(|area| check_point(&area.point))?;
        self.splits.iter().flat_map(|split| [&split.point, &split.normal]).try_for_each(check_point)?;
        for portal in &self.portals {
            exists(portal.from.max(portal.to), self.sectors.len(), "sector")?;
            portal.corners.iter().try_for_each(check_point)?;
        }
        for &(time, pose) in self.tour.iter().flat_map(|tour| &tour.frames) {
            check_number(time)?;
            Camera::from(pose).check()?;
        }
        for named in &self.cameras {
            named.camera.check()?;
            named.parent.iter().try_for_each(|parent| exists(parent.index(), counts.objects, "object"))?;
        }
        check_number(self.bounds().reach()).map(drop)
    }

    fn counts(&self) -> Counts {
        Counts {
            textures: self.textures.len(),
            materials: self.materials.len(),
            meshes: self.meshes.len(),
            objects: self.objects.len(),
            splits: self.splits.len(),
        }
    }
}

impl Texture {
    pub(crate) fn check(&self) -> Result<()> {
        check(self.width.max(self.height), limits::TEXTURE_SIDE, "texels a side")?;
        if self.texels.is_empty() || self.texels.len() != self.width * self.height {
            bail!("texture {} does not have {}x{} texels", self.name, self.width, self.height);
        }
        Ok(())
    }
}

impl Material {
    pub(crate) fn check(&self, counts: Counts) -> Result<()> {
        if !self.colour.extend(self.opacity).is_finite() {
            bail!("material {} has a colour or an opacity that is not a finite number", self.name);
        }
        if !self.flow.is_finite() || [self.mirror, self.flicker].iter().any(|share| !(0.0..=1.0).contains(share)) {
            bail!("material {} needs a finite `flow`, and a `mirror` and a `flicker` from 0 to 1", self.name);
        }
        for map in self.maps().into_iter().flatten() {
            exists(map.texture.index(), counts.textures, "texture")?;
        }
        let mut steps = self.cycle.iter().flat_map(|cycle| &cycle.materials);
        steps.try_for_each(|step| exists(step.index(), counts.materials, "material"))
    }
}

impl Light {
    pub(crate) fn check(&self) -> Result<()> {
        check_point(&self.colour.as_dvec3())?;
        match self.source {
            Source::Lamp { range, .. } | Source::Bulb { range, .. } if range.is_nan() => {
                bail!("a lamp's range is not a number")
            }
            Source::Lamp { position, .. } | Source::Bulb { position, .. } => check_point(&position),
            Source::Sun { direction } | Source::Beam { direction } => check_point(&direction),
        }
    }
}

impl LiveLight {
    pub(crate) fn check(&self, counts: Counts) -> Result<()> {
        self.parent.iter().try_for_each(|parent| exists(parent.index(), counts.objects, "object"))?;
        if !(0.0..=1.0).contains(&self.flicker) {
            bail!("a light's `flicker` is from 0 to 1");
        }
        self.light.check()
    }
}

impl Warp {
    fn check(&self) -> Result<()> {
        self.corners.iter().try_for_each(check_point)?;
        self.transform.to_cols_array().into_iter().try_for_each(|number| check_number(number).map(drop))?;
        let is_an_opening = self.corners.len() >= 3
            && polygon::plane(&self.corners).is_some_and(|plane| {
                let thickness = tolerance::cut(&polygon::bounds(&self.corners));
                Location::of(plane.distances(&self.corners), thickness) == Location::On
                    && polygon::is_convex(&self.corners, plane.normal)
            });
        if !is_an_opening || !(1e-18..1e18).contains(&self.transform.matrix3.determinant()) {
            bail!("a warp needs a flat, convex outline, and a transform that neither flattens nor mirrors");
        }
        Ok(())
    }
}

impl Mesh {
    pub(crate) fn check(&self, counts: Counts) -> Result<()> {
        for polygon in &self.polygons {
            exists(polygon.material.index(), counts.materials, "material")?;
            check(polygon.count as usize, limits::POLYGON_CORNERS, "corners of one polygon")?;
        }
        let vertices = &self.vertices;
        self.corners.iter().max().map_or(Ok(()), |&last| exists(last as usize, vertices.len(), "vertex"))?;
        let mut steps = self.rig.targets.iter().flat_map(|target| target.positions.iter().chain(&target.normals));
        let is_finite = vertices.uvs.iter().chain(&vertices.second_uvs).all(|uv| uv.is_finite())
            && vertices.colours.iter().all(|colour| colour.is_finite())
            && vertices.normals.iter().all(|normal| normal.is_finite())
            && steps.all(|step| step.is_finite());
        if !is_finite {
            bail!("a vertex has a texture coordinate, colour, normal or morph that is not a finite number");
        }
        vertices.positions.iter().try_for_each(check_point)
    }
}

impl Object {
    /// `index` is its own.
    pub(crate) fn check(&self, index: usize, counts: Counts) -> Result<()> {
        self.details.iter().try_for_each(|detail| exists(detail.mesh.index(), counts.meshes, "mesh"))?;
        if self.parent.is_some_and(|parent| parent.index() >= index) {
            bail!("object {} comes before its parent", self.name);
        }
        if let Filing::OnSplit(split) = self.filing {
            exists(split, counts.splits, "split")?;
        }
        if !self.transform.to_affine().is_finite() || !self.motion.is_valid() {
            bail!("object {} has a pose that is not finite, or keys that are out of order", self.name);
        }
        for deformation in self.deformation.iter() {
            deformation.weights.iter().try_for_each(|&weight| check_number(weight).map(drop))?;
            for joint in &deformation.joints {
                exists(joint.object.index(), counts.objects, "object")?;
                joint.inverse_bind.to_cols_array().into_iter().try_for_each(|number| check_number(number).map(drop))?;
            }
        }
        Ok(())
    }
}

#[inline]
fn exists(index: usize, count: usize, what: &str) -> Result<()> {
    if index >= count {
        bail!(NotFound: "there is no {what} {index}");
    }
    Ok(())
}

#[inline]
pub(crate) fn check_point(point: &DVec3) -> Result<()> {
    point.to_array().into_iter().try_for_each(|number| check_number(number).map(drop))
}
