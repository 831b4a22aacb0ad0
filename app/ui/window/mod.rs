//! The window: opening it, and what is in it.

mod dispatch;
mod editing;
mod opening;
mod prompt;
mod session;
mod workbench;

pub use workbench::{Launch, Workbench};

use crate::gpu::NO_DRIVER;
use crate::state::SettingsStore;
use meshloupe_core::base::Result;
use std::panic::{AssertUnwindSafe, catch_unwind};

const NO_DISPLAY: &str =
    "there is no display to open it on (DISPLAY or WAYLAND_DISPLAY is unset or does not answer)";
/// How many times the window is opened, if its graphics device is lost each time.
const MAX_ATTEMPTS: usize = 3;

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

/// Runs the window until it is closed. If it cannot open, the error says what is missing.
pub fn run_window(launch: Launch) -> Result<(), String> {
    // The workbench is made first, so that the file is read while the window opens.
    let mut workbench = Workbench::new(launch, SettingsStore::usual_path()).with_system_dialog();
    for _ in 0..MAX_ATTEMPTS {
        let lent = &mut workbench;
        let create: eframe::AppCreator = Box::new(move |context| {
            lent.attach(context);
            Ok(Box::new(BorrowedApp(lent)))
        });
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            eframe::run_native("meshloupe", native_options(), create)
        }));
        if workbench.take_lost_device() {
            continue;
        }
        return match outcome {
            Ok(result) => result.map_err(explain_error),
            Err(panic) => Err(missing_library(
                panic.downcast_ref::<String>().map_or("", String::as_str),
            )),
        };
    }
    Err("the graphics device was lost again and again".into())
}

fn explain_error(error: eframe::Error) -> String {
    log::debug!("the window could not open: {error}");
    match error {
        eframe::Error::Wgpu(_) => NO_DRIVER.into(),
        eframe::Error::WinitEventLoop(error) if error.to_string().contains(".so") => {
            missing_library(&error.to_string())
        }
        eframe::Error::WinitEventLoop(_) => NO_DISPLAY.into(),
        error => error.to_string(),
    }
}

/// Names the library that a message mentions. winit reports a missing one only in its text.
fn missing_library(message: &str) -> String {
    match message
        .split([' ', ':', '(', '"'])
        .find(|word| word.contains(".so"))
    {
        Some(library) => format!("the system library {library} is missing"),
        None => "it failed unexpectedly".into(),
    }
}

/// Lends the workbench to one window. It outlives that window, so that a new one carries on where a lost one stopped.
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
