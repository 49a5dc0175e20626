//! Loose matching, by which an ask or a deny holds however a command is written.

use super::forms::{Form, program_names};
use super::spelling::Spellings;
use crate::files::is_stream;
use crate::model::access::{Shape, UNKNOWN};
use crate::programs::{Invocation, Item, Mark, Program, Risk, Role, Runs, ScriptAction, Syntax, Used};
use crate::text::pattern::{Piece, could_match, has_wildcard, literal_prefix, pattern_matches};

/// The text that a loose spelling starts with if `pattern` matches it.
pub(super) fn index_key(pattern: &str) -> &str {
    let prefix = literal_prefix(pattern);
    if prefix.starts_with('-') { "" } else { prefix.split(" -").next().unwrap_or_default().trim_end() }
}

fn is_option(token: &str) -> bool {
    token.len() > 1 && token.starts_with('-') && token != "--"
}

/// A command reduced to its program's name, its set of options and its other words.
pub(super) struct Loose<'s, 'a> {
    spellings: &'s Spellings<'a>,
    invocation: &'s Invocation<'a>,
    /// The same for each other reading of the command's options.
    other_readings: Vec<Self>,
    /// Each is a way to choose the words that are neither options nor their values.
    selections: Vec<Vec<usize>>,
    /// The selections as text.
    texts: Vec<Text>,
    /// Whole commands that only a refusal may match: without the program's folder, or with every assignment.
    wholes: Vec<Text>,
}

struct Text {
    text: String,
    form: Form,
}

/// What is left of a pattern once its options are accounted for.
struct Remainder {
    pattern: String,
    used_computed_word: bool,
}

impl<'s, 'a> Loose<'s, 'a> {
    pub(super) fn new(spellings: &'s Spellings<'a>, home: &str) -> Self {
        let read = |invocation| Self::of_reading(spellings, invocation, home);
        let other_readings = spellings.other_readings().iter().map(read).collect();
        Self { other_readings, ..read(spellings.invocation()) }
    }

    fn of_reading(spellings: &'s Spellings<'a>, invocation: &'s Invocation<'a>, home: &str) -> Self {
        let command = spellings.command;
        let mut selections = vec![Vec::new()];
        // After an option that the table lacks, a word may be its value rather than the subcommand.
        let mut leading_values = Vec::new();
        let mut sure_operands = Vec::new();
        let mut after_unknown = false;
        let mut settled = false;
        for item in &invocation.items {
            match item {
                Item::Option(used) => after_unknown = used.spec.is_none() && used.value.is_none(),
                Item::Subcommand(at) | Item::Operand(at) => {
                    selections[0].push(*at);
                    sure_operands.extend((!after_unknown).then_some(*at));
                    settled |= !after_unknown;
                    leading_values.extend((!settled).then_some(*at));
                    after_unknown = false;
                }
            }
        }
        if invocation.root.is_some() && sure_operands.len() < selections[0].len() {
            selections.push(sure_operands);
        }
        if invocation.root.is_none_or(|root| root.program.depth > 0) {
            for count in 1..=leading_values.len().min(4) {
                selections.push(selections[0][count..].to_vec());
            }
        }

        selections.extend(single_operands(invocation));

        let spell = |name: &str, selection: &mut dyn Iterator<Item = usize>, form: Form| {
            let mut text = name.to_owned();
            for word in selection.map(|at| &command.words[at]) {
                text.extend([" ", &form.spell(word, home)]);
            }
            Text { text, form }
        };
        let (mut texts, mut wholes) = (Vec::new(), Vec::new());
        for form in Form::of(&command.words, home) {
            for name in program_names(spellings) {
                texts.extend(
                    selections.iter().map(|selection| spell(&name, &mut selection.iter().copied(), form)),
                );
                wholes.push(spell(&name, &mut (1..command.words.len()), form));
            }
        }
        if invocation.operands().any(|at| invocation.without_option_prefix(at).is_some()) {
            let bare = |&at: &usize| invocation.without_option_prefix(at).unwrap_or(&command.words[at].value);
            let words: Vec<&str> =
                [&*spellings.name].into_iter().chain(selections[0].iter().map(bare)).collect();
            texts.push(Text { text: words.join(" "), form: Form::AsGiven });
        }
        if !command.assignments.is_empty() || !command.hazards.is_empty() {
            let whole = wholes[0].text.clone();
            let assigned = |set: &String| Text { text: format!("{set} {whole}"), form: Form::AsGiven };
            wholes.extend(command.assignments.iter().chain(&command.hazards).map(assigned));
        }
        Self { spellings, invocation, other_readings: Vec::new(), selections, texts, wholes }
    }

