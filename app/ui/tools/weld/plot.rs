//! The sweep: gaps still open against harm done, over every tolerance.

use crate::support::wording;
use crate::theme;
use crate::theme::Palette;
use crate::theme::SMALL;
use egui::{RichText, Ui};
use egui_plot::{GridMark, Line, Plot, Span, VLine};
use meshloupe_core::base::readable;
use meshloupe_core::check::Kind;
use meshloupe_core::compare::{WeldStep, WeldSweep};

const HEIGHT: f32 = 124.0;

/// Both axes are logarithmic, and a count of zero still has a place.
fn height(count: usize) -> f64 {
    if count == 0 {
        0.0
    } else {
        0.5 + (count as f64).log10()
    }
}

/// Returns the tolerance that the user clicked or dragged to.
pub fn show(ui: &mut Ui, sweep: Option<&WeldSweep>, chosen_mm: Option<f64>) -> Option<f64> {
    let palette = Palette::of(ui);
    let (open, harm) = (
        theme::kind_color(Kind::BoundaryEdges),
        theme::kind_color(Kind::Overhangs),
    );
    ui.horizontal(|ui| {
        ui.spacing_mut().interact_size.y = 14.0;
        ui.label(RichText::new("— Boundary edges").font(SMALL).color(open));
        ui.label(RichText::new("— Harm").font(SMALL).color(harm))
            .on_hover_text("New non-manifold edges, collapsed triangles and fused solids");
        ui.label(
            RichText::new(" Safe range ")
                .font(SMALL)
                .color(palette.good)
                .background_color(palette.tinted(palette.good)),
        );
    });
    let Some((sweep, [_, finest, .., coarsest])) = sweep.map(|sweep| (sweep, &sweep.steps[..]))
    else {
        ui.add_space(HEIGHT + ui.spacing().item_spacing.y);
        return None;
    };
    // The exact weld, at zero, stands half a decade to the left of the rest.
    let (left, right) = (
        finest.tolerance_mm.log10() - 0.5,
        coarsest.tolerance_mm.log10() + 0.15,
    );
    let along = move |mm: f64| mm.log10().clamp(left, right);
    let top = sweep
        .steps
        .iter()
        .map(|step| height(step.boundary_edges.max(step.harm)))
        .fold(1.5, f64::max)
        * 1.08;
    let stairs = |count: fn(&WeldStep) -> usize| -> Vec<[f64; 2]> {
        let ends = sweep
            .steps
            .iter()
            .skip(1)
            .map(|step| along(step.tolerance_mm))
            .chain([right]);
        sweep
            .steps
            .iter()
            .zip(ends)
            .flat_map(|(step, end)| {
                [along(step.tolerance_mm), end].map(|x| [x, height(count(step))])
            })
            .collect()
    };
    let marks = |values: Vec<f64>, step_size: f64| {
        move |_| {
            values
                .iter()
                .map(|&value| GridMark { value, step_size })
                .collect()
        }
    };
    let decades = (left.ceil() as i32..=right.floor() as i32)
        .rev()
        .step_by(((right - left) / 5.0).ceil().max(2.0) as usize)
        .map(f64::from)
        .collect();
    let counts = [0.0]
        .into_iter()
        .chain(
            (1..9)
                .step_by(if top > 4.0 { 2 } else { 1 })
                .map(|power| 0.5 + f64::from(power)),
        )
        .filter(|&mark| mark < top)
        .collect();
    let plot = Plot::new("sweep")
        .height(HEIGHT)
        .default_x_bounds(left, right)
        .default_y_bounds(-top * 0.05, top)
        .show_x(false)
        .show_y(false)
        .show_grid(false);
    let plot = plot
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .allow_double_click_reset(false);
    let plot = plot
        .x_grid_spacer(marks(decades, 4.0))
        .x_axis_formatter(|mark, _| {
            if mark.value < -3.0 {
                format!("1e{}", mark.value)
            } else {
                readable::significant(10_f64.powf(mark.value), 1)
            }
        });
    let plot = plot
        .y_grid_spacer(marks(counts, top))
        .y_axis_formatter(|mark, _| {
            if mark.value == 0.0 {
                "0".into()
            } else {
                wording::compact(10_f64.powf(mark.value - 0.5).round() as usize)
            }
        });
    let shown = ui.name_inputs("Sweep", |ui| {
        plot.show(ui, |plot| {
            plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max(
                [left, -top * 0.05],
                [right, top],
            ));
            if let Some([from, to]) = sweep.safe_mm {
                plot.span(
                    Span::new("", along(from)..=along(to).max(along(from) + 0.05))
                        .fill(palette.good.gamma_multiply(0.2))
                        .border_width(0.0),
                );
            }
            plot.line(
                Line::new("Harm", stairs(|step| step.harm))
                    .color(harm)
                    .width(2.0)
                    .allow_band(false),
            );
            plot.line(
                Line::new("Boundary edges", stairs(|step| step.boundary_edges))
                    .color(open)
                    .width(2.0)
                    .allow_band(false),
            );
            if let Some(chosen) = chosen_mm {
                plot.vline(
                    VLine::new("Chosen", along(chosen))
                        .color(palette.text)
                        .width(1.5),
                );
            }
            plot.pointer_coordinate()
        })
    });
    shown
        .response
        .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Sweep plot"));
    let clicked = shown
        .inner
        .filter(|_| shown.response.clicked() || shown.response.dragged())?;
    if clicked.x < left + 0.25 {
        Some(0.0)
    } else {
        format!("{:.1e}", 10_f64.powf(clicked.x.min(right)))
            .parse()
            .ok()
    }
}
