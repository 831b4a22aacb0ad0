//! Each folder imports only from those declared before it, and never through its crate's root.

use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect(),
        Err(_) => Some(path.with_extension("rs"))
            .into_iter()
            .filter(|file| file.is_file())
            .collect(),
    }
}

/// What the modules that `root` declares import out of turn. Paths to them start with `prefix`.
fn imports_out_of_turn(root: &str, prefix: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(root);
    let declarations = std::fs::read_to_string(&root).unwrap();
    let declared = declarations.lines().filter_map(|line| {
        line.trim_start_matches("pub ")
            .strip_prefix("mod ")?
            .strip_suffix(';')
    });
    let order: Vec<&str> = declared.filter(|&name| name != "tests").collect();
    assert!(order.len() > 5);
    let mut faults = Vec::new();
    for (rank, module) in order.iter().enumerate() {
        for file in sources(&root.with_file_name(module)) {
            let text = std::fs::read_to_string(&file).unwrap();
            for line in text
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"))
            {
                let is_allowed = |rest: &str| {
                    let paths: Vec<_> = rest
                        .strip_prefix('{')
                        .map_or(vec![rest], |several| several.split(", ").collect());
                    paths.iter().all(|path| {
                        order[..=rank]
                            .iter()
                            .any(|earlier| path.starts_with(earlier))
                    })
                };
                if line.contains("super::super") || !line.split(prefix).skip(1).all(is_allowed) {
                    faults.push(format!("{}: {line}", file.display()));
                }
            }
        }
    }
    faults
}

#[test]
fn imports_run_one_way() {
    assert_eq!(imports_out_of_turn("core/src/lib.rs", "crate::"), [""; 0]);
    assert_eq!(imports_out_of_turn("app/lib.rs", "crate::"), [""; 0]);
    assert_eq!(imports_out_of_turn("app/ui/mod.rs", "crate::ui::"), [""; 0]);
}

#[test]
fn only_the_view_and_the_window_know_egui() {
    for folder in ["support", "gpu", "state", "cli"] {
        for file in sources(
            &Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("app")
                .join(folder),
        ) {
            assert!(
                !std::fs::read_to_string(&file).unwrap().contains("egui::"),
                "{}",
                file.display()
            );
        }
    }
}
