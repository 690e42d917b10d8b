//! What objects share: materials, mip maps and shapes.

use std::collections::HashMap;

use rayon::prelude::*;

use super::clusters::Clusters;
use super::mipmap::{MipMap, Use};
use super::shape::Shape;
use crate::scene::{Alpha, Cycle, Material, MaterialId, MeshId, Scene, Texture, TextureId, Wrap};

pub struct Assets {
    pub materials: Vec<Material>,
    pub shapes: Vec<Shape>,
    /// For each shape. They are built when it gets its first instance.
    clusters: Vec<Option<Clusters>>,
    /// Whether any of those has a line or a dot.
    pub has_wires: bool,
    /// Whether any material reflects, or is a warp's.
    pub has_mirrors: bool,
    mipmaps: Vec<MipMap>,
    /// For each material, the mip map of each of its [`maps`](Material::maps).
    mipmaps_of: Vec<[Option<u32>; 6]>,
    sky: Option<u32>,
}

impl Assets {
    pub fn take_from(scene: &mut Scene) -> Self {
        let (mut uses, mut known) = (Vec::new(), HashMap::new());
        let has_alpha =
            |texture: &Texture| texture.texels.par_iter().with_min_len(1 << 16).any(|texel| texel >> 24 < 255);
        let mut with_alpha = HashMap::new();
        let mut number = |texture: TextureId, wrap, is_opaque: bool| {
            let drops_alpha =
                is_opaque && *with_alpha.entry(texture).or_insert_with(|| has_alpha(&scene.textures[texture]));
            let wanted = Use { texture, wrap, drops_alpha };
            *known.entry(wanted).or_insert_with(|| {
                uses.push(wanted);
                uses.len() as u32 - 1
            })
        };
        let of_material = |material: &Material| {
            let maps = material.maps();
            let is_opaque = |slot: usize| slot == 0 && material.alpha == Alpha::Opaque;
            std::array::from_fn(|slot| maps[slot].map(|map| number(map.texture, map.wrap, is_opaque(slot))))
        };
        let mipmaps_of = scene.materials.iter().map(of_material).collect();
        let sky = scene.sky.map(|sky| number(sky.texture, [Wrap::Repeat, Wrap::Clamp], true));

        let (textures, meshes) = (std::mem::take(&mut scene.textures), std::mem::take(&mut scene.meshes));
        let (mipmaps, shapes): (_, Vec<Shape>) =
            rayon::join(|| MipMap::of_all(textures, &uses), || meshes.into_par_iter().map(Shape::new).collect());
        let clusters = shapes.iter().map(|_| None).collect();
        Self {
            has_mirrors: scene.materials.iter().any(|material| material.mirror > 0.0),
            materials: std::mem::take(&mut scene.materials),
            shapes,
            clusters,
            has_wires: false,
            mipmaps,
            mipmaps_of,
            sky,
        }
    }

    pub fn add_shape(&mut self, shape: Shape) -> MeshId {
        self.shapes.push(shape);
        self.clusters.push(None);
        MeshId::new(self.shapes.len() - 1)
    }

    /// Makes these meshes ready to have instances, if they are not yet. That renumbers their faces.
    pub fn prepare(&mut self, meshes: impl Iterator<Item = MeshId>) {
        let mut wanted: Vec<usize> = meshes.map(MeshId::index).filter(|&mesh| self.clusters[mesh].is_none()).collect();
        wanted.sort_unstable();
        wanted.dedup();
        wanted.iter().for_each(|&mesh| self.shapes[mesh].join_cards(&self.materials));
        let built: Vec<Clusters> =
            wanted.par_iter().map(|&mesh| Clusters::new(&self.shapes[mesh], &self.materials)).collect();
        for (mesh, clusters) in wanted.into_iter().zip(built) {
            self.has_wires |= clusters.has_wires;
            self.clusters[mesh] = Some(clusters);
        }
    }

    #[inline(always)]
    pub fn shape(&self, mesh: MeshId) -> &Shape {
        &self.shapes[mesh.index()]
    }

    #[inline(always)]
    pub fn clusters(&self, mesh: MeshId) -> Option<&Clusters> {
        self.clusters[mesh.index()].as_ref()
    }

    /// The material that stands for `material` at this time.
    #[inline(always)]
    pub fn material_at(&self, material: MaterialId, time: f64) -> MaterialId {
        let turn = |cycle: &Cycle| {
            let step = (time / cycle.step).floor().rem_euclid(cycle.materials.len() as f64);
            cycle.materials.get(step as usize).copied()
        };
        self.materials[material].cycle.as_ref().and_then(turn).unwrap_or(material)
    }

    /// Of the base colour.
    #[inline(always)]
    pub fn mipmap(&self, material: MaterialId) -> Option<&MipMap> {
        Some(&self.mipmaps[self.mipmaps_of[material.index()][0]? as usize])
    }

    /// Of each of the material's [`maps`](Material::maps).
    pub fn mipmaps(&self, material: MaterialId) -> [Option<&MipMap>; 6] {
        self.mipmaps_of[material.index()].map(|mipmap| Some(&self.mipmaps[mipmap? as usize]))
    }

    /// What a material looks like from afar, as `0xRRGGBB`.
    #[cfg(feature = "viewer")]
    pub fn mean_colour(&self, material: MaterialId) -> u32 {
        let spots = [0.1, 0.35, 0.6, 0.85].map(glam::Vec2::splat);
        let mean = |mipmap: &MipMap| {
            spots.iter().map(|&uv| Texture::colour(mipmap.texel(uv))).sum::<glam::Vec3>() / spots.len() as f32
        };
        Texture::texel(self.mipmap(material).map_or(glam::Vec3::ONE, mean) * self.materials[material].colour)
            & 0xff_ffff
    }

    pub fn sky(&self) -> Option<&MipMap> {
        Some(&self.mipmaps[self.sky? as usize])
    }
}
