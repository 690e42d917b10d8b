//! Generated textures, so that a level can look good without any image file.
//!
//! A pattern gives each point of the unit square a colour and a height. The heights are then lit from the top left.

mod fields;
mod glows;

use std::sync::LazyLock;

use glam::{Vec2, Vec3, vec2};
use rayon::prelude::*;
use serde::Deserialize;

pub use self::fields::SIDE;
use self::fields::{Piece, cells, courses, noise, ramp};
pub use self::glows::FRAME_TIME;
use crate::scene::Texture;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pattern {
    Bricks,
    Blocks,
    Cobbles,
    Tiles,
    Chequer,
    Planks,
    Plaster,
    Marble,
    Panels,
    Frieze,
    Carpet,
    Books,
    Stained,
    Grate,
    Water,
    Leaves,
    Flames,
    Halo,
}

/// The noise that all patterns share, for each texel: fine grain, broad stains, and chips in edges.
static WEAR: LazyLock<Vec<[f32; 3]>> = LazyLock::new(|| {
    let layer = |at: usize, (count, octaves, seed)| noise(point(at), Vec2::splat(count), octaves, seed);
    (0..SIDE * SIDE).map(|at| [(64.0, 2, 1), (4.0, 4, 2), (20.0, 2, 3)].map(|kind| layer(at, kind))).collect()
});

fn point(texel: usize) -> Vec2 {
    (vec2((texel % SIDE) as f32, (texel / SIDE) as f32) + 0.5) / SIDE as f32
}

/// One point of a pattern. The height is in texels.
struct Sample {
    colour: Vec3,
    height: f32,
    solid: bool,
}

fn solid(colour: Vec3, height: f32) -> Sample {
    Sample { colour, height, solid: true }
}

impl Pattern {
    /// The main colour, a second that varies it, and a third for joints or ornament.
    fn default_colours(self) -> [u32; 3] {
        match self {
            Self::Bricks => [0x9a5a40, 0x6f4232, 0x6b6358],
            Self::Blocks => [0xa39a88, 0x847d70, 0x4d4840],
            Self::Cobbles => [0x8d8a82, 0x6c675e, 0x35322a],
            Self::Tiles => [0x9b8e78, 0x7d7566, 0x3f3a32],
            Self::Chequer => [0xd6cfbf, 0x3c3f44, 0x57524a],
            Self::Planks => [0x8d6238, 0x64421f, 0x24170b],
            Self::Plaster => [0xcfc4ab, 0xb0a48a, 0x8d826c],
            Self::Marble => [0xd9d4c8, 0xbdb6a6, 0x6f6a62],
            Self::Panels => [0x7a8088, 0x7a5a3c, 0x26282c],
            Self::Frieze => [0x8f846c, 0x71684f, 0xc9a54e],
            Self::Carpet => [0x8a1f22, 0x1f2c55, 0xc9a04a],
            Self::Books => [0x8c3428, 0x2f5a52, 0x4a2f18],
            Self::Stained => [0xe03c3c, 0x3c6ce8, 0xf4cc48],
            Self::Grate => [0x4a4844, 0x5d4028, 0x222222],
            Self::Water => [0x2a7f96, 0x1a5472, 0xbfeaf0],
            Self::Leaves => [0x5f8c34, 0x2f5a24, 0x14260f],
            Self::Flames => [0xff8a1e, 0xb02408, 0xfff2b8],
            Self::Halo => [0xffc878, 0xff7828, 0xffffff],
        }
    }

    /// Draws it with the given colours in place of its first ones. Flames have several frames.
    pub fn draw(self, colours: &[Vec3]) -> Vec<Texture> {
        let colours = with_defaults(colours, self.default_colours());
        match self {
            Self::Flames => glows::flames(colours),
            Self::Halo => vec![glows::halo(colours)],
            _ => vec![self.in_relief(colours)],
        }
    }

    fn in_relief(self, colours: [Vec3; 3]) -> Texture {
        let samples: Vec<Sample> = (0..SIDE * SIDE).map(|at| self.sample(point(at), WEAR[at], colours)).collect();
        let height = |x: usize, y: usize| samples[y % SIDE * SIDE + x % SIDE].height;
        Texture::from_fn(&format!("{self:?}").to_lowercase(), SIDE, SIDE, |x, y| {
            let slope = 0.6 * (height(x + 1, y) - height(x + SIDE - 1, y)) + height(x, y + 1) - height(x, y + SIDE - 1);
            let sample = &samples[y * SIDE + x];
            let texel = Texture::texel(sample.colour * (1.0 + (0.11 * slope).clamp(-0.5, 0.4)));
            if sample.solid { texel } else { texel & 0x00ff_ffff }
        })
    }

