//! Recent saves, kept in memory with their reports, to compare with.

use super::Snapshot;
use crate::support::{ByIdentity, IgnoredInKey, wording};
use meshloupe_core::check::Report;
use meshloupe_core::edit::Recipe;
use meshloupe_core::model::Model;
use meshloupe_core::scene::Scene;
use std::sync::Arc;
use std::time::Duration;

/// This many of the newest saves are kept whatever their size, and keep their models, since they are the ones that are
/// usually compared.
const WHOLE_SAVES: usize = 2;

#[derive(Clone, PartialEq)]
pub struct PastSave {
    pub scene: ByIdentity<Scene>,
    /// The save's number. Save 1 is the file as it was opened.
    pub number: usize,
    /// The time of day when it was read.
    pub time: String,
    /// How long reading or building it took.
    pub read_in: Duration,
    /// The check of this save, once it has been shown. Equality ignores it, so filling it in starts no job again.
    pub kept: IgnoredInKey<Option<KeptCheck>>,
}

/// What the window found while it showed a save.
#[derive(Clone)]
pub struct KeptCheck {
    pub recipe: Recipe,
    pub report: Arc<Report>,
    /// The model, for the newest saves only: with its edge table and BVH it takes several times the scene's memory.
    pub model: Option<Arc<Model>>,
}

#[derive(Clone, Default)]
pub struct History {
    /// The saves, oldest first.
    pub saves: Vec<PastSave>,
}

impl History {
    pub const MAX_SAVES: usize = 20;
    /// Old saves are dropped while the scenes together take more memory than this.
    pub const MAX_BYTES: usize = 512_000_000;

    pub(super) fn add(&mut self, scene: ByIdentity<Scene>, read_in: Duration) {
        let number = self.saves.last().map_or(1, |last| last.number + 1);
        self.saves.push(PastSave {
            scene,
            number,
            time: wording::time_of_day(),
            read_in,
            kept: IgnoredInKey(None),
        });
        self.drop_old_models();
        self.evict(Self::MAX_BYTES);
    }

    /// Lets go of the model and the layers of every save but the newest `WHOLE_SAVES`.
    fn drop_old_models(&mut self) {
        for save in self.saves.iter_mut().rev().skip(WHOLE_SAVES) {
            if let Some(kept) = &mut save.kept.0
                && kept.model.is_some()
            {
                kept.model = None;
                kept.report = kept.report.without_layers().into();
            }
        }
    }

    /// Drops the oldest saves, until the others are few and small enough.
    fn evict(&mut self, max_bytes: usize) {
        while self.saves.len() > Self::MAX_SAVES
            || (self.saves.len() > WHOLE_SAVES && self.memory_bytes() > max_bytes)
        {
            self.saves.remove(0);
        }
    }

    fn memory_bytes(&self) -> usize {
        self.saves
            .iter()
            .map(|save| save.scene.memory_bytes())
            .sum()
    }

    /// Keeps the snapshot's model and as much of a report as it has, if it is of one of the newest saves.
    pub(super) fn keep(&mut self, snapshot: &Snapshot) {
        let Some(report) = &snapshot.report else {
            return;
        };
        let mut newest = self.saves.iter_mut().rev().take(WHOLE_SAVES);
        if let Some(save) = newest.find(|save| save.scene == snapshot.source) {
            save.kept.0 = Some(KeptCheck {
                recipe: snapshot.recipe.clone(),
                report: report.0.clone(),
                model: Some(snapshot.model.0.clone()),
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

    fn numbers(history: &History) -> Vec<usize> {
        history.saves.iter().map(|save| save.number).collect()
    }

    #[test]
    fn old_saves_go_by_count_and_by_size_and_the_last_two_stay() -> meshloupe_core::Result<()> {
        let scene = Scene::of_mesh(Mesh::new(vec![glam::DVec3::ZERO; 1000], vec![[0, 1, 2]]))?;
        let mut history = History::default();
        for _ in 0..25 {
            history.add(ByIdentity::new(scene.clone()), Duration::ZERO);
        }
        assert_eq!(numbers(&history), Vec::from_iter(6..=25));
        history.evict(3 * scene.memory_bytes());
        assert_eq!(numbers(&history), [23, 24, 25]);
        history.evict(0);
        assert_eq!(numbers(&history), [24, 25]);
        Ok(())
    }
}
