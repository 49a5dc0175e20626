//! The subjects. Each holds the sender's name, so that a server's permissions can vouch for it.

const ROOT: &str = "sayso.v1";
const LONGEST_TOKEN: usize = 128;
/// Stands for every sender in a subscription.
pub(super) const ANYONE: &str = "*";
/// The holders of an address share this queue, so that each search reaches one of them.
pub(super) const QUEUE: &str = "holders";

/// Where `sender` looks for a holder of `address`.
pub(super) fn find(address: &str, sender: &str) -> String {
    format!("{ROOT}.find.{}.{sender}", token(address))
}

/// Where `sender` speaks to one holder.
pub(super) fn hold(holder: &str, sender: &str) -> String {
    format!("{ROOT}.hold.{}.{sender}", token(holder))
}

/// The start of every subject on which `sender` is answered.
pub(super) fn replies(sender: &str) -> String {
    format!("{ROOT}.reply.{sender}.")
}

pub(super) fn last_token(subject: &str) -> &str {
    subject.rsplit_once('.').map_or(subject, |(_, last)| last)
}

/// Any text as one token, which no other text has.
pub(super) fn token(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let escaped: String = text.bytes().map(escape).collect();
    if escaped.is_empty() || escaped.len() > LONGEST_TOKEN {
        format!("~{}", hex::encode(hmac_sha256::Hash::hash(text.as_bytes())))
    } else {
        escaped
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_is_one_short_token_of_its_own() {
        let texts = ["", "a.b", "a%2Eb", "*", ">", "a b\r\nPUB", &"é".repeat(5000), &"é".repeat(5001)];
        let tokens: std::collections::BTreeSet<String> = texts.iter().map(|text| token(text)).collect();
        assert_eq!(tokens.len(), texts.len());
        for token in tokens {
            assert!((1..=LONGEST_TOKEN).contains(&token.len()), "{token}");
            assert!(!token.contains(['.', '*', '>', ' ', '\r', '\n']), "{token}");
        }
    }
}
