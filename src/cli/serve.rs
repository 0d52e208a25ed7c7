//! `verbatim serve`.

use anyhow::Context;
use tokio::net::TcpListener;

use crate::audio::Speaker;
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
    let speaker = args.speaker.map(|name| open_speaker(name.as_deref())).transpose()?;
    let engine = Engine::start(config.clone(), speaker).await?;
    let stop = stop_signal()?;
    // The usual soft limit of 1,024 files would refuse connections long before ours does.
    let _ = rlimit::increase_nofile_limit(u64::from(config.server.max_connections) + 1024);
    let listener = TcpListener::bind(address).await.with_context(cannot_listen)?;
    tracing::info!("listening on ws://{}/v1/talk", listener.local_addr()?);
    Ok(server::serve(engine, listener, access, stop).await?)
}

#[cfg(feature = "devices")]
fn open_speaker(name: Option<&str>) -> anyhow::Result<Speaker> {
    Ok(Speaker::open(name)?)
}

#[cfg(not(feature = "devices"))]
fn open_speaker(_: Option<&str>) -> anyhow::Result<Speaker> {
    anyhow::bail!("this build has no audio devices; install it with the default features")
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
