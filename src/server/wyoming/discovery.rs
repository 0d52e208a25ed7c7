//! The multicast DNS record by which Home Assistant finds the service.

use std::net::SocketAddr;
use std::time::Duration;

use mdns_sd::{IfKind, ServiceDaemon, ServiceInfo};

use super::WyomingConfig;

const SERVICE: &str = "_wyoming._tcp.local.";
/// The wait for the goodbye to be sent, without which the record lingers in caches.
const GOODBYE: Duration = Duration::from_secs(1);

/// The record, which is withdrawn when this is dropped.
pub(super) struct Announcement(ServiceDaemon);

impl Announcement {
    /// A failure is only logged, since the address can still be given to Home Assistant by hand.
    pub fn start(config: &WyomingConfig, address: SocketAddr) -> Option<Self> {
        if !config.discovery || address.ip().to_canonical().is_loopback() {
            return None;
        }
        Self::register(&config.name, address)
            .inspect_err(|error| tracing::warn!("Wyoming cannot be announced: {error}"))
            .ok()
    }

    fn register(name: &str, address: SocketAddr) -> mdns_sd::Result<Self> {
        let host = format!("{}-wyoming.local.", crate::spoken::words(name).join("-"));
        let record = |ip: &[_]| ServiceInfo::new(SERVICE, name, &host, ip, address.port(), None);
        let announcement = Self(ServiceDaemon::new()?);
        let daemon = &announcement.0;
        daemon.disable_interface(vec![IfKind::LoopbackV4, IfKind::LoopbackV6])?;
        if address.is_ipv4() {
            daemon.disable_interface(IfKind::IPv6)?;
        }
        daemon.register(match address.ip() {
            any if any.is_unspecified() => record(&[])?.enable_addr_auto(),
            one => record(&[one])?,
        })?;
        Ok(announcement)
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        if let Ok(stopped) = self.0.shutdown() {
            let _ = stopped.recv_timeout(GOODBYE);
        }
    }
}
