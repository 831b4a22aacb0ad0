//! The notes that a reader leaves for the user about a file.

use super::Scene;

/// The number of notes that are kept. One more then says that others were left out.
const MAX_NOTES: usize = 100;

/// Something that a file's reader recovered from, or left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// Whether it was recovered from or left out.
    pub kind: NoteKind,
    /// A sentence for the person who opened the file.
    pub message: String,
}

/// Why a [`Note`] was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    /// The file breaks its format's rules or needs interpreting, and its meaning was still clear.
    Recovered,
    /// The file holds something that was not used.
    Ignored,
}

impl Scene {
    /// Notes something wrong with the file that reading got past.
    pub(crate) fn recovered(&mut self, message: impl Into<String>) {
        self.note(NoteKind::Recovered, message.into());
    }

    /// Notes something in the file that was not used.
    pub(crate) fn ignored(&mut self, message: impl Into<String>) {
        self.note(NoteKind::Ignored, message.into());
    }

    /// Adds a note, unless the scene has one with the same words.
    fn note(&mut self, kind: NoteKind, message: String) {
        let message = if self.notes.len() < MAX_NOTES {
            message
        } else {
            "Further notes are left out.".into()
        };
        if self.notes.iter().all(|note| note.message != message) {
            self.notes.push(Note { kind, message });
        }
    }
}
