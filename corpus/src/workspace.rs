//! Where Cargo keeps things, according to `cargo metadata`.

use crate::output_of;
use anyhow::{Context, Result, anyhow};
use serde_json::Value;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

fn metadata() -> Result<&'static Value> {
    static METADATA: LazyLock<Result<Value>> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["metadata", "--format-version=1"]).current_dir(env!("CARGO_MANIFEST_DIR"));
        Ok(serde_json::from_str(&output_of(&mut cargo)?)?)
    });
    METADATA.as_ref().map_err(|error| anyhow!("{error:#}"))
}

/// Where Cargo builds this workspace.
pub fn target_directory() -> Result<&'static Path> {
    metadata()?["target_directory"].as_str().map(Path::new).context("no target directory")
}

/// The unpacked sources of a dependency. Cargo fetches them if it has not yet.
pub fn package_directory(name: &str) -> Result<&'static Path> {
    let mut packages = metadata()?["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == name);
    let manifest = package.and_then(|package| package["manifest_path"].as_str());
    manifest.and_then(|path| Path::new(path).parent()).with_context(|| format!("no crate {name}"))
}
