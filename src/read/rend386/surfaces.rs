//! Surface descriptors and the 256-colour palette, as materials.
//!
//! A descriptor has a type in bits 12 and 13, a hue in bits 8 to 11, and a brightness in its low byte. Each hue is a
//! run of sixteen shades in the palette.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;

use crate::error::{Result, bail};
use crate::limits;
use crate::scene::{Alpha, Cycle, Mapping, Material, MaterialId, Scene, Shading, Texture};

pub type Descriptor = u16;

/// The rest of the descriptor is an index into a surface map.
pub const MAPPED: Descriptor = 0x8000;
const TYPE: Descriptor = 0x3000;
const LIT: Descriptor = 0x1000;
const METAL: Descriptor = 0x2000;
const GLASS: Descriptor = 0x3000;

/// The scan lines of the screen that metal's bands and glass's chequers were made for.
const SCAN_LINES: f32 = 200.0;

/// Reads a C integer, or a named form such as `shaded_3_200`.
pub fn descriptor(word: &str) -> Option<Descriptor> {
    let word = word.to_ascii_lowercase();
    let integer = |digits: &str| match digits.strip_prefix("0x") {
        Some(hexadecimal) => u32::from_str_radix(hexadecimal, 16).ok(),
        None => {
            u32::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).or_else(|_| digits.parse()).ok()
        }
    };
    let parts: Vec<&str> = word.split('_').collect();
    let numbers: Vec<u16> =
        parts[1..].iter().map(|digits| integer(digits).map(|number| number as u16)).collect::<Option<_>>()?;
    Some(match (parts[0], &numbers[..]) {
        ("shaded", &[hue, brightness]) => LIT | (hue & 15) << 8 | brightness & 255,
        ("metal", &[hue, value]) => METAL | (hue & 15) << 8 | (value & 31) << 3,
        ("glass", &[hue, value]) => GLASS | (hue & 15) << 8 | (value & 31) << 3,
        ("indexed", &[index]) => MAPPED | index,
        (digits, []) => integer(digits)? as u16,
        _ => return None,
    })
}

pub struct Palette(Vec<Vec3>);

impl Default for Palette {
    /// The sixteen EGA colours, then fifteen hues whose channels each follow one of four ramps.
    fn default() -> Self {
        const HUES: [&[u8; 3]; 15] = [
            b"F00", b"FM0", b"FMM", b"FTM", b"FFM", b"FF0", b"0FM", b"0F0", b"0FT", b"0TF", b"00F", b"F0F", b"F0T",
            b"GGG", b"FFF",
        ];
        let ramp = |letter: u8| -> [u8; 16] {
            match letter {
                b'F' => [5, 8, 10, 12, 15, 17, 20, 23, 26, 30, 34, 38, 43, 49, 56, 63],
                b'T' => [3, 6, 7, 9, 11, 13, 15, 17, 19, 22, 25, 28, 32, 37, 41, 47],
                b'M' => [2, 4, 4, 6, 7, 8, 10, 11, 13, 14, 16, 18, 21, 24, 27, 31],
                b'G' => [2, 4, 5, 6, 7, 8, 10, 11, 13, 15, 17, 19, 22, 25, 28, 32],
                _ => [0; 16],
            }
        };
        let ega = (0..16_u8).map(|index| {
            if index == 6 { [42, 21, 0] } else { [2, 1, 0].map(|bit| (index >> bit & 1) * 42 + (index >> 3) * 21) }
        });
        let shades = HUES.into_iter().flat_map(|hue| (0..16).map(move |shade| hue.map(|letter| ramp(letter)[shade])));
        Self::from_channels(ega.chain(shades))
    }
}