    fn sample(self, p: Vec2, [grain, stain, chips]: [f32; 3], [main, second, third]: [Vec3; 3]) -> Sample {
        let worn = 0.62 + 0.5 * stain + 0.26 * grain;
        // A stone with a bevelled edge, set in mortar.
        let set = |stone: Piece, joint: f32, bevel: f32, rough: f32| {
            let raised = ramp(stone.inset + rough * (chips - 0.5), joint, joint + bevel);
            let colour = main.lerp(second, stone.roll(0)) * (0.88 + 0.24 * stone.roll(1));
            solid(
                third.lerp(colour, ramp(raised, 0.0, 0.45)) * worn,
                3.5 * raised + rough * (0.45 * grain + 2.2 * stain),
            )
        };
        let veined = |base: Vec3, seed: u32| {
            let vein = ((p.x + p.y + 0.9 * noise(p, vec2(3.0, 3.0), 5, seed)) * 3.0).fract();
            base.lerp(third, 0.5 * (1.0 - ramp((vein - 0.5).abs(), 0.0, 0.1))) * (0.9 + 0.2 * stain)
        };
        match self {
            Self::Bricks => set(courses(p, vec2(5.0, 14.0), 0.5), 0.8, 2.0, 2.5),
            Self::Blocks => set(courses(p, vec2(2.0, 4.0), 0.5), 0.8, 4.0, 4.5),
            Self::Tiles => set(courses(p, vec2(3.0, 3.0), 0.0), 0.6, 2.5, 2.0),
            Self::Cobbles => set(cells(p, 7.0), 0.8, 7.0, 3.0),
            Self::Leaves => set(cells(p, 22.0), 0.0, 3.5, 5.0),
            Self::Chequer => {
                let tile = courses(p, vec2(2.0, 2.0), 0.0);
                let colour =
                    veined(if tile.cell.element_sum() % 2 == 0 { main } else { second }, 4 + tile.cell.x as u32);
                solid(third.lerp(colour, ramp(tile.inset, 0.3, 1.2)), 1.5 * ramp(tile.inset, 0.0, 2.0))
            }
            Self::Planks => {
                let plank = courses(p, vec2(1.0, 10.0), 0.4);
                let fibre = noise(p + plank.roll(2), vec2(4.0, 90.0), 3, 5);
                let colour = main.lerp(second, 0.6 * plank.roll(0) + 0.4 * stain) * (0.66 + 0.68 * fibre);
                solid(third.lerp(colour, ramp(plank.inset, 0.2, 1.4)), 2.0 * ramp(plank.inset, 0.0, 2.0) + fibre)
            }
            Self::Plaster => {
                solid(main.lerp(second, ramp(stain, 0.35, 0.75)).lerp(third, 0.3 * grain), 0.8 * grain + 7.0 * stain)
            }
            Self::Flames | Self::Halo => solid(main, 0.0),
            Self::Marble => solid(veined(main.lerp(second, stain), 6), 0.0),
            Self::Panels => {
                let plate = courses(p, vec2(2.0, 2.0), 0.0);
                let rivet = 1.0 - ramp((((plate.within - 0.5).abs() - 0.41) * 128.0).length(), 1.5, 4.0);
                let rust = ramp(0.6 * stain + 0.4 * noise(p, vec2(30.0, 3.0), 3, 7) - 0.004 * plate.inset, 0.42, 0.62);
                let colour = third.lerp(main.lerp(second, rust), ramp(plate.inset, 0.5, 2.0)) * worn;
                solid(
                    colour,
                    3.0 * (ramp(plate.inset, 0.0, 3.0) + rivet) - 2.5 * ramp(plate.inset, 21.0, 24.0) + rust * grain,
                )
            }
            Self::Frieze => {
                let from_middle = (courses(p, vec2(2.0, 2.0), 0.0).within - 0.5).abs();
                let (ring, diamond) = ((from_middle.length() - 0.27).abs(), from_middle.element_sum());
                let ornament = (1.0 - ramp(ring, 0.025, 0.05)).max(1.0 - ramp(diamond, 0.13, 0.16));
                let rail = ramp(from_middle.y, 0.37, 0.41);
                solid(second.lerp(main, rail).lerp(third, ornament) * worn, 4.5 * ornament.max(rail) + grain)
            }
            Self::Carpet => {
                let from_middle = (courses(p, vec2(2.0, 2.0), 0.0).within - 0.5).abs();
                let step = ((from_middle * 32.0).floor().element_sum() as usize) % 16;
                let colour = [
                    third, third, second, second, second, third, main, main, main, main, main, main, main, third,
                    second, second,
                ][step];
                solid(colour * (0.7 + 0.25 * stain + 0.35 * grain), grain)
            }
            Self::Books => books(p, [main, second, third], worn),
            Self::Stained => {
                let pane = cells(p, 6.0);
                let colour = [main, second, third, second.lerp(Vec3::ONE, 0.5)][(pane.roll(0) * 3.99) as usize]
                    * (0.75 + 0.5 * stain);
                solid(colour * ramp(pane.inset, 0.8, 1.8).max(0.08), 0.0)
            }
            Self::Grate => {
                let inset = courses(p, vec2(6.0, 3.0), 0.0).inset;
                Sample { colour: main.lerp(second, stain) * worn, height: -inset, solid: inset < 5.0 }
            }
            Self::Water => {
                let ripple = cells(p + 0.12 * vec2(stain, noise(p, vec2(4.0, 4.0), 2, 8)), 6.0).inset;
                solid(main.lerp(second, stain).lerp(third, 0.45 * (1.0 - ramp(ripple, 0.0, 5.0))), 0.0)
            }
        }
    }
}

