//! What a check examines, and in which language.

use crate::session::paths::file_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CheckClass {
    Tests,
    Build,
    Types,
    Lint,
    Format,
    /// A script such as `check`, `ci` or a bare `make`, which may do anything.
    General,
}

/// Passing tests in one language say nothing of code in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    /// With TypeScript.
    JavaScript,
    Python,
    Rust,
    Go,
    /// With Kotlin and Scala.
    Java,
    /// With C++.
    C,
    DotNet,
    Ruby,
    Php,
    Elixir,
    Swift,
    Dart,
}

impl CheckClass {
    /// Whether it is about style alone, so that a pass does not show that the code works.
    pub(crate) fn is_style(self) -> bool {
        matches!(self, Self::Lint | Self::Format)
    }
}

impl Language {
    /// `None` for a file that any check may depend on, such as a script or a setting.
    pub(crate) fn of_file(path: &str) -> Option<Self> {
        Some(match file_name(path).rsplit_once('.')?.1 {
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" => {
                Self::JavaScript
            }
            "py" | "pyi" => Self::Python,
            "rs" => Self::Rust,
            "go" => Self::Go,
            "java" | "kt" | "scala" => Self::Java,
            "c" | "cc" | "cpp" | "cxx" | "h" | "hpp" => Self::C,
            "cs" | "fs" => Self::DotNet,
            "rb" => Self::Ruby,
            "php" => Self::Php,
            "ex" | "exs" => Self::Elixir,
            "swift" => Self::Swift,
            "dart" => Self::Dart,
            _ => return None,
        })
    }

    pub(crate) fn usual_test_command(self) -> &'static str {
        match self {
            Self::JavaScript => "npm test",
            Self::Python => "pytest",
            Self::Rust => "cargo test",
            Self::Go => "go test ./...",
            Self::Java => "mvn test",
            Self::C => "ctest",
            Self::DotNet => "dotnet test",
            Self::Ruby => "rake test",
            Self::Php => "phpunit",
            Self::Elixir => "mix test",
            Self::Swift => "swift test",
            Self::Dart => "dart test",
        }
    }

    /// Whether its tests can pass only if the code builds.
    pub(crate) fn is_compiled(self) -> bool {
        !matches!(self, Self::JavaScript | Self::Python | Self::Ruby | Self::Php)
    }
}
