//! `verbatim ask`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;

use crate::audio;
use crate::config::Config;
use crate::engine::{Engine, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The user's words
    #[arg(required_unless_present = "audio")]
    text: Vec<String>,
    /// Hear the words from a WAV, FLAC, MP3 or Ogg file
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    audio: Option<PathBuf>,
    /// Write the spoken answer to this file
    #[arg(long, value_name = "WAV")]
    out: Option<PathBuf>,
    /// Print the turn as one line of JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, config: Config) -> anyhow::Result<()> {
    let engine = Engine::start(config, None).await?;
    let mut session = Session::new(engine.clone(), args.out.is_some());
    let answer = match &args.audio {
        Some(file) => session.ask_aloud(file).await?,
        None => session.ask(&args.text.join(" ")).await?,
    };
    if let Some(path) = &args.out {
        let wav = audio::wav(&answer.pcm, engine.clips().rate());
        std::fs::write(path, wav).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let line = if args.json { serde_json::to_string(&answer)? } else { answer.text };
    Ok(writeln!(std::io::stdout(), "{line}")?)
}
