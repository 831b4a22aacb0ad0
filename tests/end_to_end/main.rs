//! The product as people use it: the command line, the UI, the renderer, and a real window.
#![allow(clippy::unwrap_used)]

#[cfg(target_os = "linux")]
mod build_limits;
mod cli;
#[cfg(target_os = "linux")]
mod cli_on_linux;
mod designing;
#[cfg(target_os = "linux")]
mod difftool;
mod documents;
mod driver;
mod editing;
mod folder_view;
mod gate;
mod golden_images;
mod layer_view;
mod layering;
mod measuring;
mod packages;
mod picture;
mod poses;
#[cfg(target_os = "linux")]
mod real_window;
#[cfg(target_os = "linux")]
mod recipes;
mod review;
#[cfg(target_os = "linux")]
#[path = "../support/screen.rs"]
mod screen;
#[cfg(target_os = "linux")]
mod scripts;
mod settings;
#[path = "../../core/tests/support/shapes.rs"]
mod shapes;
mod supports;
mod tools;
mod ui;
#[cfg(target_os = "linux")]
mod untrusted_folder;
mod viewport;
#[cfg(target_os = "linux")]
mod wayland;

const BINARY: &str = env!("CARGO_BIN_EXE_meshloupe");

/// A scratch folder.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    /// A shell script that stands in for a program.
    #[cfg(unix)]
    fn program(&self, name: &str, script: &str) -> std::path::PathBuf {
        let path = self.write(name, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
        path
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> std::path::PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }
}
