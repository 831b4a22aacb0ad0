//! The lines that a slicer lays in one layer, as areas to draw at their true width.
//!
//! # Method
//!
//! What is too narrow for the wall generator is taken away, and what it widens is grown to one line. Each perimeter is
//! then the band between two inward offsets of what is left, as in every slicer. The bands are drawn a little narrower
//! than the lines are spaced, so that they can be counted. Where a wall is too narrow for a loop, the two sides of a
//! band meet, and it becomes the single line that the slicer lays there.
//!
//! # Why it ends
//!
//! Each perimeter takes one line's width off the region, and there are no more than the process has.
//!
//! # Where it fails
//!
//! These are no toolpaths. Where one line gives way to two may be off by a tenth of a line, a line that is widened gets
//! the same extra width all along, and solid and sparse infill look the same.

use super::Sliced;
use super::feature::AS_DRAWN_FRACTION;
use crate::base::{Progress, Result};
use crate::check::Process;
use crate::geometry::Region;
use crate::slice::Section;
use glam::{DAffine3, DVec2, Vec3Swizzles};
use rayon::prelude::*;
use std::f64::consts::FRAC_PI_4;

/// A line is drawn this fraction of its spacing wide, which leaves a groove between neighbours.
const DRAWN_FRACTION: f64 = 0.76;
/// An inner line is laid only where at least this fraction of its spacing would be drawn. A narrower gap is shared
/// among its neighbours.
const MIN_INNER_FRACTION: f64 = 0.4;
/// An offset and its reverse may miss the first outline by this much, in mm.
const ROUNDING_MM: f64 = 0.002;
/// A narrow place that is shorter than this many lines are wide is only a corner, which every nozzle rounds.
const MIN_NARROW_LINES: f64 = 2.0;

/// The lines of every object's layer at one height. Each area is drawn over those before it, and has no outline.
#[derive(Default)]
pub struct LayerLines {
    /// All that the perimeters take up. What they enclose is infill.
    pub walls: Section,
    /// The outer perimeter.
    pub outer: Section,
    /// The other perimeters.
    pub inner: Section,
    /// What is too narrow to get a line.
    pub left_out: Section,
    /// What is under one line wide, as wide as it is printed.
    pub widened: Section,
}

/// The same areas in the plane of one layer, each as its connected pieces.
#[derive(Default)]
struct FlatLines {
    left_out: Vec<Region>,
    walls: Vec<Region>,
    outer: Vec<Region>,
    inner: Vec<Region>,
    widened: Vec<Region>,
}

impl Sliced {
    /// Returns the lines of the layers that [`Self::picture`] shows. Fails only if it is cancelled.
    pub fn lines(
        &self,
        z_mm: f64,
        accept: impl Fn(usize) -> bool,
        progress: &Progress,
    ) -> Result<LayerLines> {
        let mut lines = LayerLines::default();
        for shown in self.layers_at(z_mm, &accept) {
            let stack = &shown.class.stack;
            let widths = LineWidths::of(&shown.class.process, stack.heights.thickness(shown.index));
            let layer = stack.layer(shown.index);
            let by_piece: Vec<FlatLines> = layer
                .pieces
                .par_iter()
                .map(|piece| progress.check().map(|()| widths.lay(piece)))
                .collect::<Result<_>>()?;
            for &world_from_plane in &shown.planes {
                for flat in &by_piece {
                    lines.add(flat, world_from_plane);
                }
            }
        }
        Ok(lines)
    }
}

impl LayerLines {
    fn add(&mut self, flat: &FlatLines, world_from_plane: DAffine3) {
        self.left_out.add_caps(&flat.left_out, world_from_plane);
        self.walls.add_caps(&flat.walls, world_from_plane);
        self.outer.add_caps(&flat.outer, world_from_plane);
        self.inner.add_caps(&flat.inner, world_from_plane);
        self.widened.add_caps(&flat.widened, world_from_plane);
    }
}

