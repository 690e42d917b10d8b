//! A software rasterizer with portals, splitting planes and no z-buffer.
//!
//! A [`Scene`] is loaded or built, compiled once into a [`World`], and drawn by a [`Renderer`] into your own pixels.
//!
//! ```
//! use farside::glam::{DVec3, Vec3};
//! use farside::scene::{Material, Motion, Object, Transform, shapes};
//! use farside::{Pose, Renderer, Scene, Settings, World};
//!
//! let mut scene = Scene::load("three-rooms")?;
//! let red = scene.add_material(Material::plain(Vec3::X));
//! let ball = scene.add_object(shapes::sphere(0.5, 16, red), Object { motion: Motion::Held, ..Object::default() });
//! let mut world = World::new(scene)?;
//!
//! world.move_object(ball, Transform::at(DVec3::new(-6.0, 1.5, 0.0)))?;
//! let camera = Pose::new(DVec3::new(-8.0, 1.5, 0.0), -90.0, 0.0).into();
//! let mut pixels = vec![0_u32; 640 * 360];
//! Renderer::new().render(&world, &camera, &Settings { light: false, ..Settings::default() }, &mut pixels, 640)?;
//! assert_eq!(pixels[180 * 640 + 320], 0xff0000);
//! # Ok::<(), farside::Error>(())
//! ```
//!
//! Between frames, a world can [add](World::add_object), [hide](World::set_hidden) and [remove](World::remove_object)
//! objects and [lights](World::add_light). [`World::cast`] and [`World::pick`] say what a ray or a pixel meets, and a
//! [`Walker`] walks. The example `lantern` is a small game made of these.
//!
//! [`Reference`] counts a frame's wrong pixels, and [`teach`] shows how the frame is made. The feature `viewer` adds
//! the whole interactive viewer, for any screen. Without that and the default feature `app`, the crate brings no
//! window, font or command line.

mod choices;
mod clock;
mod error;
pub mod files;
mod geometry;
pub mod limits;
mod read;
mod reference;
mod render;
pub mod scene;
mod skipped;
pub mod teach;
#[cfg(feature = "viewer")]
pub mod viewer;
#[cfg(feature = "web")]
#[allow(unsafe_code)]
mod web;
mod world;
mod write;

pub use error::{Error, ErrorKind, Result, printable};
pub use geometry::Bounds;
pub use glam;
pub use read::{BUILT_IN, BuiltIn, LoadOptions, Up};
pub use reference::Reference;
pub use render::{Engine, Filter, InstructionSet, Part, Renderer, Settings, Splits, Stages, Stats};
pub use scene::{Camera, Pose, Scene};
pub use world::{Gait, Hit, Steering, Summary, Walker, World};
