//! What stands in a secret's place. It keeps the secret's form and length, and nothing else of it.

use crate::text::secrets::public_prefix;

/// It is valid in base64, in a URL and in a shell word. In a host's name it is in lower case.
pub(in crate::plan) const MARK: &str = "saysoPlaceholder";
pub(in crate::plan) const HOST: &str = "saysoplaceholder.invalid";
/// The nearest that hexadecimal digits come to the mark.
const HEXADECIMAL_MARK: &str = "5a150";
const UUID: &str = "5a1505a1-505a-4150-8a15-05a1505a1505";
const SHORTEST_HEXADECIMAL: usize = 16;
const LONGEST: usize = 256;

/// The placeholder for `secret`. Equal secrets get equal ones, so a password still matches the URL that holds it.
pub(in crate::plan) fn placeholder(secret: &str) -> String {
    let prefix = if secret.starts_with("base64:") { "base64:" } else { public_prefix(secret) };
    let rest = &secret[prefix.len()..];
    let length = rest.len().min(LONGEST);
    let is_hexadecimal = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_uuid = rest.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && rest.split('-').all(is_hexadecimal);
    let is_mail = rest.split_once('@').is_some_and(|(_, host)| host.contains('.') && !rest.contains(':'));
    let form = match rest.as_bytes() {
        [b'{', .., b'}'] => "{}".to_owned(),
        [b'[', .., b']'] => "[]".to_owned(),
        [_, ..] if rest.bytes().all(|byte| byte.is_ascii_digit()) => "5".repeat(length),
        _ if is_uuid => UUID.to_owned(),
        _ if is_mail => format!("{MARK}@{HOST}"),
        _ if length >= SHORTEST_HEXADECIMAL && is_hexadecimal(rest) => {
            HEXADECIMAL_MARK.chars().cycle().take(length).collect()
        }
        _ => {
            let is_padded = length > MARK.len() && length.is_multiple_of(4);
            let padding = ["==", "="].into_iter().find(|it| is_padded && rest.ends_with(it)).unwrap_or("");
            // In base64 an `A` is a zero, which the last digit before the padding has to be.
            format!("{MARK:A<width$}{padding}", width = length - padding.len())
        }
    };
    format!("{prefix}{form}")
}

/// The same, without the marks that a URL gives a meaning to.
pub(in crate::plan) fn placeholder_in_url(secret: &str) -> String {
    Some(placeholder(secret))
        .filter(|it| !it.contains(['@', ':', '{', '[']))
        .unwrap_or_else(|| MARK.to_owned())
}

/// Whether `text` is a placeholder that a confined program was given for a secret.
pub fn is_placeholder(text: &str) -> bool {
    placeholder(text) == text
}