    fn readings(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.other_readings)
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.readings().flat_map(|reading| &reading.texts).chain(&self.wholes).map(|text| text.text.as_str())
    }

    /// With `spares_project`, relative paths in the project are not matched as absolute ones.
    pub(super) fn matches(&self, pattern: &str, spares_project: bool) -> bool {
        let any_fits = |texts: &[Text], pattern: &str| {
            let mut wanted = texts.iter().filter(|text| !(spares_project && text.form == Form::Absolute));
            wanted.any(|text| pattern_matches(pattern, &text.text))
        };
        let fits_reading = |reading: &Self| {
            reading.remainder(pattern, false).is_some_and(|rest| any_fits(&reading.texts, &rest.pattern))
        };
        any_fits(&self.wholes, pattern) || self.readings().any(fits_reading)
    }

    /// Whether some value of the computed words would make `pattern` match.
    pub(super) fn could_match(&self, pattern: &str) -> bool {
        self.readings().any(|reading| reading.could_match_here(pattern))
    }

    fn could_match_here(&self, pattern: &str) -> bool {
        let words = &self.spellings.command.words;
        let Some(rest) = self.remainder(pattern, true) else { return false };
        let fits = |pattern: &str, selection: &mut dyn Iterator<Item = usize>| {
            let mut shape: Vec<Piece> = self.spellings.name.chars().map(Piece::Char).collect();
            for at in selection {
                shape.push(Piece::Char(' '));
                shape.extend(words[at].pieces());
            }
            could_match(pattern, &shape)
        };
        // A computed word may also be nothing at all, or an option.
        let stays = |at: &usize| {
            !(words[*at].value.chars().all(|char| char == UNKNOWN) && words[*at].shape >= Shape::Word)
        };
        let by_operands = self.selections.iter().any(|selection| {
            fits(&rest.pattern, &mut selection.iter().copied())
                || fits(&rest.pattern, &mut selection.iter().copied().filter(stays))
        });
        let has_options = rest.used_computed_word || pattern.split(' ').any(is_option);
        by_operands || (!has_options && fits(pattern, &mut (1..words.len()))) || self.split_global_value()
    }

    /// The start of one of its texts that no computed word or glob can change, unless that is all or none of it.
    pub(super) fn known_start<'t>(&self, text: &'t str) -> Option<&'t str> {
        let first_argument = text.find(' ').map(|at| at + 1).filter(|_| self.split_global_value());
        let end = first_argument.or_else(|| text.find([UNKNOWN, '*', '?', '[', '@', '+', '!', '\\']))?;
        text.get(..end).filter(|start| start.contains(' '))
    }

    /// In `git -C $dir status`, the folder could bring a subcommand of its own.
    fn split_global_value(&self) -> bool {
        let words = &self.spellings.command.words;
        let splits = |used: &Used<'_>| words[used.at..used.end].iter().any(|word| word.shape == Shape::Words);
        self.invocation.options().any(|used| used.global && splits(used))
    }

    /// `None` if the command lacks one of the pattern's options.
    fn remainder(&self, pattern: &str, computed: bool) -> Option<Remainder> {
        let mut rest = Remainder { pattern: String::new(), used_computed_word: false };
        let mut tokens = pattern.split(' ').filter(|token| !token.is_empty() && *token != "--").peekable();
        let mut open_ended = pattern.ends_with(" *");
        while let Some(token) = tokens.next() {
            if !is_option(token) {
                // Stars that options stood between are one run.
                if token != "*" || !rest.pattern.ends_with(" *") {
                    rest.pattern.extend([if rest.pattern.is_empty() { "" } else { " " }, token]);
                }
                continue;
            }
            open_ended |= token.ends_with('*') && tokens.peek().is_none();
            let value = tokens.peek().copied().filter(|next| !is_option(next));
            match self.find_option(token, value, computed) {
                Some(takes_value) => drop(tokens.next_if(|_| takes_value)),
                None if computed && self.could_supply(token) => rest.used_computed_word = true,
                None => return None,
            }
        }
        if open_ended && !rest.pattern.ends_with('*') {
            rest.pattern.push_str(" *");
        }
        Some(rest)
    }

    /// If the command has the option or options in `token`: whether the next token is their value.
    fn find_option(&self, token: &str, next: Option<&str>, computed: bool) -> Option<bool> {
        let (name, attached) =
            token.split_once('=').map_or((token, None), |(name, value)| (name, Some(value)));
        let accept = |used: &Used<'_>, attached: Option<&str>| {
            let Some(value) = used.value.filter(|_| used.role() != Some(Role::Command)) else {
                return attached.is_none_or(|wanted| wanted == "*").then_some(false);
            };
            let text = self.invocation.text(value);
            let fits = |wanted: &str| pattern_matches(wanted, text) || (computed && text.contains(UNKNOWN));
            match (attached, next) {
                (Some(wanted), _) => fits(wanted).then_some(false),
                (None, Some(_)) if used.spec.is_some_and(|spec| spec.attached_only) => Some(false),
                (None, Some(wanted)) => fits(wanted).then_some(true),
                (None, None) => Some(false),
            }
        };
        let options = || self.invocation.options();
        if let Some(found) =
            options().filter(|used| self.is_spelled(used, name)).find_map(|used| accept(used, attached))
        {
            return Some(found);
        }
        if self.is_edit_option(name) && self.script_has_effects(computed) {
            return Some(false);
        }
        let mut takes_value = None;
        let letters = self.letters(name)?;
        if let Some(parts) = self.invocation.program().and_then(|program| program.parts_of(letters)) {
            return self.find_option(&format!("-{parts}"), next, computed);
        }
        for (at, letter) in letters.char_indices() {
            let named = |used: &&Used<'_>| is_letter(used, letter);
            if let Some(used) =
                options().find(named).filter(|used| used.value.is_some() && at + 1 < letters.len())
            {
                return accept(used, token.get(at + 2..));
            }
            let supplied = || (computed && self.could_supply(&format!("-{letter}"))).then_some(false);
            takes_value =
                Some(options().filter(named).find_map(|used| accept(used, None)).or_else(supplied)?);
        }
        takes_value
    }

    fn is_edit_option(&self, token: &str) -> bool {
        let name = token.trim_start_matches('-').trim_end_matches('*');
        let sed = self.invocation.known.filter(|known| known.program.runs == Runs::Sed);
        sed.is_some_and(|sed| {
            sed.options().iter().any(|spec| spec.mark == Some(Mark::EditsOperands) && spec.is_named(name))
        })
    }

    /// A `sed` script that writes a file or runs a command does what a refusal of `sed -i` is there to stop.
    fn script_has_effects(&self, computed: bool) -> bool {
        let mut script = String::new();
        for word in self.invocation.inline_scripts() {
            let piece = self.invocation.text(word);
            let is_computed =
                self.spellings.command.words[word.at].shape > Shape::Glob && piece.contains(UNKNOWN);
            if is_computed && computed {
                return true;
            }
            script.extend([if is_computed { "" } else { piece }, "\n"]);
        }
        self.invocation.script_actions(&script.replace(UNKNOWN, "0")).iter().any(|action| match action {
            ScriptAction::Reads(_) => false,
            ScriptAction::Writes(file) => !is_stream(file),
            _ => true,
        })
    }

    /// The short options that a token such as `-rf` stands for.
    fn letters<'t>(&self, token: &'t str) -> Option<&'t str> {
        let single_dash =
            self.invocation.program().is_some_and(|program| program.syntax == Syntax::SingleDash);
        let letters = token.strip_prefix('-')?.trim_end_matches('*');
        (!single_dash && letters.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(letters)
    }

    fn is_spelled(&self, used: &Used<'_>, token: &str) -> bool {
        let invocation = self.invocation;
        let word = &self.spellings.command.words[used.at].value;
        let single_dash = invocation.program().is_some_and(|program| program.syntax == Syntax::SingleDash);
        let wanted = if single_dash { Some(token.trim_start_matches('-')) } else { token.strip_prefix("--") };
        let mut long_names = used
            .spec
            .into_iter()
            .flat_map(|spec| spec.names())
            .map(|name| -> &str { name })
            .chain(used.long.then_some(used.name));
        let abbreviates = |wanted: &str| {
            invocation.root.is_some()
                && used.long
                && !single_dash
                && used.spec.is_none()
                && used.name.len() > 2
                && wanted.starts_with(used.name)
        };
        pattern_matches(token, word.split('=').next().unwrap_or(word))
            || wanted.is_some_and(|wanted| {
                long_names.any(|name| pattern_matches(wanted, name)) || abbreviates(wanted)
            })
    }

    /// Whether a computed word could turn out to be the option in `token`.
    fn could_supply(&self, token: &str) -> bool {
        let (words, invocation) = (&self.spellings.command.words, self.invocation);
        let name = token.trim_start_matches('-');
        let specs =
            invocation.known.into_iter().flat_map(|known| known.options()).filter(|spec| spec.is_named(name));
        let mut spellings: Vec<String> = specs.flat_map(|spec| spec.names()).map(dashed).collect();
        spellings.push(token.to_owned());
        let could_be = |at: usize| {
            let word = &words[at];
            let mut shape = word.pieces();
            // The name of `"--$name=value"` ends at its `=`.
            if word.shape > Shape::Glob {
                shape.truncate(
                    shape.iter().position(|piece| *piece == Piece::Char('=')).unwrap_or(usize::MAX),
                );
            }
            let in_cluster =
                word.value.starts_with('-') && !word.value.starts_with("--") && word.shape == Shape::Word;
            word.shape > Shape::Number
                && (in_cluster || spellings.iter().any(|option| could_match(option, &shape)))
        };
        let splits_out = |at: usize| {
            words[at].shape == Shape::Words && (!has_wildcard(token) || words[at].value.contains(UNKNOWN))
        };
        let before_the_end = |at: &usize| {
            *at < invocation.options_end || (*at == invocation.options_end && words[at - 1].value != "--")
        };
        let unknown_options = invocation
            .options()
            .filter(|used| used.name.contains([UNKNOWN, '*', '?', '[']))
            .map(|used| used.at);
        let commands: Vec<&Used<'_>> =
            invocation.options().filter(|used| used.role() == Some(Role::Command)).collect();
        let in_command = |at: &usize| {
            commands.get(commands.partition_point(|used| used.end <= *at)).is_some_and(|used| used.at <= *at)
        };
        invocation.operands().chain(unknown_options).filter(before_the_end).any(could_be)
            || (1..words.len()).filter(before_the_end).any(|at| splits_out(at) && !in_command(&at))
    }
}

