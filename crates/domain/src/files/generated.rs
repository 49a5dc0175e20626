//! The folders that tools fill, which are too large to search for refused files.

/// Folders of dependencies, which are not searched.
pub(crate) const DEPENDENCIES: [&str; 3] = ["__pycache__", "node_modules", "site-packages"];

/// Folders of build output, of which only the files at the top are searched.
pub(crate) const BUILD_OUTPUT: [&str; 10] =
    [".gradle", ".mypy_cache", ".next", ".pnpm-store", ".tox", ".turbo", ".venv", "target", "vendor", "venv"];
