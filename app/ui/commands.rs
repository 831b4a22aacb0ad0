//! The commands of the menus, with their names and keys.

use crate::gpu::ViewAngle;
use egui::{Key, KeyboardShortcut, Modifiers};

/// The tabs of the panel on the right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Printer,
    Orient,
    Cut,
    Repair,
    Weld,
    Export,
    Changes,
}

/// Something that the user can ask for from a menu, with a key or in the palette.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Open,
    OpenFolder,
    TypePath,
    NextFile,
    PreviousFile,
    ShowFolder,
    Reload,
    Watch,
    CompareWith,
    Export,
    OpenInSlicer,
    SaveReport,
    SaveScreenshot,
    Close,
    Quit,
    Undo,
    Redo,
    NextPlace,
    PreviousPlace,
    CopyCoordinates,
    /// Shows or hides the findings' marks and pins.
    Marks,
    /// Shows the plain part, in place of the layers or a surface map.
    Part,
    Layers,
    LayerUp,
    LayerDown,
    Section,
    Measure,
    CopyMeasurements,
    ClearMeasurements,
    LayFlat,
    StandAsInFile,
    Thickness,
    Overhangs,
    Tab(Tab),
    Repair,
    MakeSolid,
    /// Switches between the pictures before and after a weld or a repair.
    Flip,
    /// Leaves the selected part out.
    LeaveOut,
    FitPrinter,
    CopyCommandLine,
    Isolate,
    ShowAll,
    /// Closes or deselects whatever is topmost.
    Cancel,
    Fit,
    Look(ViewAngle),
    Orthographic,
    Shading,
    Wireframe,
    Normals,
    BoundingBox,
    Grid,
    BodyColors,
    FileColors,
    Theme,
    /// Opens or closes the command palette.
    Palette,
    /// Opens or closes the sheet of keys.
    Keys,
}

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;

/// The commands for how the part is drawn. The toolbar has these too.
pub const DISPLAY: &[Command] = &[
    Command::Shading,
    Command::Wireframe,
    Command::Normals,
    Command::BoundingBox,
    Command::Grid,
    Command::BodyColors,
    Command::FileColors,
    Command::Theme,
];

/// Each menu's groups of commands. The keys and the help sheet come from here too.
pub const MENUS: [(&str, &[&[Command]]); 6] = [
    (
        "File",
        &[
            &[Command::Open, Command::OpenFolder, Command::TypePath],
            &[
                Command::NextFile,
                Command::PreviousFile,
                Command::ShowFolder,
            ],
            &[Command::Reload, Command::Watch, Command::CompareWith],
            &[
                Command::Export,
                Command::OpenInSlicer,
                Command::SaveReport,
                Command::SaveScreenshot,
            ],
            &[Command::Close, Command::Quit],
        ],
    ),
    (
        "Edit",
        &[
            &[Command::Undo, Command::Redo],
            &[
                Command::Repair,
                Command::MakeSolid,
                Command::FitPrinter,
                Command::LayFlat,
                Command::StandAsInFile,
                Command::LeaveOut,
            ],
            &[Command::CopyCommandLine],
        ],
    ),
    (
        "Inspect",
        &[
            &[
                Command::NextPlace,
                Command::PreviousPlace,
                Command::CopyCoordinates,
                Command::Marks,
            ],
            &[
                Command::Part,
                Command::Layers,
                Command::Thickness,
                Command::Overhangs,
                Command::LayerUp,
                Command::LayerDown,
            ],
            &[
                Command::Section,
                Command::Measure,
                Command::CopyMeasurements,
                Command::ClearMeasurements,
            ],
            &[Command::Isolate, Command::ShowAll, Command::Cancel],
        ],
    ),
    (
        "Tools",
        &[&[
            Command::Tab(Tab::Printer),
            Command::Tab(Tab::Orient),
            Command::Tab(Tab::Cut),
            Command::Tab(Tab::Repair),
            Command::Tab(Tab::Weld),
            Command::Tab(Tab::Export),
            Command::Tab(Tab::Changes),
            Command::Flip,
        ]],
    ),
    (
        "View",
        &[
            &[
                Command::Fit,
                Command::Look(ViewAngle::Iso),
                Command::Look(ViewAngle::Front),
                Command::Look(ViewAngle::Back),
                Command::Look(ViewAngle::Left),
                Command::Look(ViewAngle::Right),
                Command::Look(ViewAngle::Top),
                Command::Look(ViewAngle::Bottom),
                Command::Look(ViewAngle::Above),
                Command::Look(ViewAngle::Below),
                Command::Orthographic,
            ],
            DISPLAY,
        ],
    ),
    ("Help", &[&[Command::Palette, Command::Keys]]),
];

/// Returns every command, in the order of the menus.
pub fn listed() -> impl DoubleEndedIterator<Item = Command> {
    MENUS
        .iter()
        .flat_map(|(_, groups)| groups.iter().copied().flatten())
        .copied()
}

