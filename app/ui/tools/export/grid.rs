//! The grid of losses. It has a column for each format, which a click chooses, and a row for each
//! kind of loss that any format has.

use super::losses::{LossTable, usual_variant};
use crate::theme::{self, BODY, Palette, SMALL};
use crate::ui::icons;
use egui::{Align2, Color32, Rect, Response, Sense, Ui, pos2, vec2};
use meshloupe_core::export::{Loss, LossKind};
use meshloupe_core::io::Target;

// These are all in points.
const ROW_HEIGHT: f32 = 22.0;
const TITLES_WIDTH: f32 = 74.0;
const VERTICAL_PADDING: f32 = 3.0;

struct Grid<'a> {
    table: &'a LossTable,
    /// The kind of loss in each row below the header. The first is `None`, and is for the print as a whole.
    rows: Vec<Option<LossKind>>,
    rect: Rect,
}

pub fn show(ui: &mut Ui, table: &LossTable, chosen: &mut Target) {
    let rows: Vec<_> = std::iter::once(None)
        .chain(table.kinds().into_iter().map(Some))
        .collect();
    let height = ROW_HEIGHT * (1 + rows.len()) as f32 + 2.0 * VERTICAL_PADDING;
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let grid = Grid { table, rows, rect };
    grid.paint_titles(ui);

    let columns: Vec<Target> = Target::all()
        .filter(|&target| usual_variant(target) == target)
        .collect();
    let width = (rect.width() - TITLES_WIDTH) / columns.len() as f32;
    for (index, target) in columns.into_iter().enumerate() {
        let corner = rect.min + vec2(TITLES_WIDTH + width * index as f32, 0.0);
        let column = Rect::from_min_size(corner, vec2(width, rect.height()));
        let is_chosen = usual_variant(*chosen) == target;
        let response = column_button(ui, column, target.name, is_chosen);
        let variant = if is_chosen { *chosen } else { target };
        grid.paint_column(ui, column.center().x, target.name, variant);
        if response.clicked() {
            *chosen = target;
        }
    }
}

/// Makes a whole column a button, and paints its highlight.
fn column_button(ui: &Ui, column: Rect, name: &str, is_chosen: bool) -> Response {
    let response = ui.interact(column, ui.make_persistent_id(name), Sense::click());
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_chosen, name));
    let painter = ui.painter();
    if is_chosen {
        painter.rect_filled(column, 6.0, ui.visuals().selection.bg_fill);
    } else if response.hovered() || response.has_focus() {
        painter.rect_filled(column, 6.0, Palette::of(ui).raised);
    }
    response
}

impl Grid<'_> {
    /// Returns the y of a row's middle. Row 0 is the header.
    fn row_middle(&self, row: usize) -> f32 {
        self.rect.top() + VERTICAL_PADDING + ROW_HEIGHT * (row as f32 + 0.5)
    }

    fn paint_titles(&self, ui: &Ui) {
        let color = Palette::of(ui).weak;
        for (index, kind) in self.rows.iter().enumerate() {
            let title = kind.map_or("The print", |kind| kind.title());
            let at = pos2(self.rect.left(), self.row_middle(index + 1));
            ui.painter()
                .text(at, Align2::LEFT_CENTER, title, BODY, color);
        }
    }

    fn paint_column(&self, ui: &Ui, x: f32, header: &str, target: Target) {
        let palette = Palette::of(ui);
        let painter = ui.painter();
        let at = |row| pos2(x, self.row_middle(row));
        let bold = theme::bold(12.0);
        painter.text(at(0), Align2::CENTER_CENTER, header, bold, palette.text);
        for (index, &kind) in self.rows.iter().enumerate() {
            let (text, color) = self.cell(target, kind, palette);
            painter.text(at(index + 1), Align2::CENTER_CENTER, text, SMALL, color);
        }
    }

    fn cell(&self, target: Target, kind: Option<LossKind>, palette: &Palette) -> (String, Color32) {
        let measured = match self.table.get(target) {
            None => return ("…".into(), palette.weak),
            Some(Err(_)) => return (icons::X.into(), palette.bad),
            Some(Ok(measured)) => measured,
        };
        let Some(kind) = kind else {
            return if measured.changes_the_print() {
                ("may vary".into(), palette.warn)
            } else {
                ("same".into(), palette.good)
            };
        };
        let of_kind = || measured.losses.iter().filter(|loss| loss.kind == kind);
        if of_kind().any(Loss::changes_the_print) {
            ("lost".into(), palette.warn)
        } else if of_kind().next().is_none() {
            (icons::CHECK.into(), palette.weak)
        } else if kind == LossKind::Precision {
            ("rounds".into(), palette.weak)
        } else {
            ("lost".into(), palette.weak)
        }
    }
}
