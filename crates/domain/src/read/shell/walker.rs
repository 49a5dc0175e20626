//! The walker: what it holds, and the steps that every construct shares.

use std::rc::Rc;

use super::Programs;
use super::budget::Budget;
use super::choices::Choices;
use super::context::{Context, Input};
use super::deferred::{Deferred, DeferredCode};
use super::expand::Expander;
use super::field::Field;
use super::found::FoundAccesses;
use super::jumps::Jumps;
use super::listings::Searches;
use super::open_files::OpenFiles;
use super::removed::RemovedPaths;
use super::state::{Flow, POSITIONAL, State};
use super::syntax::{Command, Dialect, Parsed, Placement, parse_script};
use crate::files::Resolver;
use crate::model::access::{Access, Certainty, CommandAccess, Span, Standing, Target, UNKNOWN};
use crate::model::limits::{Limit, MAX_EXPANSION, OVER_MAX_EXPANSION, WORK_PER_WORD};
use crate::model::settings::Settings;

/// Walks the tree of one command. What the shell knows at each point is passed along as a [`State`].
pub(crate) struct Walker<'a> {
    pub(super) programs: &'a dyn Programs,
    pub settings: &'a Settings,
    pub resolver: &'a Resolver<'a>,
    pub context: Context,
    pub budget: Budget,
    pub(super) deferred: Deferred,
    pub(super) jumps: Jumps,
    pub(super) open_files: OpenFiles,
    pub(super) removed: RemovedPaths,
    /// Where earlier commands have moved folders of the project.
    pub moved: Vec<String>,
    pub searches: Searches,
    /// Whether an `exec` has redirected something for the rest of the script.
    pub(super) has_lasting_redirect: bool,
    /// Whether a shell has been told to print each command, with its words expanded.
    pub(super) traces: bool,
    /// The files that earlier searches were asked to list, which a later command may be handed.
    pub listed: Vec<Field>,
    /// The bodies of the functions that are being read, outermost first.
    pub(super) call_stack: Vec<Rc<Command>>,
    /// Whether the script has used syntax, a command or a variable that means more to zsh.
    pub(super) may_differ_in_zsh: bool,
    found: FoundAccesses<'a>,
    /// The whole command, which spans point into.
    command: &'a str,
}

impl<'a> Walker<'a> {
    pub(super) fn new(
        command: &'a str,
        programs: &'a dyn Programs,
        settings: &'a Settings,
        resolver: &'a Resolver<'a>,
        accesses: &'a mut Vec<Access>,
    ) -> Self {
        Self {
            programs,
            settings,
            resolver,
            context: Context::default(),
            budget: Budget::default(),
            deferred: Deferred::default(),
            jumps: Jumps::default(),
            open_files: OpenFiles::default(),
            removed: RemovedPaths::default(),
            moved: Vec::new(),
            searches: Searches::default(),
            has_lasting_redirect: false,
            traces: false,
            listed: Vec::new(),
            call_stack: Vec::new(),
            may_differ_in_zsh: false,
            found: FoundAccesses::new(accesses),
            command,
        }
    }

    pub(crate) fn judges_deeply(&self) -> bool {
        self.settings.deep_paths == Some(true)
    }

    /// Whether the command has the input that the host gave the script, which is empty.
    pub(crate) fn has_no_input(&self) -> bool {
        matches!(self.context.input, Input::Inherited) && !self.has_lasting_redirect
    }

    /// Runs `read` one level deeper, and then puts the context back.
    pub(crate) fn nested(&mut self, state: State, read: impl FnOnce(&mut Self, State) -> Flow) -> Flow {
        if !self.budget.descend(WORK_PER_WORD + state.take_work()) {
            return state.into();
        }
        let context = self.context.clone();
        let flow = read(self, state);
        self.budget.ascend();
        self.context = context;
        flow
    }

    /// Reads what only might be run, and keeps none of its effects.
    pub(crate) fn tentatively(&mut self, read: impl FnOnce(&mut Self)) {
        let was = std::mem::replace(&mut self.context.tentative, true);
        read(self);
        self.context.tentative = was;
    }

    /// Reads the whole command, and what it defers. Each reading has a budget of its own.
    pub(super) fn read_whole(&mut self, text: &str, placement: Placement, state: State) {
        self.budget = Budget::default();
        self.deferred = Deferred::default();
        self.jumps = Jumps::default();
        self.open_files = OpenFiles::default();
        self.removed = RemovedPaths::default();
        self.moved.clear();
        self.listed.clear();
        self.searches.forget_listings();
        let end = self.source(text, placement, state).either();
        self.read_deferred(&end);
    }

    pub(super) fn source(&mut self, text: &str, placement: Placement, state: State) -> Flow {
        if !self.budget.spend(text.len()) {
            return state.into();
        }
        let parsed = parse_script(text, placement, self.budget.depth(), state.dialect);
        // A script that is handed to another shell is read in that shell's dialect.
        self.may_differ_in_zsh |= parsed.may_differ_in_zsh && self.budget.depth() == 0;
        let script = self.accept(parsed);
        let outer = std::mem::take(&mut self.jumps.out_of_line);
        let mut flow = Flow::from(state);
        for line in script.split_inclusive(|chain| chain.ends_line) {
            flow = self.script(line, flow.either());
            // The folder is left out, since the failure may have been in a subshell.
            if let Some(mut abandoned) = self.jumps.out_of_line.take() {
                abandoned.cwd = Rc::clone(&flow.failed.cwd);
                abandoned.pushed = Rc::clone(&flow.failed.pushed);
                flow.failed = flow.failed.merged(&abandoned);
            }
        }
        self.jumps.out_of_line = outer;
        flow
    }

