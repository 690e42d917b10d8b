//! A map's things: the player's start as a camera, and the rest as upright sprites.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec2, dvec3, vec2};

use super::art::{Art, Kind};
use super::game::Game;
use super::lumps::UNIT;
use super::map::Map;
use super::surfaces::lit;
use super::wad::Wad;
use crate::geometry::{Bounds, BoxIndex};
use crate::read::plan::{Plan, Rooms};
use crate::scene::{Detail, Mesh, Motion, NamedCamera, Object, ObjectId, Pose, Scene, Transform};
use crate::skipped::Skipped;

const EYE_HEIGHT: f64 = 41.0 * UNIT;
/// The four players' starts, then that for a deathmatch.
const STARTS: [u16; 5] = [1, 2, 3, 4, 11];
/// Places that are not meant to be seen, such as where a teleporter leads.
const UNSEEN: [u16; 7] = [0, 14, 23, 87, 89, 5001, 5002];

/// The sprite and frame of each kind of thing in Doom and Doom II. A `^` hangs from the ceiling.
const SPRITES: &str = "\
    3004 POSSA 9 SPOSA 65 CPOSA 3001 TROOA 3002 SARGA 58 SARGA 3006 SKULA 3005 HEADA 69 BOS2A 3003 BOSSA 68 BSPIA \
    71 PAINA 66 SKELA 67 FATTA 64 VILEA 16 CYBRA 7 SPIDA 84 SSWVA 72 ^KEENA 88 BBRNA \
    2005 CSAWA 2001 SHOTA 82 SGN2A 2002 MGUNA 2003 LAUNA 2004 PLASA 2006 BFUGA \
    2007 CLIPA 2048 AMMOA 2008 SHELA 2049 SBOXA 2010 ROCKA 2046 BROKA 2047 CELLA 17 CELPA 8 BPAKA \
    2011 STIMA 2012 MEDIA 2014 BON1A 2015 BON2A 2018 ARM1A 2019 ARM2A 83 MEGAA 2013 SOULA 2022 PINVA 2023 PSTRA \
    2024 PINSA 2025 SUITA 2026 PMAPA 2045 PVISA 5 BKEYA 40 BSKUA 13 RKEYA 38 RSKUA 6 YKEYA 39 YSKUA \
    2035 BAR1A 70 FCANA 2028 COLUA 34 CANDA 35 CBRAA 44 TBLUA 45 TGRNA 46 TREDA 55 SMBTA 56 SMGTA 57 SMRTA \
    85 TLMPA 86 TLP2A 48 ELECA 30 COL1A 31 COL2A 32 COL3A 33 COL4A 36 COL5A 37 COL6A 41 CEYEA 42 FSKUA 43 TRE1A \
    54 TRE2A 47 SMITA 25 POL1A 26 POL6A 27 POL4A 28 POL2A 29 POL3A 24 POL5A 79 POB1A 80 POB2A 81 BRS1A \
    10 PLAYW 12 PLAYW 15 PLAYN 18 POSSL 19 SPOSL 20 TROOM 21 SARGN 22 HEADL \
    49 ^GOR1A 50 ^GOR2A 51 ^GOR3A 52 ^GOR4A 53 ^GOR5A 63 ^GOR1A 59 ^GOR2A 61 ^GOR3A 60 ^GOR4A 62 ^GOR5A \
    73 ^HDB1A 74 ^HDB2A 75 ^HDB3A 76 ^HDB4A 77 ^HDB5A 78 ^HDB6A";

