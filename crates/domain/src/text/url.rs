//! Paths that are written as URLs.

use percent_encoding::percent_decode_str;

/// The path of a `file:` URL.
pub(crate) fn file_url_path(text: &str) -> Option<String> {
    text.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("file:"))?;
    let url = url::Url::parse(text).ok()?;
    let path = percent_decode_str(url.path()).decode_utf8_lossy().into_owned();
    let has_drive = matches!(path.as_bytes(), [b'/', drive, b':', ..] if drive.is_ascii_alphabetic());
    Some(if has_drive { path.trim_start_matches('/').to_owned() } else { path })
}
