//! The native half of pi-debrief. Each module imports only from those listed after it.

pub mod evidence;

pub mod text;
