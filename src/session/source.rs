//! The bytes of a session, wherever they are kept.

use std::io;

pub trait Source: Send + Sync {
    /// Fixed when the source is opened, so a session that grows is read as it was then.
    fn size(&self) -> u64;

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()>;
}

/// Where one line is.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub offset: u64,
    pub length: u32,
}

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        io::Read::read_exact(&mut self.get(offset as usize..).unwrap_or_default(), buffer)
    }
}
