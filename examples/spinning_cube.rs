//! Builds a scene, moves an object, and renders into a buffer of its own, which it prints as text.

use farside::glam::{DQuat, DVec3, Vec3};
use farside::scene::{Material, Motion, Object, Transform, shapes};
use farside::{Camera, Pose, Renderer, Scene, Settings, World};

fn main() -> farside::Result<()> {
    let mut scene = Scene::default();
    let white = scene.add_material(Material::plain(Vec3::ONE));
    let cube =
        scene.add_object(shapes::cuboid(DVec3::ONE, white), Object { motion: Motion::Held, ..Object::default() });
    let mut world = World::new(scene)?;

    let camera = Camera::from(Pose::looking_at(DVec3::new(0.0, 1.0, 1.6), DVec3::ZERO));
    let (mut renderer, mut pixels) = (Renderer::new(), vec![0_u32; 64 * 48]);
    for turn in [0.3, 0.8] {
        world.move_object(cube, Transform { rotation: DQuat::from_rotation_y(turn), ..Transform::default() })?;
        renderer.render(&world, &camera, &Settings::default(), &mut pixels, 64)?;
        // A character is twice as tall as it is wide.
        for row in pixels.chunks(64).step_by(2) {
            println!(
                "{}",
                row.iter().map(|pixel| char::from(b"  ..::-=+*#%@"[(pixel & 255) as usize / 20])).collect::<String>()
            );
        }
    }
    Ok(())
}
