//! Prints a checksum of many frames for each instruction set. Each level's is the same on all of them.

use std::hash::{DefaultHasher, Hash, Hasher};

use farside::{Filter, InstructionSet, Renderer, Scene, Settings, World};

fn main() -> farside::Result<()> {
    for name in ["showcase", "maze:100", "windmill"] {
        let world = World::new(Scene::load(name)?)?;
        for instructions in InstructionSet::available() {
            let (mut renderer, mut pixels, mut sum) =
                (Renderer::with_instructions(instructions), vec![0; 661 * 348], DefaultHasher::new());
            for (frame, (time, pose)) in world.wander(10, 1.9, 1).0.frames.into_iter().enumerate() {
                renderer.render(
                    &world,
                    &pose.into(),
                    &Settings { time, filter: Filter::ALL[frame % 2], ..Settings::default() },
                    &mut pixels,
                    661,
                )?;
                pixels.hash(&mut sum);
            }
            println!("{name:10}{:8}{:016x}", instructions.name(), sum.finish());
        }
    }
    Ok(())
}
