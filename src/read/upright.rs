//! Stands up a scene whose file has Z pointing up.

use glam::{DAffine3, DQuat, DVec3, dvec3};

use crate::scene::{Lighting, Motion, Scene};

/// Z becomes Y, and Y points away from the viewer.
fn turned(point: DVec3) -> DVec3 {
    dvec3(point.x, point.z, -point.y)
}

pub fn from_z_up(scene: &mut Scene) {
    let turn = DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2);
    let whole = DAffine3::from_cols(turned(DVec3::X), turned(DVec3::Y), turned(DVec3::Z), DVec3::ZERO);
    for object in scene.objects.iter_mut().filter(|object| object.parent.is_none()) {
        object.transform.position = turned(object.transform.position);
        object.transform.rotation = turn * object.transform.rotation;
        if let Motion::Keys(keys) = &mut object.motion {
            keys.position.iter_mut().for_each(|(_, position)| *position = turned(*position));
            keys.rotation.iter_mut().for_each(|(_, rotation)| *rotation = turn * *rotation);
        }
    }
    for object in &mut scene.objects {
        if let Motion::Door(door) = &mut object.motion {
            door.doorway = door.doorway.transformed(&whole);
        }
    }
    for warp in &mut scene.warps {
        warp.corners.iter_mut().for_each(|corner| *corner = turned(*corner));
        warp.transform = whole * warp.transform * whole.inverse();
    }
    scene.sectors.iter_mut().for_each(|sector| sector.mesh = sector.mesh.transformed(&whole));

    let corners = scene.portals.iter_mut().flat_map(|portal| &mut portal.corners);
    let splits = scene.splits.iter_mut().flat_map(|split| [&mut split.point, &mut split.normal]);
    let areas = scene.areas.iter_mut().map(|area| &mut area.point);
    corners.chain(splits).chain(areas).for_each(|point| *point = turned(*point));

    let cameras = scene.cameras.iter_mut().filter(|named| named.parent.is_none()).map(|named| &mut named.camera.pose);
    let tour = scene.tour.iter_mut().flat_map(|tour| &mut tour.frames).map(|(_, pose)| pose);
    cameras.chain(tour).for_each(|pose| *pose = pose.transformed(&whole));

    // The studio's own lights are not the file's, and stay above.
    let studio = Lighting::default().lights;
    let lights = scene.lighting.lights.iter_mut().filter(|light| studio.iter().all(|own| own.source != light.source));
    let live = scene.live_lights.iter_mut().filter(|live| live.parent.is_none()).map(|live| &mut live.light);
    lights.chain(live).for_each(|light| *light = light.transformed(&whole));
}
