//! Changing a world between frames.

use std::collections::BTreeSet;

use super::compiled::World;
use super::instances::Moving;
use super::shape::Shape;
use crate::error::{Result, bail};
use crate::limits;
use crate::scene::{Counts, LightId, LiveLight, Mesh, MeshId, Object, ObjectId, Transform};

impl World {
    /// The first object with this name.
    pub fn object(&self, name: &str) -> Option<ObjectId> {
        let instances = &self.instances;
        let fixed = instances.as_read.iter().position(|(own, _)| own == name).map(ObjectId::new);
        let moving = instances.moving.iter().find(|(_, moving)| moving.object.name == name).map(|(&id, _)| id);
        fixed.into_iter().chain(moving).min()
    }

    /// Adds a mesh for objects to show. It may use the materials of the scene that was compiled.
    ///
    /// # Errors
    /// If it names a material or a vertex that does not exist, or holds a number that is not finite.
    pub fn add_mesh(&mut self, mesh: Mesh) -> Result<MeshId> {
        limits::check(mesh.triangles(), limits::TRIANGLES, "triangles")?;
        mesh.check(self.counts())?;
        Ok(self.assets.add_shape(Shape::new(mesh)))
    }

    /// Adds an object, such as [`Object::of`] a mesh. Whatever its motion, it can be moved, hidden and removed.
    ///
    /// # Errors
    /// If it names a mesh or an object that does not exist, or its place is not finite.
    pub fn add_object(&mut self, object: Object) -> Result<ObjectId> {
        let id = ObjectId::new(self.instances.next_id);
        limits::check(self.instances.moving.len() + 1, limits::OBJECTS, "objects")?;
        limits::check(id.index() + 1, u32::MAX as usize, "objects added in all")?;
        object.check(id.index(), self.counts())?;
        if let Some(parent) = object.parent.filter(|parent| parent.index() >= self.instances.as_read.len()) {
            self.moving(parent)?;
        }
        self.assets.prepare(object.details.iter().map(|detail| detail.mesh));
        self.instances.moving.insert(id, Moving { object, is_hidden: false });
        self.instances.next_id += 1;
        Ok(id)
    }

    /// Puts an object somewhere else, relative to its parent. Its children go with it.
    ///
    /// # Errors
    /// If the object is fixed or has been removed, or the transform is not finite.
    pub fn move_object(&mut self, object: ObjectId, transform: Transform) -> Result<()> {
        if !transform.to_affine().is_finite() {
            bail!("object {} cannot be moved to a place that is not finite", object.index());
        }
        self.moving(object)?.object.transform = transform;
        Ok(())
    }

    /// Hides an object and its children, or shows them again. Rays pass through what is hidden.
    ///
    /// # Errors
    /// If the object is fixed or has been removed.
    pub fn set_hidden(&mut self, object: ObjectId, is_hidden: bool) -> Result<()> {
        self.moving(object)?.is_hidden = is_hidden;
        Ok(())
    }

    /// Removes an object, its children and the lights that they carry. Their ids are not given out again.
    ///
    /// # Errors
    /// If the object is fixed or has been removed.
    pub fn remove_object(&mut self, object: ObjectId) -> Result<()> {
        self.moving(object)?;
        let mut family = BTreeSet::from([object]);
        for (&id, moving) in self.instances.moving.range(object..) {
            if moving.object.parent.is_some_and(|parent| family.contains(&parent)) {
                family.insert(id);
            }
        }
        self.live_lights.retain(|_, live| live.parent.is_none_or(|parent| !family.contains(&parent)));
        for id in family {
            self.instances.moving.remove(&id);
            if let Some((name, _)) = self.instances.as_read.get_mut(id.index()) {
                name.clear();
            }
        }
        Ok(())
    }

    /// Adds a [`Light`](crate::scene::Light) or a [`LiveLight`]. It shines over any baked light, and casts shadows. A
    /// black one is off.
    ///
    /// # Errors
    /// If it holds a number that is not finite, its parent does not exist, or there are too many.
    pub fn add_light(&mut self, light: impl Into<LiveLight>) -> Result<LightId> {
        let (id, light) = (LightId::new(self.next_light), light.into());
        light.check(self.counts())?;
        limits::check(self.lighting.lights.len() + self.live_lights.len() + 1, limits::LIGHTS, "lights")?;
        self.next_light += 1;
        self.live_lights.insert(id, light);
        Ok(id)
    }

    /// Moves, dims or otherwise changes a light that was added.
    ///
    /// # Errors
    /// If it has been removed, or the new one could not be added.
    pub fn set_light(&mut self, id: LightId, light: impl Into<LiveLight>) -> Result<()> {
        let light = light.into();
        light.check(self.counts())?;
        self.remove_light(id)?;
        self.live_lights.insert(id, light);
        Ok(())
    }

    /// Removes a light that was added.
    ///
    /// # Errors
    /// If it has been removed already.
    pub fn remove_light(&mut self, id: LightId) -> Result<()> {
        if self.live_lights.remove(&id).is_none() {
            bail!(NotFound: "there is no light {}", id.index());
        }
        Ok(())
    }

    fn moving(&mut self, object: ObjectId) -> Result<&mut Moving> {
        let Some(moving) = self.instances.moving.get_mut(&object) else {
            bail!(
                NotFound: "object {} has been removed, or is fixed: give it Motion::Held before compiling the scene",
                object.index()
            );
        };
        Ok(moving)
    }

    fn counts(&self) -> Counts {
        Counts {
            textures: 0,
            materials: self.assets.materials.len(),
            meshes: self.assets.shapes.len(),
            objects: self.instances.next_id,
            splits: self.level.splits.len(),
        }
    }
}
