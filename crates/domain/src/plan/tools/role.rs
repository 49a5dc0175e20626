//! What a setting means to the sandbox. Tools name the same things alike, so one list serves them all.

use crate::plan::copies::Setting;

const PROXIES: [&str; 3] = ["httpproxy", "httpsproxy", "proxy"];
const ROOTS: [&str; 7] =
    ["bundlesslcacert", "cafile", "cainfo", "cert", "httpscafilepath", "sslcacert", "sslverify"];
const CACHES: [&str; 11] = [
    "builddir",
    "cache",
    "cachedir",
    "cachefolder",
    "globalfolder",
    "gocache",
    "gomodcache",
    "localrepository",
    "pkgsdirs",
    "storedir",
    "targetdir",
];
/// A URL is a registry's if its key or a group around it holds one of these.
const REGISTRY_HINTS: [&str; 9] =
    ["channel", "findlinks", "goproxy", "index", "mirror", "registr", "repo", "scopes", "source"];
/// Bundler's keys with a dot that are not hosts.
const BUNDLER_GROUPS: [&str; 3] = ["BUILD__", "LOCAL__", "MIRROR__"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::plan) enum Role {
    /// It holds the addresses of registries.
    Registry,
    /// The name by which credentials elsewhere refer to a registry.
    Name,
    Token,
    User,
    Password,
    /// A user and a password, perhaps in base64.
    Login,
    /// The same, under a key that spells the host.
    HostLogin,
    /// The user's own proxy, or a part of its address.
    Proxy,
    /// A file of certificates to trust.
    Roots,
    Cache,
    Other,
}

impl Role {
    pub(in crate::plan) fn of(setting: &Setting<'_>) -> Self {
        let key = letters(setting.key);
        let is_path = setting.value.starts_with(['/', '~']) || setting.value.starts_with("${user.home}");
        let is_java_proxy = key.starts_with("systemprophttp") && key.contains("proxy");
        let group = &setting.group;
        let is_in_proxy = group.name() == "proxy_servers" || group.path.iter().any(|name| name == "proxies");
        match key.as_str() {
            _ if is_java_proxy || is_in_proxy || PROXIES.contains(&key.as_str()) => Self::Proxy,
            _ if bundler_host(setting.key).is_some() => Self::HostLogin,
            "authtoken" | "npmauthtoken" | "token" => Self::Token,
            "auth" | "npmauthident" => Self::Login,
            "username" => Self::User,
            "password" => Self::Password,
            "id" | "name" => Self::Name,
            key if is_path && (ROOTS.contains(&key) || is_poetrys_roots(key)) => Self::Roots,
            key if is_path && CACHES.contains(&key) => Self::Cache,
            _ if setting.value.contains("://") && !key.contains("publish") => {
                let mut names = group.path.iter().map(|name| letters(name)).chain([key]);
                let is_hinted = names.any(|name| REGISTRY_HINTS.iter().any(|hint| name.contains(hint)));
                if is_hinted { Self::Registry } else { Self::Other }
            }
            _ => Self::Other,
        }
    }
}

/// As in the variable `POETRY_CERTIFICATES_COMPANY_CERT`.
fn is_poetrys_roots(key: &str) -> bool {
    key.starts_with("certificates") && key.ends_with("cert") && !key.ends_with("clientcert")
}

/// The host in a key such as `BUNDLE_GEMS__EXAMPLE__COM`, whose value is the login for it.
pub(in crate::plan) fn bundler_host(key: &str) -> Option<String> {
    let spelled = key.strip_prefix("BUNDLE_").filter(|rest| rest.contains("__"))?;
    let is_gem_option = spelled.strip_prefix("GEM__").is_some_and(|rest| !rest.contains("__"));
    let is_host = !is_gem_option && !BUNDLER_GROUPS.iter().any(|start| spelled.starts_with(start));
    let host = spelled.replace("___", "-").replace("__", ".").to_lowercase();
    is_host.then(|| host.trim_start_matches("https://").to_owned())
}

/// `name` in the one spelling that files and variables share.
pub(super) fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|char| char.to_ascii_lowercase()).collect()
}

/// The URL of the proxy, which Maven and Gradle give in parts.
pub(in crate::plan) fn proxy_in(settings: &[&Setting<'_>]) -> Option<String> {
    let part = |endings: &[&str]| {
        let ends = |it: &&&Setting<'_>| endings.iter().any(|ending| letters(it.key).ends_with(ending));
        settings.iter().find(ends).map(|setting| setting.value)
    };
    if let Some(whole) = settings.iter().find(|setting| setting.value.contains("://")) {
        return Some(whole.value.to_owned());
    }
    let Some(host) = part(&["host"]).filter(|_| part(&["active"]) != Some("false")) else {
        return part(&["proxy"]).filter(|address| address.contains(':')).map(str::to_owned);
    };
    let mut url = url::Url::parse(&format!("http://{host}:{}", part(&["port"]).unwrap_or("80"))).ok()?;
    url.set_username(part(&["user", "username"]).unwrap_or_default()).ok()?;
    url.set_password(part(&["password"])).ok()?;
    Some(url.into())
}
