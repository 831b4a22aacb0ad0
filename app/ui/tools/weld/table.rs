//! The table that sets the trial beside the file as stored, and with an exact weld.

use super::trial::Untouched;
use crate::support::{ByIdentity, Task};
use crate::theme;
use crate::theme::Palette;
use crate::theme::SMALL;
use crate::ui::icons;
use egui::{Align, Layout, RichText, Ui, vec2};
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::{Checked, Group, Totals, Verdict};
use meshloupe_core::edit::{Edit, Weld};
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::{Indexing, Scene};

#[derive(Clone)]
pub struct Column {
    totals: Totals,
    max_shift_mm: f64,
    /// `None` while checks that could change it are still to run.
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

    /// With the same verdict that the sidebar would give.
    pub fn with_verdict(
        checked: &Checked,
        pipeline: &Pipeline,
        progress: &Progress,
    ) -> Result<Self> {
        match Self::of(checked) {
            Self { verdict: None, .. } => Ok(Self::of(&pipeline.check(
                checked.model.clone(),
                Some(&checked.report),
                progress,
            )?)),
            settled => Ok(settled),
        }
    }

    /// The same triangles with three vertices each, as an STL file stores them. Slicers join them again.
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
        let least = if is_strict {
            Verdict::Warn
        } else {
            Verdict::Pass
        };
        Self {
            totals,
            max_shift_mm: 0.0,
            verdict: self.verdict.map(|verdict| verdict.max(least)),
        }
    }
}

/// One of the two is always the file with its default weld.
pub fn measure_fixed_columns(
    (scene, untouched, pipeline): &(ByIdentity<Scene>, ByIdentity<Untouched>, Pipeline),
    task: &Task<[Column; 2]>,
) -> Result<[Column; 2]> {
    let topology_of = |weld| {
        let recipe = pipeline.recipe.with_mesh_edits([Edit::Weld {
            weld,
            boundary_only: false,
        }]);
        Pipeline {
            recipe,
            groups: vec![Group::Topology],
            ..pipeline.clone()
        }
        .run(scene.0.clone(), task.progress)
    };
    let (stored, exact) = match scene.indexing() {
        Indexing::Topology => (Some(untouched.fullest.clone()), topology_of(Weld::Exact)?),
        Indexing::Split => (Some(topology_of(Weld::None)?), untouched.fullest.clone()),
        Indexing::MergedOnReading => (None, untouched.fullest.clone()),
    };
    let both = |column: &dyn Fn(&Checked) -> Result<Column>| {
        let exact = column(&exact)?;
        Ok([
            stored
                .as_ref()
                .map_or_else(|| Ok(exact.unjoined(pipeline.strict)), column)?,
            exact,
        ])
    };
    (task.publish)(both(&|checked| Ok(Column::of(checked)))?);
    both(&|checked| Column::with_verdict(checked, pipeline, task.progress))
}

/// A row's name, its text, and a number that is better when it is lower.
type TableRow = (&'static str, fn(&Column) -> (String, Option<usize>));

fn judged(count: usize) -> (String, Option<usize>) {
    (readable::count(count), Some(count))
}

const ROWS: [TableRow; 9] = [
    ("Vertices", |column| {
        (readable::count(column.totals.vertices), None)
    }),
    ("Boundary edges", |column| {
        judged(column.totals.boundary_edges)
    }),
    ("Holes", |column| judged(column.totals.holes)),
    ("Non-manifold", |column| {
        judged(column.totals.non_manifold_edges)
    }),
    ("Collapsed", |column| {
        judged(column.totals.collapsed_triangles)
    }),
    ("Shells", |column| {
        (readable::count(column.totals.shells), None)
    }),
    ("Volume", |column| {
        (
            column
                .totals
                .volume_mm3
                .map_or("open".into(), readable::volume),
            None,
        )
    }),
    ("Largest shift", |column| {
        (
            format!("{} mm", readable::significant(column.max_shift_mm, 2)),
            None,
        )
    }),
    ("Verdict", |column| match column.verdict {
        Some(Verdict::Pass) => ("prints".into(), Some(0)),
        Some(Verdict::Warn) => ("with care".into(), Some(1)),
        Some(Verdict::Fail) => ("fails".into(), Some(2)),
        None => ("checking…".into(), None),
    }),
];

/// Each column is marked against the one on its left.
pub fn show(ui: &mut Ui, columns: [&Column; 3], weld: Weld) {
    let (palette, width) = (Palette::of(ui), ui.available_width());

    let line = |ui: &mut Ui, name: &str, cells: [RichText; 3]| {
        ui.allocate_ui_with_layout(
            vec2(width, 16.0),
            Layout::right_to_left(Align::Center),
            |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                for cell in cells.into_iter().rev() {
                    ui.allocate_ui_with_layout(
                        vec2(width * 0.24, 16.0),
                        Layout::right_to_left(Align::Center),
                        |ui| {
                            ui.take_available_width();
                            ui.add(egui::Label::new(cell).truncate())
                        },
                    );
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.label(RichText::new(name).font(SMALL).weak())
                });
            },
        );
    };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let chosen = match weld {
            Weld::Within(mm) => format!("{} mm", readable::significant(mm, 2)),
            _ => "Chosen".into(),
        };
        line(
            ui,
            "",
            ["No weld", "Exact", &chosen].map(|title| RichText::new(title).font(theme::bold(11.5))),
        );
        for (name, measure) in ROWS {
            let cell = |index: usize| {
                let (text, score) = measure(columns[index]);
                let (_, on_the_left) = measure(columns[index.saturating_sub(1)]);
                match score.zip(on_the_left).map_or(std::cmp::Ordering::Equal, |(own, other)| own.cmp(&other))
                {
                    std::cmp::Ordering::Less => RichText::new(format!("{} {text}", icons::CHECK)).color(palette.good),
                    std::cmp::Ordering::Greater => RichText::new(format!("{} {text}", icons::WARNING)).color(palette.bad),
                    std::cmp::Ordering::Equal => RichText::new(text),
                }
            };
            line(ui, name, [0, 1, 2].map(|index| cell(index).font(SMALL)));
}
}).response.on_hover_text("The file as it is stored; with only equal positions merged, as slicers do; and at your tolerance. A mark says better or worse than the column before.");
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
            let (derived, measured) = (column(Weld::Exact)?.unjoined(strict), column(Weld::None)?);
            for (name, cell) in ROWS {
                assert_eq!(cell(&derived), cell(&measured), "{name} of {count} faces");
            }
        }
        Ok(())
    }
}
