//! Finds the words of a handoff that name files, leaving out those that only look as if they did.

use std::sync::LazyLock;

use regex::Regex;

const FILE_EXTENSIONS: &str = "c cc cfg cjs cpp cs css csv go gradle h hpp html ini java js json \
    jsonl jsx kt lock lua md mjs php proto py rb rs scss sh sql svelte swift toml ts tsx txt vue \
    xml yaml yml zig";

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Mention<'a> {
    pub path: &'a str,
    /// False for the likes of `src/utils` and `and/or`, which are paths only if their first folder
    /// exists.
    pub is_certain: bool,
}

pub(crate) fn mentioned_paths(text: &str) -> Vec<Mention<'_>> {
    // A name in another script counts where a slash or a dot follows it; otherwise it is the
    // sentence going on.
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r"[a-z]+://\S+|(?:[A-Z]:[\\/])?[A-Za-z0-9_.~@/\\*{}<>$+\[\]-]+(?:\p{L}+[./][",
            r"A-Za-z0-9_./-]*)*\(?"
        ))
        .expect("a constant pattern")
    });
    let mut mentions: Vec<Mention> = Vec::new();
    for word in WORD.find_iter(text) {
        let path = word.as_str().trim_start_matches(['*', '[']).trim_end_matches(['*', ']', '.']);
        let is_cut_from_a_longer_name =
            path.starts_with(['/', '.']) && text[..word.start()].ends_with(char::is_alphabetic);
        if is_cut_from_a_longer_name
            || path.contains("://")
            || path.contains(['*', '{', '<', '$', '('])
            || path.starts_with('@')
        {
            continue;
        }
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let has_folder = name.len() < path.len();
        let is_file = name.rsplit_once('.').is_some_and(|(stem, extension)| {
            let is_product =
                !has_folder && extension == "js" && stem.starts_with(char::is_uppercase);
            !stem.is_empty()
                && !is_product
                && FILE_EXTENSIONS.split_whitespace().any(|known| known == extension)
        });
        let is_certain = is_file || ["./", "../", "~/"].iter().any(|start| path.starts_with(start));
        if (is_file || has_folder)
            && path.contains(char::is_alphabetic)
            && mentions.iter().all(|known| known.path != path)
        {
            mentions.push(Mention { path, is_certain });
        }
    }
    mentions
}

#[cfg(test)]
mod tests {
    use super::*;

    fn certain(text: &str) -> Vec<&str> {
        mentioned_paths(text)
            .into_iter()
            .filter(|mention| mention.is_certain)
            .map(|mention| mention.path)
            .collect()
    }

    #[test]
    fn finds_paths_amid_punctuation_and_chinese() {
        let text =
            "See `src/a.ts:12`, (lib/b.py) and **c.rs**. 修改了src/配置.json文件。Run ./build.";
        assert_eq!(certain(text), ["src/a.ts", "lib/b.py", "c.rs", "src/配置.json", "./build"]);
    }

    #[test]
    fn leaves_out_urls_globs_packages_products_and_calls() {
        let text = concat!(
            "Node.js, https://example.com/a.js, src/*.ts, @scope/pkg, res.json() and/or ",
            "e.g. v1.2, 3/4, /api/users"
        );
        assert_eq!(certain(text), [""; 0]);
    }
}
