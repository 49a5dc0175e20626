//! The names by which rules can know a web fetch.

use url::Url;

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
    names.extend((!host.is_empty()).then_some(host));
    names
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
