/// Reuses freed memory and asks for huge pages; page faults are otherwise a large share of a check.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    meshloupe::cli::run()
}
