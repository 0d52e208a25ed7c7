//! One whole turn, for the commands that have no socket.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use serde::Serialize;

use super::{Output, Session};
use crate::audio::Sound;
use crate::dialog::{Input, Speech};
use crate::protocol::{ClientMessage, Outcome, Preview, ServerMessage, Via};

/// All that a turn gave.
#[derive(Debug, Serialize)]
pub struct Answer {
    /// The user's words.
    pub heard: String,
    /// How the turn ended.
    pub outcome: Outcome,
    /// Which step of the cascade answered.
    pub via: Via,
    /// The store's lines that were spoken.
    pub ids: Vec<String>,
    /// The shown form of everything that was spoken.
    pub text: String,
    /// The action that was read back. Nothing approves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Box<Preview>>,
    /// Its audio, if the session sends any.
    #[serde(skip)]
    pub pcm: Vec<u8>,
}

impl Session {
    /// Takes one turn, through any cancel to the end of its correction.
    ///
    /// # Errors
    /// If the words are refused, or a line cannot be voiced.
    pub async fn ask(&mut self, words: &str) -> anyhow::Result<Answer> {
        self.receive(ClientMessage::Transcript {
            text: words.to_owned(),
            is_final: true,
            route: true,
        });
        self.answer().await
    }

    /// Takes one turn from the speech in an audio file.
    ///
    /// # Errors
    /// As [`Session::ask`], and if the file cannot be read or has no words.
    pub async fn ask_aloud(&mut self, file: &Path) -> anyhow::Result<Answer> {
        let (engine, name) = (self.engine.clone(), file.display());
        let heard = async { engine.hear_recording(Sound::read(file)?).await };
        let (words, sound) = heard.await.with_context(|| name.to_string())?;
        ensure!(!words.is_empty(), "no words were heard in {name}");
        self.handle(Input::Speech(Speech::Final(words, sound)));
        self.answer().await
    }

    /// Puts a whole reply through the guard, as a client's `draft`.
    ///
    /// # Errors
    /// If it is too long, or a line cannot be voiced.
    pub async fn guard(&mut self, reply: &str) -> anyhow::Result<Answer> {
        self.receive(ClientMessage::Draft { text: reply.to_owned(), is_final: true, turn: None });
        self.answer().await
    }

    async fn answer(&mut self) -> anyhow::Result<Answer> {
        let (mut heard, mut ids, mut lines, mut pcm) =
            (String::new(), Vec::new(), Vec::new(), Vec::new());
        let mut proposal = None;
        loop {
            match self.next().await {
                Output::Audio(samples) => pcm.extend_from_slice(&samples),
                Output::Event(ServerMessage::Transcript { text, .. }) => heard = text,
                Output::Event(ServerMessage::Say { id, text, .. }) => {
                    ids.extend(id);
                    lines.push(text);
                }
                Output::Event(ServerMessage::Proposal { preview, .. }) => proposal = Some(preview),
                Output::Event(ServerMessage::ResponseDone { outcome, via, .. }) => {
                    return Ok(Answer {
                        heard,
                        outcome,
                        via,
                        ids,
                        text: lines.join(" "),
                        proposal,
                        pcm,
                    });
                }
                Output::Event(ServerMessage::Error { message, .. }) => bail!(message),
                Output::Event(_) => {}
            }
        }
    }
}
