//! The plot of a sweep, which tries a weld at every tolerance: the gaps still open, against the harm done.
//!
//! Both axes are logarithmic, so plot coordinates are in decades. Zero has no logarithm, and gets
//! a place half a decade before the first real value on each axis.

use crate::support::wording;
use crate::theme::{self, Palette, SMALL};
use egui::{Color32, RichText, Ui};
use egui_plot::{GridMark, Line, Plot, PlotBounds, PlotUi, Span, VLine};
use meshloupe_core::base::readable;
use meshloupe_core::check::Kind;
use meshloupe_core::compare::{WeldStep, WeldSweep};

/// The height of the plot, in points.
const HEIGHT: f32 = 124.0;
/// How far zero is from the first real value on either axis, in decades.
const ZERO_GAP: f64 = 0.5;
/// The room to the right of the coarsest tolerance, in decades.
const RIGHT_MARGIN: f64 = 0.15;
/// The safe range is drawn at least this wide, in decades, so that a single tolerance shows.
const MIN_SAFE_WIDTH: f64 = 0.05;

/// Returns the y at which a count is plotted.
fn y_of(count: usize) -> f64 {
    if count == 0 {
        0.0
    } else {
        ZERO_GAP + (count as f64).log10()
    }
}

/// The extent of the plot, in decades.
#[derive(Clone, Copy)]
struct Axes {
    left: f64,
    right: f64,
    bottom: f64,
    top: f64,
}

impl Axes {
    /// Returns the extent that holds the sweep, or `None` if it has too few steps to plot.
    fn of(sweep: &WeldSweep) -> Option<Self> {
        let [_exact, finest, .., coarsest] = &sweep.steps[..] else {
            return None;
        };
        let highest = sweep
            .steps
            .iter()
            .map(|step| y_of(step.boundary_edges.max(step.harm)));
        // The axis reaches at least a count of ten, and leaves some room above and below the lines.
        let top = highest.fold(y_of(10), f64::max) * 1.08;
        Some(Self {
            left: finest.tolerance_mm.log10() - ZERO_GAP,
            right: coarsest.tolerance_mm.log10() + RIGHT_MARGIN,
            bottom: -top * 0.05,
            top,
        })
    }

    fn x_of(self, tolerance_mm: f64) -> f64 {
        tolerance_mm.log10().clamp(self.left, self.right)
    }

    /// Returns the tolerance at `x`, to two significant digits.
    fn tolerance_mm_at(self, x: f64) -> Option<f64> {
        if x < self.left + ZERO_GAP / 2.0 {
            return Some(0.0);
        }
        let mm = 10_f64.powf(x.min(self.right));
        format!("{mm:.1e}").parse().ok()
    }

    /// Returns marks at about five powers of ten, at least two decades apart.
    fn x_marks(self) -> Vec<GridMark> {
        let spacing = ((self.right - self.left) / 5.0).ceil().max(2.0) as usize;
        let powers = self.left.ceil() as i32..=self.right.floor() as i32;
        powers
            .rev()
            .step_by(spacing)
            .map(|power| GridMark {
                value: power.into(),
                step_size: 4.0,
            })
            .collect()
    }

    /// Returns marks at zero and at the powers of ten, or at every other power on a tall axis.
    fn y_marks(self) -> Vec<GridMark> {
        let spacing = if self.top > 4.0 { 2 } else { 1 };
        let powers = (1..9).step_by(spacing);
        std::iter::once(0.0)
            .chain(powers.map(|power| ZERO_GAP + f64::from(power)))
            .filter(|&value| value < self.top)
            .map(|value| GridMark {
                value,
                step_size: self.top,
            })
            .collect()
    }

    /// Returns a staircase that holds each step's count until the next step's tolerance.
    fn stairs(self, steps: &[WeldStep], count: fn(&WeldStep) -> usize) -> Vec<[f64; 2]> {
        let mut points = Vec::with_capacity(2 * steps.len());
        for (index, step) in steps.iter().enumerate() {
            let next = steps.get(index + 1);
            let end = next.map_or(self.right, |next| self.x_of(next.tolerance_mm));
            let y = y_of(count(step));
            points.extend([[self.x_of(step.tolerance_mm), y], [end, y]]);
        }
        points
    }
}

