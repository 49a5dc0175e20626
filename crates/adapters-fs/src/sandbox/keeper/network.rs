//! Gives a run its proxy, and tells its tools of that.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use sayso_domain::plan::{Credential, JAVA_ROOTS_FILE, PROXY_PORT, ROOTS_FILE};

use super::ports::Ports;
use crate::sandbox::layout::{Mount, Shows};
use crate::sandbox::proxy::{Login, Proxy, Serving, Settings};
use crate::sandbox::run::Run;

pub(super) fn open_proxy(run: &Run, ports: &Ports) -> io::Result<(Proxy, Serving)> {
    let proxy = Proxy::new(Arc::clone(&run.job.gate), &settings_of(run))?;
    let listener = ports.listen_inside()?;
    let port = listener.local_addr()?.port().to_string();
    let serving = proxy.serve(listener)?;

    let roots = proxy.roots()?;
    let mut layout = run.layout.lock();
    let variables = run.terms.network.proxy_variables.iter();
    layout.variables.extend(variables.map(|(name, value)| (name.clone(), value.replace(PROXY_PORT, &port))));
    if let Some(roots) = roots {
        let java_store = Shows::Bytes(BASE64_STANDARD.encode(roots.java_store()));
        let files = [(ROOTS_FILE, Shows::Text(roots.pem())), (JAVA_ROOTS_FILE, java_store)];
        layout.mounts.extend(files.map(|(path, shows)| Mount { path: path.to_owned(), shows }));
    }
    Ok((proxy, serving))
}

fn settings_of(run: &Run) -> Settings {
    let network = &run.terms.network;
    let mut settings = Settings::of_variables(&run.request.variables);
    if let Some(own) = &network.own_proxy
        && settings.http_proxy.is_empty()
        && settings.https_proxy.is_empty()
    {
        (settings.http_proxy, settings.https_proxy) = (own.clone(), own.clone());
    }
    settings.roots = network.roots.iter().map(PathBuf::from).collect();
    let logins = network.logins.iter();
    settings.logins =
        logins.map(|it| Login { url: it.url.clone(), authorization: header_of(&it.credential) }).collect();
    settings
}

fn header_of(credential: &Credential) -> String {
    let basic = |login: &[u8]| format!("Basic {}", BASE64_STANDARD.encode(login));
    match credential {
        Credential::Header(header) => header.clone(),
        Credential::Login(login) => basic(login.as_bytes()),
        // The registry refuses one that is not base64, as it would outside.
        Credential::EncodedPassword(user, password) => {
            basic(&[user.as_bytes(), b":", &BASE64_STANDARD.decode(password).unwrap_or_default()].concat())
        }
    }
}
