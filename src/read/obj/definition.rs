//! What an MTL file says of one material, and what that comes to.

use std::path::{Path, PathBuf};

use glam::{Affine2, DVec3, Vec2, Vec3};

use super::statements::{numbers, without_comment};
use crate::error::{Result, bail};
use crate::read::text;
use crate::scene::{Alpha, Map, Material, Physical, Shading, TextureId, Wrap, srgb};

/// The share of light that a `Ks` of 1 mirrors head on. Most tools write a half for plain plastic, which mirrors 4%.
const FULL_SPECULAR: f32 = 0.08;

#[derive(Default, Clone)]
pub struct Definition {
    /// Blender writes linear colours, and has its own scale for `Ns`.
    pub is_from_blender: bool,
    diffuse: Option<Vec3>,
    specular: Vec3,
    shininess: Option<f32>,
    roughness: Option<f32>,
    metallic: Option<f32>,
    emission: Option<Vec3>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    illumination: Option<u8>,
    pub maps: Maps<MapLine>,
}

/// The maps that are read.
#[derive(Clone)]
pub struct Maps<T> {
    pub colour: Option<T>,
    pub alpha: Option<T>,
    pub emission: Option<T>,
    pub normal: Option<T>,
}

impl<T> Default for Maps<T> {
    fn default() -> Self {
        Self { colour: None, alpha: None, emission: None, normal: None }
    }
}

#[derive(Clone)]
pub struct MapLine {
    pub folder: PathBuf,
    pub name: String,
    scale: Vec2,
    offset: Vec2,
    clamp: bool,
}

impl Definition {
    pub fn new(is_from_blender: bool) -> Self {
        Self { is_from_blender, ..Self::default() }
    }

    pub fn set(&mut self, keyword: &str, rest: &str, folder: &Path) -> Result<()> {
        let colour =
            || numbers(rest.as_bytes(), 1).map(|n| n.get(..3).map_or(DVec3::splat(n[0]), DVec3::from_slice).as_vec3());
        let number = || numbers(rest.trim_start_matches("-halo").as_bytes(), 1).map(|n| Some(n[0] as f32));
        match keyword {
            "kd" | "ks" | "ke" if matches!(text::first_word(rest).0, "spectral" | "xyz") => {}
            "kd" => self.diffuse = Some(colour()?),
            "ks" => self.specular = colour()?,
            "ke" => self.emission = Some(colour()?),
            "ns" => self.shininess = number()?,
            "pr" => self.roughness = number()?,
            "pm" => self.metallic = number()?,
            "d" => self.dissolve = number()?,
            "tr" => self.transparency = number()?,
            "illum" => self.illumination = without_comment(rest).parse().ok(),
            "map_kd" => self.maps.colour = MapLine::parse(rest, folder)?,
            "map_d" => self.maps.alpha = MapLine::parse(rest, folder)?,
            "map_ke" => self.maps.emission = MapLine::parse(rest, folder)?,
            "norm" => self.maps.normal = MapLine::parse(rest, folder)?,
            // From other tools, this is a map of heights.
            "map_bump" if self.is_from_blender => self.maps.normal = MapLine::parse(rest, folder)?,
            _ => {}
        }
        Ok(())
    }

    /// `textures.colour` has the alpha map in it already, and `texture_alpha` is what its alpha seems meant for.
    pub fn material(&self, textures: &Maps<TextureId>, texture_alpha: Alpha) -> Material {
        // Maya writes a black Kd where a texture takes its place, and MeshLab writes "Tr 1" for opaque.
        let diffuse = self.diffuse.filter(|&diffuse| textures.colour.is_none() || diffuse != Vec3::ZERO);
        let from_transparency = self.transparency.filter(|&share| share < 1.0).map(|share| 1.0 - share);
        let opacity = self.dissolve.or(from_transparency).unwrap_or(1.0).clamp(0.0, 1.0);
        let mut material = Material {
            opacity,
            alpha: if opacity < 1.0 { Alpha::Blend } else { texture_alpha },
            texture: textures.colour,
            is_linear: self.is_from_blender,
            two_sided: true,
            shading: self.shading(textures),
            ..Material::plain(diffuse.unwrap_or(Vec3::ONE).clamp(Vec3::ZERO, Vec3::ONE))
        };
        if material.shading == Shading::Unlit && material.colour == Vec3::ZERO {
            material.colour = self.emission.unwrap_or_default().clamp(Vec3::ZERO, Vec3::ONE);
        }
        if let Some((line, texture)) = self.maps.colour.as_ref().zip(textures.colour) {
            (material.wrap, material.uv_transform) = (line.map(texture).wrap, line.uv_transform());
        }
        material
    }

