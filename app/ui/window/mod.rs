//! The window: opening it, and what is in it.

mod dispatch;
mod opening;
mod prompt;
mod session;
mod toolbox;
mod viewport;
mod workbench;

pub use workbench::{Launch, Workbench};

use crate::gpu::NO_DRIVER;
use crate::state::SettingsStore;
use meshloupe_core::base::Result;

use std::panic::{AssertUnwindSafe, catch_unwind};

const NO_DISPLAY: &str =
    "there is no display to open it on (DISPLAY or WAYLAND_DISPLAY is unset or does not answer)";
/// How often a window whose graphics device was lost is opened again.
const ATTEMPTS: usize = 3;

fn native_options() -> eframe::NativeOptions {
    let mut viewport = egui::ViewportBuilder::default()
        .with_title("Meshloupe")
        .with_app_id("meshloupe")
        .with_inner_size([1280.0, 800.0])
        .with_min_inner_size([720.0, 480.0]);
    if let Ok(icon) =
        eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/meshloupe.png"))
    {
        viewport = viewport.with_icon(icon);
    }
    let mut options = eframe::NativeOptions {
        viewport,
        dithering: false,
        ..Default::default()
    };
    if let egui_wgpu::WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup {
        setup.device_descriptor = std::sync::Arc::new(crate::gpu::device_descriptor);
    }
    options
}

/// Runs until the window is closed. The error says what is missing.
pub fn run_window(launch: Launch) -> Result<(), String> {
    // Made first, so that the file is read while the window opens.
    let mut workbench = Workbench::new(launch, SettingsStore::usual_path()).with_system_dialog();
    for _ in 0..ATTEMPTS {
        let lent = &mut workbench;
        let create: eframe::AppCreator = Box::new(move |context| {
            lent.attach(context);
            Ok(Box::new(BorrowedApp(lent)))
        });
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            eframe::run_native("meshloupe", native_options(), create)
        }));
        match outcome {
            _ if workbench.take_lost_device() => continue,
            Ok(Ok(())) => return Ok(()),
            Ok(Err(eframe::Error::Wgpu(_))) => return Err(NO_DRIVER.into()),
            Ok(Err(eframe::Error::WinitEventLoop(error))) if error.to_string().contains(".so") => {
                return Err(missing_library(&error.to_string()));
            }
            Ok(Err(eframe::Error::WinitEventLoop(_))) => return Err(NO_DISPLAY.into()),
            Ok(Err(error)) => return Err(error.to_string()),
            Err(panic) => {
                return Err(panic
                    .downcast_ref::<String>()
                    .map_or("it failed unexpectedly".into(), |message| {
                        missing_library(message)
                    }));
            }
        }
    }
    Err("the graphics device was lost again and again".into())
}

fn missing_library(message: &str) -> String {
    match message
        .split([' ', ':', '(', '"'])
        .find(|word| word.contains(".so"))
    {
        Some(library) => format!("the system library {library} is missing"),
        None => "it failed unexpectedly".into(),
    }
}

/// The workbench outlives its window, so that a new one carries on where a lost one stopped.
struct BorrowedApp<'a>(&'a mut Workbench);

impl eframe::App for BorrowedApp<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        self.0.ui(ui, frame);
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        self.0.clear_color(visuals)
    }

    fn on_exit(&mut self) {
        self.0.on_exit();
    }
}