/// How the lines of one layer are laid, in mm.
pub(super) struct LineWidths<'a> {
    process: &'a Process,
    /// The room that the outer perimeter takes beside another line, which is a little less than its width.
    outer_spacing_mm: f64,
    /// The same for every other line.
    inner_spacing_mm: f64,
}

impl<'a> LineWidths<'a> {
    pub fn of(process: &'a Process, layer_mm: f64) -> Self {
        // A line has round sides, and slicers overlap two lines by as much as fills the notches between them.
        let spacing_of = |line_mm: f64| line_mm - layer_mm.min(line_mm) * (1.0 - FRAC_PI_4);
        Self {
            process,
            outer_spacing_mm: spacing_of(process.outer_line_mm),
            inner_spacing_mm: spacing_of(process.inner_line_mm),
        }
    }

    /// Lays the lines of one connected piece of a layer.
    fn lay(&self, piece: &Region) -> FlatLines {
        let process = self.process;
        let mut lines = FlatLines::default();
        let wide = without_narrows(piece, AS_DRAWN_FRACTION * process.line_mm());
        let mut narrows = piece.pieces_outside(&wide.grown(ROUNDING_MM));
        narrows.retain(|narrow| wide.is_empty() || self.is_more_than_a_corner(narrow));
        for narrow in narrows {
            let printed =
                without_narrows(&narrow, AS_DRAWN_FRACTION * process.min_width_mm()).pieces();
            if printed.is_empty() {
                lines.left_out.push(narrow);
                continue;
            }
            let mut dropped =
                narrow.pieces_outside(&Region::from_iter(&printed).grown(ROUNDING_MM));
            dropped.retain(|rest| self.is_more_than_a_corner(rest));
            lines.left_out.append(&mut dropped);
            for strip in printed {
                lines.widened.extend(self.widened(&strip).pieces());
            }
        }
        self.lay_perimeters(&wide, &mut lines);
        lines
    }

    fn is_more_than_a_corner(&self, narrow: &Region) -> bool {
        narrow.perimeter() / 2.0 > MIN_NARROW_LINES * self.process.line_mm()
    }

    /// Returns a strip grown to the width of one line.
    fn widened(&self, strip: &Region) -> Region {
        // The strip is taken for a rectangle with the same area and perimeter.
        let mean_side = strip.perimeter() / 4.0;
        let width_mm = mean_side - (mean_side.powi(2) - strip.area()).max(0.0).sqrt();
        strip.grown((self.process.line_mm() - width_mm).max(0.0) / 2.0)
    }

    fn lay_perimeters(&self, region: &Region, lines: &mut FlatLines) {
        if self.process.perimeters == 0 {
            return;
        }
        let edge_mm = (self.process.outer_line_mm - DRAWN_FRACTION * self.outer_spacing_mm) / 2.0;
        let mut rest = region.grown(-edge_mm);
        lines.outer = self.take_perimeter(&mut rest, self.outer_spacing_mm);
        for _ in 1..self.process.perimeters {
            if rest.is_empty() {
                break;
            }
            let band = self.take_perimeter(&mut rest, self.inner_spacing_mm);
            lines.inner.extend(band);
        }
        lines.walls = region.pieces_outside(&rest);
    }

    /// Returns the band along a region's outline, and leaves of the region what the next line can be laid in.
    fn take_perimeter(&self, region: &mut Region, spacing_mm: f64) -> Vec<Region> {
        let inside = region.grown(-DRAWN_FRACTION * spacing_mm);
        let band = region.pieces_outside(&inside);
        let groove_mm = (1.0 - DRAWN_FRACTION) * spacing_mm.midpoint(self.inner_spacing_mm);
        let margin_mm = MIN_INNER_FRACTION * self.inner_spacing_mm / 2.0;
        *region = inside.grown(-groove_mm - margin_mm).grown(margin_mm);
        band
    }

