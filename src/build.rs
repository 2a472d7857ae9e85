//! Sets the linker up for a Node addon, and tells the crate which target it is built for.

fn main() -> Result<(), std::env::VarError> {
    napi_build::setup();
    println!("cargo::rustc-env=TARGET={}", std::env::var("TARGET")?);
    Ok(())
}
