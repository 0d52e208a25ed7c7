//! A live model's tool loop, bounded in steps and tokens. Its own words stream to the dialog's guard.

use bytes::Bytes;
use futures_util::TryStreamExt;

use super::think::Thinker;
use crate::audio::{Sound, from_pcm, to_pcm};
use crate::clips::Clip;
use crate::contract::{self, Call, Rejection, Selection};
use crate::dialog::{Audio, Question, Thought};
use crate::model::{DUPLEX_RATE, Delta, Failure, Message, Provider, Request, ToolCall};
use crate::speech::{Priority, Recognizer};
use crate::store::FactId;

/// For holding a server to the token limit when it reports no usage, or ignores the limit.
const BYTES_A_TOKEN: usize = 4;
/// Fifteen seconds. Small talk is never longer, and past this the audio is dropped.
const MOST_HELD_BYTES: usize = 15 * 2 * DUPLEX_RATE as usize;

/// One whole reply, apart from its words.
#[derive(Default)]
struct Reply {
    calls: Vec<ToolCall>,
    tokens: u32,
    audio: Vec<u8>,
}

impl Thinker {
    pub(super) async fn converse(
        &self,
        provider: &dyn Provider,
        likeliest: &[FactId],
    ) -> Result<Option<Selection>, Failure> {
        let (store, terms) = (&self.snapshot.store, &self.snapshot.contract);
        let Question { words, earlier, order, .. } = &*self.question;
        let tools = terms.tools_for(store, likeliest);
        let speech = self.speech_for_model().await;
        let mut messages = vec![Message::User(contract::evidence(
            store,
            words,
            earlier,
            likeliest,
            order.as_ref(),
        ))];
        let mut max_tokens = self.engine.config.model.max_tokens;
        let mut was_repaired = false;
        for step in 0..self.engine.config.model.max_steps {
            let forced = terms.is_forced();
            let request = Request {
                system: &terms.prompt,
                tools: &tools,
                messages: &messages,
                speech: speech.as_ref(),
                forced,
                max_tokens,
            };
            let Reply { calls, tokens, audio } = self.step(provider, &request).await?;
            max_tokens = max_tokens.saturating_sub(tokens);
            if calls.is_empty() && !forced {
                if step == 0 && (1..=MOST_HELD_BYTES).contains(&audio.len()) {
                    self.offer_voice(&audio).await;
                }
                return Ok(None);
            }
            let validated: Vec<_> = calls
                .iter()
                .map(|call| terms.validate(store, &call.name, &call.arguments))
                .collect();
            let selections = validated.iter().filter_map(|call| match call {
                Ok(Call::Select(selection)) => Some(selection.clone()),
                _ => None,
            });
            if let Some(selection) = selections.reduce(Selection::and) {
                return Ok(Some(selection));
            }
            if calls.is_empty() || validated.iter().any(Result::is_err) {
                if std::mem::replace(&mut was_repaired, true) {
                    return Err(Failure::Invalid);
                }
                self.work.note(|work| work.repairs += 1);
            }
            messages.push(self.results(calls, validated).await);
        }
        Err(Failure::TooManySteps)
    }

    async fn results(
        &self,
        calls: Vec<ToolCall>,
        validated: Vec<Result<Call, Rejection>>,
    ) -> Message {
        let mut answered = Vec::new();
        for (call, validated) in calls.into_iter().zip(validated) {
            let result = match validated {
                Ok(Call::Find(query)) => {
                    contract::found(&self.snapshot.store, &self.find(query).await)
                }
                Ok(Call::Select(_)) => unreachable!("a selection has ended the loop"),
                Err(rejection) => rejection.to_result(),
            };
            answered.push((call, result));
        }
        if answered.is_empty() {
            Message::User(Rejection::of_prose().to_result())
        } else {
            Message::Calls(answered)
        }
    }

    async fn step(&self, provider: &dyn Provider, request: &Request<'_>) -> Result<Reply, Failure> {
        if request.max_tokens == 0 {
            return Err(Failure::TooLong);
        }
        let mut deltas = provider.reply(request);
        let (mut reply, mut bytes, mut usage) = (Reply::default(), 0, None);
        while let Some(delta) = deltas.try_next().await? {
            match delta {
                Delta::Text(text) => {
                    bytes += text.len();
                    // Where a call is forced, words are a fault, and never a candidate for speech.
                    if !request.forced {
                        self.report(Thought::Words(text)).await;
                    }
                }
                Delta::Call(call) => {
                    bytes += call.name.len() + call.arguments.len();
                    reply.calls.push(call);
                }
                Delta::Audio(pcm) if reply.audio.len() <= MOST_HELD_BYTES => {
                    reply.audio.extend_from_slice(&pcm)
                }
                Delta::Audio(_) => {}
                Delta::Usage { input, output } => usage = Some((input, output)),
            }
            // Twice the estimate, since a reply within the limit may be made of long tokens.
            if bytes > 2 * BYTES_A_TOKEN * request.max_tokens as usize {
                return Err(Failure::TooLong);
            }
        }
        let (input, output) = usage.unwrap_or((0, (bytes / BYTES_A_TOKEN) as u32));
        self.work.add_tokens(input, output);
        Ok(Reply { tokens: output, ..reply })
    }

    /// What the user said aloud, for a model that listens.
    async fn speech_for_model(&self) -> Option<Bytes> {
        let samples = self.question.speech.as_ref().filter(|_| self.link.is_some())?.to_vec();
        let resample = move || Sound { samples, rate: Recognizer::RATE }.at_rate(DUPLEX_RATE);
        Some(to_pcm(&self.engine.workers.run(Priority::Live, resample).await.ok()?.ok()?.samples))
    }

    /// Hands the dialog the model's audio, with what we hear in it. On any failure, it gets neither.
    async fn offer_voice(&self, pcm: &[u8]) -> Option<()> {
        let sound = Sound { samples: from_pcm(pcm), rate: DUPLEX_RATE };
        let resample = move || sound.at_rate(Clip::RATE);
        let sound = self.engine.workers.run(Priority::Live, resample).await.ok()?.ok()?;
        let audio = Audio { pcm: to_pcm(&sound.samples), rate: sound.rate };
        let recognised = self.engine.transcribe(sound).await.ok()?;
        self.report(Thought::Voice(audio, recognised)).await;
        Some(())
    }
}