/// `lifts` has the object of each sector that is one.
pub fn place(
    scene: &mut Scene,
    (map, lifts): (&Map, &BTreeMap<usize, ObjectId>),
    plan: &Plan,
    rooms: &[Rooms],
    wad: &Wad,
    art: &mut Art,
    game: Game,
) {
    let words: Vec<&str> = SPRITES.split_whitespace().collect();
    let sprites: HashMap<u16, &str> =
        words.chunks(2).filter_map(|pair| Some((pair[0].parse().ok()?, pair[1]))).collect();
    // The view from the front is rotation 1, or 0 if there is only one. A lump may serve a second frame too.
    let fronts: HashMap<&str, &str> = (wad.lumps.iter().map(|lump| lump.name.as_str()))
        .filter_map(|name| Some((name.get(..5).filter(|_| matches!(name.get(5..6), Some("0" | "1")))?, name)))
        .collect();
    let index = BoxIndex::new(
        &(0..rooms.len())
            .map(|triangle| Bounds::around(plan.corners(triangle).map(|at| at.extend(0.0))))
            .collect::<Vec<_>>(),
    );
    let sector_at = |at: DVec2| {
        let mut found = None;
        index.near(&Bounds::around([at.extend(0.0)]), |triangle| {
            let [a, b, c] = plan.corners(triangle);
            if [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).perp_dot(at - from) >= 0.0) {
                found = found.max(rooms[triangle].first().copied());
            }
        });
        found.map(|sector| (&map.sectors[sector], lifts.get(&sector).copied()))
    };

    // Of several starts for one player, Doom uses the last.
    for (kind, thing) in
        STARTS.into_iter().filter_map(|kind| Some((kind, map.things.iter().rfind(|thing| thing.kind == kind)?)))
    {
        let height = sector_at(thing.at).map_or(EYE_HEIGHT, |(sector, _)| {
            (sector.floor.max(sector.ground) + EYE_HEIGHT).min(sector.ceiling - UNIT)
        });
        let name = if kind == STARTS[4] { "deathmatch".to_owned() } else { format!("player {kind}") };
        scene
            .cameras
            .push(NamedCamera::new(name, Pose::new(dvec3(thing.at.x, height, thing.at.y), thing.angle - 90.0, 0.0)));
    }

    if game != Game::Doom {
        scene
            .warnings
            .push(format!("this is {game:?}, whose monsters and items farside does not know: they are left out"));
        return;
    }
    let (mut meshes, mut left_out) = (HashMap::new(), Skipped::default());
    for thing in map.things.iter().filter(|thing| thing.is_present && art.has_palette()).collect::<Vec<_>>() {
        let Some((sector, lift)) =
            sector_at(thing.at).filter(|_| !STARTS.contains(&thing.kind) && !UNSEEN.contains(&thing.kind))
        else {
            continue;
        };
        let sprite = sprites.get(&thing.kind).copied().unwrap_or_default();
        let Some(&lump) = fronts.get(sprite.trim_start_matches('^')) else {
            left_out.add(&thing.kind.to_string());
            continue;
        };
        let picture = art.get(Kind::Sprite, lump);
        let (size, left) = (picture.size * UNIT, -picture.foot.x * UNIT);
        let mesh = *meshes.entry((lump, sector.light)).or_insert_with(|| {
            let corner = |(u, v): (f32, f32)| {
                lit(dvec3(left + size.x * f64::from(u), size.y * f64::from(1.0 - v), 0.0), sector.light, 1.0)
                    .with_uv(vec2(u, v))
            };
            let mut mesh = Mesh::default();
            mesh.push([(0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)].map(corner), picture.material);
            scene.add_mesh(mesh)
        });
        // Doom paints feet over the floor. Here the floor would cut them off, so they stand on it.
        let standing = sector.ground + thing.height + (picture.foot.y * UNIT - size.y).max(0.0);
        let bottom = if sprite.starts_with('^') { sector.ceiling - size.y } else { standing };
        let transform = Transform::at(dvec3(thing.at.x, bottom, thing.at.y));
        scene.objects.push(Object {
            name: lump.to_lowercase(),
            details: vec![Detail::always(mesh)],
            transform,
            parent: lift.filter(|_| !sprite.starts_with('^')),
            motion: Motion::Sprite,
            ..Object::default()
        });
    }
    scene.warnings.extend(left_out.warning("things of kinds that have no sprite"));
}
