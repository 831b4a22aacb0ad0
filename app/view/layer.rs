//! One layer of the print: the part cut there, the lines that a slicer lays in it, the layer below as a ghost, and
//! what was found in it.

use super::layer_scale::is_drawn;
use super::overlays::faded;
use super::{LayerScale, Legend, ViewContents};
use crate::gpu::{Cut, DepthMode, Overlay, OverlayBuilder};
use crate::support::ByIdentity;
use crate::theme;
use egui::Color32;
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::{Kind, LayerLines, LayerPicture, Sliced};
use meshloupe_core::model::Model;
use meshloupe_core::slice::{Plane, Section};
use std::collections::BTreeSet;
use std::time::Instant;

/// The model is cut this fraction of a layer above the drawing, so that the cut spares the drawing.
const CUT_OFFSET_FRACTION: f64 = 0.05;
/// The lines of a layer with more edges than this take too long to keep up with a slider.
const MAX_QUICK_EDGES: usize = 8000;
/// A finding tints the lines under it by this much, so that they can still be counted.
const FINDING_OPACITY: f64 = 0.55;

/// The layer to draw, and what it is drawn from.
#[derive(Clone, PartialEq)]
pub struct LayerRequest {
    pub model: ByIdentity<Model>,
    pub sliced: ByIdentity<Sliced>,
    pub scale: ByIdentity<LayerScale>,
    pub layer: usize,
    pub hidden: ByIdentity<BTreeSet<usize>>,
    /// Whether the layer is laid in lines. A resin printer cures all of it at once.
    pub has_lines: bool,
}

#[derive(Clone)]
pub struct LayerDrawing {
    cut: Cut,
    overlays: [ByIdentity<Overlay>; 3],
    legend: Legend,
    pub area_mm2: f64,
}

/// An area that is filled with one colour, and its name in the legend.
struct Fill<'a> {
    section: &'a Section,
    color: Color32,
    name: Option<&'static str>,
}

impl LayerRequest {
    /// Draws the layer. An intricate one is first given to `show_early` without its lines, and only that can be
    /// cancelled. So a slider that keeps moving always has a picture to show.
    pub fn draw(
        &self,
        progress: &Progress,
        show_early: &dyn Fn(LayerDrawing),
    ) -> Result<LayerDrawing> {
        let start = Instant::now();
        let z_mm = self.scale.middle_of(self.layer);
        let accept = |placement| is_drawn(&self.model, &self.hidden, placement);
        let picture = self.sliced.picture(z_mm, accept);
        if !self.has_lines {
            return Ok(self.drawing(&picture, None));
        }
        let lines = if picture.layer.outline.len() > MAX_QUICK_EDGES {
            show_early(self.drawing(&picture, None));
            self.sliced.lines(z_mm, accept, progress)?
        } else {
            self.sliced.lines(z_mm, accept, &Progress::default())?
        };
        let drawing = self.drawing(&picture, Some(&lines));
        log::debug!("drew layer {} in {:?}", self.layer + 1, start.elapsed());
        Ok(drawing)
    }

    fn drawing(&self, picture: &LayerPicture, lines: Option<&LayerLines>) -> LayerDrawing {
        let mut cap = OverlayBuilder::around(self.model.bounds());
        let mut on_cap = OverlayBuilder::around(self.model.bounds());
        let mut swatches = Vec::new();
        if let Some(lines) = lines {
            cap.caps(&picture.layer, theme::INFILL.to_array());
            for fill in fills_of(lines) {
                on_cap.caps(fill.section, fill.color.to_array());
                let name = fill.name.filter(|_| !fill.section.caps.is_empty());
                swatches.extend(name.map(|name| (fill.color, name.into())));
            }
            swatches.push((theme::INFILL, "Infill".into()));
        } else {
            let fill = theme::SECTION_CAP;
            cap.section(&picture.layer, fill.to_array(), theme::SECTION_EDGE, 1.5);
            swatches.push((fill, "This layer".into()));
        }
        if !picture.below.caps.is_empty() {
            swatches.push((theme::LAYER_BELOW, "The layer below".into()));
        }
        for &kind in picture.regions.keys() {
            swatches.push((theme::kind_color(kind), kind.about().title.into()));
        }
        LayerDrawing {
            cut: self.cut(),
            overlays: [
                cap.finish(DepthMode::Cap, None),
                on_cap.finish(DepthMode::OnCap, None),
                self.marks(picture),
            ],
            legend: Legend::Titled(self.title(), swatches),
            area_mm2: picture.area_mm2,
        }
    }

    /// Draws the layer below, and what was found in this one.
    fn marks(&self, picture: &LayerPicture) -> ByIdentity<Overlay> {
        let mut marks = OverlayBuilder::around(self.model.bounds());
        marks.caps(&picture.below, theme::LAYER_BELOW.to_array());
        for (&kind, region) in &picture.regions {
            let color = theme::kind_color(kind);
            match kind {
                Kind::Bridges => {
                    marks.section(
                        region,
                        theme::BRIDGE_GROOVE.to_array(),
                        color.to_array(),
                        1.5,
                    );
                    marks.caps(&picture.bridge_lines, color.to_array());
                }
                _ => marks.section(region, faded(color, FINDING_OPACITY), color.to_array(), 1.2),
            }
        }
        marks.finish(DepthMode::OnSurface, None)
    }

    fn cut(&self) -> Cut {
        let offset_mm = self.scale.thickness_mm(self.layer) * CUT_OFFSET_FRACTION;
        Cut {
            plane: Plane {
                axis: 2,
                position_mm: self.scale.middle_of(self.layer) + offset_mm,
            },
            keeps_high_side: false,
        }
    }

    fn title(&self) -> String {
        format!(
            "Layer {} of {}, up to {}",
            readable::count(self.layer + 1),
            readable::count(self.scale.count()),
            readable::length(self.scale.top_of(self.layer))
        )
    }
}

/// Returns the areas of a layer's lines, each to be drawn over those before it.
fn fills_of(lines: &LayerLines) -> [Fill<'_>; 5] {
    [
        (&lines.walls, theme::LINE_GROOVE, None),
        (&lines.outer, theme::OUTER_LINE, Some("Outer perimeter")),
        (&lines.inner, theme::INNER_LINE, Some("Inner perimeters")),
        (
            &lines.left_out,
            theme::NO_LINE,
            Some("Too narrow for a line"),
        ),
        (
            &lines.widened,
            theme::WIDENED_LINE,
            Some("Widened to one line"),
        ),
    ]
    .map(|(section, color, name)| Fill {
        section,
        color,
        name,
    })
}

impl LayerDrawing {
    pub fn add_to(&self, contents: &mut ViewContents) {
        contents.frame.cut = Some(self.cut);
        contents.frame.overlays.extend(self.overlays.clone());
        contents.legend = Some(self.legend.clone());
    }
}
