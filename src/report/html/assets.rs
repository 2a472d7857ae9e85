//! The styles and scripts of a page, and the policy that allows only them.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

const SHARED_STYLE: &str = concat!(
    include_str!("styles/frame.css"),
    include_str!("styles/chart.css"),
    include_str!("styles/findings.css")
);
/// Runs before the page is painted, so that a theme that was kept does not flash.
const THEME_SCRIPT: &str = include_str!("scripts/theme.js");
/// The one script that others may import from.
const PLACE_SCRIPT: &str = include_str!("scripts/place.js");
const SHARED_SCRIPTS: &[&str] =
    &[include_str!("scripts/chart.js"), include_str!("scripts/korean.js")];

/// What one page adds to the styles and the scripts that all pages have.
pub(super) struct Assets {
    pub styles: &'static [&'static str],
    /// They run once the page is parsed, and before the reader's place is restored.
    pub scripts: &'static [&'static str],
}

impl Assets {
    /// The elements for the page's `<head>`. Should escaping ever fail, their policy still lets
    /// nothing else run or load.
    pub(super) fn head(&self) -> String {
        let style = [SHARED_STYLE, &self.styles.concat()].concat();
        let module = self.module();
        let policy = format!(
            "default-src 'none'; style-src {}; script-src {} {}; base-uri 'none'; \
             form-action 'none'",
            source(&style),
            source(THEME_SCRIPT),
            source(&module)
        );
        format!(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
             <style>{style}</style>\n<script>{THEME_SCRIPT}</script>\n\
             <script type=\"module\">{module}</script>"
        )
    }

    /// Inline modules cannot import each other. So the scripts are joined into one, each in a block
    /// of its own, where it sees the exports of `place.js` without its one-line import.
    fn module(&self) -> String {
        let mut module = PLACE_SCRIPT.to_owned();
        for script in SHARED_SCRIPTS.iter().chain(self.scripts) {
            module += "{\n";
            module.extend(script.split_inclusive('\n').filter(|line| !line.starts_with("import ")));
            module += "}\n";
        }
        module + "start();\n"
    }
}

/// How a policy names an inline style or script.
fn source(text: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)))
}
