//! Images side by side in a PNG file.

use std::path::Path;

use anyhow::Result;
use burn::tensor::Tensor;
use plotters::prelude::*;

use crate::canvas::{self, FONT};

/// Each image is enlarged by a whole factor, to at least this many pixels across.
const WIDTH: usize = 480;
const TITLE: usize = 40;

/// Draws images of one shape under their titles, with the first row at the bottom.
pub fn save(images: [(&str, Tensor<2>); 2], path: &Path) -> Result<()> {
    let [rows, columns] = images[0].1.dims();
    let zoom = WIDTH.div_ceil(rows.max(columns));
    let width = WIDTH.max(zoom * columns);
    canvas::save(path, (2 * width as u32, (zoom * rows + TITLE) as u32), |page| {
        page.fill(&BLACK)?;
        for (area, (title, image)) in page.split_evenly((1, 2)).iter().zip(images) {
            area.margin(8, 0, 0, 0).titled(title, (FONT, 24).into_font().color(&WHITE))?;
            let levels: Vec<f64> = image.into_data().iter().collect();
            // A few bright pixels must not darken the rest.
            let white =
                *levels.clone().select_nth_unstable_by(levels.len() * 995 / 1000, f64::total_cmp).1;
            for (x, y) in (0..zoom * columns).flat_map(|x| (0..zoom * rows).map(move |y| (x, y))) {
                let grey =
                    (255.0 * levels[(rows - 1 - y / zoom) * columns + x / zoom] / white) as u8;
                let place = ((x + (width - zoom * columns) / 2) as i32, (y + TITLE) as i32);
                area.draw_pixel(place, &RGBColor(grey, grey, grey))?;
            }
        }
        Ok(())
    })
}
