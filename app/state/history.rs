//! Recent saves, kept in memory with their reports, to compare with.

use super::Snapshot;
use crate::support::{ByIdentity, IgnoredInKey, wording};
use meshloupe_core::check::Report;
use meshloupe_core::edit::Recipe;
use meshloupe_core::model::Model;
use meshloupe_core::scene::Scene;
use std::sync::Arc;
use std::time::Duration;

#[derive(Clone, PartialEq)]
pub struct PastSave {
    pub scene: ByIdentity<Scene>,
    /// Counted from one, which is the file as it was opened.
    pub number: usize,
    /// The time of day when it was read.
    pub time: String,
    pub read_in: Duration,
    pub kept: IgnoredInKey<Option<KeptCheck>>,
}

/// What the window found while it showed a save.
#[derive(Clone)]
pub struct KeptCheck {
    pub recipe: Recipe,
    pub report: Arc<Report>,
    /// Only the last two saves keep it: with its edge table and BVH it is several times the scene.
    pub model: Option<Arc<Model>>,
}

#[derive(Clone, Default)]
pub struct History {
    /// Oldest first.
    pub saves: Vec<PastSave>,
}

impl History {
    pub const MAX_SAVES: usize = 20;
    /// The last two saves are kept whatever their size.
    pub const MAX_BYTES: usize = 512_000_000;

    pub(super) fn add(&mut self, scene: ByIdentity<Scene>, read_in: Duration) {
        for kept in self
            .saves
            .iter_mut()
            .rev()
            .skip(1)
            .filter_map(|save| save.kept.0.as_mut())
        {
            if kept.model.take().is_some() {
                kept.report = kept.report.without_layers().into();
            }
        }
        let number = self.saves.last().map_or(1, |last| last.number + 1);
        self.saves.push(PastSave {
            scene,
            number,
            time: wording::time_of_day(),
            read_in,
            kept: IgnoredInKey(None),
        });
        self.evict(Self::MAX_BYTES);
    }

    fn evict(&mut self, most_bytes: usize) {
        let bytes = |saves: &[PastSave]| {
            saves
                .iter()
                .map(|save| save.scene.memory_bytes())
                .sum::<usize>()
        };
        while self.saves.len() > Self::MAX_SAVES
            || (self.saves.len() > 2 && bytes(&self.saves) > most_bytes)
        {
            self.saves.remove(0);
        }
    }

    /// Keeps as much of a report as the snapshot has.
    pub(super) fn keep(&mut self, snapshot: &Snapshot) {
        let save = self
            .saves
            .iter_mut()
            .rev()
            .take(2)
            .find(|save| save.scene == snapshot.source);
        if let Some((save, report)) = save.zip(snapshot.report.as_ref()) {
            let model = Some(snapshot.model.0.clone());
            save.kept.0 = Some(KeptCheck {
                recipe: snapshot.recipe.clone(),
                report: report.0.clone(),
                model,
            });
        }
    }

    pub fn save_of(&self, scene: &ByIdentity<Scene>) -> Option<&PastSave> {
        self.saves.iter().rfind(|save| save.scene == *scene)
    }

    pub fn save_before(&self, scene: &ByIdentity<Scene>) -> Option<&PastSave> {
        self.saves
            .windows(2)
            .rfind(|pair| pair[1].scene == *scene)
            .map(|pair| &pair[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use meshloupe_core::mesh::Mesh;

    #[test]
    fn old_saves_go_by_count_and_by_size_and_the_last_two_stay() -> meshloupe_core::Result<()> {
        let scene = Scene::of_mesh(Mesh::new(vec![glam::DVec3::ZERO; 1000], vec![[0, 1, 2]]))?;
        let mut history = History::default();
        for _ in 0..25 {
            history.add(ByIdentity::new(scene.clone()), Duration::ZERO);
        }
        let numbers = |history: &History| {
            history
                .saves
                .iter()
                .map(|save| save.number)
                .collect::<Vec<_>>()
        };
        assert_eq!(numbers(&history), Vec::from_iter(6..=25));
        history.evict(3 * scene.memory_bytes());
        assert_eq!(numbers(&history), [23, 24, 25]);
        history.evict(0);
        assert_eq!(numbers(&history), [24, 25]);
        Ok(())
    }
}
