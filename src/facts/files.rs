//! What sort of file a resolved path names.

use crate::session::paths::{file_name, is_scratch};

/// No test or build depends on these.
const PROSE_EXTENSIONS: &[&str] = &["md", "mdx", "markdown", "txt", "rst", "adoc", "org", "log"];
const PROSE_NAMES: &[&str] = &[
    "license", "licence", "copying", "notice", "authors", "contributors", "readme", "changelog",
    "codeowners", ".gitignore", ".gitattributes",
];

/// What a command writes is mostly output. Only these are surely source.
const SOURCE_EXTENSIONS: &[&str] = &[
    "c", "cc", "cjs", "cpp", "cs", "css", "cts", "dart", "ex", "exs", "go", "h", "hpp", "java",
    "js", "jsx", "kt", "lua", "mjs", "mts", "php", "py", "rb", "rs", "scala", "scss", "sh", "sql",
    "svelte", "swift", "toml", "ts", "tsx", "vue", "yaml", "yml", "zig",
];

pub(super) fn is_code(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_build_input = stem == "cmakelists" || stem.starts_with("requirements");
    let is_named_as_prose = PROSE_NAMES.contains(&name.as_str())
        || (extension.is_empty() && PROSE_NAMES.iter().any(|prose| stem.starts_with(prose)));
    let is_prose = is_named_as_prose || (PROSE_EXTENSIONS.contains(&extension) && !is_build_input);
    !is_prose && !is_scratch(path)
}

pub(crate) fn is_source(path: &str) -> bool {
    let name = file_name(path);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    (SOURCE_EXTENSIONS.contains(&extension) || name == "package.json") && !is_scratch(path)
}

pub(crate) fn is_test(path: &str) -> bool {
    let name = file_name(path);
    let stem = name.split('.').next().unwrap_or(name);
    let is_test_folder =
        |part| matches!(part, "test" | "tests" | "__tests__" | "__test__" | "spec" | "e2e");
    let is_named_as_test = name.contains(".test.")
        || name.contains(".spec.")
        || stem.starts_with("test_")
        || ["_test", "_spec", "Test", "Tests", "Spec"].iter().any(|end| stem.ends_with(end))
        || stem == "tests";
    is_source(path) && (is_named_as_test || path.split('/').any(is_test_folder))
}
