//! A picture that is larger than any frame. It is rendered and compressed a band at a time, and never held whole.

use std::io::Write;

use farside::teach::Lesson;
use farside::{Error, Part, Renderer, Result, Settings, limits};

use super::studio::Studio;
use crate::picture::{Picture, png_writer};
use crate::size::Size;
use crate::{cli, console};

const BAND: usize = 256;

pub fn png(studio: &Studio, size: Size) -> Result<Vec<u8>> {
    if studio.lesson != Lesson::default() {
        cli::misused(&format!(
            "a view, a wipe, errors, freezing and stereo need a frame with sides of at most {}",
            limits::FRAME_SIDE
        ));
    }
    let ([width, height], shot) = (size.0, studio.shots[0]);
    let (mut renderer, mut part) = (Renderer::with_instructions(studio.instructions), Picture::new(Size([1, 1])));
    let mut paint = |band: &mut Picture, top: usize, background| -> Result<()> {
        band.resize(Size([width, BAND.min(height - top)]));
        for left in (0..width).step_by(limits::FRAME_SIDE) {
            let (across, settings) =
                (limits::FRAME_SIDE.min(width - left), Settings { time: shot.time, background, ..studio.settings });
            part.resize(Size([across, band.size.0[1]]));
            renderer.render_part(
                studio.world,
                &shot.camera,
                &settings,
                &mut part.pixels,
                across,
                Part { whole: size.0, corner: [left, top] },
            )?;
            band.canvas().paste([left, 0], &part.pixels, across);
        }
        Ok(())
    };

    let (mut bytes, bar) = (Vec::new(), console::progress("rendering", height.div_ceil(BAND)));
    let mut writer = png_writer(&mut bytes, size, studio.is_clear)?;
    let mut rows = writer.stream_writer().map_err(Error::new)?;
    let (mut band, mut on_white, mut ready) = (Picture::new(Size([1, 1])), Picture::new(Size([1, 1])), Vec::new());
    for top in (0..height).step_by(BAND) {
        let next = || -> Result<Vec<u8>> {
            paint(&mut band, top, studio.settings.background)?;
            if studio.is_clear {
                paint(&mut on_white, top, Some(0xff_ffff))?;
                band.take_alpha_from(&on_white.pixels);
            }
            Ok(band.bytes())
        };
        // One band is compressed while the next is rendered.
        let mut painted = Ok(Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| painted = { next }());
            rows.write_all(&ready)
        })?;
        ready = painted?;
        bar.inc(1);
    }
    rows.write_all(&ready)?;
    rows.finish().and_then(|()| writer.finish()).map_err(Error::new)?;
    Ok(bytes)
}
