//! The file types that ripgrep knows by name.

use super::Selection;

/// Each list covers at least the files that ripgrep gives the type.
const TYPES: [(&str, &str); 24] = [
    ("c", "*.c *.h *.H *.in *.cats"),
    ("cpp", "*.C *.h *.H *.cc *.hh *.cpp *.hpp *.cxx *.hxx *.inl *.in"),
    ("cs csharp", "*.cs"),
    ("css", "*.css *.scss"),
    ("dart", "*.dart"),
    ("elixir", "*.ex *.exs *.eex *.heex *.leex *.livemd"),
    ("go", "*.go"),
    ("html", "*.html *.htm *.ejs"),
    ("java", "*.java *.jsp *.jspx *.properties"),
    ("js", "*.js *.jsx *.cjs *.mjs *.vue"),
    ("json", "*.json *.sarif composer.lock"),
    ("kotlin", "*.kt *.kts"),
    ("lua", "*.lua"),
    ("markdown md", "*.md *.markdown *.mdown *.mdwn *.mdx *.mkd *.mkdn"),
    ("php", "*.php *.php? *.pht *.phtml"),
    ("py python", "*.py *.pyi"),
    ("ruby", "*.rb *.rbw *.rake *.gemspec .irbrc Gemfile Rakefile config.ru"),
    ("rust", "*.rs"),
    ("scala", "*.scala *.sbt"),
    ("sql", "*.sql *.psql"),
    ("swift", "*.swift"),
    ("toml", "*.toml Cargo.lock"),
    ("ts typescript", "*.ts *.tsx *.cts *.mts"),
    ("yaml", "*.yaml *.yml"),
];

/// Holds for the files of the type. One that is not listed may choose any file.
pub(crate) fn of_type(name: &str) -> Selection {
    match TYPES.iter().find(|(names, _)| names.split(' ').any(|own| own == name)) {
        Some((_, globs)) => Selection::Any(globs.split(' ').map(Selection::name).collect()),
        None => Selection::Unsure,
    }
}
