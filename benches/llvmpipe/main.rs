//! farside beside Mesa's llvmpipe: `cargo bench --bench llvmpipe [-- WxH] [bilinear] [FILE ...]`.
//!
//! Both draw the same triangles along the same path, unlit, with back faces culled. llvmpipe gets every advantage in
//! doubt: each frame's best pass against our mean, no time for loading or reading back, and a second column in which it
//! is handed, for free, only the triangles that own a pixel.

#[allow(unsafe_code)]
mod peer;

use std::error::Error;
use std::path::Path;

use farside::scene::{Alpha, Mapping, Motion, Wrap};
use farside::{Camera, Filter, LoadOptions, Renderer, Scene, Settings, World};

use self::peer::Peer;

const FREEDOOM: [(&str, &str); 3] = [("freedoom1", "E1M1"), ("freedoom2", "MAP12"), ("freedoom2", "MAP28")];
const PASSES: usize = 3;
const STANDPOINTS: usize = 25;

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let size =
        words.iter().find_map(|word| word.split_once('x').and_then(|(w, h)| Some([w.parse().ok()?, h.parse().ok()?])));
    let filter = if words.iter().any(|word| word == "bilinear") { Filter::Bilinear } else { Filter::Nearest };
    let mut levels: Vec<(String, Option<&str>)> =
        words.iter().filter(|word| Path::new(word).is_file()).map(|file| (file.clone(), None)).collect();
    if levels.is_empty() {
        levels.extend(["showcase", "maze", "three-rooms"].map(|name| (name.to_owned(), None)));
        levels.extend(FREEDOOM.map(|(game, map)| (format!("/usr/share/games/doom/{game}.wad"), Some(map))));
    }

    let size = size.unwrap_or([1920, 1080]);
    let peer = Peer::new(size)
        .map_err(|error| format!("{error}: this needs Debian's libegl1, libegl-mesa0 and libgl1-mesa-dri"))?;
    println!("{}, {}x{}, {}, {} threads\n", peer.name(), size[0], size[1], filter.name(), rayon::current_num_threads());
    println!(
        "| Level | Triangles | farside, ms | llvmpipe, ms | Ratio | llvmpipe culled, ms | Ratio | Difference |\n\
         |---|--:|--:|--:|--:|--:|--:|--:|"
    );
    let mut worst = (f64::INFINITY, String::new());
    for (level, map) in levels {
        let name = map
            .map_or(Path::new(&level).file_name().unwrap_or_default().to_string_lossy().into_owned(), |map| {
                format!("Freedoom {map}")
            });
        match Scene::load_with(&level, &LoadOptions { map: map.map(str::to_owned), ..LoadOptions::default() }) {
            Ok(scene) => {
                let ratio = race(&peer, &name, same_work(scene), size, filter)?;
                worst = if ratio < worst.0 { (ratio, name) } else { worst };
            }
            Err(error) => eprintln!("left out: {error}"),
        }
    }
    println!(
        "\nOur worst is {}, at {:.1} times llvmpipe. Difference is the mean between the two pictures, of 255.",
        worst.1, worst.0
    );
    Ok(())
}

/// Leaves what both renderers do alike: opaque, still, one-sided surfaces with repeating textures.
fn same_work(mut scene: Scene) -> Scene {
    for material in &mut scene.materials {
        (material.alpha, material.mapping, material.wrap, material.cycle) =
            (Alpha::Opaque, Mapping::Surface, [Wrap::Repeat; 2], None);
    }
    scene.objects.iter_mut().for_each(|object| object.motion = Motion::Fixed);
    scene.set_two_sided(false);
    scene.lighting.baked = false;
    scene
}

/// Prints one row, and returns its first ratio.
fn race(
    peer: &Peer,
    name: &str,
    scene: Scene,
    [width, height]: [usize; 2],
    filter: Filter,
) -> Result<f64, Box<dyn Error>> {
    let (model, triangles, world) = (peer.load(&scene, filter)?, scene.triangles(), World::new(scene)?);
    let (path, fov) = world.wander(STANDPOINTS, width as f64 / height as f64, 1);
    let cameras: Vec<Camera> = path.frames.iter().map(|&(_, pose)| Camera { fov, ..pose.into() }).collect();
    let (whole, culled) =
        (model.everything()?, cameras.iter().map(|camera| model.visible(camera)).collect::<Result<Vec<_>, _>>()?);

    let settings = Settings { light: false, background: Some(0), filter, samples: 1, ..Settings::default() };
    let (mut renderer, mut pixels) = (Renderer::new(), vec![0; width * height]);
    let (mut ours, mut theirs, mut difference) = (0.0, vec![[f64::INFINITY; 2]; cameras.len()], 0.0);
    for camera in &cameras {
        renderer.render(&world, camera, &settings, &mut pixels, width)?;
        model.draw(camera, &whole);
        let apart = |(a, b): (&u32, u32)| {
            (0..3).map(|channel| u64::from(a.to_le_bytes()[channel].abs_diff(b.to_le_bytes()[channel]))).sum::<u64>()
        };
        difference +=
            pixels.iter().zip(peer.pixels()).map(apart).sum::<u64>() as f64 / (3 * pixels.len() * cameras.len()) as f64;
    }
    for _ in 0..PASSES {
        for camera in &cameras {
            ours += renderer.render(&world, camera, &settings, &mut pixels, width)?.total.as_secs_f64() * 1e3
                / (PASSES * cameras.len()) as f64;
        }
        for ((camera, culled), best) in cameras.iter().zip(&culled).zip(&mut theirs) {
            *best = [best[0].min(model.draw(camera, &whole)), best[1].min(model.draw(camera, culled))];
        }
    }
    let [all, few] = [0, 1].map(|column| theirs.iter().map(|best| best[column]).sum::<f64>() / cameras.len() as f64);
    println!(
        "| {name} | {triangles} | {ours:.3} | {all:.2} | {:.1} | {few:.2} | {:.1} | {difference:.2} |",
        all / ours,
        few / ours
    );
    Ok(all / ours)
}
