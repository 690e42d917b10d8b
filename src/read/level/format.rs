//! The keys of a level file, as `docs/levels.md` lists them. Any other key is an error.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3};
use serde::Deserialize;
use serde::de::{Deserializer, Error as _};
use toml::Spanned;

use crate::limits::check_number;
use crate::read::patterns::Pattern;
use crate::scene::{Cue, Puzzle, SortKey, Texture};

/// A name that refers to something else in the file.
pub type Name = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    #[serde(rename = "version")]
    _version: i64,
    pub ambient: Option<Colour>,
    pub sky: Option<Sky>,
    pub fog: Option<Spanned<Fog>>,
    #[serde(default)]
    pub materials: BTreeMap<String, Spanned<Material>>,
    #[serde(default)]
    pub models: BTreeMap<String, Vec<Spanned<Object>>>,
    #[serde(default)]
    pub room: Vec<Spanned<Room>>,
    #[serde(default)]
    pub portal: Vec<Portal>,
    #[serde(default)]
    pub warp: Vec<Spanned<Warp>>,
    #[serde(default)]
    pub object: Vec<Spanned<Object>>,
    #[serde(default)]
    pub light: Vec<Spanned<Light>>,
    #[serde(default)]
    pub split: Vec<Spanned<Split>>,
    #[serde(default)]
    pub area: Vec<Area>,
    #[serde(default)]
    pub camera: Vec<Spanned<Camera>>,
    pub tour: Option<Spanned<Tour>>,
    pub puzzle: Option<Puzzle>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sky {
    /// Overhead, at the horizon, and of the clouds.
    #[serde(default)]
    pub colours: Vec<Colour>,
    pub image: Option<String>,
    pub wind: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fog {
    pub colour: Colour,
    pub distance: Number,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Material {
    pub colour: Option<Colour>,
    pub pattern: Option<Pattern>,
    #[serde(default)]
    pub colours: Vec<Colour>,
    pub image: Option<String>,
    pub size: Option<Number>,
    pub opacity: Option<Number>,
    #[serde(default)]
    pub glow: bool,
    #[serde(default)]
    pub two_sided: bool,
    #[serde(default)]
    pub additive: bool,
    pub mirror: Option<Number>,
    pub flow: Option<Point2>,
    pub flicker: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Room {
    pub name: Name,
    pub like: Option<Name>,
    pub rect: Option<Numbers<4>>,
    pub outline: Option<Vec<Point2>>,
    #[serde(default)]
    pub holes: Vec<Vec<Point2>>,
    pub inside: Option<Name>,
    pub heights: Option<Numbers<2>>,
    pub wall: Option<Name>,
    pub floor: Option<Name>,
    pub ceiling: Option<Name>,
    /// From a height, to a height, in a material.
    pub bands: Option<Vec<(Number, Number, Name)>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Portal {
    pub rooms: [Name; 2],
    pub corners: Spanned<Vec<Point3>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Warp {
    pub size: Point2,
    pub from: End,
    pub to: End,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct End {
    pub at: Point3,
    pub turn: Option<Point3>,
    pub scale: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Door {
    pub slide: Option<Point3>,
    pub swing: Option<Number>,
    pub reach: Option<Number>,
    pub period: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Object {
    pub name: Option<String>,
    pub shape: Option<Shape>,
    pub size: Option<Point3>,
    pub sides: Option<usize>,
    pub points: Option<Vec<Vec<Number>>>,
    pub depth: Option<Number>,
    pub file: Option<Name>,
    pub model: Option<Name>,
    pub material: Option<Name>,
    pub light: Option<Spanned<Light>>,
    pub at: Option<Point3>,
    /// More places, each perhaps with its own yaw.
    pub copies: Option<Vec<Vec<Number>>>,
    pub turn: Option<Point3>,
    pub scale: Option<Number>,
    pub parent: Option<Name>,
    pub room: Option<Name>,
    pub spin: Option<Point3>,
    pub path: Option<Vec<Vec<Number>>>,
    pub door: Option<Door>,
    #[serde(default)]
    pub facing: bool,
    pub sort: Option<SortKey>,
    #[serde(default)]
    pub whole: bool,
    #[serde(default)]
    pub behind: bool,
    pub on_split: Option<Name>,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Box,
    Cylinder,
    Cone,
    Sphere,
    Arch,
    Stairs,
    Lathe,
    Prism,
    Polygon,
    Card,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Light {
    pub at: Option<Point3>,
    pub sun: Option<Point3>,
    pub colour: Option<Colour>,
    pub strength: Option<Number>,
    pub range: Option<Number>,
    #[serde(default)]
    pub live: bool,
    pub flicker: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Split {
    pub name: Option<String>,
    pub at: Point3,
    pub normal: Point3,
    #[serde(default)]
    pub takes_polygons: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Area {
    pub name: String,
    pub at: Point3,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Camera {
    pub name: String,
    pub pose: Vec<Number>,
    pub fov: Option<Number>,
    pub parent: Option<Name>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tour {
    /// Each is a time and a pose.
    pub stops: Vec<Spanned<Vec<Number>>>,
    #[serde(default)]
    pub cue: Vec<Spanned<Cue>>,
}

/// A finite number. TOML itself allows `nan` and `inf`.
#[derive(Clone, Copy)]
pub struct Number(pub f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        check_number(f64::deserialize(deserializer)?).map(Self).map_err(D::Error::custom)
    }
}

/// Exactly `N` numbers. A plain array would pass over any further ones in silence.
#[derive(Deserialize, Clone, Copy)]
#[serde(try_from = "Vec<Number>")]
pub struct Numbers<const N: usize>(pub [f64; N]);

impl<const N: usize> TryFrom<Vec<Number>> for Numbers<N> {
    type Error = String;

    fn try_from(numbers: Vec<Number>) -> Result<Self, String> {
        plain(&numbers).try_into().map(Self).map_err(|_| format!("expected {N} numbers, found {}", numbers.len()))
    }
}

pub type Point2 = Numbers<2>;
pub type Point3 = Numbers<3>;

impl Point2 {
    pub fn get(self) -> DVec2 {
        self.0.into()
    }
}

impl Point3 {
    pub fn get(self) -> DVec3 {
        self.0.into()
    }
}

pub fn plain(numbers: &[Number]) -> Vec<f64> {
    numbers.iter().map(|number| number.0).collect()
}

/// `"#rrggbb"`.
#[derive(Deserialize, Clone, Copy)]
#[serde(try_from = "String")]
pub struct Colour(pub Vec3);

impl TryFrom<String> for Colour {
    type Error = crate::Error;

    fn try_from(text: String) -> crate::Result<Self> {
        Texture::parse_texel(&text).map(|texel| Self(Texture::colour(texel)))
    }
}
