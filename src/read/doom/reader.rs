//! Picks a map from some WAD files, and builds its scene.

use std::path::Path;

use itertools::Itertools;

use super::art::{Art, Kind};
use super::game::{self, Game};
use super::map::Map;
use super::surfaces::Painter;
use super::wad::Wad;
use super::{animations, movers, regions, things};
use crate::error::{Result, bail};
use crate::read::options::LoadOptions;
use crate::read::plan::Plan;
use crate::read::store::Store;
use crate::scene::{Mapping, Material, Mesh, Scene, Sector, Sky};

pub fn read(store: &Store, path: &Path, options: &LoadOptions) -> Result<Scene> {
    let paths: Vec<&Path> =
        options.iwad.as_deref().into_iter().chain([path]).chain(options.add_ons.iter().map(AsRef::as_ref)).collect();
    let files: Vec<_> = paths.iter().map(|path| store.bytes(path)).try_collect()?;
    let (mut wad, mut in_game) = (Wad::default(), 0);
    for (index, (bytes, path)) in files.iter().zip(&paths).enumerate() {
        wad.add(bytes, path)?;
        if index == 0 && options.iwad.is_some() {
            in_game = wad.lumps.len();
        }
    }

    // An add-on that has only textures shows the game's own maps in them.
    let markers = Some(wad.maps(in_game)).filter(|own| !own.is_empty()).unwrap_or_else(|| wad.maps(0));
    let names: Vec<String> = markers.iter().map(|&marker| wad.lumps[marker].name.clone()).unique().collect();
    let Some(first) = names.first() else { bail!("it holds no maps") };
    let wanted = options.map.as_ref().unwrap_or(first);
    let Some(&marker) = wad.maps(0).iter().rfind(|&&marker| wad.lumps[marker].name.eq_ignore_ascii_case(wanted)) else {
        bail!(NotFound: "it has no map {wanted}, only {}", names.join(" "));
    };
    let map = Map::read(&wad.lumps[marker..]).map_err(|error| error.in_file(wad.lumps[marker].file))?;
    let mut scene = build(&map, &wad.lumps[marker].name, &wad, files.iter().all(|bytes| bytes.starts_with(b"PWAD")))?;
    scene.files.extend(options.iwad.iter().chain(&options.add_ons).cloned());
    Ok(Scene { maps: names, ..scene })
}

fn build(shut: &Map, name: &str, wad: &Wad, lacks_game: bool) -> Result<Scene> {
    let map = &shut.opened();
    let plan = Plan::new(&map.sides.iter().map(|side| side.ends).collect::<Vec<_>>())?;
    let rooms = regions::sectors_on(&plan, &map.sides);
    let storeys = map.storeys();
    let sectors = (0..storeys.len()).map(|index| Sector { name: format!("s{index}"), mesh: Mesh::default() }).collect();
    let mut scene = Scene { sectors, sealed: true, ..Scene::default() };

    let mut art = Art::new(wad)?;
    let sky = Material { name: "sky".to_owned(), mapping: Mapping::Sky, ..Material::plain(glam::vec3(0.5, 0.6, 0.8)) };
    art.materials.push(sky);
    plan.raise(&mut scene, &storeys, &rooms, &mut Painter { map, art: &mut art });
    if scene.triangles() == 0 {
        bail!("{name} has no open sector");
    }
    let lifts = movers::add(&mut scene, [shut, map], &plan, &rooms, &mut art);
    things::place(&mut scene, (map, &lifts), &plan, &rooms, wad, &mut art, Game::of(wad));
    animations::add(wad, &mut art);
    add_sky(&mut scene, map, &game::sky_name(wad, name), &mut art);

    art.check_work()?;
    let hint =
        if lacks_game { "this add-on needs its game's WAD file too. Missing textures" } else { "missing textures" };
    scene.warnings.extend(art.missing.warning(hint));
    if map.broken > 0 {
        scene.warnings.push(format!("lines that name a vertex, side or sector that does not exist ({})", map.broken));
    }
    Ok(Scene { textures: art.textures, materials: art.materials, ..scene })
}

/// A scene has one sky: the one that most sectors have.
fn add_sky(scene: &mut Scene, map: &Map, usual: &str, art: &mut Art) {
    let under_a_sky = map.sectors.iter().filter(|sector| sector.has_sky());
    let skies = under_a_sky.map(|sector| sector.sky.as_deref().unwrap_or(usual)).counts();
    let mut skies =
        skies.into_iter().sorted_by_key(|&(name, count)| (std::cmp::Reverse(count), name)).map(|(name, _)| name);
    let chosen = skies.next().unwrap_or(usual);
    if skies.len() > 0 {
        scene.warnings.push(format!("only the sky {chosen} is shown, and not {}", skies.take(5).join(", ")));
    }
    if let Some(sky) = [chosen, usual, "SKY1"].into_iter().find(|sky| art.has_texture(sky)) {
        // Doom shows 1024 columns in a turn, and has the horizon 28 rows above the bottom.
        let picture = art.get(Kind::Wall, sky);
        let span = [((picture.size.y - 28.0) / 180.0).clamp(0.01, 1.0) as f32, -28.0 / 180.0];
        let repeats = -(1024.0 / picture.size.x).round().max(1.0) as f32;
        scene.sky = art.materials[picture.material].texture.map(|texture| Sky { texture, repeats, span });
    }
}
