//! The serialised forms of the engine's types. They are declared apart, so that renaming a field changes none.
//!
//! What stands by itself carries a `version`. Within a version, fields are only added.

mod access;
mod decision;
mod rule;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::{Confining, EffectSet, Grant, ToolCall};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

fn serialize_versioned<T: Serialize, S: Serializer>(content: T, serializer: S) -> Result<S::Ok, S::Error> {
    Versioned { version: VERSION, content }.serialize(serializer)
}

fn deserialize_versioned<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    match Versioned::deserialize(from)? {
        Versioned { version: VERSION, content } => Ok(content),
        Versioned { version, .. } => Err(serde::de::Error::custom(format_args!(
            "its version is {version}, and this release reads version {VERSION}"
        ))),
    }
}

/// For serde's `with`: an `Arc` as what it holds. The feature `rc` would do the same to the whole program.
mod shared {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<T: Serialize + ?Sized, S: Serializer>(
        value: &Arc<T>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        T::serialize(value, to)
    }

    pub(super) fn deserialize<'de, T: ?Sized, D: Deserializer<'de>>(from: D) -> Result<Arc<T>, D::Error>
    where
        Box<T>: Deserialize<'de>,
    {
        Box::<T>::deserialize(from).map(Arc::from)
    }
}

/// Serialises each type as its form, which is derived with `#[serde(remote)]`.
macro_rules! forms {
    ($($type:ty as $form:ty),+ $(,)?) => {$(
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$form>::serialize(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$form>::deserialize(deserializer)
            }
        }
    )+};
}
use forms;

/// As [`forms`], with a version. The form is named as serde's `with` wants it.
macro_rules! versioned_form {
    ($type:ty as $form:literal) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                #[derive(serde::Serialize)]
                struct Content<'a>(#[serde(with = $form)] &'a $type);
                $crate::forms::serialize_versioned(Content(self), serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                struct Content(#[serde(with = $form)] $type);
                $crate::forms::deserialize_versioned(deserializer).map(|Content(content)| content)
            }
        }
    };
}
use versioned_form;

versioned_form!(ToolCall as "CallForm");
versioned_form!(Grant as "GrantForm");

#[derive(Serialize, Deserialize)]
#[serde(remote = "ToolCall", rename_all = "camelCase")]
struct CallForm {
    tool: String,
    input: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    cwd: Option<String>,
    #[serde(default)]
    paths: Vec<String>,
    mcp_name: Option<(String, String)>,
    host_name: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_read_only_hint: bool,
    #[serde(default)]
    in_bash: bool,
    #[serde(default, with = "ConfiningForm", skip_serializing_if = "is_not_offered")]
    confining: Confining,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Confining", rename_all = "camelCase")]
enum ConfiningForm {
    No,
    Offered,
    AsksToLeave,
    Unavailable,
}

fn is_not_offered(confining: &Confining) -> bool {
    *confining == Confining::No
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Grant")]
struct GrantForm {
    surface: String,
    pattern: String,
    #[serde(default)]
    exact: bool,
    effects: Option<EffectSet>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    answers: Option<String>,
}