impl Command {
    fn label_and_key(self) -> (&'static str, Modifiers, Key) {
        match self {
            Self::Open => ("Open…", CTRL, Key::O),
            Self::OpenFolder => ("Open a folder…", CTRL | SHIFT, Key::O),
            Self::NextFile => ("Next file", PLAIN, Key::ArrowRight),
            Self::PreviousFile => ("Previous file", PLAIN, Key::ArrowLeft),
            Self::ShowFolder => ("Back to the folder", PLAIN, Key::Backspace),
            Self::TypePath => ("Open a typed path…", CTRL, Key::L),
            Self::Reload => ("Reload", CTRL, Key::R),
            Self::Watch => ("Watch for saves", SHIFT, Key::R),
            Self::CompareWith => ("Compare with…", CTRL, Key::D),
            Self::Export => ("Export what is shown…", CTRL, Key::E),
            Self::OpenInSlicer => ("Open in slicer", CTRL | SHIFT, Key::E),
            Self::SaveReport => ("Save report…", CTRL, Key::S),
            Self::SaveScreenshot => ("Save screenshot…", CTRL, Key::P),
            Self::Close => ("Close", CTRL, Key::W),
            Self::Quit => ("Quit", CTRL, Key::Q),
            Self::Undo => ("Undo", CTRL, Key::Z),
            Self::Redo => ("Redo", CTRL | SHIFT, Key::Z),
            Self::NextPlace => ("Next place", PLAIN, Key::N),
            Self::PreviousPlace => ("Previous place", SHIFT, Key::N),
            Self::CopyCoordinates => ("Copy coordinates", CTRL, Key::C),
            Self::Marks => ("Marks and pins", PLAIN, Key::J),
            Self::Part => ("Part", PLAIN, Key::Q),
            Self::CopyMeasurements => ("Copy measurements", CTRL | SHIFT, Key::M),
            Self::ClearMeasurements => ("Clear measurements", SHIFT, Key::M),
            Self::BodyColors => ("Colour by body", SHIFT, Key::K),
            Self::Palette => ("Find a command…", CTRL, Key::K),
            Self::Layers => ("Layers", PLAIN, Key::Y),
            Self::LayerUp => ("Layer up", PLAIN, Key::ArrowUp),
            Self::LayerDown => ("Layer down", PLAIN, Key::ArrowDown),
            Self::Section => ("Section", PLAIN, Key::C),
            Self::Measure => ("Measure", PLAIN, Key::M),
            Self::Thickness => ("Walls", PLAIN, Key::T),
            Self::Overhangs => ("Overhangs", PLAIN, Key::H),
            Self::LayFlat => ("Lay flat", PLAIN, Key::L),
            Self::StandAsInFile => ("Stand as in the file", SHIFT, Key::L),
            Self::Tab(Tab::Printer) => ("Printer", PLAIN, Key::P),
            Self::Tab(Tab::Orient) => ("Orient", PLAIN, Key::U),
            Self::Tab(Tab::Cut) => ("Cut base", SHIFT, Key::C),
            Self::LeaveOut => ("Leave the selected part out", PLAIN, Key::Delete),
            Self::FitPrinter => ("Scale it to fit the printer", SHIFT, Key::F),
            Self::CopyCommandLine => ("Copy the edits as a command", CTRL | SHIFT, Key::L),
            Self::Repair => ("Repair it", PLAIN, Key::R),
            Self::MakeSolid => ("Make it solid", SHIFT, Key::S),
            Self::Tab(Tab::Repair) => ("Repair", CTRL | SHIFT, Key::R),
            Self::Tab(Tab::Weld) => ("Weld", PLAIN, Key::W),
            Self::Tab(Tab::Export) => ("Export", PLAIN, Key::A),
            Self::Tab(Tab::Changes) => ("Changes", PLAIN, Key::D),
            Self::Flip => ("Flip before and after", PLAIN, Key::X),
            Self::Isolate => ("Isolate the selected part", PLAIN, Key::I),
            Self::ShowAll => ("Show all parts", SHIFT, Key::I),
            Self::Cancel => ("Deselect", PLAIN, Key::Escape),
            Self::Fit => ("Show the whole part", PLAIN, Key::F),
            Self::Look(ViewAngle::Iso) => ("From a corner", PLAIN, Key::Num0),
            Self::Look(ViewAngle::Front) => ("Front", PLAIN, Key::Num1),
            Self::Look(ViewAngle::Back) => ("Back", PLAIN, Key::Num2),
            Self::Look(ViewAngle::Left) => ("Left", PLAIN, Key::Num3),
            Self::Look(ViewAngle::Right) => ("Right", PLAIN, Key::Num4),
            Self::Look(ViewAngle::Top) => ("Top", PLAIN, Key::Num5),
            Self::Look(ViewAngle::Bottom) => ("Bottom", PLAIN, Key::Num6),
            Self::Look(ViewAngle::Above) => ("From above", PLAIN, Key::Num7),
            Self::Look(ViewAngle::Below) => ("From below", PLAIN, Key::Num8),
            Self::Orthographic => ("Orthographic", PLAIN, Key::O),
            Self::Shading => ("Next shading", PLAIN, Key::S),
            Self::Wireframe => ("Wireframe", PLAIN, Key::E),
            Self::Normals => ("Normals", PLAIN, Key::V),
            Self::BoundingBox => ("Box and sizes", PLAIN, Key::B),
            Self::Grid => ("Grid", PLAIN, Key::G),
            Self::FileColors => ("File's colours", PLAIN, Key::K),
            Self::Theme => ("Light theme", SHIFT, Key::T),
            Self::Keys => ("Keys and mouse", PLAIN, Key::Questionmark),
        }
    }

