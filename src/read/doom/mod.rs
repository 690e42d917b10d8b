//! Doom's WAD files. A map's sectors become sectors and its two-sided lines portals, through the floor-plan code.

mod art;
mod map;
mod regions;
mod surfaces;
mod things;
mod wad;

use std::path::Path;

use self::art::{Art, Kind};
use self::map::Map;
use self::surfaces::Painter;
use self::wad::Wad;
use super::LoadOptions;
use super::plan::{Plan, Storey};
use crate::error::{Result, bail};
use crate::files;
use crate::scene::{Mapping, Material, Mesh, Scene, Sector, Sky};

pub fn read(path: &Path, options: &LoadOptions) -> Result<Scene> {
    let game = options.iwad.as_deref().map(|game| files::bytes(game).map(|bytes| (bytes, game))).transpose()?;
    let (bytes, mut wad) = (files::bytes(path)?, Wad::default());
    game.iter().try_for_each(|(bytes, path)| wad.add(bytes, path))?;
    let own = wad.lumps.len();
    wad.add(&bytes, path)?;

    let markers = wad.maps(own);
    let names: Vec<String> = markers.iter().map(|&marker| wad.lumps[marker].name.clone()).collect();
    let chosen = match &options.map {
        _ if names.is_empty() => bail!("it holds no maps"),
        None => 0,
        Some(wanted) => match names.iter().rposition(|name| name.eq_ignore_ascii_case(wanted)) {
            Some(chosen) => chosen,
            None => bail!("it has no map {wanted}, only {}", names.join(" ")),
        },
    };
    let mut map = Map::read(&wad.lumps[markers[chosen]..])?;
    map.open_doors();
    let mut scene = build(&map, &names[chosen], &wad, options.iwad.is_none() && bytes.starts_with(b"PWAD"))?;
    scene.files.extend(options.iwad.clone());
    Ok(Scene { maps: names, ..scene })
}

fn build(map: &Map, name: &str, wad: &Wad, is_alone: bool) -> Result<Scene> {
    let plan = Plan::new(&map.sides.iter().map(|side| side.ends).collect::<Vec<_>>())?;
    let rooms = regions::sectors_on(&plan, &map.sides);
    let storeys: Vec<Storey> =
        map.sectors.iter().zip(map.tops()).map(|(sector, ceiling)| Storey { floor: sector.floor, ceiling }).collect();
    let sectors = (0..storeys.len()).map(|index| Sector { name: format!("s{index}"), mesh: Mesh::default() }).collect();
    let mut scene = Scene { sectors, sealed: true, ..Scene::default() };

    let mut art = Art::new(wad)?;
    art.materials.push(Material {
        name: "sky".to_owned(),
        mapping: Mapping::Sky,
        ..Material::plain(glam::vec3(0.5, 0.6, 0.8))
    });
    plan.raise(&mut scene, &storeys, &rooms, &mut Painter { map, art: &mut art, sky: 0 });
    if scene.triangles() == 0 {
        bail!("{name} has no open sector");
    }
    things::place(&mut scene, map, &plan, &rooms, wad, &mut art);
    if let Some(sky) = [sky_name(name).as_str(), "SKY1"].into_iter().find(|sky| art.has_texture(sky)) {
        // Doom shows 1024 columns in a turn, and has the horizon 28 rows above the bottom.
        let picture = art.get(Kind::Wall, sky);
        let texture = art.materials[picture.material].texture;
        let span = [((picture.size.y - 28.0) / 180.0).min(1.0) as f32, -28.0 / 180.0];
        scene.sky =
            texture.map(|texture| Sky { texture, repeats: -(1024.0 / picture.size.x).round().max(1.0) as f32, span });
    }

    art.check_work()?;
    let hint =
        if is_alone { "this add-on needs its game: name it with --iwad. Missing textures" } else { "missing textures" };
    scene.warnings.extend(art.missing.warning(hint));
    scene.warnings.extend(
        (map.broken > 0)
            .then(|| format!("lines that name a vertex, side or sector that does not exist ({})", map.broken)),
    );
    Ok(Scene { textures: art.textures, materials: art.materials, ..scene })
}

/// Each episode has a sky, and so has each third of Doom II.
fn sky_name(map: &str) -> String {
    match (map.strip_prefix("MAP").and_then(|number| number.parse().ok()), map.strip_prefix('E')) {
        (Some(12..=20), _) => "SKY2".to_owned(),
        (Some(21_u32..), _) => "SKY3".to_owned(),
        (_, episode) => format!("SKY{}", episode.and_then(|rest| rest.get(..1)).unwrap_or("1")),
    }
}
