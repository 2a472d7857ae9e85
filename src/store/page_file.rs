//! The file that the user named for an HTML page. It is written whole or not at all, for the user
//! alone, and never over a session.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

const START_BYTES: u64 = 256 << 10;
/// How gzip, zstd, xz and bzip2 files start.
const PACKED_MARKS: [&[u8]; 4] = [b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh"];
/// Pi's HTML export holds the whole session, in this element.
const EXPORT_MARK: &str = "<script id=\"session-data\"";

pub(crate) struct PageFile(PathBuf);

impl PageFile {
    /// Makes its folder and tries the way, so that a fault shows before a review is paid for. The
    /// file is not touched.
    pub(crate) fn prepare(path: &Path) -> Result<Self> {
        let file = Self(std::path::absolute(path).map_err(|source| Error::writing(path, source))?);
        // Opening a pipe would wait for its reader, and closing it would send the reader away.
        if !file.is_stream() {
            file.draft().map_err(|source| Error::writing(&file.0, source))?;
        }
        Ok(file)
    }

    pub(crate) fn write(&self, html: &str) -> Result<&Path> {
        let written = if self.is_stream() { fs::write(&self.0, html) } else { self.replace(html) };
        written.map_err(|source| Error::writing(&self.0, source))?;
        Ok(&self.0)
    }

    /// A pipe or a device, such as `/dev/stdout`. It must not be replaced by a file.
    fn is_stream(&self) -> bool {
        fs::metadata(&self.0).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
    }

    fn replace(&self, html: &str) -> io::Result<()> {
        let (mut draft, target) = self.draft()?;
        draft.as_file_mut().write_all(html.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(target).map(drop).map_err(|failure| failure.error)
    }

    /// A new file that only the user can read, and the file beside it that it is to replace. Where
    /// the path is a link, the link stays.
    fn draft(&self) -> io::Result<(NamedTempFile, PathBuf)> {
        if may_be_session(&self.0) {
            return Err(io::Error::other("it looks like a session"));
        }
        let target = self.0.canonicalize().unwrap_or_else(|_| self.0.clone());
        if target.exists() {
            // A rename would also replace a file that is read-only, or that we could not look into.
            File::options().read(true).append(true).open(&target)?;
        }
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let draft = tempfile::Builder::new().prefix(".pi-debrief-").tempfile_in(folder)?;
        Ok((draft, target))
    }
}

/// By its name or by what it holds. The readers are not asked, since a session that they refuse,
/// being damaged or too new, must be kept too.
pub(crate) fn may_be_session(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_named_so = name.split('.').skip(1).any(|extension| extension == "jsonl")
        && !name.ends_with(".html")
        && !name.ends_with(".htm");
    is_named_so || start_of(path).is_some_and(|start| may_start_session(&start))
}

fn start_of(path: &Path) -> Option<Vec<u8>> {
    let (file, _) = super::open_regular(path).ok()?;
    let mut start = Vec::new();
    file.take(START_BYTES).read_to_end(&mut start).ok()?;
    Some(start)
}

fn may_start_session(start: &[u8]) -> bool {
    if PACKED_MARKS.iter().any(|mark| start.starts_with(mark)) {
        return true;
    }
    // This drops a byte order mark, and the zeros of UTF-16.
    let is_plain = |byte: &&u8| byte.is_ascii() && **byte != 0;
    let text: String = start.iter().filter(is_plain).map(|&byte| char::from(byte)).collect();
    let text = text.trim_start();
    let is_html = text.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype"));
    if is_html {
        return text.contains(EXPORT_MARK);
    }
    text.starts_with(['{', '[']) || text.lines().any(|line| line.trim_start().starts_with("{\""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Log;

    #[test]
    fn a_session_in_any_form_and_under_any_name_is_kept() {
        let text = Log::new().user("Go").text();
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let forms: [Vec<u8>; 8] = [
            text.clone().into(),
            utf16,
            text[9..].into(),
            format!("<<<<<<< ours\n{text}").into(),
            b"[\n  {\n    \"type\": \"session\"".into(),
            b"\x1f\x8b\x08".into(),
            b"\x28\xb5\x2f\xfd".into(),
            format!("<!DOCTYPE html>{EXPORT_MARK} type=\"application/json\">").into(),
        ];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("page.html");
        // It was not there yet when the command started.
        let prepared = PageFile::prepare(&path).unwrap();
        for form in forms {
            fs::write(&path, &form).unwrap();
            assert!(PageFile::prepare(&path).is_err() && prepared.write("page").is_err());
            assert_eq!(fs::read(&path).unwrap(), form);
        }
    }

    #[test]
    fn the_name_of_a_session_is_refused_even_where_no_file_has_it() {
        for name in ["a.jsonl", "a.JSONL", "a.jsonl.gz", "a.jsonl.zst", "a.jsonl.bak"] {
            assert!(may_be_session(Path::new(name)), "{name}");
        }
        for name in ["a.jsonl.html", "jsonl", "a.jsonl/page"] {
            assert!(!may_be_session(Path::new(name)), "{name}");
        }
    }

    #[test]
    fn a_page_that_quotes_json_lines_is_replaced() {
        assert!(!may_start_session(b"<!doctype html><pre>\n{\"type\":\"session\"}"));
    }

    #[cfg(unix)]
    #[test]
    fn an_older_page_is_replaced_in_one_step_through_its_link_and_for_the_user_alone() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = tempfile::tempdir().unwrap();
        let [page, link] = ["page.html", "link.html"].map(|name| folder.path().join(name));
        fs::write(&page, "old").unwrap();
        fs::set_permissions(&page, fs::Permissions::from_mode(0o644)).unwrap();
        symlink(&page, &link).unwrap();
        let reader = File::open(&page).unwrap();
        PageFile::prepare(&link).unwrap().write("new").unwrap();

        assert_eq!(io::read_to_string(reader).unwrap(), "old");
        assert_eq!(fs::read_to_string(&page).unwrap(), "new");
        assert_eq!(fs::metadata(&page).unwrap().permissions().mode() & 0o777, 0o600);
        assert!(link.is_symlink());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
