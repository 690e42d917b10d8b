//! Sectors and portals in a mesh file, told by the names of its objects: `sector:NAME` and `portal:A:B`.

use std::collections::HashMap;

use glam::DAffine3;

use crate::scene::{Mesh, Scene, Sector};
use crate::skipped::Skipped;

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    Sector(String),
    Portal(String, String),
}

impl Role {
    pub fn of(name: &str) -> Option<Self> {
        let (kind, rest) = name.trim().split_once(':')?;
        match kind.trim().to_lowercase().as_str() {
            "sector" => Some(Self::Sector(plain(rest))),
            "portal" => {
                let (a, b) = rest.split_once(':').unwrap_or((rest, ""));
                Some(Self::Portal(plain(a), plain(b)))
            }
            _ => None,
        }
    }
}

/// Blender keeps names apart with endings such as `.001`.
fn plain(name: &str) -> String {
    let is_copy = |ending: &str| ending.len() == 3 && ending.bytes().all(|byte| byte.is_ascii_digit());
    name.trim().rsplit_once('.').filter(|&(_, ending)| is_copy(ending)).map_or(name.trim(), |(stem, _)| stem).to_owned()
}

/// Collects named meshes. Portals wait to the end, since they may come before their sectors.
#[derive(Default)]
pub struct Named {
    sectors: HashMap<String, usize>,
    portals: Vec<(String, String, Mesh)>,
}

impl Named {
    pub fn add(&mut self, scene: &mut Scene, role: Role, mesh: Mesh) {
        match role {
            Role::Portal(a, b) => self.portals.push((a, b, mesh)),
            Role::Sector(name) => match self.sectors.get(&name) {
                Some(&known) => scene.sectors[known].mesh.append(&mesh, &DAffine3::IDENTITY),
                None => {
                    self.sectors.insert(name.clone(), scene.sectors.len());
                    scene.sectors.push(Sector { name, mesh });
                }
            },
        }
    }

    pub fn finish(self, scene: &mut Scene) {
        let any_case: HashMap<String, usize> =
            scene.sectors.iter().enumerate().map(|(index, sector)| (sector.name.to_lowercase(), index)).collect();
        let sector = |name: &String| self.sectors.get(name).or_else(|| any_case.get(&name.to_lowercase())).copied();
        let mut stray = Skipped::default();
        for (a, b, mesh) in &self.portals {
            let (Some(from), Some(to)) = (sector(a), sector(b)) else {
                stray.add(&format!("portal:{a}:{b}"));
                continue;
            };
            for (corners, _) in mesh.iter().filter(|(corners, _)| corners.len() >= 3 && from != to) {
                scene.add_doorway(from, to, Mesh::ring(&corners).into_vec());
            }
        }
        scene.warnings.extend(stray.warning("portals that lead to no sector"));
    }
}
