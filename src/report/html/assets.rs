//! The styles and scripts of a page, and the policy that allows only them.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

const SHARED_STYLE: &str = concat!(
    include_str!("styles/frame.css"),
    include_str!("styles/chart.css"),
    include_str!("styles/findings.css")
);
const SHARED_SCRIPT: &str = include_str!("page.js");

/// What one page adds to the styles and the script that all pages have.
pub(super) struct Assets {
    pub styles: &'static [&'static str],
    /// Each is a module of its own. They run in order, before the shared script.
    pub scripts: &'static [&'static str],
}

impl Assets {
    /// The elements for the page's `<head>`. Should escaping ever fail, their policy still lets
    /// nothing else run or load.
    pub(super) fn head(&self) -> String {
        let style = [SHARED_STYLE, &self.styles.concat()].concat();
        let mut allowed = Vec::new();
        let mut scripts = String::new();
        for script in self.scripts.iter().chain([&SHARED_SCRIPT]) {
            allowed.push(source(script));
            scripts += &format!("\n<script type=\"module\">{script}</script>");
        }
        let policy = format!(
            "default-src 'none'; style-src {}; script-src {}; base-uri 'none'; form-action 'none'",
            source(&style),
            allowed.join(" ")
        );
        format!(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
             <style>{style}</style>{scripts}"
        )
    }
}

/// How a policy names an inline style or script.
fn source(text: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)))
}
