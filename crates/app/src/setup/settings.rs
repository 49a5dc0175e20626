//! A host's JSON settings file, read no more loosely than the host reads it.

use std::path::Path;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstContainerNode, CstInputValue, CstNode, CstObject, CstRootNode};
use sayso_adapters_fs::files::read_if_present;
use sayso_domain::limits::MAX_POLICY_BYTES;
use serde_json::Value;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How a host's reader departs from plain JSON.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Dialect {
    pub takes_comments: bool,
    pub takes_byte_order_mark: bool,
    pub takes_trailing_commas: bool,
}

impl Dialect {
    pub(crate) const PLAIN: Self =
        Self { takes_comments: false, takes_byte_order_mark: false, takes_trailing_commas: false };
}

/// Edits to `root` keep the layout and comments of everything else.
pub(crate) struct Settings {
    pub root: CstObject,
    tree: CstRootNode,
    original: String,
    dialect: Dialect,
}

/// A host's file as text. A missing file is empty.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = read_if_present(path, MAX_POLICY_BYTES)?.unwrap_or_default();
    ensure!(bytes.len() <= MAX_POLICY_BYTES, "it is over the limit of {} MiB", MAX_POLICY_BYTES >> 20);
    String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).context("it is not saved as UTF-8")
}

impl Settings {
    /// `title` names the host in errors.
    pub(crate) fn read(path: &Path, dialect: Dialect, title: &str) -> Result<Self> {
        let original = read_text(path)?;
        let options = ParseOptions {
            allow_comments: dialect.takes_comments,
            allow_loose_object_property_names: false,
            allow_trailing_commas: dialect.takes_trailing_commas,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let text = original.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&original);
        let invalid = |why: String| anyhow!("it is not JSON that {title} can read: {why}");
        let tree = CstRootNode::parse(text, &options).map_err(|error| invalid(error.to_string()))?;
        let root = tree.object_value_or_create().context("it does not hold a JSON object")?;
        // Such a host reads JSONC, as the tree's parser does.
        if dialect.takes_trailing_commas {
            return Ok(Self { root, tree, original, dialect });
        }
        // The tree's parser lets comments, Unicode spaces and raw control characters pass, and hosts do not.
        let whole = CstNode::Container(CstContainerNode::Root(tree.clone()));
        let strict = if options.allow_comments { without_comments(&whole) } else { whole.to_string() };
        serde_json::from_str::<serde::de::IgnoredAny>(&strict).map_err(|error| {
            let has_comments = strict != without_comments(&whole);
            invalid(if has_comments { format!("it takes no comments ({error})") } else { error.to_string() })
        })?;
        Ok(Self { root, tree, original, dialect })
    }

    pub(crate) fn value(&self) -> Value {
        self.root.to_serde_value().unwrap_or_default()
    }

    /// Whether it starts with a byte-order mark that makes the host reject it.
    pub(crate) fn has_fatal_mark(&self) -> bool {
        self.original.starts_with(BYTE_ORDER_MARK) && !self.dialect.takes_byte_order_mark
    }

    /// The text to write, if it differs from what was read.
    pub(crate) fn edited(&self) -> Option<String> {
        let keeps_mark = self.original.starts_with(BYTE_ORDER_MARK) && !self.has_fatal_mark();
        let text = format!("{}{}", if keeps_mark { BYTE_ORDER_MARK } else { "" }, self.tree);
        (text != self.original).then_some(text)
    }
}

/// Line breaks stay, so that an error names the right line.
fn without_comments(node: &CstNode) -> String {
    match node {
        CstNode::Container(container) => container.children().iter().map(without_comments).collect(),
        comment if comment.is_comment() => comment.to_string().replace(|letter| letter != '\n', " "),
        leaf => leaf.to_string(),
    }
}

/// Hosts take the last of two equal keys, and an edit would change the first.
pub(crate) fn refuse_repeated_key(object: &CstObject, key: &str) -> Result<()> {
    let named = object.properties().into_iter().filter(|found| found.decoded_name().as_deref() == Some(key));
    if named.count() > 1 {
        bail!("it has the key `{key}` twice");
    }
    Ok(())
}

pub(crate) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
