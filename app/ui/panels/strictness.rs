//! The switch for `--strict`, which the Printer tab and the folder view both have.

use egui::Ui;

/// Shows the switch. With `is_forced` the command line or `meshloupe.toml` has it on, and it cannot be changed here.
pub fn strict_switch(ui: &mut Ui, strict: &mut bool, is_forced: bool) {
    let mut always = true;
    let switch = egui::Checkbox::new(if is_forced { &mut always } else { strict }, "Strict");
    ui.add_enabled(!is_forced, switch)
        .on_hover_text("Warn of mesh flaws and of all thin walls, as a print service would")
        .on_disabled_hover_text("The command line or meshloupe.toml has this on");
}
