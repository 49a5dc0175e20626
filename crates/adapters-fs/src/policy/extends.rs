//! `extends`: a file and all that it extends, read as one scope.

use std::io;
use std::path::{Path, PathBuf};

use sayso_domain::{Diagnostic, Origin, Severity, closest};

use super::file::{Format, PolicyFile};
use super::presets::Preset;
use crate::files::digest;
use crate::files::path_text;
use crate::inputs::Inputs;

/// The most presets and files that one scope may be made of. It bounds a web of files that extend each other.
const MOST_PARTS: usize = 100;

impl PolicyFile {
    /// Parses a file's bytes. `label` is how rules and diagnostics name the file.
    ///
    /// It may extend presets. Only a [`PolicyLoader`](super::PolicyLoader) opens the files that it extends.
    ///
    /// ```
    /// use sayso_adapters_fs::policy::{Format, PolicyFile};
    /// use sayso_domain::Origin;
    ///
    /// let text = br#"{"permission": {"bash": "alow"}}"#;
    /// let file = PolicyFile::parse("config.json", text, Format::Json, Origin::Global);
    /// assert!(!file.scope.valid);
    /// assert_eq!(file.diagnostics[0].to_string(), "config.json:1: unknown action `alow` (did you mean `allow`?)");
    /// ```
    pub fn parse(label: &str, bytes: &[u8], format: Format, origin: Origin) -> Self {
        let mut refuse = |path: &Path| {
            Err(io::Error::other(format!("{} is a file, and text can extend only presets", path.display())))
        };
        ScopeReader::new(origin, None, &mut refuse).text(label, Path::new(""), bytes, format)
    }
}

/// Gives a file's content, or `None` if there is no such file.
pub(super) type ReadFile<'r> = dyn FnMut(&Path) -> io::Result<Option<Vec<u8>>> + 'r;

/// Why an entry of `extends` cannot be followed.
#[derive(Debug, thiserror::Error)]
enum BaseError {
    #[error("there is no preset `{0}`")]
    UnknownPreset(String),
    #[error("`extends` names {0}, which does not exist")]
    Missing(String),
    #[error("`extends` names a file that cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("`extends` names {0}, which is not a policy")]
    NotPolicy(String),
    #[error("`extends` goes round in a circle: {}", .0.join(" -> "))]
    Cycle(Vec<String>),
    #[error("`extends` leads to more than {MOST_PARTS} presets and files")]
    TooMany,
    #[error("`extends` names {0}, but policies are not fetched")]
    Remote(String),
    #[error("`extends` names {0}, but no home folder is known")]
    NoHome(String),
}

impl BaseError {
    fn fix(&self, written: &str) -> String {
        let presets = || Preset::ALL.iter().map(|preset| preset.name());
        let meant = closest(written.trim_start_matches(Preset::PREFIX), presets());
        match (self, meant) {
            (Self::UnknownPreset(_) | Self::Missing(_), Some(meant)) => {
                format!("did you mean `preset:{meant}`?")
            }
            (Self::UnknownPreset(_), None) => {
                format!("the presets are {}", presets().collect::<Vec<_>>().join(", "))
            }
            (Self::Missing(_), None) => "a relative path starts at the folder of this file".to_owned(),
            (Self::Unreadable(_), _) => "make it a file that you can read".to_owned(),
            (Self::NotPolicy(file), _) => format!("run `sayso lint {file}`"),
            (Self::Cycle(_) | Self::TooMany, _) => "remove this entry".to_owned(),
            (Self::Remote(_), _) => "keep a copy of the file, and name that".to_owned(),
            (Self::NoHome(_), _) => "write an absolute path".to_owned(),
        }
    }
}

/// A preset or a file that is being read.
struct Open {
    label: String,
    /// The same for every way to write its path.
    identity: PathBuf,
}

/// Follows `extends` for one scope.
pub(super) struct ScopeReader<'r> {
    origin: Origin,
    home: Option<&'r Path>,
    read: &'r mut ReadFile<'r>,
    open: Vec<Open>,
    parts: usize,
    /// Each file that was named, with the digest of its content.
    extended: Vec<(PathBuf, String)>,
}

impl<'r> ScopeReader<'r> {
    pub(super) fn new(origin: Origin, home: Option<&'r Path>, read: &'r mut ReadFile<'r>) -> Self {
        Self { origin, home, read, open: Vec::new(), parts: 0, extended: Vec::new() }
    }

    /// The scope that the file at `path` makes.
    pub(super) fn file(&mut self, path: &Path, content: &[u8], format: Format) -> PolicyFile {
        self.text(&path_text(path), path.parent().unwrap_or(path), content, format)
    }

