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

const MINILM: Repository = Repository {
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

pub const PIPER: Repository = Repository {
    name: "rhasspy/piper-voices",
    revision: "787e2bde51f316fdd6727dbe37b765f37c766413",
    folder: "piper",
};

pub const DEFAULT_VOICE: &str = "en_US-ljspeech-medium";

/// The model and the settings of a Piper voice, if `name` is formed like [`DEFAULT_VOICE`].
pub fn piper_voice(name: &str) -> Option<[ModelFile; 2]> {
    let [locale, speaker, quality] = name.split('-').collect::<Vec<_>>()[..] else { return None };
    if !locale.starts_with("en_") || !name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    {
        return None;
    }
    let file = |extension, sha256| ModelFile {
        repository: PIPER,
        path: format!("en/{locale}/{speaker}/{quality}/{name}.{extension}").into(),
        sha256: (name == DEFAULT_VOICE).then_some(sha256),
    };
    Some([
        file("onnx", "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22"),
        file("onnx.json", "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860"),
    ])
}

const MOONSHINE: Repository = Repository {
    name: "onnx-community/moonshine-base-ONNX",
    revision: "b1e9b6aae3c3c7298f10c3798393fdf38e8fbbad",
    folder: "moonshine",
};

pub const MOONSHINE_ENCODER: ModelFile = ModelFile::pinned(
    MOONSHINE,
    "onnx/encoder_model_quantized.onnx",
    "1dd9ab0a7f987113d30affcba5a068d11c8f90fa0223caa3e491ade431ad9751",
);

pub const MOONSHINE_DECODER: ModelFile = ModelFile::pinned(
    MOONSHINE,
    "onnx/decoder_model_merged_quantized.onnx",
    "cc9f3cd6698a369c6008b41aa60aa3fb3322e7f03c9bdf19d8e6b7200afca4f3",
);

pub const MOONSHINE_TOKENIZER: ModelFile = ModelFile::pinned(
    MOONSHINE,
    "tokenizer.json",
    "7b913404bdd039af4756783218af4440bc07fb7d6d8258d677e34f95b3ec416f",
);
