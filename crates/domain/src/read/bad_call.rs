//! Why a call cannot be read at all.

/// Input that no tool of that name takes. Such a call is refused.
#[derive(Debug, thiserror::Error)]
pub(super) enum BadCall {
    #[error("the call names no tool")]
    NoTool,
    #[error("the input of `{tool}` must be a JSON object")]
    NotAnObject { tool: String },
    #[error("`{tool}` needs a `{argument}` argument")]
    Missing { tool: String, argument: String },
    #[error("the `{argument}` argument of `{tool}` must be a string")]
    NotText { tool: String, argument: String },
    #[error("the `{argument}` argument of `{tool}` must be a path or a list of paths")]
    NotPaths { tool: String, argument: String },
    #[error("the path holds a NUL character")]
    NulInPath,
}