    pub fn label(self) -> &'static str {
        self.label_and_key().0
    }

    fn shortcut(self) -> KeyboardShortcut {
        let (_, modifiers, key) = self.label_and_key();
        KeyboardShortcut::new(modifiers, key)
    }

    pub fn key_text(self, ctx: &egui::Context) -> String {
        if self.shortcut().logical_key == Key::Questionmark {
            "?".into()
        } else {
            ctx.format_shortcut(&self.shortcut())
        }
    }

    /// Returns the name and the key, as in `Grid (G)`, with the purpose on a second line.
    pub fn tooltip(self, ctx: &egui::Context) -> String {
        let name = format!(
            "{} ({})",
            self.label().trim_end_matches('…'),
            self.key_text(ctx)
        );
        format!("{name}\n{}", self.purpose()).trim_end().to_owned()
    }

    /// Returns what the command is for, where its name does not say. The palette searches this too.
    pub fn purpose(self) -> &'static str {
        match self {
            Self::Part => "The part with its findings",
            Self::Layers => "What the printer will lay down, slice by slice",
            Self::Thickness => "A map of wall thickness",
            Self::Overhangs => "A map of what leans or hangs and may need supports",
            Self::Section => "Cut it open to see inside",
            Self::Measure => "Diameters, distances, angles and gaps",
            Self::LayFlat => "Rotate it onto a face that you click",
            Self::Marks => "Hide or show every finding in the picture",
            Self::Fit => "Zoom to fit",
            Self::Shading => "Flat facets, or smooth",
            Self::Wireframe => "The edges of every triangle",
            Self::BodyColors => "Tints, or a project's own filaments",
            Self::Tab(Tab::Printer) => "The nozzle, bed and limits that it is judged by",
            Self::Tab(Tab::Orient) => "Turn it by its rings, or take the best way up",
            Self::Tab(Tab::Cut) => "Cut the bottom flat, so that it stands",
            Self::LeaveOut => "Out of the picture, the checks and the export",
            Self::MakeSolid => {
                "Repair it, and give sheets a wall, so that any mesh ends as a solid"
            }
            Self::Repair => "Fix holes, cracks and flipped faces",
            Self::Tab(Tab::Repair) => "What a repair does, step by step, with before and after",
            Self::Tab(Tab::Weld) => "Merge near vertices, and compare before and after",
            Self::Tab(Tab::Export) => "Save or convert it, and see each format's loss",
            Self::Tab(Tab::Changes) => "The difference that each save made",
            _ => "",
        }
    }

    pub fn needs_model(self) -> bool {
        !matches!(
            self,
            Self::Open
                | Self::OpenFolder
                | Self::TypePath
                | Self::Reload
                | Self::Watch
                | Self::Close
                | Self::Quit
                | Self::Theme
                | Self::Keys
                | Self::Palette
                | Self::Cancel
        )
    }

    /// Returns the commands whose keys were pressed in this frame.
    pub fn pressed(ctx: &egui::Context) -> Vec<Self> {
        let is_typing = ctx.text_edit_focused() || egui::Popup::is_any_open(ctx);
        ctx.input(|input| {
            let events = input.events.iter();
            events
                .filter_map(|event| Self::of_event(event, is_typing))
                .collect()
        })
    }

    /// Returns the command for an event. While the user types, only keys with Ctrl count.
    fn of_event(event: &egui::Event, is_typing: bool) -> Option<Self> {
        match *event {
            egui::Event::Copy if !is_typing => Some(Self::CopyCoordinates),
            egui::Event::Key {
                key,
                pressed: true,
                modifiers,
                ..
            } if !is_typing || modifiers.command => {
                let command = Self::of_key(key, modifiers)?;
                // A text field has an undo of its own.
                let is_for_the_field = is_typing && matches!(command, Self::Undo | Self::Redo);
                (!is_for_the_field).then_some(command)
            }
            _ => None,
        }
    }

    fn of_key(key: Key, modifiers: Modifiers) -> Option<Self> {
        // Shift counts only with a letter, since some layouts need it for a digit or a question
        // mark.
        let is_letter = key.name().len() == 1 && key.name().starts_with(char::is_alphabetic);
        let held = Modifiers {
            shift: modifiers.shift && is_letter,
            ..modifiers
        };
        listed().find(|command| {
            let shortcut = command.shortcut();
            shortcut.logical_key == key && held.matches_exact(shortcut.modifiers)
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_key_is_used_twice() {
        let keys: std::collections::HashSet<_> =
            super::listed().map(super::Command::shortcut).collect();
        assert_eq!(keys.len(), super::listed().count());
    }
}
