//! Reads the input as the format named by `FORMAT`, compiles it, and renders it in each order.
//! `tests/fuzz/run` builds and runs it.

#![no_main]

use std::sync::LazyLock;

use farside::scene::CameraPath;
use farside::{Renderer, Scene, Settings, Splits, World};
use tempfile::TempDir;

static FORMAT: LazyLock<String> =
    LazyLock::new(|| std::env::var("FORMAT").expect("set FORMAT to an extension, such as obj"));

/// Files for the input to name. It lies four folders deep, since a world looks for files that far above itself.
static FOLDER: LazyLock<(TempDir, std::path::PathBuf)> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("a/b/c/d");
    std::fs::create_dir_all(&folder).unwrap();
    for (name, text) in [
        ("b.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 1 1\nusemtl m\nf 1/1 2/1 3/1"),
        ("b.plg", "b 3 1\n0 0 0\n900 0 0\n0 900 0\n0x8001 3 0 1 2"),
        ("b.fig", "{ name = arm; plgfile = b.plg; }"),
    ] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    (root, folder)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FOLDER.1.join(format!("a.{}", *FORMAT));
    std::fs::write(&path, bytes).unwrap();
    let (level, poses) = match FORMAT.as_str() {
        "mtl" => (FOLDER.1.join("b.obj"), None),
        "csv" => (FOLDER.1.join("b.plg"), CameraPath::load(path).ok()),
        _ => (path, None),
    };
    let Ok(world) = Scene::load(level).and_then(World::new) else { return };
    let camera = poses.map_or_else(|| world.opening_view(1.5, 1.0), |poses| poses.pose_at(0.05).into());
    for splits in Splits::ALL {
        _ = Renderer::new().render(
            &world,
            &camera,
            &Settings { splits, time: 1.0, ..Settings::default() },
            &mut [0; 36 * 24],
            36,
        );
    }
});
