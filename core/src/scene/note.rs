//! What reading had to say.

use super::Scene;

/// Something that a file's reader recovered from, or left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// Which of the two.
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
    pub(crate) fn recovered(&mut self, message: impl Into<String>) {
        self.note(NoteKind::Recovered, message.into());
    }

    pub(crate) fn ignored(&mut self, message: impl Into<String>) {
        self.note(NoteKind::Ignored, message.into());
    }

    fn note(&mut self, kind: NoteKind, message: String) {
        const MAX_NOTES: usize = 100;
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
