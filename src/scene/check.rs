//! What must hold of a scene before it is compiled or written, however it was made.

use glam::DVec3;

use super::{Camera, Filing, Mesh, Scene, Source};
use crate::error::{Result, bail};
use crate::limits::{self, check, check_number};

impl Scene {
    /// Refuses dangling indices, numbers that are not finite, and anything past a limit.
    pub(crate) fn check(&self) -> Result<()> {
        check(self.objects.len(), limits::OBJECTS, "objects")?;
        check(self.sectors.len(), limits::SECTORS, "sectors")?;
        check(self.splits.len().max(self.areas.len()), limits::SPLITS, "splitting planes or areas")?;
        check(self.lighting.lights.len(), limits::LIGHTS, "lights")?;
        self.check_surfaces()?;
        self.check_lights()?;
        self.areas.iter().try_for_each(|area| check_point(&area.point))?;
        self.tour
            .iter()
            .flat_map(|tour| &tour.frames)
            .try_for_each(|&(time, pose)| check_number(time).and_then(|_| Camera::from(pose).check()))?;
        for mesh in self.meshes.iter().chain(self.sectors.iter().map(|sector| &sector.mesh)) {
            self.check_mesh(mesh)?;
        }
        for portal in &self.portals {
            exists(portal.from.max(portal.to), self.sectors.len(), "sector")?;
            portal.corners.iter().try_for_each(check_point)?;
        }
        self.check_objects()?;
        self.splits.iter().flat_map(|split| [&split.point, &split.normal]).try_for_each(check_point)?;
        for named in &self.cameras {
            named.camera.check()?;
            named.parent.map_or(Ok(()), |parent| exists(parent, self.objects.len(), "object"))?;
        }
        let polygons = |mesh: usize| self.meshes[mesh].polygons.len();
        let placed = self.objects.iter().flat_map(|object| &object.details).map(|detail| polygons(detail.mesh)).sum();
        check(placed, limits::TRIANGLES, "polygons")?;
        check(self.triangles(), limits::TRIANGLES, "triangles")?;
        check_number(self.bounds().reach()).map(drop)
    }

    fn check_surfaces(&self) -> Result<()> {
        check(self.textures.iter().map(|texture| texture.texels.len()).sum(), limits::TEXELS, "texels")?;
        for texture in &self.textures {
            check(texture.width.max(texture.height), limits::TEXTURE_SIDE, "texels a side")?;
            if texture.texels.is_empty() || texture.texels.len() != texture.width * texture.height {
                bail!("texture {} does not have {}x{} texels", texture.name, texture.width, texture.height);
            }
        }
        if let Some(material) =
            self.materials.iter().find(|material| !material.colour.extend(material.opacity).is_finite())
        {
            bail!("material {} has a colour or an opacity that is not a finite number", material.name);
        }
        let used = self.materials.iter().filter_map(|material| material.texture);
        for texture in used.chain(self.sky.map(|sky| sky.texture)) {
            exists(texture, self.textures.len(), "texture")?;
        }
        let cycles = self.materials.iter().filter_map(|material| material.cycle.as_ref());
        cycles.flat_map(|cycle| &cycle.materials).try_for_each(|&step| exists(step, self.materials.len(), "material"))
    }

    fn check_lights(&self) -> Result<()> {
        check_point(&self.lighting.ambient.as_dvec3())?;
        for light in &self.lighting.lights {
            check_point(&light.colour.as_dvec3())?;
            match light.source {
                Source::Lamp { range, .. } if range.is_nan() => bail!("a lamp's range is not a number"),
                Source::Sun { direction: point } | Source::Lamp { position: point, .. } => check_point(&point)?,
            }
        }
        Ok(())
    }

    fn check_mesh(&self, mesh: &Mesh) -> Result<()> {
        for polygon in &mesh.polygons {
            exists(polygon.material(), self.materials.len(), "material")?;
            check(mesh.corners(polygon).len(), limits::POLYGON_CORNERS, "corners of one polygon")?;
        }
        mesh.vertices.iter().try_for_each(|vertex| {
            if !(vertex.uv.is_finite() && vertex.colour.is_finite() && vertex.normal.is_finite()) {
                bail!("a vertex has a texture coordinate, colour or normal that is not a finite number");
            }
            check_point(&vertex.position)
        })
    }

    fn check_objects(&self) -> Result<()> {
        for (index, object) in self.objects.iter().enumerate() {
            object.details.iter().try_for_each(|detail| exists(detail.mesh, self.meshes.len(), "mesh"))?;
            if object.parent.is_some_and(|parent| parent >= index) {
                bail!("object {} comes before its parent", object.name);
            }
            if let Filing::OnSplit(split) = object.filing {
                exists(split, self.splits.len(), "split")?;
            }
            if !object.transform.to_affine().is_finite() || !object.motion.is_valid() {
                bail!("object {} has a pose that is not finite, or keys that are out of order", object.name);
            }
        }
        Ok(())
    }
}

fn exists(index: usize, count: usize, what: &str) -> Result<()> {
    if index >= count {
        bail!("there is no {what} {index}");
    }
    Ok(())
}

fn check_point(point: &DVec3) -> Result<()> {
    point.to_array().into_iter().try_for_each(|number| check_number(number).map(drop))
}
