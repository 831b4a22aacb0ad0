//! The legend in a view's corner, which says what the colours mean. Its sizes are in points.

use super::Glyph;
use crate::gpu::{Ramp, Rgba};
use crate::theme::{self, Palette, SMALL};
use egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, Vec2, vec2};
use meshloupe_core::base::readable;
use meshloupe_core::check::Kind;

const PADDING: Vec2 = vec2(10.0, 8.0);
const ROW_HEIGHT: f32 = 18.0;
/// A row's text starts this far in, after its glyph.
const TEXT_INDENT: f32 = 18.0;
const LABEL_GAP: f32 = 3.0;
const SCALE_SIZE: Vec2 = vec2(210.0, 48.0);
/// The top and the bottom of a scale's colour bar, below the top of its title.
const BAR_EDGES: [f32; 2] = [20.0, 30.0];

#[derive(Clone, PartialEq)]
pub enum Legend {
    /// A colour bar. Each label has its place on the bar as a fraction, from zero to one.
    Scale {
        title: String,
        ramp: Ramp,
        labels: Vec<(f32, String)>,
    },
    /// A list of colours.
    Swatches(Vec<(Color32, String)>),
    /// A list of colours under a title.
    Titled(String, Vec<(Color32, String)>),
    /// A list of kinds of finding, each with the shape and colour of its pins.
    Kinds(Vec<(Kind, String)>),
}

impl Legend {
    pub fn of_thickness(min_wall_mm: f64) -> Self {
        // The ramp spans four times the limit.
        let limit = readable::significant(min_wall_mm, 3);
        let labels = vec![
            (0.0, "0".into()),
            (0.25, format!("{limit} limit")),
            (1.0, readable::length(4.0 * min_wall_mm)),
        ];
        Self::Scale {
            title: "Wall thickness; grey is thicker".into(),
            ramp: theme::thickness_ramp(min_wall_mm),
            labels,
        }
    }

    pub(super) fn of_overhangs(limit_degrees: f64, palette: &Palette) -> Self {
        let [bed, near, _, past, flat] = palette.frame_colors().overhang.map(opaque);
        let limit = readable::significant(limit_degrees, 3);
        Self::Swatches(vec![
            (flat, "Flat underside".into()),
            (past, format!("Leans past {limit}°")),
            (near, format!("Leans up to {limit}°")),
            (bed, "On the bed".into()),
        ])
    }

    /// Paints the legend with its bottom right at `corner`.
    pub(super) fn paint(&self, painter: &Painter, palette: &Palette, corner: Pos2) {
        let card = Card {
            painter,
            palette,
            corner,
        };
        match self {
            Self::Swatches(rows) => card.list(None, rows, Glyph::from),
            Self::Titled(title, rows) => card.list(Some(title), rows, Glyph::from),
            Self::Kinds(rows) => card.list(None, rows, Glyph::of),
            Self::Scale {
                title,
                ramp,
                labels,
            } => card.scale(title, ramp, labels),
        }
    }
}

struct Card<'a> {
    painter: &'a Painter,
    palette: &'a Palette,
    corner: Pos2,
}

impl Card<'_> {
    /// Paints the background for contents of this size, and returns where those go.
    fn background(&self, size: Vec2) -> Rect {
        let card = Align2::RIGHT_BOTTOM.anchor_size(self.corner, size + 2.0 * PADDING);
        let fill = self.palette.panel.gamma_multiply(0.94);
        self.painter.rect_filled(card, 6.0, fill);
        card.shrink2(PADDING)
    }

    fn list<T: Copy>(
        &self,
        title: Option<&str>,
        rows: &[(T, String)],
        glyph_of: impl Fn(T) -> Glyph,
    ) {
        let Self {
            painter, palette, ..
        } = *self;
        let lay_out = |text: &String| painter.layout_no_wrap(text.clone(), SMALL, palette.text);
        let texts: Vec<_> = rows.iter().map(|(_, text)| lay_out(text)).collect();
        let text_width = texts.iter().map(|text| text.size().x).fold(0.0, f32::max);
        let title =
            title.map(|text| painter.layout_no_wrap(text.into(), theme::bold(11.5), palette.text));
        let title_width = title.as_ref().map_or(0.0, |title| title.size().x);
        // The last row needs no gap below it.
        let height = ROW_HEIGHT * (rows.len() + usize::from(title.is_some())) as f32 - 4.0;
        let mut inside = self.background(vec2(title_width.max(TEXT_INDENT + text_width), height));
        if let Some(title) = title {
            painter.galley(inside.min, title, palette.text);
            inside.min.y += ROW_HEIGHT;
        }
        for (row, text) in texts.into_iter().enumerate() {
            let start = inside.min + vec2(0.0, ROW_HEIGHT * row as f32);
            glyph_of(rows[row].0).paint(painter, start + vec2(5.0, 7.0), 5.0, Stroke::NONE);
            painter.galley(start + vec2(TEXT_INDENT, 0.0), text, palette.text);
        }
    }

    fn scale(&self, title: &str, ramp: &Ramp, labels: &[(f32, String)]) {
        let Self {
            painter, palette, ..
        } = *self;
        let inside = self.background(SCALE_SIZE);
        painter.text(inside.min, Align2::LEFT_TOP, title, SMALL, palette.text);
        painter.add(color_bar(ramp, inside));
        // The ends and the middle come first, and a label between them is left out if it would touch one.
        let mut by_rank: Vec<&(f32, String)> = labels.iter().collect();
        by_rank.sort_by_key(|(fraction, _)| (2.0 * fraction).fract() != 0.0);
        let mut taken: Vec<Rect> = Vec::new();
        for (fraction, text) in by_rank {
            let anchor = match *fraction {
                ..=0.0 => Align2::LEFT_BOTTOM,
                1.0 => Align2::RIGHT_BOTTOM,
                _ => Align2::CENTER_BOTTOM,
            };
            let line = painter.layout_no_wrap(text.clone(), SMALL, palette.weak);
            let area = anchor.anchor_size(inside.lerp_inside(vec2(*fraction, 1.0)), line.size());
            if taken
                .iter()
                .all(|other| !other.expand(LABEL_GAP).intersects(area))
            {
                taken.push(area);
                painter.galley(area.min, line, palette.weak);
            }
        }
    }
}

/// Returns a strip of triangles that shows the ramp across the width of `inside`.
fn color_bar(ramp: &Ramp, inside: Rect) -> egui::Mesh {
    let colors = ramp.colors.map(opaque);
    // The second stop comes twice, so that the colour can jump there.
    let before_second = if ramp.has_step { colors[0] } else { colors[1] };
    let stops = [
        (0.0, colors[0]),
        (0.25, before_second),
        (0.25, colors[1]),
        (0.5, colors[2]),
        (0.75, colors[3]),
        (1.0, colors[4]),
    ];
    let mut bar = egui::Mesh::default();
    for (fraction, color) in stops {
        for y in BAR_EDGES {
            bar.colored_vertex(inside.min + vec2(inside.width() * fraction, y), color);
        }
    }
    for corner in 0..bar.vertices.len() as u32 - 2 {
        bar.add_triangle(corner, corner + 1, corner + 2);
    }
    bar
}

fn opaque([r, g, b, _]: Rgba) -> Color32 {
    Color32::from_rgb(r, g, b)
}
