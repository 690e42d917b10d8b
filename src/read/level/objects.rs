//! A level's objects: shapes, mesh files and models of several parts.

use std::collections::HashMap;

use glam::DAffine3;
use toml::Spanned;

use super::format::{self, Name};
use super::motion::{motion, placings};
use super::{Level, primitives};
use crate::error::Result;
use crate::read::{LoadOptions, formats};
use crate::scene::{DepthType, Detail, Filing, Mesh, Motion, Object, ObjectId, Transform};
use crate::{files, limits};

type Entry = Spanned<format::Object>;

/// What an object is made of, in its own frame.
#[derive(Default, Clone)]
struct Body<'a> {
    mesh: Mesh,
    lights: Vec<(&'a Spanned<format::Light>, DAffine3)>,
}

/// The models and mesh files that have been built. A model under construction is `None`.
type Built<'a> = HashMap<(bool, &'a str), Option<Body<'a>>>;

impl<'a> Level<'a> {
    pub(super) fn add_objects(&mut self) -> Result<()> {
        let (mut built, mut triangles) = (Built::new(), 0);
        // Where each object rests, and whether it ever moves.
        let mut rests: Vec<(DAffine3, bool)> = Vec::new();
        for entry in &self.file.object {
            let (written, body) = (entry.get_ref(), self.body(entry, &mut built, 0)?);
            let placings = self.at(entry, placings(written))?;
            // Copies share their mesh, unless they become part of a room.
            triangles += body.mesh.triangles() * if written.room.is_some() { placings.len() } else { 1 };
            self.at(entry, limits::check(triangles, limits::TRIANGLES, "triangles"))?;
            let parent =
                written.parent.as_ref().map(|name| self.find(&self.objects, "earlier object", name)).transpose()?;
            let room = written.room.as_ref().map(|name| self.find(&self.rooms, "room", name)).transpose()?;
            let split = written.on_split.as_ref().map(|name| self.find(&self.splits, "split", name)).transpose()?;
            let bounds = body.mesh.bounds();
            if room.is_some() && (parent.is_some() || moves(written)) {
                return self.fault(entry, "an object that is part of a `room` cannot move or have a `parent`");
            }
            if placings.len() > 1 && written.path.is_some() {
                return self.fault(entry, "a `path` would put all `copies` in one place: give it to their `parent`");
            }
            let template = Object {
                name: written.name.clone().unwrap_or_default(),
                details: vec![Detail::always(self.scene.add_mesh(body.mesh))],
                depth_type: DepthType { key: written.sort, whole: written.whole, behind: written.behind },
                filing: split.map_or(Filing::Centre, Filing::OnSplit),
                transform: Transform::default(),
                parent,
                motion: Motion::Fixed,
                deformation: None,
            };
            self.objects.extend(
                written.name.as_deref().filter(|_| room.is_none()).map(|name| (name, ObjectId::new(rests.len()))),
            );
            for transform in placings {
                let (carried, is_carried) = parent.map_or((DAffine3::IDENTITY, false), |parent| rests[parent.index()]);
                let (rest, moves) = (carried * transform.to_affine(), is_carried || moves(written));
                let (frame, carrier) =
                    if moves { (DAffine3::IDENTITY, Some(ObjectId::new(rests.len()))) } else { (rest, None) };
                body.lights.iter().try_for_each(|(light, place)| self.add_light(light, &(frame * *place), carrier))?;
                if let Some(room) = room {
                    self.scene.sectors[room].mesh.append(&self.scene.meshes[template.details[0].mesh], &rest);
                    self.scene.sealed = false;
                } else {
                    let motion = self.at(entry, motion(written, &bounds, &rest))?;
                    self.scene.objects.push(Object { transform, motion, ..template.clone() });
                    rests.push((rest, moves));
                }
            }
        }
        Ok(())
    }

    fn body(&mut self, entry: &'a Entry, built: &mut Built<'a>, depth: usize) -> Result<Body<'a>> {
        let written = entry.get_ref();
        let material = self.material(written.material.as_ref())?;
        let mut body = match (written.shape, &written.file, &written.model) {
            (None, None, None) if written.size.is_none() && written.points.is_none() => Body::default(),
            (Some(shape), None, None) => {
                let mut mesh = self.at(entry, primitives::build(shape, written, material))?;
                if shape != format::Shape::Card {
                    self.palette.fit(&mut mesh, material);
                }
                Body { mesh, lights: Vec::new() }
            }
            (None, Some(name), None) | (None, None, Some(name)) => {
                let mut body = self.shared(name, written.file.is_some(), built, depth)?;
                if written.material.is_some() {
                    body.mesh.repaint(|_| material);
                }
                body
            }
            _ => return self.fault(entry, "an object has one of `shape`, `file` and `model`"),
        };
        body.lights.extend(written.light.as_ref().map(|light| (light, DAffine3::IDENTITY)));
        Ok(body)
    }

    /// A model or a mesh file, built once.
    fn shared(&mut self, name: &'a Name, is_file: bool, built: &mut Built<'a>, depth: usize) -> Result<Body<'a>> {
        let key = (is_file, name.get_ref().as_str());
        match built.get(&key) {
            Some(Some(body)) => return Ok(body.clone()),
            Some(None) => return self.fault(name, format!("model {name} is a part of itself")),
            None => self.at(name, limits::check(depth, limits::NESTING, "models within models"))?,
        }
        built.insert(key, None);
        let body = if is_file { self.mesh_file(name)? } else { self.model(name, built, depth)? };
        built.insert(key, Some(body.clone()));
        Ok(body)
    }

    fn mesh_file(&mut self, name: &Name) -> Result<Body<'a>> {
        let Some(path) = self.store.named(self.folder, name.get_ref()) else {
            return self.fault(name, format!("there is no file {name}"));
        };
        if files::extension(&path) == "toml" {
            return self.fault(name, "a level cannot hold another level: use a model");
        }
        let scene = formats::read(self.store, &path, &LoadOptions::default())?;
        let checked = scene
            .check()
            .and_then(|()| limits::check(scene.triangles().max(scene.polygons()), limits::TRIANGLES, "triangles"));
        checked.map_err(|error| error.in_file(&path))?;
        Ok(Body { mesh: self.scene.absorb(scene), lights: Vec::new() })
    }

    fn model(&mut self, name: &Name, built: &mut Built<'a>, depth: usize) -> Result<Body<'a>> {
        let Some(parts) = self.file.models.get(name.get_ref()) else {
            return self.fault(name, format!("no model is named {:?}", name.get_ref()));
        };
        let mut whole = Body::default();
        for entry in parts {
            let written = entry.get_ref();
            if moves(written) || [&written.parent, &written.room, &written.on_split].iter().any(|name| name.is_some()) {
                return self
                    .fault(entry, "a model is rigid: `spin`, `path`, `door`, `facing`, `parent`, `room` and `on_split` are for objects");
            }
            let part = self.body(entry, built, depth + 1)?;
            for place in self.at(entry, placings(written))?.iter().map(Transform::to_affine) {
                whole.mesh.append(&part.mesh, &place);
                whole.lights.extend(part.lights.iter().map(|&(light, inner)| (light, place * inner)));
                self.at(entry, limits::check(whole.mesh.corners.len(), limits::MODEL_CORNERS, "corners in one model"))?;
                self.at(entry, limits::check(whole.lights.len(), limits::LIGHTS, "lights"))?;
            }
        }
        Ok(whole)
    }
}

fn moves(written: &format::Object) -> bool {
    written.spin.is_some() || written.path.is_some() || written.door.is_some() || written.facing
}