/// For a program that does the same to each operand: the command as it would be with just one of them.
fn single_operands(invocation: &Invocation<'_>) -> Vec<Vec<usize>> {
    let Some(program) = invocation.program().filter(|program| treats_operands_alike(program)) else {
        return Vec::new();
    };
    let operands: Vec<usize> = invocation.operands().collect();
    let (leading, rest) = operands.split_at(program.leading.len().min(operands.len()));
    let (each, last) = rest.split_at(rest.len().saturating_sub(usize::from(program.last.is_some())));
    if each.len() < 2 || invocation.lacks_subcommand() {
        return Vec::new();
    }
    let start: Vec<usize> = invocation.subcommands().chain(leading.iter().copied()).collect();
    each.iter().map(|&operand| [&start, &[operand][..], last].concat()).collect()
}

fn treats_operands_alike(program: &Program) -> bool {
    let takes_files = matches!(
        program.rest,
        Role::Read | Role::Search | Role::Write | Role::Change | Role::ChangeAll | Role::Remove | Role::Move
    );
    !program.is_wrapper()
        && (takes_files || (program.rest == Role::Text && program.risk == Risk::Destructive))
}

fn is_letter(used: &Used<'_>, letter: char) -> bool {
    let mut buffer = [0; 4];
    let letter = &*letter.encode_utf8(&mut buffer);
    (!used.long && used.name == letter) || used.spec.is_some_and(|spec| spec.is_named(letter))
}

fn dashed(name: &str) -> String {
    [if name.len() == 1 { "-" } else { "--" }, name].concat()
}
