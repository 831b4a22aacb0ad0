//! The table that sets the trial beside the file as stored, and with an exact weld.

use super::trial::Untouched;
use crate::support::{ByIdentity, Task};
use crate::theme::{self, Palette, SMALL};
use crate::ui::icons;
use egui::{Align, Layout, RichText, Ui, vec2};
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::{Checked, Group, Totals, Verdict};
use meshloupe_core::edit::{Edit, Weld};
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::{Indexing, Scene};
use std::cmp::Ordering;

/// The height of a row, in points.
const ROW_HEIGHT: f32 = 16.0;
/// The width of each of the three columns, as a fraction of the table's. The names get the rest.
const COLUMN_WIDTH_FRACTION: f32 = 0.24;
const EXPLANATION: &str = "The file as it is stored; with only equal positions merged, as slicers do; \
    and at your tolerance. A mark says better or worse than the column before.";

/// The figures of the model under one weld.
#[derive(Clone)]
pub struct Column {
    totals: Totals,
    max_shift_mm: f64,
    /// The verdict, or `None` while checks that could change it are still to run.
    verdict: Option<Verdict>,
}

impl Column {
    pub fn of(Checked { model, report }: &Checked) -> Self {
        let verdict = Some(report.verdict())
            .filter(|&verdict| verdict == Verdict::Fail || report.is_complete());
        Self {
            totals: report.totals.clone(),
            max_shift_mm: model.max_shift_mm(),
            verdict,
        }
    }

    /// Returns the column with the verdict that the sidebar would give. It runs the remaining checks if they could
    /// still change that.
    pub fn with_verdict(
        checked: &Checked,
        pipeline: &Pipeline,
        progress: &Progress,
    ) -> Result<Self> {
        let column = Self::of(checked);
        if column.verdict.is_some() {
            return Ok(column);
        }
        let complete = pipeline.check(checked.model.clone(), Some(&checked.report), progress)?;
        Ok(Self::of(&complete))
    }

    /// Returns the column for the same triangles with three vertices each, as an STL file stores
    /// them. Slicers join them again, so only a strict check holds that against the file.
    fn unjoined(&self, is_strict: bool) -> Self {
        let triangles = self.totals.triangles;
        let totals = Totals {
            triangles,
            vertices: 3 * triangles,
            boundary_edges: 3 * triangles,
            holes: triangles,
            shells: triangles,
            ..Totals::default()
        };
        let best_verdict = if is_strict {
            Verdict::Warn
        } else {
            Verdict::Pass
        };
        Self {
            totals,
            max_shift_mm: 0.0,
            verdict: self.verdict.map(|verdict| verdict.max(best_verdict)),
        }
    }
}

pub type ColumnInputs = (ByIdentity<Scene>, ByIdentity<Untouched>, Pipeline);

/// Measures the columns for the file as stored and with an exact weld. It publishes their counts first, and then runs
/// the checks for their verdicts.
pub fn measure_fixed_columns(
    (scene, untouched, pipeline): &ColumnInputs,
    task: &Task<[Column; 2]>,
) -> Result<[Column; 2]> {
    let check_with = |weld| check_topology(scene, weld, pipeline, task.progress);
    // One of the two is always the file with its default weld, which has been checked already.
    let default = untouched.fullest.clone();
    let (stored, exact) = match scene.indexing() {
        Indexing::Topology => (Some(default), check_with(Weld::Exact)?),
        Indexing::Split => (Some(check_with(Weld::None)?), default),
        Indexing::MergedOnReading => (None, default),
    };

    let stored_column = stored.as_ref().map(Column::of);
    (task.publish)(column_pair(stored_column, Column::of(&exact), pipeline));

    let judged = |checked| Column::with_verdict(checked, pipeline, task.progress);
    let exact_column = judged(&exact)?;
    let stored_column = stored.as_ref().map(judged).transpose()?;
    Ok(column_pair(stored_column, exact_column, pipeline))
}

/// Returns both columns. The first is derived from the second if reading merged the vertices.
fn column_pair(stored: Option<Column>, exact: Column, pipeline: &Pipeline) -> [Column; 2] {
    let stored = stored.unwrap_or_else(|| exact.unjoined(pipeline.strict));
    [stored, exact]
}

fn check_topology(
    scene: &ByIdentity<Scene>,
    weld: Weld,
    pipeline: &Pipeline,
    progress: &Progress,
) -> Result<Checked> {
    let recipe = pipeline.recipe.with_mesh_edits([Edit::Weld {
        weld,
        boundary_only: false,
    }]);
    let topology_only = Pipeline {
        recipe,
        groups: vec![Group::Topology],
        ..pipeline.clone()
    };
    topology_only.run(scene.0.clone(), progress)
}

#[derive(Debug, PartialEq)]
struct Cell {
    text: String,
    /// A number that is better when it is lower, if the figure has a better and a worse.
    badness: Option<usize>,
}

impl Cell {
    fn plain(text: String) -> Self {
        Self {
            text,
            badness: None,
        }
    }

    fn defects(count: usize) -> Self {
        Self {
            text: readable::count(count),
            badness: Some(count),
        }
    }

