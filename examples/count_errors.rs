//! Loads a level and counts each order's wrong pixels: `cargo run --example count_errors -- planks`.

use farside::{Reference, Scene, Settings, Splits, World};

fn main() -> farside::Result<()> {
    let world = World::new(Scene::load(std::env::args().nth(1).as_deref().unwrap_or("planks"))?)?;
    let orders = Splits::ALL.map(|splits| Settings { splits, ..Settings::default() });
    let marks = Reference::default().wrong_pixels(&world, &world.opening_view(4.0 / 3.0, 0.0), &orders, [640, 480])?;
    for (splits, marks) in Splits::ALL.into_iter().zip(marks) {
        println!("{:8}{:7} wrong pixels", splits.name(), marks.into_iter().filter(|&wrong| wrong).count());
    }
    Ok(())
}
