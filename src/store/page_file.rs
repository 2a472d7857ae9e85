//! The file that the user named for an HTML page.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

pub(crate) struct PageFile(PathBuf);

impl PageFile {
    /// Makes its folder and tries the way, so that a fault shows before a review is paid for. The
    /// file is not touched.
    pub(crate) fn prepare(path: &Path) -> Result<Self> {
        let file = Self(std::path::absolute(path).map_err(|source| unwritable(path, source))?);
        let tried = match (fs::metadata(&file.0), file.0.parent()) {
            (Err(_), Some(folder)) => {
                fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).map(drop)
            }
            // Opening a pipe would wait for its reader, and closing it would send the reader away.
            (Ok(metadata), _) if !metadata.is_file() && !metadata.is_dir() => Ok(()),
            _ => File::options().append(true).open(&file.0).map(drop),
        };
        tried.map_err(|source| unwritable(&file.0, source))?;
        Ok(file)
    }

    pub(crate) fn write(&self, html: &str) -> Result<&Path> {
        fs::write(&self.0, html).map_err(|source| unwritable(&self.0, source))?;
        Ok(&self.0)
    }
}

fn unwritable(path: &Path, source: io::Error) -> Error {
    Error::Unwritable { name: path.display().to_string(), source }
}
