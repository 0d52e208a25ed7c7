//! `verbatim serve`.

use std::io::Write;

use anyhow::Context;
use tokio::net::TcpListener;

use crate::audio::{Microphone, Speaker};
use crate::config::Config;
use crate::engine::Engine;
use crate::server::{self, Access};

#[derive(clap::Args)]
pub struct Args {
    /// The address and port [default: 127.0.0.1:8765]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// Also play every answer on this machine's speaker, or on the one that is named
    #[arg(long, value_name = "NAME")]
    speaker: Option<Option<String>>,
    /// Also listen to this machine's microphone, or to the one that is named. Without --speaker, its events are printed
    #[arg(long, value_name = "NAME")]
    mic: Option<Option<String>>,
}

pub async fn run(args: Args, config: Config) -> anyhow::Result<()> {
    let listen = args.listen.as_ref().unwrap_or(&config.server.listen);
    let cannot_listen =
        || format!("cannot listen on {listen}; choose another address and port with --listen");
    let address = tokio::net::lookup_host(listen)
        .await
        .with_context(cannot_listen)?
        .next()
        .with_context(cannot_listen)?;
    let access =
        Access::new(&config.server, address, std::env::var(&config.server.token_env).ok())?;
    let speaker = args.speaker.map(|name| Speaker::open(name.as_deref())).transpose()?;
    let open = |name: Option<String>| {
        Microphone::open(name.as_deref(), speaker.clone(), config.hearing.half_duplex)
    };
    let microphone = args.mic.map(open).transpose()?;
    let prints = speaker.is_none();
    let engine = Engine::start(config.clone(), speaker).await?;
    engine.warm_up().await;
    let stop = stop_signal()?;
    // The usual soft limit of 1,024 files would refuse connections long before ours does.
    let _ = rlimit::increase_nofile_limit(u64::from(config.server.max_connections) + 1024);
    let listener = TcpListener::bind(address).await.with_context(cannot_listen)?;
    let address = listener.local_addr()?;
    // It can fail, which must come before the word that the daemon is up.
    engine.start_executing()?;
    tracing::info!("listening on ws://{address}/v1/talk");
    tracing::info!("the kiosk is at http://{address}/kiosk and the console at http://{address}/");
    if let Some(address) = config.wyoming.listen {
        let cannot_listen = || format!("cannot listen on {address}; change wyoming.listen");
        let listener = TcpListener::bind(address).await.with_context(cannot_listen)?;
        tokio::spawn(server::wyoming::serve(engine.clone(), listener));
    }
    if let Some(microphone) = microphone {
        tokio::spawn(engine.clone().converse(microphone, move |event| {
            if prints && let Ok(line) = serde_json::to_string(event) {
                let _ = writeln!(std::io::stdout(), "{line}");
            }
        }));
    }
    Ok(server::serve(engine, listener, access, stop).await?)
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
