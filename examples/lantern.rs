//! A tiny game in its own window: `cargo run --release --example lantern`.
//!
//! Walk a maze with the arrow keys, and click on each of the golden balls. A lantern goes with you.

use std::time::Instant;

use farside::glam::{DVec3, Vec3, dvec3};
use farside::scene::{Keys, Light, Material, Object, Physical, Shading, Source, Transform, shapes};
use farside::{Renderer, Scene, Settings, Steering, Walker, World};
use minifb::{Key, MouseButton, MouseMode, Window, WindowOptions};

const SIZE: [usize; 2] = [960, 540];
const BALLS: usize = 6;
/// Metres from which a ball can be taken.
const REACH: f64 = 6.0;
/// Where the lantern is held: to the right, and below the eye.
const HAND: DVec3 = dvec3(0.2, -0.4, 0.0);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::load("maze:9")?;
    // The maze has its light in its vertex colours. Here it is lit by the lantern instead.
    scene.materials.iter_mut().for_each(|material| material.shading = Shading::Lit);
    let metal = Physical { metallic: 1.0, roughness: 0.3, emission: Vec3::new(0.2, 0.1, 0.0), ..Physical::default() };
    let gold = Material { shading: Shading::Physical(Box::new(metal)), ..Material::plain(Vec3::new(1.0, 0.8, 0.3)) };
    let gold = scene.add_material(gold);
    let mut world = World::new(scene)?;

    let mut walker = Walker::new(&world, world.opening_view(16.0 / 9.0, 0.0), true);
    let ball = world.add_mesh(shapes::sphere(0.25, 24, gold))?;
    let first_place = walker.camera.pose.to_affine().transform_point3(-2.0 * DVec3::Z);
    // A seeded path looks four ways from each of its standpoints.
    let standpoints = world.wander(BALLS - 1, 1.0, 7).0.frames.into_iter().step_by(4).map(|(_, pose)| pose.position);
    let mut balls = Vec::new();
    for place in standpoints.chain([first_place]) {
        let bobbing = vec![(0.0, place), (1.0, place - 0.1 * DVec3::Y), (2.0, place)];
        let motion = Keys { position: bobbing, period: 2.0, ..Keys::default() }.into();
        balls.push(world.add_object(Object { transform: Transform::at(place), motion, ..Object::of(ball) })?);
    }
    let lantern_at =
        |position| Light { source: Source::Lamp { position, range: 9.0 }, colour: Vec3::new(0.9, 0.6, 0.3) };
    let lantern = world.add_light(lantern_at(DVec3::ZERO))?;

    let mut window = Window::new("lantern", SIZE[0], SIZE[1], WindowOptions::default())?;
    window.set_target_fps(60);
    let (mut renderer, mut pixels) = (Renderer::new(), vec![0; SIZE[0] * SIZE[1]]);
    let (start, mut last_time) = (Instant::now(), 0.0);
    while window.is_open() && !window.is_key_down(Key::Escape) && !balls.is_empty() {
        let time = start.elapsed().as_secs_f64();
        let held = |key| f64::from(u8::from(window.is_key_down(key)));
        let travel = dvec3(0.0, 0.0, held(Key::Down) - held(Key::Up));
        walker.advance(
            &world,
            &Steering { travel, turn: held(Key::Left) - held(Key::Right), ..Steering::default() },
            time - last_time,
            time,
        );
        last_time = time;
        world.set_light(lantern, lantern_at(walker.camera.pose.to_affine().transform_point3(HAND)))?;

        if let Some((x, y)) =
            window.get_mouse_pos(MouseMode::Discard).filter(|_| window.get_mouse_down(MouseButton::Left))
            && let Some(hit) = world.pick(&walker.camera, SIZE, [x as usize, y as usize], time)
            && let Some(taken) = hit.object.filter(|object| balls.contains(object) && hit.distance < REACH)
        {
            world.remove_object(taken)?;
            balls.retain(|&other| other != taken);
        }

        renderer.render(&world, &walker.camera, &Settings { time, ..Settings::default() }, &mut pixels, SIZE[0])?;
        window.set_title(&format!("lantern: {} balls left", balls.len()));
        window.update_with_buffer(&pixels, SIZE[0], SIZE[1])?;
    }
    println!("{} of {BALLS} balls in {last_time:.0} seconds", BALLS - balls.len());
    Ok(())
}
