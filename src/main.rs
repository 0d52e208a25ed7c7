//! The `verbatim` command.

/// glibc keeps most of what a model's run has freed, so a daemon on it only ever grows.
/// `.cargo/config.toml` has this allocator's settings.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

fn main() -> std::process::ExitCode {
    verbatim::cli::main()
}
