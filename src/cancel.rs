//! A flag that lets the caller stop long work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct Cancel {
    own: Arc<AtomicBool>,
    parent: Option<Arc<AtomicBool>>,
}

impl Cancel {
    /// A new flag, which cancelling this one also sets.
    pub(crate) fn child(&self) -> Self {
        Self { own: Arc::default(), parent: Some(self.own.clone()) }
    }

    pub(crate) fn cancel(&self) {
        self.own.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        let mut flags = [&self.own].into_iter().chain(&self.parent);
        if flags.any(|flag| flag.load(Ordering::Relaxed)) { Err(Error::Aborted) } else { Ok(()) }
    }
}