    /// The scope that `content` makes. The files that it extends are found from `folder`.
    pub(super) fn text(&mut self, label: &str, folder: &Path, content: &[u8], format: Format) -> PolicyFile {
        let own = PolicyFile::parse_alone(label, content, format, self.origin);
        self.on_its_bases(label, folder, own)
    }

    pub(super) fn extended_files(&self) -> Vec<PathBuf> {
        self.extended.iter().map(|(path, _)| path.clone()).collect()
    }

    /// What trust is given to: `content`, and the files that it was found to extend. Presets change with sayso.
    pub(super) fn digest(&self, content: &[u8]) -> String {
        let own = digest(content);
        if self.extended.is_empty() {
            return own;
        }
        let all: Vec<&str> = self.extended.iter().map(|(_, digest)| digest.as_str()).chain([&*own]).collect();
        digest(all.join("\n").as_bytes())
    }

    fn on_its_bases(&mut self, label: &str, folder: &Path, mut own: PolicyFile) -> PolicyFile {
        if own.bases.is_empty() {
            return own;
        }
        self.open.push(Open { label: label.to_owned(), identity: identity(label) });
        let mut whole = PolicyFile::empty();
        for base in std::mem::take(&mut own.bases) {
            let part = self.base(&base.name, folder).unwrap_or_else(|error| {
                let problem = Diagnostic::new(Severity::Error, error.to_string(), Some(base.source));
                PolicyFile::invalid(problem.with_fix(error.fix(&base.name)))
            });
            whole = whole.then(part);
            if self.parts > MOST_PARTS {
                break;
            }
        }
        self.open.pop();
        whole.then(own)
    }

    fn base(&mut self, name: &str, folder: &Path) -> Result<PolicyFile, BaseError> {
        self.parts += 1;
        if self.parts > MOST_PARTS {
            return Err(BaseError::TooMany);
        }
        if let Some(preset) = name.strip_prefix(Preset::PREFIX) {
            let preset = Preset::named(preset).ok_or_else(|| BaseError::UnknownPreset(preset.to_owned()))?;
            return Ok(self.text(name, folder, preset.text().as_bytes(), Format::Json));
        }
        let path = self.locate(name, folder)?;
        let label = path_text(&path);
        let wanted = identity(&label);
        if let Some(start) = self.open.iter().position(|open| open.identity == wanted) {
            let circle = self.open[start..].iter().map(|open| open.label.clone());
            return Err(BaseError::Cycle(circle.chain([label]).collect()));
        }
        let content = (self.read)(&path);
        let known = content.as_ref().ok().and_then(Option::as_deref);
        self.extended.push((path.clone(), known.map(digest).unwrap_or_default()));
        let content = content?.ok_or_else(|| BaseError::Missing(label.clone()))?;
        let own = PolicyFile::parse_alone(&label, &content, Format::Json, self.origin);
        // A project can name any file, and diagnostics would quote a secret one.
        if self.origin == Origin::Project && !own.scope.valid && own.scope.rules.is_empty() {
            return Err(BaseError::NotPolicy(label));
        }
        Ok(self.on_its_bases(&label, path.parent().unwrap_or(folder), own))
    }

    fn locate(&self, name: &str, folder: &Path) -> Result<PathBuf, BaseError> {
        if name.contains("://") {
            return Err(BaseError::Remote(name.to_owned()));
        }
        let path = match ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| name.strip_prefix(home)) {
            Some(rest) => self.home.ok_or_else(|| BaseError::NoHome(name.to_owned()))?.join(rest),
            None => folder.join(name),
        };
        Ok(without_dots(&path))
    }
}

fn identity(label: &str) -> PathBuf {
    std::fs::canonicalize(label).unwrap_or_else(|_| label.into())
}

/// Folds `.` and `..` as text, so that a path means the same on disk, in a git revision and to the guard.
fn without_dots(path: &Path) -> PathBuf {
    let mut folded = PathBuf::new();
    for component in path.components() {
        let climbs = component == std::path::Component::ParentDir && folded.pop();
        if !climbs {
            folded.push(component);
        }
    }
    folded
}

/// The digest by which a project's `file` is trusted while it has this content.
pub(super) fn scope_digest(file: &Path, content: &[u8], home: Option<&Path>) -> String {
    let mut inputs = Inputs::default();
    let mut read = |path: &Path| inputs.read(path);
    let mut reader = ScopeReader::new(Origin::Project, home, &mut read);
    reader.file(file, content, Format::of(file));
    reader.digest(content)
}