fn tolerance_label(x: f64) -> String {
    if x < -3.0 {
        format!("1e{x}")
    } else {
        readable::significant(10_f64.powf(x), 1)
    }
}

fn count_label(y: f64) -> String {
    if y == 0.0 {
        "0".into()
    } else {
        wording::compact(10_f64.powf(y - ZERO_GAP).round() as usize)
    }
}

fn boundary_color() -> Color32 {
    theme::kind_color(Kind::BoundaryEdges)
}

fn harm_color() -> Color32 {
    theme::kind_color(Kind::Overhangs)
}

/// Shows the plot, or leaves room for it until there is a sweep. Returns the tolerance that the
/// user clicked or dragged to.
pub fn show(ui: &mut Ui, sweep: Option<&WeldSweep>, chosen_mm: Option<f64>) -> Option<f64> {
    let palette = Palette::of(ui);
    ui.horizontal(legend);
    let Some((sweep, axes)) = sweep.zip(sweep.and_then(Axes::of)) else {
        ui.add_space(HEIGHT + ui.spacing().item_spacing.y);
        return None;
    };
    let shown = ui.name_inputs("Sweep", |ui| {
        fixed_plot(axes).show(ui, |plot| {
            draw(plot, axes, sweep, chosen_mm, palette);
            plot.pointer_coordinate()
        })
    });
    shown
        .response
        .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Sweep plot"));
    let clicked = shown
        .inner
        .filter(|_| shown.response.clicked() || shown.response.dragged())?;
    axes.tolerance_mm_at(clicked.x)
}

fn legend(ui: &mut Ui) {
    let palette = Palette::of(ui);
    let small = |text, color| RichText::new(text).font(SMALL).color(color);
    ui.spacing_mut().interact_size.y = 14.0;
    ui.label(small("— Boundary edges", boundary_color()));
    ui.label(small("— Harm", harm_color()))
        .on_hover_text("New non-manifold edges, collapsed triangles and fused solids");
    ui.label(small(" Safe range ", palette.good).background_color(palette.tinted(palette.good)));
}

/// Returns an empty plot with these axes, which cannot be panned or zoomed.
fn fixed_plot(axes: Axes) -> Plot<'static> {
    Plot::new("sweep")
        .height(HEIGHT)
        .default_x_bounds(axes.left, axes.right)
        .default_y_bounds(axes.bottom, axes.top)
        .show_x(false)
        .show_y(false)
        .show_grid(false)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .allow_double_click_reset(false)
        .x_grid_spacer(move |_| axes.x_marks())
        .x_axis_formatter(|mark, _| tolerance_label(mark.value))
        .y_grid_spacer(move |_| axes.y_marks())
        .y_axis_formatter(|mark, _| count_label(mark.value))
}

fn draw(
    plot: &mut PlotUi,
    axes: Axes,
    sweep: &WeldSweep,
    chosen_mm: Option<f64>,
    palette: &Palette,
) {
    plot.set_plot_bounds(PlotBounds::from_min_max(
        [axes.left, axes.bottom],
        [axes.right, axes.top],
    ));
    if let Some([from_mm, to_mm]) = sweep.safe_mm {
        let from = axes.x_of(from_mm);
        let to = axes.x_of(to_mm).max(from + MIN_SAFE_WIDTH);
        let fill = palette.good.gamma_multiply(0.2);
        plot.span(Span::new("", from..=to).fill(fill).border_width(0.0));
    }
    let harm = axes.stairs(&sweep.steps, |step| step.harm);
    let boundary = axes.stairs(&sweep.steps, |step| step.boundary_edges);
    for (name, points, color) in [
        ("Harm", harm, harm_color()),
        ("Boundary edges", boundary, boundary_color()),
    ] {
        let line = Line::new(name, points);
        plot.line(line.color(color).width(2.0).allow_band(false));
    }
    if let Some(mm) = chosen_mm {
        let line = VLine::new("Chosen", axes.x_of(mm));
        plot.vline(line.color(palette.text).width(1.5));
    }
}
