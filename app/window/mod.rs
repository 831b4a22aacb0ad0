pub const NO_DRIVER: &str = "no driver";
pub fn run(_: Option<std::path::PathBuf>, _: meshloupe_core::Options) -> Result<(), String> {
    Err("x".into())
}
