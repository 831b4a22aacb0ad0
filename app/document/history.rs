//! Recent saves, kept in memory to compare with.

use crate::shared::Shared;
use meshloupe_core::Scene;
use std::time::Duration;

#[derive(Clone, PartialEq)]
pub struct Save {
    pub scene: Shared<Scene>,
    /// Counted from one, which is the file as it was opened.
    pub number: usize,
    /// The time of day when it was read.
    pub time: String,
    pub read_in: Duration,
}

#[derive(Clone, Default)]
pub struct History {
    /// Oldest first.
    pub saves: Vec<Save>,
}

impl History {
    pub const MOST_SAVES: usize = 20;
    /// The last two saves are kept whatever their size.
    pub const MOST_BYTES: usize = 512_000_000;

    pub fn add(&mut self, scene: Shared<Scene>, read_in: Duration) {
        let number = self.saves.last().map_or(1, |last| last.number + 1);
        self.saves.push(Save { scene, number, time: crate::words::time_of_day(), read_in });
        let bytes = |saves: &[Save]| saves.iter().map(|save| save.scene.memory_bytes()).sum::<usize>();
        while self.saves.len() > Self::MOST_SAVES
            || (self.saves.len() > 2 && bytes(&self.saves) > Self::MOST_BYTES)
        {
            self.saves.remove(0);
        }
    }

    /// The save that a scene came from, and the one before it.
    pub fn find(&self, scene: &std::sync::Arc<Scene>) -> (Option<&Save>, Option<&Save>) {
        let index = self.saves.iter().rposition(|save| std::sync::Arc::ptr_eq(&save.scene.0, scene));
        (index.map(|index| &self.saves[index]), index.and_then(|index| self.saves.get(index.checked_sub(1)?)))
    }
}
