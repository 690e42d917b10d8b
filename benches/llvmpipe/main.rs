//! farside beside Mesa's llvmpipe: `cargo bench --bench llvmpipe [-- WxH] [FILE ...]`.
//!
//! Both draw the same triangles along the same path, unlit, with the same cutouts, glass and back faces. llvmpipe gets
//! every advantage in doubt: each frame's best pass against our mean, no time for loading, reading back or sorting its
//! glass, and a column in which it is handed, for free, only the triangles that own a pixel.

#[allow(unsafe_code)]
mod peer;
mod scenes;

use std::path::Path;

use farside::{Camera, Filter, Renderer, Scene, Settings, World};

use self::peer::{Peer, Quality};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FREEDOOM: [(&str, &str); 3] = [("freedoom1", "E1M1"), ("freedoom2", "MAP12"), ("freedoom2", "MAP28")];
const PASSES: usize = 3;
/// Views of a level, and of a scene in which llvmpipe takes a large part of a second for each.
const VIEWS: [usize; 2] = [60, 8];
const HEAVY_TRIANGLES: usize = 200_000;

/// Mean milliseconds a frame, and the mean difference between the two pictures, of 255.
struct Race {
    ours: f64,
    theirs: f64,
    culled: f64,
    difference: f64,
}

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let as_size = |word: &str| word.split_once('x').and_then(|(w, h)| Some([w.parse().ok()?, h.parse().ok()?]));
    let size = words.iter().find_map(|word| as_size(word)).unwrap_or([1920, 1080]);
    let files: Vec<&String> = words.iter().filter(|word| as_size(word).is_none()).collect();
    let peer = Peer::new(size)
        .map_err(|error| format!("{error}: this needs Debian's libegl1, libegl-mesa0 and libgl1-mesa-dri"))?;
    println!("{}, {}x{}, {} threads, unlit\n", peer.name(), size[0], size[1], rayon::current_num_threads());
    println!(
        "| Scene | Triangles | Default, ms | llvmpipe | Ratio | Plain, ms | llvmpipe | Ratio | Culled | Difference |\n\
         |---|--:|--:|--:|--:|--:|--:|--:|--:|--:|"
    );

    for file in &files {
        let name = Path::new(file).file_name().unwrap_or_default().to_string_lossy();
        print_row(&peer, &name, Scene::load(file)?, size)?;
    }
    if files.is_empty() {
        for (game, map) in FREEDOOM {
            match scenes::freedoom(game, map) {
                Ok(scene) => print_row(&peer, &format!("Freedoom {map}"), scene, size)?,
                Err(error) => eprintln!("left out: {error}"),
            }
        }
        print_row(&peer, "The showcase", Scene::load("showcase")?, size)?;
        print_row(&peer, "A bumpy ball", scenes::ball(), size)?;
        print_row(&peer, "A meadow of cutout grass", scenes::meadow(), size)?;
    }
    println!(
        "\nDefault: four samples, with farside's anisotropic filter and llvmpipe's quicker trilinear one.\n\
         Plain: one sample, and the nearest texel. Difference: the mean between the plain pictures, of 255."
    );
    Ok(())
}

fn print_row(peer: &Peer, name: &str, scene: Scene, size: [usize; 2]) -> Result<()> {
    let scene = scenes::same_work(scene);
    let (model, triangles, world) = (peer.load(&scene)?, scene.triangles(), World::new(scene)?);
    let views = world.views(VIEWS[usize::from(triangles > HEAVY_TRIANGLES)], size[0] as f64 / size[1] as f64, 1);
    let cameras: Vec<Camera> = views.into_iter().map(|(_, camera)| camera).collect();
    let smooth = race(&model, &world, &cameras, size, Quality::Smooth)?;
    let plain = race(&model, &world, &cameras, size, Quality::Plain)?;
    let columns = |race: &Race| format!("{:.2} | {:.1} | {:.1}", race.ours, race.theirs, race.theirs / race.ours);
    let (culled, difference) = (plain.culled / plain.ours, plain.difference);
    println!("| {name} | {triangles} | {} | {} | {culled:.1} | {difference:.1} |", columns(&smooth), columns(&plain));
    Ok(())
}

fn race(model: &peer::Model, world: &World, cameras: &[Camera], size: [usize; 2], quality: Quality) -> Result<Race> {
    let unlit = Settings { light: false, background: Some(0), mirrors: 0, ..Settings::default() };
    let settings = match quality {
        Quality::Smooth => unlit,
        Quality::Plain => Settings { samples: 1, filter: Filter::Nearest, ..unlit },
    };
    model.set_quality(quality);
    let whole = model.everything()?;
    let culled = cameras.iter().filter(|_| quality == Quality::Plain).map(|camera| model.visible(camera));
    let culled = culled.collect::<Result<Vec<_>>>()?;

    // This pass also warms both up.
    let (mut renderer, mut pixels, mut difference) = (Renderer::new(), vec![0; size[0] * size[1]], 0.0);
    for camera in cameras {
        renderer.render(world, camera, &settings, &mut pixels, size[0])?;
        model.draw(camera, &whole, quality);
        difference += mean_difference(&pixels, &model.pixels());
    }
    let (mut ours, mut best) = (0.0, vec![[f64::INFINITY; 2]; cameras.len()]);
    for _ in 0..PASSES {
        for camera in cameras {
            ours += renderer.render(world, camera, &settings, &mut pixels, size[0])?.total.as_secs_f64() * 1e3;
        }
        for (camera, best) in cameras.iter().zip(&mut best) {
            best[0] = best[0].min(model.draw(camera, &whole, quality));
        }
        for ((camera, culled), best) in cameras.iter().zip(&culled).zip(&mut best) {
            best[1] = best[1].min(model.draw(camera, culled, quality));
        }
    }
    let frames = cameras.len() as f64;
    let [theirs, culled] = [0, 1].map(|column| best.iter().map(|best| best[column]).sum::<f64>() / frames);
    Ok(Race { ours: ours / PASSES as f64 / frames, theirs, culled, difference: difference / frames })
}

fn mean_difference(ours: &[u32], theirs: &[u32]) -> f64 {
    let apart = |(a, b): (&u32, &u32)| {
        (0..3).map(|channel| u64::from(a.to_le_bytes()[channel].abs_diff(b.to_le_bytes()[channel]))).sum::<u64>()
    };
    ours.iter().zip(theirs).map(apart).sum::<u64>() as f64 / (3 * ours.len()) as f64
}
