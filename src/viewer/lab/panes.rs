//! How a lab divides the screen.

use glam::DVec2;

use crate::error::Result;
use crate::teach::Canvas;
use crate::viewer::text::Typewriter;

pub const PAPER: u32 = 0x12_161d;
pub const INK: u32 = 0xd0_d6e0;
pub const FAINT: u32 = 0x55_5e6e;
/// What is being spoken of, and what is done.
pub const CURRENT: u32 = 0xff_c860;
pub const DONE: u32 = 0x6f_d08c;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pane {
    pub corner: [usize; 2],
    pub size: [usize; 2],
}

#[derive(Default)]
pub struct Panes {
    pub picture: Pane,
    pub plan: Pane,
    pub tree: Pane,
    pixels: Vec<u32>,
}

impl Pane {
    /// A pixel of the screen as one of its own, wherever that is.
    pub fn local(&self, at: DVec2) -> DVec2 {
        at - DVec2::from(self.corner.map(|part| part as f64))
    }

    /// The same if that is within it.
    pub fn pixel(&self, at: DVec2) -> Option<[usize; 2]> {
        let own = self.local(at).to_array();
        (0..2).all(|axis| (0.0..self.size[axis] as f64).contains(&own[axis])).then(|| own.map(|part| part as usize))
    }
}

impl Panes {
    /// The picture takes the left of a wide screen, and the top of a tall one. The other two share the rest.
    pub fn lay_out(&mut self, canvas: &mut Canvas, typewriter: &mut Typewriter) {
        let size = [canvas.width, canvas.height()];
        let long = usize::from(4 * size[0] < 5 * size[1]);
        let divide = |whole: Pane, axis: usize, percent: usize| {
            let (mut first, mut second) = (whole, whole);
            first.size[axis] = (whole.size[axis] * percent / 100).max(1);
            second.corner[axis] += first.size[axis] + 2;
            second.size[axis] = whole.size[axis].saturating_sub(first.size[axis] + 2).max(1);
            [first, second]
        };
        let [picture, rest] = divide(Pane { corner: [0; 2], size }, long, 60);
        (self.picture, [self.plan, self.tree]) = (picture, divide(rest, 1 - long, 60));
        canvas.pixels.fill(0);
        typewriter.size = (size[0].max(size[1]) / 80).clamp(10, 24);
    }

    /// Has `paint` fill a pane, and gives it a title.
    pub fn paint(
        &mut self,
        (canvas, typewriter): (&mut Canvas, &mut Typewriter),
        pane: Pane,
        title: &str,
        paint: impl FnOnce(&mut Canvas, &mut Typewriter) -> Result<()>,
    ) -> Result<()> {
        self.pixels.clear();
        self.pixels.resize(pane.size[0] * pane.size[1], PAPER);
        let mut own = Canvas { pixels: &mut self.pixels, width: pane.size[0] };
        paint(&mut own, typewriter)?;
        if !title.is_empty() {
            typewriter.panel(&mut own, [0, 0], &typewriter.wrap(title, pane.size[0]), INK);
        }
        canvas.paste(pane.corner, &self.pixels, pane.size[0]);
        Ok(())
    }
}
