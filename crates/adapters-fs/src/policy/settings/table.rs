//! Every setting, once: its key, what it does, its type, and where its value goes.

use std::time::Duration;

use super::Target::{Asking, Deciding, Nowhere};
use super::{Kind, Setting, sandbox, structured, undo};

const NO_EFFECT: &str = "Accepted, with no effect.";

pub(super) const SETTINGS: &[Setting] = &[
    Setting { key: "$schema", meaning: "The schema, for editors.", kind: Kind::Text },
    Setting {
        key: "yoloMode",
        meaning: "Allow whatever would be asked. Denies, locked asks and the guard hold.",
        kind: Kind::Flag(Deciding(|settings, on| settings.yolo = Some(on))),
    },
    Setting {
        key: "strictPaths",
        meaning: "Count every computed path as outside the project.",
        kind: Kind::Flag(Deciding(|settings, on| settings.strict_paths = Some(on))),
    },
    Setting {
        key: "deepPaths",
        meaning: "Judge the files that a recursive search or copy would really open.",
        kind: Kind::Flag(Deciding(|settings, on| settings.deep_paths = Some(on))),
    },
    Setting {
        key: "redirectsAsWrites",
        meaning: "Judge the file that a redirect writes on the surface `write` too.",
        kind: Kind::Flag(Deciding(|settings, on| settings.redirects_as_writes = Some(on))),
    },
    Setting {
        key: "sandbox",
        meaning: "Run commands confined to what the policy allows, and so with fewer prompts.",
        kind: Kind::Structured { read: sandbox::read, schema: sandbox::schema },
    },
    Setting {
        key: "undo",
        meaning: "Record what each call changes in the project, so that `sayso undo` can put it back.",
        kind: Kind::Structured { read: undo::read, schema: undo::schema },
    },
    Setting {
        key: "commandWrappers",
        meaning: "Patterns whose final * is a wrapped command, such as \"uv run *\".",
        kind: Kind::Structured { read: structured::command_wrappers, schema: super::texts_schema },
    },
    Setting {
        key: "commandEffects",
        meaning: "The effects of programs, and what they do to their operands.",
        kind: Kind::Structured {
            read: structured::command_effects,
            schema: structured::command_effects_schema,
        },
    },
    Setting {
        key: "shellTools",
        meaning: "Other tools that run a shell command.",
        kind: Kind::Structured { read: structured::shell_tools, schema: structured::shell_tools_schema },
    },
    Setting {
        key: "piInfrastructureReadPaths",
        meaning: "Folders or patterns outside the project that are free to read.",
        kind: Kind::Texts(Deciding(|settings, paths| settings.infrastructure_paths = Some(paths))),
    },
    Setting {
        key: "authorizerChain",
        meaning: "Registered links that are asked before a person, in order.",
        kind: Kind::Texts(Asking(|preferences, links| preferences.authorizer_chain = links)),
    },
    Setting {
        key: "forwardingTimeoutMs",
        meaning: "How long a forwarded ask waits.",
        kind: Kind::Count(Asking(|preferences, ms| {
            preferences.forwarding_timeout = Duration::from_millis(ms)
        })),
    },
    Setting {
        key: "promptTimeoutMs",
        meaning: "How long a prompt waits before it is refused.",
        kind: Kind::Count(Asking(|preferences, ms| {
            preferences.prompt_timeout = (ms > 0).then(|| Duration::from_millis(ms));
        })),
    },
    Setting {
        key: "promptNotifications",
        meaning: "Signals for a terminal prompt: bell, osc9 or osc777.",
        kind: Kind::Texts(Asking(|preferences, signals| preferences.notifications = signals)),
    },
    Setting {
        key: "doublePressToConfirm",
        meaning: "Whether a dialog's key must be pressed twice.",
        kind: Kind::Flag(Asking(|preferences, on| preferences.double_press = on)),
    },
    Setting {
        key: "permissionDialogKeys",
        meaning: "The keys of the terminal dialog.",
        kind: Kind::DialogKeys(Asking(|preferences, keys| preferences.dialog_keys = keys)),
    },
    Setting {
        key: "permissionReviewLog",
        meaning: "Whether the review log is written.",
        kind: Kind::Flag(Asking(|preferences, on| preferences.review_log = on)),
    },
    Setting {
        key: "logAllowed",
        meaning: "Whether plain allows go into the review log too.",
        kind: Kind::Flag(Asking(|preferences, on| preferences.log_allowed = on)),
    },
    Setting {
        key: "reviewLogFieldMaxWidth",
        meaning: "The most characters of one field in the review log.",
        kind: Kind::Count(Asking(|preferences, width| {
            preferences.log_field_width = usize::try_from(width).unwrap_or(usize::MAX);
        })),
    },
    Setting {
        key: "reviewLogMaxBytes",
        meaning: "The most that the review log and its rotated parts hold together.",
        kind: Kind::Count(Asking(|preferences, bytes| preferences.log_max_bytes = bytes)),
    },
    Setting { key: "debugLog", meaning: NO_EFFECT, kind: Kind::Flag(Nowhere) },
    Setting { key: "promptMaxRows", meaning: NO_EFFECT, kind: Kind::Count(Nowhere) },
    Setting { key: "promptFieldMaxWidth", meaning: NO_EFFECT, kind: Kind::Count(Nowhere) },
    Setting { key: "toolInputPreviewMaxLength", meaning: NO_EFFECT, kind: Kind::Count(Nowhere) },
    Setting { key: "toolTextSummaryMaxLength", meaning: NO_EFFECT, kind: Kind::Count(Nowhere) },
];
