//! The names by which rules can know a web fetch.

use url::{Host, Url};

use crate::text::pattern::has_wildcard;

/// The URL as a browser would request it, without credentials or a fragment, and then its host.
pub(super) fn url_names(text: &str) -> Vec<String> {
    let text = text.trim();
    let parsed = Url::parse(text).ok().filter(|url| url.has_host() || url.scheme() == "file");
    let Some(mut url) = parsed.or_else(|| Url::parse(&format!("https://{text}")).ok()) else {
        return vec![text.to_owned()];
    };
    let host = url.host_str().unwrap_or_default().trim_end_matches('.').to_owned();
    url.set_fragment(None);
    url.set_path(&decode_unreserved(url.path()));
    if !host.is_empty() {
        // These fail only for a URL without a host.
        let _ = (url.set_username(""), url.set_password(None), url.set_host(Some(&host)));
    }
    let mut names = vec![url.to_string()];
    if url.path() == "/" && url.query().is_none() {
        names.push(url.as_str().trim_end_matches('/').to_owned());
    }
    // Most servers take doubled slashes for one.
    if url.path().contains("//") {
        let names_in_path: Vec<&str> = url.path().split_inclusive('/').filter(|name| *name != "/").collect();
        url.set_path(&names_in_path.concat());
        names.push(url.to_string());
    }
    names.extend((!host.is_empty()).then_some(host));
    names
}

/// The pattern with its scheme, host and port as [`url_names`] spells them.
pub(crate) fn url_pattern(pattern: &str) -> String {
    let address = pattern.find("://").map_or(0, |at| at + "://".len());
    let (start, path) =
        pattern.split_at(pattern[address..].find('/').map_or(pattern.len(), |at| address + at));
    let (scheme, host) = (start[..address].to_lowercase(), &start[address..]);
    let usual_port = [("http://", ":80"), ("https://", ":443")].into_iter().find(|(own, _)| *own == scheme);
    let host = usual_port
        .and_then(|(_, port)| host.strip_suffix(port))
        .filter(|name| !name.ends_with('*'))
        .unwrap_or(host);
    let label = |label: &str| match (!label.is_ascii() && !has_wildcard(label)).then(|| Host::parse(label)) {
        Some(Ok(Host::Domain(encoded))) => encoded,
        _ => label.to_lowercase(),
    };
    let labels: Vec<String> = host.trim_end_matches('.').split('.').map(label).collect();
    [&scheme, &labels.join("."), path].concat()
}

/// `%61` and `a` are the same to a server.
fn decode_unreserved(path: &str) -> String {
    let mut pieces = path.split('%');
    let mut decoded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let byte = piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok());
        match byte.filter(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(byte)) {
            Some(byte) => decoded.extend(std::iter::once(char::from(byte)).chain(piece.chars().skip(2))),
            None => decoded.extend(["%", piece]),
        }
    }
    decoded
}
