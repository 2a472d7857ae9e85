//! A session on disk, opened for reading only.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytes;

use crate::error::{Error, Result};
use crate::readers::check_size;
use crate::session::Source;

pub(crate) struct SessionFile {
    file: File,
    size: u64,
}

impl SessionFile {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let (file, size) = super::open_regular(path)?;
        check_size(&path.display().to_string(), size)?;
        Self { file, size }.into_utf8().map_err(|error| Error::reading(path.display(), error))
    }

    /// PowerShell's `>` saves UTF-16. Lines are read by offset, so such a file is read through a
    /// nameless UTF-8 copy.
    fn into_utf8(mut self) -> io::Result<Self> {
        let mut mark = [0; 2];
        if self.read_at(&mut mark, 0).is_err()
            || Encoding::for_bom(&mark).is_none_or(|(encoding, _)| encoding == UTF_8)
        {
            return Ok(self);
        }
        self.file.rewind()?;
        let mut file = tempfile::tempfile()?;
        let size = io::copy(&mut DecodeReaderBytes::new(&self.file), &mut file)?;
        Ok(Self { file, size })
    }
}

impl Source for SessionFile {
    fn size(&self) -> u64 {
        self.size
    }

    #[cfg(unix)]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(&self.file, buffer, offset)
    }

    #[cfg(windows)]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let mut filled = 0;
        while filled < buffer.len() {
            match std::os::windows::fs::FileExt::seek_read(
                &self.file,
                &mut buffer[filled..],
                offset + filled as u64,
            )? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                read => filled += read,
            }
        }
        Ok(())
    }
}