impl Palette {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let Some(colours) = bytes.as_chunks().0.get(..256) else {
            bail!("a palette has 768 bytes, and this has {}", bytes.len())
        };
        Ok(Self::from_channels(colours.iter().copied()))
    }

    /// Only six bits of each channel count.
    fn from_channels(colours: impl Iterator<Item = [u8; 3]>) -> Self {
        Self(colours.map(|colour| Vec3::from(colour.map(|channel| f32::from(channel & 63) / 63.0))).collect())
    }

    pub fn colour(&self, index: usize) -> Vec3 {
        self.0[index % 256]
    }
}

/// One material for each descriptor in use.
pub struct Materials<'a> {
    palette: &'a Palette,
    known: HashMap<Descriptor, MaterialId>,
    /// By their surfaces and the bits of their step.
    cycles: HashMap<(Vec<Descriptor>, u64), Range<usize>>,
}

impl<'a> Materials<'a> {
    pub fn new(palette: &'a Palette) -> Self {
        Self { palette, known: HashMap::new(), cycles: HashMap::new() }
    }

    /// Materials that run through the surfaces in turn: one that starts at each.
    pub fn cycle(&mut self, scene: &mut Scene, surfaces: &[Descriptor], step: f64) -> Result<Range<usize>> {
        let key = (surfaces.to_vec(), step.to_bits());
        if let Some(phases) = self.cycles.get(&key) {
            return Ok(phases.clone());
        }
        let mut turns: Vec<MaterialId> = surfaces.iter().map(|&surface| self.index(scene, surface, 3)).collect();
        let phases = scene.materials.len()..scene.materials.len() + turns.len();
        limits::check(phases.end, limits::MATERIALS, "materials")?;
        for _ in phases.clone() {
            let cycle = Some(Cycle { materials: turns.clone(), step });
            scene.add_material(Material { cycle, ..scene.materials[turns[0]].clone() });
            turns.rotate_left(1);
        }
        self.cycles.insert(key, phases.clone());
        Ok(phases)
    }

    /// Lines and points are solid, whatever their type.
    pub fn index(&mut self, scene: &mut Scene, surface: Descriptor, corners: usize) -> MaterialId {
        let surface = surface & if corners < 3 { 0x0fff } else { 0x3fff };
        *self.known.entry(surface).or_insert_with(|| {
            let material = material(scene, self.palette, surface);
            scene.add_material(Material { name: format!("surface_{surface:04x}"), ..material })
        })
    }
}

fn material(scene: &mut Scene, palette: &Palette, surface: Descriptor) -> Material {
    let (hue, brightness) = (usize::from(surface >> 8 & 15), usize::from(surface & 255));
    let shade = |shade: usize| palette.colour(16 * hue + shade);
    let unlit = |colour| Material { shading: Shading::Unlit, ..Material::plain(colour) };
    match surface & TYPE {
        LIT => {
            let colours = (0..16).map(|step| if step == 0 { palette.colour(0) } else { shade(step) }).collect();
            Material {
                shading: Shading::Ramp { colours, gain: brightness as f32 / 16.0 },
                ..Material::plain(shade(brightness / 16))
            }
        }
        kind @ (METAL | GLASS) => {
            // The shade climbs and falls from one scan line to the next. Glass leaves out every other pixel.
            let bands = Texture::from_fn(&format!("surface_{surface:04x}"), 2, 32, |x, y| {
                let step = (brightness / 16 + y) % 32;
                Texture::texel(shade(step.min(31 - step)))
                    & if kind == GLASS && (x + y) % 2 == 1 { 0x00ff_ffff } else { u32::MAX }
            });
            let (texture, alpha) =
                (Some(scene.add_texture(bands)), if kind == GLASS { Alpha::Cutout(0.5) } else { Alpha::Opaque });
            Material {
                texture,
                alpha,
                mapping: Mapping::Screen { lines: SCAN_LINES, slide: -16.0 },
                ..unlit(Vec3::ONE)
            }
        }
        _ if hue == 0 => unlit(palette.colour(brightness)),
        _ => unlit(shade(brightness / 16)),
    }
}