    /// Returns the straight lines that fill a region along a unit vector, as connected pieces.
    pub fn straight_lines(&self, region: &Region, along: DVec2) -> Vec<Region> {
        let bounds = region.bounds();
        let (centre, radius) = (bounds.centre().xy(), bounds.diagonal() / 2.0);
        let half_length = along * radius;
        let half_width = along.perp() * DRAWN_FRACTION * self.inner_spacing_mm / 2.0;
        let each_side = (radius / self.inner_spacing_mm).ceil() as i32;
        let mut stripes = Region::default();
        for step in -each_side..=each_side {
            let middle = centre + along.perp() * self.inner_spacing_mm * f64::from(step);
            let (start, end) = (middle - half_length, middle + half_length);
            stripes.loops.push(vec![
                start - half_width,
                end - half_width,
                end + half_width,
                start + half_width,
            ]);
        }
        stripes.intersection(region).pieces()
    }
}

/// Returns a region without what is narrower than `mm` (morphological opening).
fn without_narrows(region: &Region, mm: f64) -> Region {
    region.grown(-mm / 2.0).grown(mm / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::Printer;
    use crate::check::printer::WallGenerator;
    use crate::mesh::Mesh;
    use crate::scene::Scene;

    fn process(walls: WallGenerator) -> Process {
        let scene = Scene::of_mesh(Mesh::default()).expect("an empty mesh is valid");
        let mut process = Process::of(&Printer::default(), &scene, 0);
        process.walls = walls;
        process.perimeters = 2;
        process
    }

    /// A wall that runs 20 mm along X.
    fn wall(width_mm: f64) -> Region {
        let corners = [[0.0, 0.0], [20.0, 0.0], [20.0, width_mm], [0.0, width_mm]];
        Region {
            loops: vec![corners.map(DVec2::from).to_vec()],
        }
    }

    fn lay(walls: WallGenerator, width_mm: f64) -> FlatLines {
        LineWidths::of(&process(walls), 0.2).lay(&wall(width_mm))
    }

    /// Returns the number of lines that one meets on the way through a wall.
    fn lines_across(lines: &FlatLines) -> usize {
        let pieces = [&lines.outer, &lines.inner, &lines.widened];
        let edges = pieces.into_iter().flatten().flat_map(Region::edges);
        edges
            .filter(|[from, to]| from.x < 10.0 && to.x >= 10.0)
            .count()
    }

    #[test]
    fn a_wall_gets_as_many_lines_as_fit_up_to_its_perimeters() {
        let widths = [0.45, 0.6, 0.8, 1.2, 1.6, 5.0];
        for walls in [WallGenerator::Arachne, WallGenerator::Classic] {
            let counts = widths.map(|mm| lines_across(&lay(walls, mm)));
            assert_eq!(counts, [1, 1, 2, 3, 4, 4]);
        }
    }

    #[test]
    fn under_one_line_arachne_widens_and_classic_walls_leave_out() {
        let widened = lay(WallGenerator::Arachne, 0.2);
        assert!(widened.left_out.is_empty());
        assert!((widened.widened[0].bounds().size().y - 0.34).abs() < 0.005);
        for lines in [
            lay(WallGenerator::Classic, 0.38),
            lay(WallGenerator::Arachne, 0.06),
        ] {
            assert_eq!((lines_across(&lines), lines.left_out.len()), (0, 1));
        }
    }

    #[test]
    fn a_bridge_is_filled_with_lines_in_its_direction() {
        let process = process(WallGenerator::Arachne);
        let widths = LineWidths::of(&process, 0.2);
        let lines = widths.straight_lines(&wall(8.0), DVec2::Y);
        assert!((lines.len() as f64 - 20.0 / widths.inner_spacing_mm).abs() < 2.0);
        for line in lines {
            let size = line.bounds().size();
            assert!(size.x < 0.42 && size.y == 8.0, "{size}");
        }
    }
}
