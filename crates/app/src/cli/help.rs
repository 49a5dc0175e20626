//! The list of commands in `--help`, grouped by what a person is trying to do.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &[&str]); 8] = [
    ("Set up", &["init", "doctor", "trust", "import"]),
    ("See what the policy does", &["explain", "check", "show", "log"]),
    ("See and undo what agents changed", &["changes", "undo"]),
    ("Answer agents", &["inbox", "approve", "grants", "relay"]),
    ("Improve the policy", &["suggest", "lint", "diff", "test"]),
    ("Gate or confine from a script", &["gate", "run", "stop"]),
    ("Called by hosts", &["hook", "serve"]),
    ("Reference", &["schema", "completions", "man"]),
];

/// `command`, with a heading for each group in place of clap's single list.
pub(super) fn grouped(command: Command) -> Command {
    let heading = *command.get_styles().get_header();
    let literal = *command.get_styles().get_literal();
    let width = command.get_subcommands().map(|it| it.get_name().len()).max().unwrap_or(0);
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (title, names) in GROUPS {
        // Writing to a string cannot fail.
        let _ = writeln!(template, "\n{heading}{title}:{heading:#}");
        for subcommand in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = subcommand.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(template, "  {literal}{:width$}{literal:#}  {about}", subcommand.get_name());
        }
    }
    command.help_template(format!("{template}\n{heading}Options:{heading:#}\n{{options}}"))
}
