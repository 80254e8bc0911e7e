//! Drawing into a PNG file, for the examples.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::register_font;

pub const FONT: &str = "sans-serif";

/// Writes what `draw` puts on a white page of this many pixels.
pub fn save(
    path: &Path,
    size: (u32, u32),
    draw: impl FnOnce(DrawingArea<BitMapBackend, Shift>) -> Result<()>,
) -> Result<()> {
    register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| anyhow!("the font is damaged"))?;
    let mut pixels = vec![255; (3 * size.0 * size.1) as usize];
    draw(BitMapBackend::with_buffer(&mut pixels, size).into_drawing_area())?;

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.0, size.1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&pixels)?;
    fs::write(path, file).with_context(|| format!("cannot write {}", path.display()))
}
