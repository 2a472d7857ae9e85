//! The table of tools, in one file for each language.

mod go;
mod javascript;
mod others;
mod python;
mod rust;
mod task_runners;

use std::sync::LazyLock;

use super::tool::Tool;

/// Of two commands that fit, the earlier wins. So the task runners, which take any word, are last.
pub(super) static TOOLS: LazyLock<Vec<&'static Tool>> = LazyLock::new(|| {
    let parts = [
        javascript::TOOLS,
        python::TOOLS,
        rust::TOOLS,
        go::TOOLS,
        others::TOOLS,
        task_runners::TOOLS,
    ];
    parts.into_iter().flatten().collect()
});
