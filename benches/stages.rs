//! Each stage by itself: `cargo bench --bench stages`.

use std::hint::black_box;
use std::time::Duration;

use criterion::{BatchSize, Criterion};
use farside::glam::{DVec3, dvec3};
use farside::scene::{Keys, Material, Object, Transform, shapes};
use farside::{Filter, Reference, Renderer, Scene, Settings, Splits, Stages, Stats, World};

const SIZE: [usize; 2] = [1920, 1080];

/// Picks one stage's time.
type Stage = fn(Stages) -> Duration;

fn main() {
    let mut criterion = Criterion::default().warm_up_time(Duration::from_secs(1)).sample_size(10).configure_from_args();
    for name in ["showcase", "maze"] {
        let scene = Scene::load(name).unwrap();
        let world = World::new(scene.clone()).unwrap();
        criterion.bench_function(&format!("{name}/read"), |bencher| bencher.iter(|| Scene::load(name)));
        criterion.bench_function(&format!("{name}/compile"), |bencher| {
            bencher.iter_batched(|| scene.clone(), World::new, BatchSize::PerIteration)
        });

        let usual = Settings::default();
        let stages: [(_, _, Stage); 6] = [
            ("portals", usual, |stages| stages.portals),
            ("sort/off", Settings { splits: Splits::Off, ..usual }, |stages| stages.sort),
            ("sort/classic", Settings { splits: Splits::Classic, ..usual }, |stages| stages.sort),
            ("trim", usual, |stages| stages.trim),
            ("paint/nearest", Settings { filter: Filter::Nearest, samples: 1, ..usual }, |stages| stages.paint),
            ("paint/anisotropic", usual, |stages| stages.paint),
        ];
        for (stage, settings, time) in stages {
            frames(&mut criterion, &format!("{name}/{stage}"), &world, settings, |stats| time(stats.stages));
        }
        let (mut reference, camera) = (Reference::default(), world.opening_view(16.0 / 9.0, 0.0));
        criterion.bench_function(&format!("{name}/reference"), |bencher| {
            bencher.iter(|| reference.wrong_pixels(&world, &camera, &[usual], [640, 360]))
        });
    }
    for count in [0, 100] {
        frames(&mut criterion, &format!("objects/{count}"), &crowd(count), Settings::default(), |stats| stats.total);
    }
    criterion.final_summary();
}

/// Times one part of the frames of a level's tour.
fn frames(criterion: &mut Criterion, name: &str, world: &World, settings: Settings, part: impl Fn(Stats) -> Duration) {
    let (mut renderer, mut pixels, tour) = (Renderer::new(), vec![0; SIZE[0] * SIZE[1]], &world.tour().unwrap().frames);
    criterion.bench_function(name, |bencher| {
        bencher.iter_custom(|count| {
            // A large odd step spreads any number of frames over the whole tour.
            let shots = (0..count as usize).map(|frame| tour[frame * 7919 % tour.len()]);
            shots
                .map(|(time, pose)| {
                    part(
                        renderer
                            .render(
                                world,
                                &pose.into(),
                                &Settings { time, ..settings },
                                black_box(&mut pixels),
                                SIZE[0],
                            )
                            .unwrap(),
                    )
                })
                .sum()
        });
    });
}

/// The showcase's hall, seen from its door, with balls of 200 triangles that drift through it and each other.
fn crowd(count: usize) -> World {
    let (mut scene, mut random) = (Scene::load("showcase").unwrap(), fastrand::Rng::with_seed(1));
    let material = scene.add_material(Material::default());
    let profile: Vec<_> = (0..=11)
        .map(|ring| farside::glam::DVec2::from_angle((f64::from(ring) / 11.0 - 0.5) * std::f64::consts::PI) * 0.4)
        .collect();
    let ball = shapes::lathe(
        &profile.iter().map(|point| point.with_x((point.x * 1e9).round() / 1e9)).collect::<Vec<_>>(),
        10,
        material,
    );
    assert_eq!(ball.triangles(), 200);
    for _ in 0..count {
        let mut somewhere = || dvec3(random.f64() * 12.0 - 6.0, random.f64() * 6.0, random.f64() * -15.0 + 1.0);
        let keys = Keys { position: vec![(0.0, somewhere()), (10.0, somewhere())], ..Keys::spinning(DVec3::ONE, 60.0) };
        scene.add_object(
            ball.clone(),
            Object { transform: Transform::default(), motion: keys.into(), ..Object::default() },
        );
    }
    let pose = scene.cameras[0].camera.pose;
    scene.tour = Some(farside::scene::CameraPath::through(&[(0.0, pose), (10.0, pose)]));
    World::new(scene).unwrap()
}
