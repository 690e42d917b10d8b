//! What a scene has that a format cannot hold.

use std::collections::HashSet;

use glam::Vec3;

use crate::scene::{Alpha, Mapping, Material, Motion, Scene, Shading, Vertex, Wrap};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Lvl,
    Obj,
}

pub fn list(scene: &Scene, format: Format) -> Vec<String> {
    let is_lvl = format == Format::Lvl;
    let polygons =
        || scene.meshes.iter().chain(scene.sectors.iter().map(|sector| &sector.mesh)).flat_map(|mesh| mesh.iter());
    let used: HashSet<_> = polygons().map(|(_, material)| material).collect();
    let any_material = |has: fn(&Material) -> bool| used.iter().any(|&material| has(&scene.materials[material]));
    let any_corner = |has: fn(&Vertex) -> bool| polygons().any(|(corners, _)| corners.iter().any(has));
    let losses = [
        (
            scene.objects.iter().any(|object| object.motion != Motion::Fixed),
            "motion: objects are written where they start",
        ),
        (scene.objects.iter().any(|object| object.details.len() > 1), "levels of detail: only the finest is written"),
        (!scene.splits.is_empty(), "splitting planes and areas"),
        (!scene.cameras.is_empty() || scene.tour.is_some(), "cameras and the tour"),
        (scene.sky.is_some(), "the sky"),
        (scene.fog.is_some(), "fog"),
        (!scene.warps.is_empty(), "warps"),
        (any_material(|m| m.mirror > 0.0), "mirrors"),
        (
            any_material(|m| m.flow != glam::Vec2::ZERO || m.flicker > 0.0 || m.alpha == Alpha::Add),
            "textures that flow, flicker or add their light",
        ),
        (
            scene.lighting != crate::scene::Lighting::default()
                || !scene.live_lights.is_empty()
                || any_material(|m| matches!(m.shading, Shading::Ramp { .. })),
            "lights",
        ),
        (
            any_material(|m| m.cycle.is_some() || matches!(m.mapping, Mapping::Screen { .. })),
            "colour cycles and screen patterns",
        ),
        (
            any_material(|m| m.wrap.contains(&Wrap::Mirror) || m.wrap[0] != m.wrap[1]),
            "mirrored or mixed texture wrapping",
        ),
        (any_material(|m| m.maps()[1..].iter().any(Option::is_some)), "maps other than the base colour's"),
        (any_material(|m| m.physical().is_some_and(|physical| physical.transmission > 0.0)), "transmission"),
        (is_lvl && any_material(|m| m.physical().is_some()), "metal, roughness and emission"),
        (any_material(|m| m.shading == Shading::Fading), "light that fades with distance"),
        (any_corner(|corner| corner.alpha != 1.0), "vertex alpha"),
        (
            is_lvl && any_material(|m| matches!(m.shading, Shading::Unlit | Shading::Fading)),
            "unlit materials: they keep their colours only with the light off",
        ),
        (is_lvl && any_material(|m| m.wrap == [Wrap::Clamp; 2]), "clamped textures: they will repeat"),
        (is_lvl && any_corner(|corner| corner.colour != Vec3::ONE), "vertex colours"),
        (is_lvl && any_corner(|corner| corner.normal != Vec3::ZERO), "smooth normals"),
        (is_lvl && polygons().any(|(corners, _)| corners.len() < 3), "lines and points"),
        (is_lvl && any_material(|m| m.two_sided), "two-sided faces: their backs will be hidden"),
        (is_lvl && !scene.sectors.is_empty(), "the names of sectors"),
        (
            is_lvl && scene.bounds().reach() > 1e3 * scene.bounds().diagonal(),
            "precision so far from the origin: it has 32-bit floats",
        ),
        (!is_lvl && any_material(|m| !m.two_sided), "one-sided faces: their backs will show"),
        (!is_lvl && !scene.one_way_portals().is_empty(), "one-way portals: they will lead both ways"),
        (
            any_material(|m| matches!(m.alpha, Alpha::Cutout(cutoff) if cutoff != 0.5)),
            "alpha cutoffs: they are fixed in the textures",
        ),
    ];
    let name = if is_lvl { ".lvl" } else { "OBJ" };
    losses.into_iter().filter(|&(lost, _)| lost).map(|(_, what)| format!("{name} cannot hold {what}")).collect()
}