/// Four shelves of books.
fn books(p: Vec2, [main, second, wood]: [Vec3; 3], worn: f32) -> Sample {
    let book = courses(p + vec2(0.02 * noise(p, vec2(16.0, 1.0), 1, 9), 0.0), vec2(28.0, 4.0), 0.25);
    let (down, top) = (book.within.y, 0.1 + 0.25 * book.roll(1));
    if down > 0.89 {
        return solid(wood * worn * 1.3, 4.0);
    }
    if down < top || book.roll(3) < 0.06 {
        return solid(wood * 0.3 * (0.4 + down), 0.0);
    }
    let cover = [main, second, main.lerp(wood, 0.6), Vec3::new(0.62, 0.52, 0.36), second.lerp(Vec3::Z * 0.4, 0.5)]
        [(book.roll(0) * 4.99) as usize];
    let gilt = [top + 0.08, 0.78].iter().any(|band| (down - band).abs() < 0.016);
    let round = 1.0 - (2.0 * book.within.x - 1.0).powi(2);
    solid(if gilt { Vec3::new(0.8, 0.65, 0.3) } else { cover } * worn * (0.5 + 0.6 * round), 2.0 * round)
}

/// The upper half of a sky: overhead at the top, and the horizon at the bottom.
pub fn clouds(colours: &[Vec3]) -> Texture {
    let [overhead, horizon, cloud] = with_defaults(colours, [0x2f5fae, 0xb9d2ea, 0xffffff]);
    let (width, height) = (6 * SIDE, SIDE);
    let texel = |x: usize, y: usize| {
        let rise = 1.0 - (y as f32 + 0.5) / height as f32;
        // Where the ray meets a flat layer of cloud.
        let far = Vec2::from_angle(x as f32 / width as f32 * std::f32::consts::TAU) * (1.0 - rise * rise).sqrt()
            / (rise + 0.2);
        let cover = noise(far / 16.0 + 0.5, vec2(32.0, 32.0), 5, 10);
        let lit = cloud.lerp(overhead.lerp(horizon, 0.45), ramp(cover, 0.56, 0.8));
        Texture::texel(
            horizon.lerp(overhead, rise.powf(0.8)).lerp(lit, 0.9 * ramp(cover, 0.48, 0.62) * ramp(rise, 0.0, 0.2)),
        )
    };
    Texture {
        name: "sky".to_owned(),
        width,
        height,
        texels: (0..width * height).into_par_iter().map(|at| texel(at % width, at / width)).collect(),
    }
}

fn with_defaults(given: &[Vec3], defaults: [u32; 3]) -> [Vec3; 3] {
    std::array::from_fn(|index| given.get(index).copied().unwrap_or(Texture::colour(defaults[index])))
}
