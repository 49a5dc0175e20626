//! Holds the manual to the product: its links, its examples and the names that it lists.

#[cfg(all(target_os = "linux", feature = "sandbox"))]
mod examples;
mod links;
mod names;

use std::path::{Path, PathBuf};

struct Page {
    /// From the top of the repository.
    path: PathBuf,
    text: String,
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Page {
    fn at(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { text: std::fs::read_to_string(repository().join(&path)).unwrap(), path }
    }

    fn all() -> Vec<Self> {
        let mut pages = Vec::from(["README.md", "CHANGELOG.md", "tests/cases/README.md"].map(Self::at));
        for folder in ["docs", "docs/architecture"].map(Path::new) {
            let files = std::fs::read_dir(repository().join(folder)).unwrap();
            let paths = files.map(|file| folder.join(file.unwrap().file_name()));
            pages.extend(paths.filter(|path| path.extension().is_some_and(|it| it == "md")).map(Self::at));
        }
        pages
    }

    /// The text between its blocks of code.
    fn prose(&self) -> impl Iterator<Item = &str> {
        self.text.split("\n```").step_by(2)
    }

    /// Each block of code, as its language and its lines.
    fn blocks(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
    }
}
