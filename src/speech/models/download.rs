//! Fetches one file: whole and right, or not at all.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::ensure;
use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};

use crate::speech::{Error, Result};

/// Downloads `url` to `path`. The caller holds the file's lock.
pub fn download(url: &str, sha256: Option<&str>, path: &Path) -> Result<()> {
    tracing::info!(url, "downloading a model file");
    // A fixed name, so that the next try overwrites what a killed process left.
    let part = path.with_added_extension("part");
    let fetch = || {
        receive(url, &part)?;
        if let Some(expected) = sha256 {
            ensure!(checksum(&part)? == expected, "its checksum is wrong");
        }
        Ok(fs::rename(&part, path)?)
    };
    // The blocking client refuses to run on a thread of tokio's, which the caller's may be.
    let fetched = std::thread::scope(|scope| scope.spawn(fetch).join());
    fetched.expect("a download does not panic").map_err(|cause| {
        let _ = fs::remove_file(&part);
        Error::Download { url: url.to_owned(), cause: format!("{cause:#}") }
    })
}

fn receive(url: &str, path: &Path) -> anyhow::Result<()> {
    let client = reqwest::blocking::ClientBuilder::from(crate::http::client()).build()?;
    let response = client.get(url).send()?.error_for_status()?;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {eta}")?;
    let bar = ProgressBar::new(response.content_length().unwrap_or(0))
        .with_style(style)
        .with_message(url.rsplit('/').next().unwrap_or(url).to_owned());
    let mut file = File::create(path)?;
    io::copy(&mut bar.wrap_read(response), &mut file)?;
    bar.finish_and_clear();
    Ok(file.sync_all()?)
}

/// The SHA-256 of a file, in hexadecimal.
pub fn checksum(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            length => hasher.update(&buffer[..length]),
        }
    }
}
