//! The slicers that are looked for, and the names that they go by.

use meshloupe_core::scene::SlicerFamily::{self, Bambu, Cura, Prusa};

#[derive(Debug, PartialEq)]
pub struct KnownSlicer {
    pub name: &'static str,
    pub family: SlicerFamily,
    /// Its commands on the `PATH`.
    pub programs: &'static [&'static str],
    pub flatpak_ids: &'static [&'static str],
    /// A word in the names of the folders that its installers make.
    pub maker: &'static str,
}

/// The known slicers, in the order that they are tried when a file favours none of them.
pub const SLICERS: &[KnownSlicer] = &[
    KnownSlicer {
        name: "PrusaSlicer",
        family: Prusa,
        programs: &["prusa-slicer", "PrusaSlicer"],
        flatpak_ids: &["com.prusa3d.PrusaSlicer"],
        maker: "prusa",
    },
    KnownSlicer {
        name: "OrcaSlicer",
        family: Bambu,
        programs: &["orca-slicer", "OrcaSlicer"],
        flatpak_ids: &[
            "com.orcaslicer.OrcaSlicer",
            "io.github.orcaslicer.OrcaSlicer",
            "io.github.softfever.OrcaSlicer",
        ],
        maker: "orca",
    },
    KnownSlicer {
        name: "Bambu Studio",
        family: Bambu,
        programs: &["bambu-studio", "BambuStudio"],
        flatpak_ids: &["com.bambulab.BambuStudio"],
        maker: "bambu",
    },
    KnownSlicer {
        name: "Creality Print",
        family: Bambu,
        programs: &["CrealityPrint", "creality-print"],
        flatpak_ids: &["io.github.crealityofficial.CrealityPrint"],
        maker: "creality",
    },
    KnownSlicer {
        name: "ElegooSlicer",
        family: Bambu,
        programs: &["elegoo-slicer", "ElegooSlicer"],
        flatpak_ids: &[],
        maker: "elegoo",
    },
    KnownSlicer {
        name: "Anycubic Slicer",
        family: Bambu,
        programs: &["AnycubicSlicerNext"],
        flatpak_ids: &[],
        maker: "anycubic",
    },
    KnownSlicer {
        name: "QIDI Studio",
        family: Bambu,
        programs: &["qidi-studio", "QIDIStudio"],
        flatpak_ids: &[],
        maker: "qidi",
    },
    KnownSlicer {
        name: "SuperSlicer",
        family: Prusa,
        programs: &["superslicer"],
        flatpak_ids: &[],
        maker: "superslicer",
    },
    KnownSlicer {
        name: "UltiMaker Cura",
        family: Cura,
        programs: &["cura", "UltiMaker-Cura"],
        flatpak_ids: &["com.ultimaker.cura"],
        maker: "cura",
    },
];

/// Returns a name in lower case with only its letters and digits, since every installer spells it its own way.
pub fn plain(name: &str) -> String {
    name.to_lowercase()
        .replace(|letter: char| !letter.is_alphanumeric(), "")
}

impl KnownSlicer {
    /// Returns whether `name` is that of one of the slicer's programs, ignoring case and punctuation.
    pub fn is_called(&self, name: &str) -> bool {
        self.programs
            .iter()
            .any(|program| plain(program) == plain(name))
    }

    /// Returns whether `name` begins with that of one of the slicer's programs. A version or a system may follow.
    pub fn begins(&self, name: &str) -> bool {
        self.programs
            .iter()
            .any(|program| plain(name).starts_with(&plain(program)))
    }

    /// Returns whether this slicer wrote a project with that `Application` metadata. OrcaSlicer writes Bambu Studio's
    /// name there too, but with a version such as 2.3.0, where Bambu Studio has 02.03.00.70.
    pub fn wrote(&self, application: &str) -> bool {
        match application.strip_prefix("BambuStudio-") {
            Some(version) if !version.starts_with('0') => self.name == "OrcaSlicer",
            _ => self.begins(application),
        }
    }
}
