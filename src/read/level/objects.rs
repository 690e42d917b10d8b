//! A level's objects: shapes, mesh files and models of several parts, where they stand and how they move.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3};
use toml::Spanned;

use super::format::{self, Name, Number, plain};
use super::{Level, primitives};
use crate::error::{Error, Result, bail};
use crate::read::{LoadOptions, formats};
use crate::scene::{DepthType, Detail, Filing, Keys, Mesh, Motion, Object, ObjectId, Pose, Transform};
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
        let mut rests: Vec<DAffine3> = Vec::new();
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
            let motion = self.at(entry, motion(written))?;
            if room.is_some() && (parent.is_some() || motion != Motion::Fixed) {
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
                motion,
                deformation: None,
            };
            self.objects.extend(
                written.name.as_deref().filter(|_| room.is_none()).map(|name| (name, ObjectId::new(rests.len()))),
            );
            for transform in placings {
                let rest = parent.map_or(DAffine3::IDENTITY, |parent| rests[parent.index()]) * transform.to_affine();
                body.lights.iter().try_for_each(|(light, place)| self.add_light(light, &(rest * *place)))?;
                if let Some(room) = room {
                    self.scene.sectors[room].mesh.append(&self.scene.meshes[template.details[0].mesh], &rest);
                    self.scene.sealed = false;
                } else {
                    self.scene.objects.push(Object { transform, ..template.clone() });
                    rests.push(rest);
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
                self.palette.fit(&mut mesh, material);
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
            if written.spin.is_some()
                || written.path.is_some()
                || [&written.parent, &written.room, &written.on_split].iter().any(|name| name.is_some())
            {
                return self
                    .fault(entry, "a model is rigid: `spin`, `path`, `parent`, `room` and `on_split` are for objects");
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

fn rotation([yaw, pitch, roll]: [f64; 3]) -> DQuat {
    Pose { position: DVec3::ZERO, yaw, pitch, roll }.rotation()
}

/// Reads `[x, y, z]`, with up to three angles after it.
fn placing(numbers: &[f64], base: &Transform) -> Option<Transform> {
    let (position, angles) = numbers.split_first_chunk().filter(|(_, angles)| angles.len() <= 3)?;
    let turn = rotation(std::array::from_fn(|angle| angles.get(angle).copied().unwrap_or(0.0)));
    Some(Transform { position: DVec3::from_array(*position), rotation: turn * base.rotation, ..*base })
}

fn base(written: &format::Object) -> Transform {
    Transform {
        position: written.at.map_or(DVec3::ZERO, |at| at.get()),
        rotation: written.turn.map_or(DQuat::IDENTITY, |turn| rotation(turn.0)),
        scale: DVec3::splat(written.scale.map_or(1.0, |scale| scale.0)),
    }
}

fn placings(written: &format::Object) -> Result<Vec<Transform>> {
    let base = base(written);
    if base.scale == DVec3::ZERO {
        bail!("a `scale` of 0 leaves nothing");
    }
    let Some(copies) = &written.copies else { return Ok(vec![base]) };
    let copies = copies.iter().map(|copy| placing(&plain(copy), &base)).chain(written.at.map(|_| Some(base)));
    let copies = copies.collect::<Option<Vec<_>>>().filter(|copies| !copies.is_empty());
    copies.ok_or_else(|| Error::new("each of the `copies` is [x, y, z], perhaps followed by yaw, pitch and roll"))
}

fn motion(written: &format::Object) -> Result<Motion> {
    if written.spin.is_none() && written.path.is_none() {
        return Ok(Motion::Fixed);
    }
    let mut keys =
        Keys { spin: written.spin.map_or(DVec3::ZERO, |spin| spin.get().map(f64::to_radians)), ..Keys::default() };
    for key in written.path.iter().flatten() {
        match key.split_first().and_then(|(&Number(time), rest)| Some((time, placing(&plain(rest), &base(written))?))) {
            Some((time, place)) if time >= keys.period => {
                keys.period = time;
                keys.position.push((time, place.position));
                keys.rotation.push((time, place.rotation));
            }
            _ => bail!(
                "each key of a `path` is [time, x, y, z], perhaps followed by yaw, pitch and roll, in order of time"
            ),
        }
    }
    Ok(keys.into())
}
