//! The threads that read sessions.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Runs `work` on all cores but one, so that Pi stays responsive. Work outside it uses rayon's pool
/// of all cores.
pub(crate) fn beside_host<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let pool = POOL.get_or_init(|| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        ThreadPoolBuilder::new().num_threads((cores - 1).clamp(1, 8)).build().ok()
    });
    match pool {
        Some(pool) => pool.install(work),
        None => work(),
    }
}
