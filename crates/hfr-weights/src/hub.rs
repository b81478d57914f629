//! Checked downloads from a model hub.

use std::fmt;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::Body;
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};

use crate::Remote;

const PROGRESS_STEP: u64 = 1 << 20;

/// How often a busy hub is asked again. Unless it says how long to wait, the waits double from one second.
const RETRIES: u32 = 5;

type Failure = Box<dyn std::error::Error>;

/// An access token, which no message or log shows.
#[derive(Clone)]
pub(crate) struct Token(String);

impl Token {
    /// A blank one counts as none.
    pub(crate) fn new(text: String) -> Option<Self> {
        Some(Self(text.trim().into())).filter(|token| !token.0.is_empty())
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Token(..)")
    }
}

/// A Hugging Face hub, or a mirror of one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hub {
    /// The address that model names are appended to.
    pub endpoint: String,
    /// Whether downloads are forbidden.
    pub offline: bool,
    /// How long to wait for a connection or the next bytes, and at most before asking a busy hub again.
    pub timeout: Duration,
}

impl Hub {
    /// Reads `HF_ENDPOINT`, `HF_HUB_OFFLINE` and `HF_HUB_DOWNLOAD_TIMEOUT` (seconds; 30 if unset or 0).
    pub fn from_environment() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let is_on = |value: String| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str());
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|value| value.parse::<u32>().ok());
        Self {
            endpoint: variable("HF_ENDPOINT")
                .filter(|value| !value.is_empty())
                .unwrap_or_else(|| "https://huggingface.co".into()),
            offline: variable("HF_HUB_OFFLINE").is_some_and(is_on),
            timeout: Duration::from_secs(seconds.filter(|&seconds| seconds > 0).unwrap_or(30).into()),
        }
    }

    pub(crate) fn url(&self, remote: &Remote) -> String {
        format!("{}/{}/resolve/main/{}", self.endpoint.trim_end_matches('/'), remote.model, remote.file)
    }

    /// The address for messages, without the name and password that a mirror may need.
    pub(crate) fn public_url(&self, remote: &Remote) -> String {
        let url = self.url(remote);
        match (self.endpoint.find("://"), self.endpoint.rfind('@')) {
            (Some(scheme), Some(at)) if scheme < at => format!("{}://{}", &url[..scheme], &url[at + 1..]),
            _ => url,
        }
    }

    /// The bytes stay in memory until they are checked, so that even a killed run leaves no half file.
    pub(crate) fn download(
        &self,
        name: &str,
        remote: &Remote,
        token: Option<&Token>,
    ) -> Result<Vec<u8>, Failure> {
        let (mut bytes, mut furthest) = (Vec::with_capacity(remote.bytes as usize), 0);
        // A broken connection is taken up again for as long as each try gets further.
        while let Err(cause) = read_rest(name, remote, self.request(remote, bytes.len(), token)?, &mut bytes)
        {
            if bytes.len() <= furthest {
                return Err(cause);
            }
            furthest = bytes.len();
            tracing::info!("resuming the download, which broke off ({cause})");
        }
        if (bytes.len() as u64) < remote.bytes {
            return Err(format!("only {} of {} bytes came", bytes.len(), remote.bytes).into());
        }
        let found = format!("{:x}", Sha256::digest(&bytes));
        if found != remote.sha256 {
            return Err(format!("its SHA-256 is {found}, not {}", remote.sha256).into());
        }
        Ok(bytes)
    }

    /// Asks for the bytes from `start` on, and asks again while the hub is busy.
    fn request(
        &self,
        remote: &Remote,
        start: usize,
        token: Option<&Token>,
    ) -> Result<Response<Body>, Failure> {
        // A mirror's own name and password take the token's place.
        let token = token.filter(|_| !self.endpoint.contains('@'));
        let range = format!("bytes={start}-{}", remote.bytes.saturating_sub(1));
        let mut retries = 0;
        loop {
            let mut request = self.agent().get(self.url(remote)).header("Range", &range);
            if let Some(Token(token)) = token {
                // ureq drops this header at a redirect.
                request = request.header("Authorization", format!("Bearer {token}"));
            }
            let response = request.call()?;
            let status = response.status();
            match status.as_u16() {
                200..300 => return Ok(response),
                429 | 503 => {}
                401 | 403 if token.is_some() => return Err(format!("{status}: HF_TOKEN may be wrong").into()),
                _ => return Err(status.to_string().into()),
            }
            let wait = retry_after(&response).unwrap_or(Duration::from_secs(1 << retries).min(self.timeout));
            if wait > self.timeout {
                return Err(format!("{status}: try again in {} s", wait.as_secs()).into());
            }
            if retries == RETRIES {
                return Err(format!("{status}, also after {RETRIES} more tries: try again later").into());
            }
            tracing::warn!("the hub is busy ({status}); trying again in {} s", wait.as_secs());
            std::thread::sleep(wait);
            retries += 1;
        }
    }

    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, which public, checksummed files do not need"
    )]
    fn agent(&self) -> ureq::Agent {
        // The system's roots include those of an institution's proxy.
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let timeout = Some(self.timeout);
        let config = ureq::Agent::config_builder().tls_config(tls.build()).http_status_as_error(false);
        config.timeout_resolve(timeout).timeout_connect(timeout).timeout_per_read(timeout).build().into()
    }
}

fn retry_after(response: &Response<Body>) -> Option<Duration> {
    response.headers().get("Retry-After")?.to_str().ok()?.trim().parse().ok().map(Duration::from_secs)
}

fn read_rest(
    name: &str,
    remote: &Remote,
    response: Response<Body>,
    bytes: &mut Vec<u8>,
) -> Result<(), Failure> {
    // A mirror may ignore the range and send the whole file.
    if response.status() != StatusCode::PARTIAL_CONTENT {
        bytes.clear();
    }
    let mut body = response.into_body().into_reader().take(remote.bytes - bytes.len() as u64);
    let task = format!("downloading {name}");
    loop {
        tracing::info!(target: "progress", task, done = bytes.len() as u64, total = remote.bytes);
        if body.by_ref().take(PROGRESS_STEP).read_to_end(bytes)? == 0 {
            return Ok(());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hub(variables: &[(&str, &str)]) -> Hub {
        Hub::from_variables(|name| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.into()))
    }

    #[test]
    fn variables_mean_what_they_do_to_the_hubs_own_client() {
        let remote = Remote { model: "owner/net", file: "net.onnx", bytes: 1, sha256: "" };
        assert_eq!(hub(&[]).url(&remote), "https://huggingface.co/owner/net/resolve/main/net.onnx");
        let mirror = hub(&[("HF_ENDPOINT", "https://mirror.example/hub/")]);
        assert_eq!(mirror.url(&remote), "https://mirror.example/hub/owner/net/resolve/main/net.onnx");
        for (value, offline) in [("1", true), ("TRUE", true), ("0", false), ("", false)] {
            assert_eq!(hub(&[("HF_HUB_OFFLINE", value)]).offline, offline, "{value:?}");
        }
        for (value, seconds) in [("7", 7), ("0", 30)] {
            assert_eq!(hub(&[("HF_HUB_DOWNLOAD_TIMEOUT", value)]).timeout, Duration::from_secs(seconds));
        }
    }
}
