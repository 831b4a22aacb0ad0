//! What the user can ask for. Panels only say so; the workbench and the session carry it out.

use crate::render::View;
use crate::viewport::Focus;
use egui::{Key, KeyboardShortcut, Modifiers};
use meshloupe_core::Options;
use std::path::PathBuf;

pub enum Action {
    Command(Command),
    Open(PathBuf),
    OpenSample(usize),
    GoTo(Focus),
    SetOptions(Options),
    /// Asks for a file's name.
    Ask(Purpose),
}

impl From<Command> for Action {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Open,
    Compare,
    Export(meshloupe_core::export::Target),
    Report,
    Screenshot,
}

/// The tabs of the panel on the right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Printer,
    Weld,
    Formats,
    Changes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Open,
    TypePath,
    Reload,
    Watch,
    CompareWith,
    Export,
    SaveReport,
    SaveScreenshot,
    Close,
    Quit,
    NextPlace,
    PreviousPlace,
    CopyCoordinates,
    Section,
    Measure,
    LayFlat,
    StandAsInFile,
    Thickness,
    Overhangs,
    Tab(Tab),
    FlipWeld,
    Isolate,
    ShowAll,
    Cancel,
    Fit,
    Look(View),
    Orthographic,
    Shading,
    Wireframe,
    Normals,
    BoundingBox,
    Grid,
    FileColors,
    Theme,
    Keys,
}

pub struct Entry {
    pub command: Command,
    pub label: &'static str,
    pub shortcut: KeyboardShortcut,
}

const fn key(command: Command, label: &'static str, key: Key) -> Entry {
    with(Modifiers::NONE, command, label, key)
}

const fn with(modifiers: Modifiers, command: Command, label: &'static str, key: Key) -> Entry {
    Entry { command, label, shortcut: KeyboardShortcut::new(modifiers, key) }
}

const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;

/// Each menu's groups of entries. The keys and the help sheet come from here too.
pub const MENUS: [(&str, &[&[Entry]]); 4] = [
    (
        "File",
        &[
            &[
                with(CTRL, Command::Open, "Open…", Key::O),
                with(CTRL, Command::TypePath, "Open a typed path…", Key::L),
            ],
            &[
                with(CTRL, Command::Reload, "Reload", Key::R),
                with(SHIFT, Command::Watch, "Watch for saves", Key::R),
                with(CTRL, Command::CompareWith, "Compare with…", Key::D),
            ],
            &[
                with(CTRL, Command::Export, "Export…", Key::E),
                with(CTRL, Command::SaveReport, "Save report…", Key::S),
                with(CTRL, Command::SaveScreenshot, "Save screenshot…", Key::P),
            ],
            &[with(CTRL, Command::Close, "Close", Key::W), with(CTRL, Command::Quit, "Quit", Key::Q)],
        ],
    ),
    (
        "Inspect",
        &[
            &[
                key(Command::NextPlace, "Next defect", Key::N),
                with(SHIFT, Command::PreviousPlace, "Previous defect", Key::N),
                with(CTRL, Command::CopyCoordinates, "Copy coordinates", Key::C),
            ],
            &[
                key(Command::Section, "Section", Key::C),
                key(Command::Measure, "Measure", Key::M),
                key(Command::Thickness, "Wall thickness map", Key::T),
                key(Command::Overhangs, "Overhang map", Key::H),
                key(Command::LayFlat, "Lay on a face", Key::L),
                with(SHIFT, Command::StandAsInFile, "Stand as in the file", Key::L),
            ],
            &[
                key(Command::Tab(Tab::Printer), "Printer", Key::P),
                key(Command::Tab(Tab::Weld), "Weld", Key::W),
                key(Command::Tab(Tab::Formats), "Formats", Key::A),
                key(Command::Tab(Tab::Changes), "Changes", Key::D),
                key(Command::FlipWeld, "Flip before and after", Key::X),
            ],
            &[
                key(Command::Isolate, "Isolate the selected object", Key::I),
                with(SHIFT, Command::ShowAll, "Show all objects", Key::I),
                key(Command::Cancel, "Deselect", Key::Escape),
            ],
        ],
    ),
    (
        "View",
        &[
            &[
                key(Command::Fit, "Fit", Key::F),
                key(Command::Look(View::Iso), "From a corner", Key::Num0),
                key(Command::Look(View::Front), "Front", Key::Num1),
                key(Command::Look(View::Back), "Back", Key::Num2),
                key(Command::Look(View::Left), "Left", Key::Num3),
                key(Command::Look(View::Right), "Right", Key::Num4),
                key(Command::Look(View::Top), "Top", Key::Num5),
                key(Command::Look(View::Bottom), "Bottom", Key::Num6),
                key(Command::Orthographic, "Orthographic", Key::O),
            ],
            &[
                key(Command::Shading, "Next shading", Key::S),
                key(Command::Wireframe, "Edges", Key::E),
                key(Command::Normals, "Normals", Key::V),
                key(Command::BoundingBox, "Box and sizes", Key::B),
                key(Command::Grid, "Grid", Key::G),
                key(Command::FileColors, "File's colours", Key::K),
                with(SHIFT, Command::Theme, "Light theme", Key::T),
            ],
        ],
    ),
    ("Help", &[&[key(Command::Keys, "Keys and mouse", Key::Questionmark)]]),
];

fn entries() -> impl Iterator<Item = &'static Entry> {
    MENUS.iter().flat_map(|menu| menu.1.iter().copied().flatten())
}

impl Entry {
    pub fn key_text(&self, ctx: &egui::Context) -> String {
        if self.shortcut.logical_key == Key::Questionmark {
            "?".into()
        } else {
            ctx.format_shortcut(&self.shortcut)
        }
    }
}

impl Command {
    pub fn entry(self) -> &'static Entry {
        entries().find(|entry| entry.command == self).unwrap_or(&MENUS[3].1[0][0])
    }

    /// `Fit (F)`.
    pub fn tooltip(self, ctx: &egui::Context) -> String {
        format!("{} ({})", self.entry().label.trim_end_matches('…'), self.entry().key_text(ctx))
    }

    pub fn needs_model(self) -> bool {
        !matches!(
            self,
            Self::Open
                | Self::TypePath
                | Self::Reload
                | Self::Watch
                | Self::Close
                | Self::Quit
                | Self::Theme
                | Self::Keys
                | Self::Cancel
        )
    }

    /// The commands whose keys were pressed in this frame, unless the user is typing.
    pub fn pressed(ctx: &egui::Context) -> Vec<Self> {
        let is_typing = ctx.text_edit_focused();
        let command = |event: &egui::Event| match *event {
            egui::Event::Copy if !is_typing => Some(Self::CopyCoordinates),
            egui::Event::Key { key, pressed: true, modifiers, .. } if !is_typing || modifiers.command => {
                // Some layouts need Shift to type a digit or a question mark.
                let is_letter = key.name().len() == 1 && key.name().starts_with(char::is_alphabetic);
                let held = Modifiers { shift: modifiers.shift && is_letter, ..modifiers };
                entries()
                    .find(|entry| {
                        entry.shortcut.logical_key == key && held.matches_exact(entry.shortcut.modifiers)
                    })
                    .map(|entry| entry.command)
            }
            _ => None,
        };
        ctx.input(|input| input.events.iter().filter_map(command).collect())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_key_is_used_twice() {
        let keys: std::collections::HashSet<_> = super::entries().map(|entry| entry.shortcut).collect();
        assert_eq!(keys.len(), super::entries().count());
    }
}