    fn verdict(verdict: Option<Verdict>) -> Self {
        let (text, badness) = match verdict {
            Some(Verdict::Pass) => ("prints", Some(0)),
            Some(Verdict::Warn) => ("with care", Some(1)),
            Some(Verdict::Fail) => ("fails", Some(2)),
            None => ("checking…", None),
        };
        Self {
            text: text.into(),
            badness,
        }
    }

    /// Returns the text, with a mark if this cell is better or worse than `other`.
    fn marked_against(&self, other: &Self, palette: &Palette) -> RichText {
        let comparison = match (self.badness, other.badness) {
            (Some(badness), Some(other)) => badness.cmp(&other),
            _ => Ordering::Equal,
        };
        let (icon, color) = match comparison {
            Ordering::Less => (icons::CHECK, palette.good),
            Ordering::Greater => (icons::WARNING, palette.bad),
            Ordering::Equal => return RichText::new(&self.text),
        };
        RichText::new(format!("{icon} {}", self.text)).color(color)
    }
}

/// A row's name, and how to get its cell from a column.
type TableRow = (&'static str, fn(&Column) -> Cell);

const ROWS: [TableRow; 9] = [
    ("Vertices", |column| {
        Cell::plain(readable::count(column.totals.vertices))
    }),
    ("Boundary edges", |column| {
        Cell::defects(column.totals.boundary_edges)
    }),
    ("Holes", |column| Cell::defects(column.totals.holes)),
    ("Non-manifold", |column| {
        Cell::defects(column.totals.non_manifold_edges)
    }),
    ("Collapsed", |column| {
        Cell::defects(column.totals.collapsed_triangles)
    }),
    ("Shells", |column| {
        Cell::plain(readable::count(column.totals.shells))
    }),
    ("Volume", |column| {
        let volume = column.totals.volume_mm3;
        Cell::plain(volume.map_or("–".into(), readable::volume))
    }),
    ("Largest shift", |column| {
        Cell::plain(short_mm(column.max_shift_mm))
    }),
    ("Verdict", |column| Cell::verdict(column.verdict)),
];

fn short_mm(mm: f64) -> String {
    format!("{} mm", readable::significant(mm, 2))
}

/// Shows the table. Each column is marked against the one on its left.
pub fn show(ui: &mut Ui, columns: [&Column; 3], weld: Weld) {
    let palette = Palette::of(ui);
    let width = ui.available_width();
    let chosen = match weld {
        Weld::Within(mm) => short_mm(mm),
        _ => "Chosen".into(),
    };
    let table = ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let titles =
            ["No weld", "Exact", &chosen].map(|title| RichText::new(title).font(theme::bold(11.5)));
        row(ui, width, "", titles);
        for (name, cell_of) in ROWS {
            let [stored, exact, trial] = columns.map(cell_of);
            let cells = [
                RichText::new(&stored.text),
                exact.marked_against(&stored, palette),
                trial.marked_against(&exact, palette),
            ];
            row(ui, width, name, cells.map(|text| text.font(SMALL)));
        }
    });
    table.response.on_hover_text(EXPLANATION);
}

fn row(ui: &mut Ui, width: f32, name: &str, cells: [RichText; 3]) {
    let from_the_right = Layout::right_to_left(Align::Center);
    let cell_size = vec2(width * COLUMN_WIDTH_FRACTION, ROW_HEIGHT);
    ui.allocate_ui_with_layout(vec2(width, ROW_HEIGHT), from_the_right, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for cell in cells.into_iter().rev() {
            ui.allocate_ui_with_layout(cell_size, from_the_right, |ui| {
                ui.take_available_width();
                ui.add(egui::Label::new(cell).truncate())
            });
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.label(RichText::new(name).font(SMALL).weak())
        });
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fmt::Write;

    #[test]
    fn an_stl_file_as_stored_reads_as_it_does_with_no_weld() -> Result<()> {
        let faces = [
            ["0 0 0", "0 9 0", "9 0 0"],
            ["0 0 0", "9 0 0", "0 0 9"],
            ["0 0 0", "0 0 9", "0 9 0"],
            ["9 0 0", "0 9 0", "0 0 9"],
        ];
        for (count, strict) in [(4, false), (4, true), (3, false)] {
            let mut text = String::from("solid\n");
            for [a, b, c] in &faces[..count] {
                _ = writeln!(
                    text,
                    "facet normal 0 0 0\nouter loop\nvertex {a}\nvertex {b}\nvertex {c}\nendloop\nendfacet"
                );
            }
            let scene = std::sync::Arc::new(meshloupe_core::read_bytes(
                (text + "endsolid\n").as_bytes(),
            )?);
            let column = |weld| {
                let mut pipeline = Pipeline {
                    strict,
                    ..Pipeline::default()
                };
                pipeline.recipe.edits.push(Edit::Weld {
                    weld,
                    boundary_only: false,
                });
                pipeline
                    .run(scene.clone(), &Progress::default())
                    .map(|checked| Column::of(&checked))
            };
            let derived = column(Weld::Exact)?.unjoined(strict);
            let measured = column(Weld::None)?;
            for (name, cell) in ROWS {
                assert_eq!(cell(&derived), cell(&measured), "{name} of {count} faces");
            }
        }
        Ok(())
    }
}
