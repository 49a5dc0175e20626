//! The values of a container's `--volume` and `--mount`.

use crate::model::access::Direction;

/// The path on this machine, and how the container may use it. `None` for a volume that has only a name.
pub(crate) fn mounted(value: &str) -> Option<(&str, Direction)> {
    let (source, options) = source_by_key(value).or_else(|| source_before_colon(value))?;
    let is_path = source.starts_with('.') || source.contains(['/', '\\']);
    let is_read_only = options.split(',').any(|option| matches!(option, "ro" | "readonly"));
    is_path.then_some((source, if is_read_only { Direction::Read } else { Direction::Both }))
}

/// As in `type=bind,source=./data,target=/data,readonly`.
fn source_by_key(value: &str) -> Option<(&str, &str)> {
    let is_source = |key: &str| key.eq_ignore_ascii_case("source") || key.eq_ignore_ascii_case("src");
    // The last of a repeated key counts.
    let (_, source) =
        value.rsplit(',').filter_map(|pair| pair.split_once('=')).find(|(key, _)| is_source(key))?;
    Some((source, value))
}

/// As in `./data:/data:ro`. The source may start with a drive's letter.
fn source_before_colon(value: &str) -> Option<(&str, &str)> {
    let (source, inside) = value.rsplit_once(":/").or_else(|| value.split_once(':'))?;
    Some((source, inside.split_once(':').map_or("", |(_, options)| options)))
}
