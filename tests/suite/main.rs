//! Tests through the public interfaces: the library, the command and the window.

mod common;
mod doom;
mod doors;
mod gltf;
mod hardening;
mod heavy;
mod levels;
mod library;
mod lights;
mod materials;
mod mirrors;
mod obj;
mod orders;
mod painting;
mod paths;
mod pictures;
mod portals;
mod rend386;
mod sampling;
mod scans;
mod textbook;
mod writing;

#[cfg(feature = "app")]
mod commands;
#[cfg(feature = "app")]
mod outputs;
#[cfg(all(feature = "app", target_os = "linux"))]
mod terminal;
#[cfg(feature = "viewer")]
mod viewer;
#[cfg(all(feature = "app", target_os = "linux"))]
mod window;
