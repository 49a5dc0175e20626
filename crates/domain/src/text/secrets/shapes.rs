//! The secrets that show themselves by their shape.

const TOKEN_PREFIXES: [&str; 18] = [
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xapp-",
    "AKIA",
    "AIza",
];
/// Ordinary names start so too, such as `npm_config_registry`. A token has both cases, or a digit.
const LIKELY_TOKEN_PREFIXES: [&str; 9] =
    ["npm_", "pypi-", "hf_", "ASIA", "eyJ", "dop_v1_", "dckr_pat_", "shpat_", "tskey-"];
const SHORTEST_TOKEN: usize = 20;

/// Whether `word` is a token of a well-known service.
pub(super) fn is_token(word: &str) -> bool {
    let looks_random = |rest: &str| {
        rest.contains(|char: char| char.is_ascii_digit())
            || (rest.contains(char::is_uppercase) && rest.contains(char::is_lowercase))
    };
    word.len() >= SHORTEST_TOKEN
        && (TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
            || LIKELY_TOKEN_PREFIXES.iter().any(|prefix| word.strip_prefix(prefix).is_some_and(looks_random)))
}

/// The start of `token` that says which service it is for, and is no secret.
pub(crate) fn public_prefix(token: &str) -> &'static str {
    let known = TOKEN_PREFIXES.iter().chain(&LIKELY_TOKEN_PREFIXES);
    known.copied().find(|prefix| token.starts_with(prefix)).unwrap_or_default()
}

/// Whether `text` reads as a person's or a thing's name, such as `deploy-bot2`, and not as a token.
pub(crate) fn is_wordlike(text: &str) -> bool {
    const LONGEST_WORD: usize = 15;
    const MOST_DIGITS: usize = 4;
    text.split(['-', '_', '.']).all(|piece| {
        let letters = piece.trim_end_matches(|char: char| char.is_ascii_digit());
        piece.len() <= LONGEST_WORD
            && piece.len() - letters.len() <= MOST_DIGITS
            && letters.bytes().all(|byte| byte.is_ascii_lowercase())
    })
}
