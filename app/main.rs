/// Reuses freed memory and asks for huge pages; page faults are otherwise a large share of a check.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    if mesa_would_complain() {
        // SAFETY: no other thread has started yet, so none is reading the environment.
        #[allow(unsafe_code)]
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
    env_logger::init_from_env(env_logger::Env::default().default_filter_or("off"));
    meshloupe::cli::run()
}

/// Mesa's layer that picks a GPU asks Wayland first. With no desktop session that prints an error, though drawing
/// works. The layer is then of no use, unless the user picks a GPU through it.
#[cfg(target_os = "linux")]
fn mesa_would_complain() -> bool {
    use std::env::var_os;
    let has_session =
        var_os("XDG_RUNTIME_DIR").is_some_and(|folder| std::path::Path::new(&folder).is_absolute());
    let picks_gpu = ["MESA_VK_DEVICE_SELECT", "DRI_PRIME"]
        .iter()
        .any(|name| var_os(name).is_some());
    !has_session && !picks_gpu
}
