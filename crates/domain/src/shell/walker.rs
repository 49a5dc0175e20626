//! The walker's own record: the accesses found so far, and what it has still to read.

use std::hash::BuildHasher;
use std::rc::Rc;

use ecow::EcoString;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::choices::Choices;
use super::descriptors::Opened;
use super::expand::Expander;
use super::field::Field;
use super::state::{Flow, POSITIONAL, State};
use super::syntax::{Command, Dialect, Parsed, Placement, parse_script};
use crate::access::{Access, Certainty, CommandAccess, Span, Standing, Target};
use crate::limits::{
    Limit, MAX_EXPANSION, MAX_NESTING, MAX_RESPELT_BYTES, MAX_RESPELT_WORDS, MAX_WORK, OVER_MAX_EXPANSION,
    WORK_PER_WORD,
};
use crate::path::Resolver;
use crate::read::Reader;
use crate::settings::Settings;

/// Most commands have fewer accesses than this, which are quicker to compare than to hash.
const UNHASHED: usize = 16;

/// Where a command's standard input comes from.
#[derive(Clone, Default)]
pub(super) enum Input {
    #[default]
    Inherited,
    /// With what the previous command prints, if that is known.
    Pipe(Option<Rc<Field>>),
    File,
    Text(Rc<Field>),
}

/// What the enclosing constructs say about the commands inside them.
#[derive(Clone, Default)]
pub(super) struct Context {
    pub input: Input,
    /// The access of the wrapper that runs them.
    pub wrapper: Option<usize>,
    /// Whether they only might be commands, so that only the rules that name them count.
    pub tentative: bool,
    /// Whether their output goes to a file.
    pub writes_file: bool,
    pub in_function: bool,
}

pub(super) struct Walker<'a> {
    pub settings: &'a Settings,
    pub resolver: &'a Resolver<'a>,
    pub context: Context,
    pub limit: Option<Limit>,
    pub depth: usize,
    /// The state at each `break`, `continue` and `return` so far, merged.
    pub jumped: Option<State>,
    /// Every function definition, with the state in which it was met.
    pub definitions: Vec<(Rc<Command>, State)>,
    pub called: FxHashSet<*const Command>,
    pub calling: Vec<*const Command>,
    /// The traps that are still to be read for a second time, and all that have been set.
    pub traps: Vec<Field>,
    pub noted_traps: FxHashSet<EcoString>,
    /// Every state since the first trap was set, merged, since a trap can fire in any of them.
    pub trapped: Option<State>,
    /// Text such as `a[$(cmd)]`, which runs `cmd` if arithmetic ever evaluates it.
    pub latent: Vec<(String, Span)>,
    pub noted_latent: FxHashSet<String>,
    pub evaluates_variables: bool,
    /// The files that redirects hold open.
    pub opened: Vec<Opened>,
    /// Paths that earlier commands remove, so that a `cd` to them can fail.
    pub removed: Vec<String>,
    /// The states in which the current line may have been given up, merged.
    abandoned: Option<State>,
    command: &'a str,
    accesses: &'a mut Vec<Access>,
    /// The index of this command's first access.
    first: usize,
    seen: FxHashMap<u64, usize>,
    inert: Vec<usize>,
    has_real_command: bool,
    work: usize,
}

impl<'a> Walker<'a> {
    pub(super) fn new<'r: 'a>(reader: &'a mut Reader<'r>, command: &'a str) -> Self {
        Self {
            settings: reader.settings,
            resolver: reader.resolver,
            context: Context::default(),
            limit: None,
            depth: 0,
            jumped: None,
            definitions: Vec::new(),
            called: FxHashSet::default(),
            calling: Vec::new(),
            traps: Vec::new(),
            noted_traps: FxHashSet::default(),
            trapped: None,
            latent: Vec::new(),
            noted_latent: FxHashSet::default(),
            evaluates_variables: false,
            opened: Vec::new(),
            removed: Vec::new(),
            abandoned: None,
            command,
            first: reader.accesses.len(),
            accesses: reader.accesses,
            seen: FxHashMap::default(),
            inert: Vec::new(),
            has_real_command: false,
            work: 0,
        }
    }

    pub(super) fn stop(&mut self, limit: Limit) {
        self.limit.get_or_insert(limit);
    }

    pub(super) fn has_stopped(&self) -> bool {
        self.limit.is_some()
    }

