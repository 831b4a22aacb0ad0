//! Driving the UI by its accessible labels.

use egui::{Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use meshloupe::ui::{Launch, Workbench};
use meshloupe::view::ViewContents;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub struct Driver(pub Harness<'static, Workbench>);

impl Driver {
    pub fn with_settings(file: Option<&Path>, settings: Option<PathBuf>) -> Self {
        Self::built(Harness::builder(), file, settings)
    }

    pub fn built(
        builder: egui_kittest::HarnessBuilder<Workbench>,
        file: Option<&Path>,
        settings: Option<PathBuf>,
    ) -> Self {
        Self::launched(
            builder,
            Launch {
                paths: file.map(Path::to_owned).into_iter().collect(),
                ..Launch::default()
            },
            settings,
        )
    }

    pub fn launched(
        builder: egui_kittest::HarnessBuilder<Workbench>,
        launch: Launch,
        settings: Option<PathBuf>,
    ) -> Self {
        let mut workbench = Workbench::new(launch, settings);
        let mut driver = Self(
            builder
                .with_size([1280.0, 800.0])
                .with_step_dt(0.05)
                .build_eframe(|context| {
                    workbench.attach(context);
                    workbench
                }),
        );
        driver.settle();
        driver
    }

    /// With the file open and checked.
    pub fn open(file: &Path) -> Self {
        let mut driver = Self::with_settings(Some(file), None);
        driver.wait_for("checks passed");
        driver
    }

    pub fn sample(name: &str) -> Self {
        let mut driver = Self::with_settings(None, None);
        driver.click(name).wait_for("checks passed");
        driver
    }

    #[track_caller]
    pub fn wait_until(
        &mut self,
        what: &str,
        mut is_so: impl FnMut(&mut Self) -> bool,
    ) -> &mut Self {
        let start = Instant::now();
        while !is_so(self) {
            assert!(
                start.elapsed() < Duration::from_secs(30),
                "never saw {what}"
            );
            self.0.step();
            std::thread::sleep(Duration::from_millis(2));
        }
        self
    }

    /// Until no job runs and nothing asks to be drawn again, so every test also shows that the window comes to rest.
    #[track_caller]
    pub fn settle(&mut self) -> &mut Self {
        let mut quiet_frames = 0;
        self.wait_until("the window at rest", |driver| {
            let wants_frame = driver
                .0
                .output()
                .viewport_output
                .values()
                .any(|output| output.repaint_delay < Duration::MAX);
            quiet_frames = if wants_frame || driver.0.state().is_busy() {
                0
            } else {
                quiet_frames + 1
            };
            quiet_frames > 3
        })
    }

    pub fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |driver| driver.shows(text)).settle()
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) -> &mut Self {
        self.0.get_all_by_label(label).last().unwrap().click();
        self.settle()
    }

    pub fn click_at(&mut self, at: egui::Pos2) -> &mut Self {
        self.drag(at, at)
    }

    pub fn drag(&mut self, from: egui::Pos2, to: egui::Pos2) -> &mut Self {
        self.0.hover_at(from);
        self.0.drag_at(from);
        self.0.hover_at(from.lerp(to, 0.5));
        self.0.hover_at(to);
        self.0.drop_at(to);
        // Long enough that the next click is no double click.
        self.0.run_steps(14);
        self.settle()
    }

    pub fn press(&mut self, key: Key) -> &mut Self {
        self.press_with(Modifiers::NONE, key)
    }

    pub fn press_with(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.0.key_press_modifiers(modifiers, key);
        self.settle()
    }

    /// Replaces the text of the input with this label, and presses Enter.
    #[track_caller]
    pub fn enter(&mut self, label: &str, text: &str) -> &mut Self {
        self.type_into(label, text).press(Key::Enter)
    }

    #[track_caller]
    pub fn type_into(&mut self, label: &str, text: &str) -> &mut Self {
        let is_input = |node: &egui_kittest::Node| {
            matches!(
                node.accesskit_node().role(),
                Role::SpinButton | Role::TextInput
            )
        };
        self.wait_for(label)
            .0
            .get_all_by_label(label)
            .find(is_input)
            .expect(label)
            .focus();
        self.settle()
            .press_with(Modifiers::COMMAND, Key::A)
            .0
            .event(egui::Event::Text(text.into()));
        self.settle()
    }

    pub fn drop_files(&mut self, files: impl IntoIterator<Item = PathBuf>) -> &mut Self {
        for file in files {
            self.0
                .input_mut()
                .dropped_files
                .push(std::sync::Arc::new(Dropped(file)));
        }
        self.settle()
    }

    pub fn contents(&self) -> &ViewContents {
        self.0.state().contents().unwrap()
    }

    pub fn rect_of(&self, label: &str) -> egui::Rect {
        self.0.get_by_label(label).rect()
    }

    pub fn on_screen(&self, point: [f64; 3]) -> egui::Pos2 {
        meshloupe::view::to_screen(
            &self.contents().frame.camera,
            self.rect_of("Viewport"),
            point.into(),
        )
        .unwrap()
    }
}

#[derive(Debug)]
struct Dropped(std::path::PathBuf);
impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}