    fn shading(&self, textures: &Maps<TextureId>) -> Shading {
        let map = |line: &Option<MapLine>, texture: Option<TextureId>| Some(line.as_ref()?.map(texture?));
        let (emission_map, normal_map) =
            (map(&self.maps.emission, textures.emission), map(&self.maps.normal, textures.normal));
        // Blender writes a black Ke, or none, where a map takes its place.
        let emission =
            self.emission.map(|emission| emission.max(Vec3::ZERO)).filter(|&emission| emission != Vec3::ZERO);
        let emission = emission.unwrap_or(if emission_map.is_some() { Vec3::ONE } else { Vec3::ZERO });
        if self.illumination == Some(0) && (textures.colour.is_some() || emission != Vec3::ZERO) {
            return Shading::Unlit;
        }
        let reflectance = match self.illumination {
            Some(0 | 1) => Vec3::ZERO,
            // These two are mirrors.
            Some(3 | 5) if !self.is_from_blender => self.specular,
            _ => self.specular * FULL_SPECULAR,
        };
        let metallic = self.metallic.unwrap_or(0.0).clamp(0.0, 1.0);
        if reflectance.max_element() <= 0.0 && emission == Vec3::ZERO && metallic == 0.0 && normal_map.is_none() {
            return Shading::Lit;
        }
        let from_shininess = |shininess: f32| match self.is_from_blender {
            true => 1.0 - (shininess.max(0.0) / 1000.0).sqrt(),
            false => (2.0 / (shininess.max(0.0) + 2.0)).powf(0.25),
        };
        let linear = |colour: Vec3| srgb::decode(colour.min(Vec3::ONE)) * colour.max(Vec3::ONE);
        Shading::Physical(Box::new(Physical {
            metallic,
            roughness: self.roughness.or(self.shininess.map(from_shininess)).unwrap_or(0.6).clamp(0.0, 1.0),
            reflectance: reflectance.clamp(Vec3::ZERO, Vec3::ONE),
            emission: if self.is_from_blender { emission } else { linear(emission) },
            emission_map,
            normal_map,
            ..Physical::default()
        }))
    }
}

impl MapLine {
    /// The options count `v` upwards, as the file does.
    fn uv_transform(&self) -> Affine2 {
        let offset = Vec2::new(self.offset.x, 1.0 - self.scale.y - self.offset.y);
        Affine2::from_scale_angle_translation(self.scale, 0.0, offset)
    }

    fn map(&self, texture: TextureId) -> Map {
        let wrap = [if self.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2];
        Map { wrap, uv_transform: self.uv_transform(), ..texture.into() }
    }

    /// Reads options, then a file name that may hold spaces.
    fn parse(mut rest: &str, folder: &Path) -> Result<Option<Self>> {
        let mut map =
            Self { folder: folder.to_owned(), name: String::new(), scale: Vec2::ONE, offset: Vec2::ZERO, clamp: false };
        loop {
            let (option, after) = text::first_word(rest);
            let most = match option {
                "-s" | "-o" | "-t" => 3,
                "-mm" => 2,
                "-clamp" | "-blendu" | "-blendv" | "-cc" | "-boost" | "-bm" | "-texres" | "-imfchan" | "-type"
                | "-colorspace" => 1,
                _ => break,
            };
            let mut values = Vec::new();
            rest = after;
            while let (value, after) = text::first_word(rest)
                && values.len() < most
                && !after.is_empty()
                && (values.is_empty() || value.parse::<f64>().is_ok())
            {
                values.push(value);
                rest = after;
            }
            let pair = |default: f32| -> Result<Vec2> {
                let n = numbers(values.join(" ").as_bytes(), 1)?;
                Ok(Vec2::new(n[0] as f32, n.get(1).map_or(default, |&v| v as f32)))
            };
            match option {
                _ if values.is_empty() => bail!("the option {option} needs a value and a file name"),
                "-s" => map.scale = pair(1.0)?,
                "-o" => map.offset = pair(0.0)?,
                "-clamp" => map.clamp = values[0] == "on",
                _ => {}
            }
        }
        map.name = rest.trim_matches('"').to_owned();
        Ok((!map.name.is_empty()).then_some(map))
    }
}
