//! Small scenes and frames for the tests to build on.

use std::path::PathBuf;

use farside::glam::{DQuat, DVec3, dvec3};
use farside::scene::{Filing, Material, MaterialId, Mesh, Object, ObjectId, Shading, Texture, Transform, shapes};
use farside::teach::{Canvas, Lesson, Outcome, Tutor};
use farside::{Camera, Filter, Pose, Reference, Renderer, Scene, Settings, Splits, Stats, World};
use fastrand::Rng;

pub const RED: u32 = 0xff0000;
pub const GREEN: u32 = 0x00ff00;
pub const BLUE: u32 = 0x0000ff;
pub const WHITE: u32 = 0xffffff;
/// The background in [`plain`] frames. No test paints with it.
pub const VOID: u32 = 0x010203;
pub const SIZE: [usize; 2] = [161, 97];

/// Unlit and with nothing mixed, over [`VOID`].
pub fn plain() -> Settings {
    Settings { light: false, background: Some(VOID), samples: 1, filter: Filter::Nearest, ..Settings::default() }
}

pub fn pose(x: f64, y: f64, z: f64, yaw: f64, pitch: f64) -> Camera {
    Pose::new(dvec3(x, y, z), yaw, pitch).into()
}

#[derive(PartialEq)]
pub struct Picture {
    pub pixels: Vec<u32>,
    pub width: usize,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a picture whose pixels sum to {}", self.pixels.iter().map(|&pixel| u64::from(pixel)).sum::<u64>())
    }
}

impl Picture {
    pub fn at(&self, x: usize, y: usize) -> u32 {
        self.pixels[y * self.width + x]
    }

    pub fn centre(&self) -> u32 {
        self.at(self.width / 2, self.pixels.len() / self.width / 2)
    }

    pub fn count(&self, colour: u32) -> usize {
        self.pixels.iter().filter(|&&pixel| pixel == colour).count()
    }
}

pub fn render_sized(
    world: &World,
    camera: Camera,
    settings: Settings,
    [width, height]: [usize; 2],
) -> (Picture, Stats) {
    let mut pixels = vec![0xdead_beef; width * height];
    let stats = Renderer::new().render(world, &camera, &settings, &mut pixels, width).unwrap();
    (Picture { pixels, width }, stats)
}

pub fn render(world: &World, camera: Camera, settings: Settings) -> Picture {
    render_sized(world, camera, settings, SIZE).0
}

pub fn wrong_pixels(world: &World, camera: Camera, settings: Settings) -> usize {
    Reference::default().wrong_pixels(world, &camera, &[settings], SIZE).unwrap()[0]
        .iter()
        .filter(|&&wrong| wrong)
        .count()
}

/// The most that any channel of two pixels differs by.
pub fn apart(a: u32, b: u32) -> u8 {
    a.to_be_bytes().into_iter().zip(b.to_be_bytes()).map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

#[track_caller]
pub fn assert_near(pixel: u32, expected: u32) {
    assert!(apart(pixel, expected) <= 1, "{pixel:06x} should be {expected:06x}");
}

pub fn in_order(splits: Splits) -> Settings {
    Settings { splits, ..plain() }
}

/// Asserts that portals change nothing, trimmed or not, and returns the picture.
#[track_caller]
pub fn same_without_portals(world: &World, camera: Camera) -> Picture {
    let picture = render(world, camera, Settings { portals: false, ..plain() });
    for trim in [true, false] {
        assert_eq!(render(world, camera, Settings { trim, ..plain() }), picture, "from {}, trim {trim}", camera.pose);
    }
    picture
}

/// Adds an unlit, one-sided material.
pub fn colour(scene: &mut Scene, pixel: u32) -> MaterialId {
    scene.add_material(Material { shading: Shading::Unlit, ..Material::plain(Texture::colour(pixel)) })
}

/// Adds a mesh that stands still.
pub fn place(scene: &mut Scene, mesh: Mesh, at: DVec3) -> ObjectId {
    scene.add_object(mesh, Object { transform: Transform::at(at), filing: Filing::Polygons, ..Object::default() })
}

/// A square that faces +Z.
pub fn square(half: f64, material: MaterialId) -> Mesh {
    shapes::flat(&[(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| dvec3(x, y, 0.0) * half), material)
}

pub fn random_point(random: &mut Rng, half: f64) -> DVec3 {
    (dvec3(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0) * half
}

pub fn random_rotation(random: &mut Rng) -> DQuat {
    DQuat::from_scaled_axis(random_point(random, 3.0))
}

pub fn random_camera(random: &mut Rng, position: DVec3) -> Camera {
    let angles = random_point(random, 1.0);
    Pose { position, yaw: 180.0 * angles.x, pitch: 50.0 * angles.y, roll: 20.0 * angles.z }.into()
}

/// A folder of files that goes when it is dropped.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> farside::Result<Scene> {
        Scene::load(self.write(name, bytes))
    }
}

pub fn load(name: &str, bytes: impl AsRef<[u8]>) -> Scene {
    Folder::new().load(name, bytes).unwrap()
}

pub fn compile(scene: Scene) -> World {
    World::new(scene).unwrap()
}

pub fn built_in(name: &str) -> World {
    compile(Scene::load(name).unwrap())
}

/// Asserts that a file is refused with a message that holds `expected`.
#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, expected: &str) {
    let message = Folder::new().load(name, bytes).and_then(World::new).err().expect("it should be refused").to_string();
    assert!(message.contains(expected), "{message:?} should hold {expected:?}");
}

/// A PNG file of one row of `0xAARRGGBB`.
pub fn png(texels: &[u32]) -> Vec<u8> {
    let rgba = texels.iter().flat_map(|texel| texel.rotate_left(8).to_be_bytes()).collect();
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_vec(texels.len() as u32, 1, rgba)
        .unwrap()
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

/// The text as Windows and old editors save it.
pub fn as_editors_save(text: &str) -> [Vec<u8>; 4] {
    let windows = text.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    [format!("\u{feff}{windows}").into(), utf16, text.replace('\n', "\r").into(), format!("{windows}\x1a").into()]
}

/// A level of rooms given as `[x0, z0, x1, z1]`, each in a colour of its own: the first red, the last blue.
pub fn rooms(rects: &[[f64; 4]]) -> Scene {
    let mut text = "version = 1\n".to_owned();
    for (index, rect) in rects.iter().enumerate() {
        let pixel = if index == 0 {
            RED
        } else if index + 1 == rects.len() {
            BLUE
        } else {
            0x40_4000 + 3 * index as u32
        };
        text +=
            &format!("[materials.m{index}]\ncolour = '#{pixel:06x}'\n[[room]]\nname = 'r{index}'\nrect = {rect:?}\n");
        text += &format!("wall = 'm{index}'\nfloor = 'm{index}'\nceiling = 'm{index}'\n");
    }
    // So that the check for leaks runs too.
    Scene { sealed: false, ..load("rooms.toml", text) }
}

pub fn teach(world: &World, camera: Camera, lesson: Lesson) -> (Picture, Outcome) {
    let mut pixels = vec![0; SIZE[0] * SIZE[1]];
    let outcome = Tutor::default()
        .render(world, &camera, &plain(), &lesson, &mut Canvas { pixels: &mut pixels, width: SIZE[0] })
        .unwrap();
    (Picture { pixels, width: SIZE[0] }, outcome)
}

/// A level from the text of its file, but for the first line.
pub fn level(text: &str) -> World {
    compile(Scene::from_bytes("level.toml", format!("version = 1\n{text}").as_bytes()).unwrap())
}