    pub(super) fn accept<T>(&mut self, parsed: Parsed<T>) -> T {
        if let Some(limit) = parsed.limit {
            self.budget.stop(limit);
        } else if let Some((why, span)) = parsed.problem {
            self.unreadable(span, why);
        }
        parsed.tree
    }

    /// Where the text of `field` lies in the command.
    pub(super) fn placement(&self, field: &Field) -> Placement {
        let written = self.command.get(field.span.start..field.span.end).unwrap_or_default();
        let only_quoted = written.len() <= field.value.len() + 2;
        match only_quoted.then(|| written.find(field.value.as_str())).flatten() {
            Some(offset) => Placement::At(field.span.start + offset),
            None => Placement::Within(field.span),
        }
    }

    /// Calls `read` for each combination of the values that the variables it expands may have.
    pub(super) fn each_choice(
        &mut self,
        state: &State,
        span: Span,
        mut read: impl FnMut(&mut Self, &mut Expander<'_>),
    ) {
        let mut choices = Choices::default();
        let resolver = self.resolver;
        for _ in 0..MAX_EXPANSION {
            let mut expander = Expander::new(state, self.programs, resolver, &mut choices);
            read(self, &mut expander);
            let work = expander.work;
            if let Some(why) = expander.unreadable {
                self.unreadable(span, why);
            }
            if !self.budget.spend(work + WORK_PER_WORD) || !choices.advance() {
                return;
            }
        }
        self.unreadable(span, OVER_MAX_EXPANSION);
    }

    pub(crate) fn unreadable(&mut self, span: Span, why: &str) {
        self.unreadable_text(self.command.get(span.start..span.end).unwrap_or(self.command), span, why);
    }

    /// The word that computes `field`, or the whole command if another part of it supplies the word.
    pub(super) fn text_behind(&mut self, field: &Field) -> String {
        let is_supplied = field.written.contains(UNKNOWN) || !field.written.contains(['$', '`']);
        let text = if is_supplied { self.command } else { field.written.as_str() };
        self.budget.spend(text.len());
        text.to_owned()
    }

    /// Its text is the whole command, so that a grant for one download piped to `sh` covers no other.
    pub(super) fn piped_script(&mut self, span: Span) {
        self.unreadable_text(self.command, span, "a piped script");
    }

    fn unreadable_text(&mut self, text: &str, span: Span, why: &str) {
        if !self.context.tentative && !self.budget.has_stopped() {
            self.budget.spend(text.len());
            self.push(Target::Unreadable { text: text.to_owned(), why: why.to_owned() }, span);
        }
    }

    /// Records an access, and returns its index.
    pub(crate) fn push(&mut self, mut target: Target, span: Span) -> usize {
        match &mut target {
            Target::Command(command) if self.context.tentative => command.standing = Standing::Incidental,
            Target::Path(path) if self.context.tentative => path.certainty = Certainty::IfNamed,
            _ => {}
        }
        self.found.add(target, span)
    }

    pub(crate) fn push_command(&mut self, mut command: CommandAccess, span: Span) -> usize {
        command.wrapper = self.context.wrapper;
        command.piped_from = self.context.piped_from;
        self.budget.spend(self.found.wrapping_cost(&command));
        self.push(Target::Command(command), span)
    }

    pub(crate) fn push_wrapper(&mut self, wrapper: CommandAccess, span: Span) -> usize {
        let at = self.push_command(wrapper, span);
        if !self.context.tentative {
            self.found.mark_wrapper(at);
        }
        at
    }

    /// Records a command that needs no rule beside others, unless it writes a file.
    pub(crate) fn push_inert(&mut self, mut command: CommandAccess, span: Span) {
        command.standing = if self.context.writes_file { Standing::Ordinary } else { Standing::Incidental };
        let at = self.push_command(command, span);
        if !self.context.tentative {
            self.found.mark_inert(at);
        }
    }

    /// Reads the deferred code, given the state at the script's `end`.
    fn read_deferred(&mut self, end: &State) {
        let mut later = end.before_exit();
        later.unset(POSITIONAL);
        later.forget_variables();
        while !self.budget.has_stopped() {
            match self.deferred.take_next() {
                Some(DeferredCode::Function { body, state }) => {
                    let mut state = state.before_exit().merged(&later);
                    state.unset(POSITIONAL);
                    self.function_body(&body, state);
                }
                Some(DeferredCode::Trap { script, mut state }) => {
                    state.unset(POSITIONAL);
                    self.script_word(&script, state);
                }
                Some(DeferredCode::Subscript { text, span, also_in_zsh }) => {
                    self.evaluate_text(&text, span, &later);
                    if also_in_zsh {
                        self.evaluate_text(&text, span, &later.in_dialect(Dialect::Zsh));
                    }
                }
                None => break,
            }
        }
    }

    /// Ends the walk, and returns the limit that cut it short, if one did.
    pub(super) fn finish(self) -> Option<Limit> {
        let passed = self.budget.passed_limit();
        if passed != Some(Limit::CommandSize) {
            self.found.finish(Span { start: 0, end: self.command.len() });
        }
        passed
    }
}
