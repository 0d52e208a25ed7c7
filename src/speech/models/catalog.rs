//! Every model file that Verbatim downloads, pinned by revision and checksum.

use std::borrow::Cow;
use std::path::PathBuf;

/// A repository on the hub, at one revision.
#[derive(Debug, Clone, Copy)]
pub struct Repository {
    pub name: &'static str,
    pub revision: &'static str,
    /// Its folder among the local models.
    pub folder: &'static str,
}

/// One file of a repository.
#[derive(Debug, Clone)]
pub struct ModelFile {
    pub repository: Repository,
    pub path: Cow<'static, str>,
    /// `None` for a file that the user chose, which only its revision pins.
    pub sha256: Option<&'static str>,
}

impl ModelFile {
    const fn pinned(repository: Repository, path: &'static str, sha256: &'static str) -> Self {
        Self { repository, path: Cow::Borrowed(path), sha256: Some(sha256) }
    }

    pub fn url(&self, hub: &str) -> String {
        let Repository { name, revision, .. } = self.repository;
        format!("{hub}/{name}/resolve/{revision}/{}", self.path)
    }

    /// Where the file lies inside a folder of models.
    pub fn local_path(&self) -> PathBuf {
        let name = self.path.rsplit('/').next().unwrap_or(&self.path);
        [self.repository.folder, name].iter().collect()
    }
}

pub const MINILM: Repository = Repository {
    name: "Xenova/all-MiniLM-L6-v2",
    revision: "751bff37182d3f1213fa05d7196b954e230abad9",
    folder: "minilm",
};

pub const MINILM_MODEL: ModelFile = ModelFile::pinned(
    MINILM,
    "onnx/model.onnx",
    "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
);

pub const MINILM_TOKENIZER: ModelFile = ModelFile::pinned(
    MINILM,
    "tokenizer.json",
    "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
);
