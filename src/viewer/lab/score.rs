//! Counts an order's wrong pixels along a level's whole path, a few views at a time, so that the controls never wait.

use std::sync::Arc;
use std::time::Duration;

use crate::clock::Instant;
use crate::reference::Reference;
use crate::render::{InstructionSet, Settings, Splits};
use crate::scene::Camera;
use crate::world::World;
use crate::world::level::classic::ClassicTree;

/// Views along the path, and their size.
const VIEWS: usize = 32;
const SIZE: [usize; 2] = [192, 108];
/// How long the counting goes on before the screen gets its turn.
const TURN: Duration = Duration::from_millis(60);

pub struct Scores {
    reference: Reference,
    views: Vec<(f64, Camera)>,
    /// For the editor's planes, for none, and for the exact order: the wrong pixels in each view so far.
    counts: [Vec<usize>; 3],
}

impl Scores {
    const ORDERS: [Splits; 3] = [Splits::Classic, Splits::Off, Splits::Exact];

    pub fn new(world: &World, instructions: InstructionSet) -> Self {
        let views = world.views(VIEWS, SIZE[0] as f64 / SIZE[1] as f64, World::SEED);
        Self { reference: Reference::with_instructions(instructions), views, counts: Default::default() }
    }

    pub fn set_planes(&mut self, tree: Arc<ClassicTree>) {
        self.reference.order.depth_sort.planes = Some(tree);
        self.counts[0].clear();
    }

    /// Returns whether a score has just become known.
    pub fn count_on(&mut self, world: &World) -> bool {
        let start = Instant::now();
        let Some(order) = self.counts.iter().position(|counts| counts.len() < self.views.len()) else { return false };
        for &(time, camera) in &self.views[self.counts[order].len()..] {
            if start.elapsed() > TURN {
                return false;
            }
            let settings = Settings { splits: Self::ORDERS[order], time, ..Settings::default() }.for_order_alone();
            // A view past a limit counts as all wrong, and the picture says why.
            let marks = self.reference.wrong_pixels(world, &camera, &[settings], SIZE);
            self.counts[order]
                .push(marks.map_or(SIZE[0] * SIZE[1], |marks| marks[0].iter().filter(|&&wrong| wrong).count()));
        }
        true
    }

    /// The wrong pixels with the editor's planes, with none, and in the exact order, as far as they are known.
    pub fn totals(&self) -> [Option<usize>; 3] {
        self.counts.each_ref().map(|counts| (counts.len() == self.views.len()).then(|| counts.iter().sum()))
    }

    pub fn in_a_million(&self, wrong: usize) -> f64 {
        1e6 * wrong as f64 / (self.views.len() * SIZE[0] * SIZE[1]) as f64
    }

    pub fn worst_view(&self) -> Option<(f64, Camera)> {
        let worst = self.counts[0].iter().zip(&self.views).max_by_key(|&(wrong, _)| wrong);
        worst.filter(|&(&wrong, _)| wrong > 0).map(|(_, &view)| view)
    }
}