    /// Counts work against the limit, and says whether to go on.
    pub(super) fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK {
            self.stop(Limit::Work);
        }
        !self.has_stopped()
    }

    /// Runs `read` one level deeper, and then puts the context back.
    pub(super) fn nested(&mut self, state: State, read: impl FnOnce(&mut Self, State) -> Flow) -> Flow {
        if self.depth >= MAX_NESTING {
            self.stop(Limit::Nesting);
        }
        if !self.spend(WORK_PER_WORD + state.take_work()) {
            return state.into();
        }
        let context = self.context.clone();
        self.depth += 1;
        let flow = read(self, state);
        self.depth -= 1;
        self.context = context;
        flow
    }

    /// Reads what only might be run, and keeps none of its effects.
    pub(super) fn tentatively(&mut self, read: impl FnOnce(&mut Self)) {
        let was = std::mem::replace(&mut self.context.tentative, true);
        read(self);
        self.context.tentative = was;
    }

    pub(super) fn source(
        &mut self,
        text: &str,
        placement: Placement,
        dialect: Dialect,
        state: State,
    ) -> Flow {
        if !self.spend(text.len()) {
            return state.into();
        }
        let script = self.accept(parse_script(text, placement, self.depth, dialect));
        let outer = self.abandoned.take();
        let mut flow = Flow::from(state);
        for line in script.split_inclusive(|chain| chain.ends_line) {
            flow = self.script(line, flow.either());
            // The folder is left out, since the failure may have been in a subshell.
            if let Some(mut abandoned) = self.abandoned.take() {
                abandoned.cwd = Rc::clone(&flow.failed.cwd);
                abandoned.pushed = Rc::clone(&flow.failed.pushed);
                flow.failed = flow.failed.merged(&abandoned);
            }
        }
        self.abandoned = outer;
        flow
    }

    /// After an error in an expansion or an assignment, bash skips the rest of the line and goes on.
    pub(super) fn may_abandon_line(&mut self, state: &State) {
        self.abandoned = Some(self.abandoned.iter().fold(state.clone(), State::merged));
    }

    pub(super) fn accept<T>(&mut self, parsed: Parsed<T>) -> T {
        if let Some(limit) = parsed.limit {
            self.stop(limit);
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
        let home = &self.resolver.workspace.home;
        for _ in 0..MAX_EXPANSION {
            let mut expander = Expander::new(state, home, &mut choices);
            read(self, &mut expander);
            let (work, overflowed) = (expander.work, expander.overflowed);
            if overflowed {
                self.unreadable(span, OVER_MAX_EXPANSION);
            }
            if !self.spend(work + WORK_PER_WORD) || !choices.advance() {
                return;
            }
        }
        self.unreadable(span, OVER_MAX_EXPANSION);
    }

    pub(super) fn unreadable(&mut self, span: Span, why: &str) {
        self.unreadable_text(self.command.get(span.start..span.end).unwrap_or(self.command), span, why);
    }

    /// Its text is the whole command, so that a grant for one download piped to `sh` covers no other.
    pub(super) fn piped_script(&mut self, span: Span) {
        self.unreadable_text(self.command, span, "a piped script");
    }

    fn unreadable_text(&mut self, text: &str, span: Span, why: &str) {
        if !self.context.tentative && !self.has_stopped() {
            // It meets the `bash` catch-all itself.
            self.has_real_command = true;
            let text = text.to_owned();
            self.spend(text.len());
            self.push(Target::Unreadable { text, why: why.to_owned() }, span);
        }
    }

    /// Records an access once, however often a loop or a function leads to it, and returns its index.
    pub(super) fn push(&mut self, mut target: Target, span: Span) -> usize {
        match &mut target {
            Target::Command(command) if self.context.tentative => command.standing = Standing::Incidental,
            Target::Path(path) if self.context.tentative => path.certainty = Certainty::IfNamed,
            _ => {}
        }
        let access = Access::new(target, Some(span));
        let mut early = self.accesses.iter().enumerate().skip(self.first).take(UNHASHED);
        if let Some((at, _)) = early.find(|(_, known)| known.span == access.span && **known == access) {
            return at;
        }
        if self.accesses.len() < self.first + UNHASHED {
            self.accesses.push(access);
            return self.accesses.len() - 1;
        }
        let known = self.seen.entry(FxBuildHasher.hash_one(&access)).or_insert(usize::MAX);
        if self.accesses.get(*known) != Some(&access) {
            *known = self.accesses.len();
            self.accesses.push(access);
        }
        *known
    }

    pub(super) fn push_command(&mut self, mut command: CommandAccess, span: Span) -> usize {
        command.wrapper = self.context.wrapper;
        self.spend(self.wrapping_cost(&command));
        self.has_real_command |= command.standing != Standing::Incidental && !self.context.tentative;
        self.push(Target::Command(command), span)
    }

    /// The judge may spell each wrapper again for each command inside it.
    fn wrapping_cost(&self, command: &CommandAccess) -> usize {
        let words =
            command.wrappers(self.accesses).flat_map(|wrapper| wrapper.words.iter().take(MAX_RESPELT_WORDS));
        words.map(|word| 4 + word.written.len().min(MAX_RESPELT_BYTES) / 64).sum()
    }

    /// Records a command that needs no rule beside others, unless it writes a file.
    pub(super) fn push_inert(&mut self, mut command: CommandAccess, span: Span) {
        command.standing = if self.context.writes_file { Standing::Ordinary } else { Standing::Incidental };
        let at = self.push_command(command, span);
        self.inert.extend((!self.context.tentative).then_some(at));
    }

    /// Reads what runs at no place that the script shows, and settles the inert commands.
    pub(super) fn finish(&mut self, end: &State, whole: Span) {
        let mut later = end.revived();
        later.unset(POSITIONAL);
        later.forget_variables();
        let mut next = 0;
        while !self.has_stopped() {
            if let Some((body, state)) = self.definitions.get(next).cloned() {
                next += 1;
                if self.called.insert(Rc::as_ptr(&body)) {
                    let mut state = state.revived().merged(&later);
                    state.unset(POSITIONAL);
                    self.function_body(&body, state);
                }
            } else if let Some((trap, mut state)) = self.traps.pop().zip(self.trapped.clone()) {
                state.unset(POSITIONAL);
                self.script_word(&trap, Dialect::Bash, state);
            } else if let Some((text, span)) = self.latent.pop().filter(|_| self.evaluates_variables) {
                self.evaluate_text(&text, span, &later);
            } else {
                break;
            }
        }
        if !self.has_real_command {
            for &at in &self.inert {
                if let Some(Access { target: Target::Command(command), .. }) = self.accesses.get_mut(at) {
                    command.standing = Standing::Ordinary;
                }
            }
            if self.inert.is_empty() {
                self.push(Target::Command(CommandAccess::default()), whole);
            }
        }
    }
}
