//! What is known about the shell at one point of a script. Every set errs on the side of more values.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use ecow::EcoString;

use super::field::Field;
use super::syntax::{Command, Dialect};
use super::value::{Alternatives, Value, bytes_in, is_unknown, unknown_value};
use crate::model::access::{Span, UNKNOWN};
use crate::programs::{OptionOrder, changes_what_runs, may_steer_programs};
use crate::text::glob::GlobOptions;

/// Beyond these, a variable, a function or a value is simply unknown, which keeps every step cheap.
const MAX_NAMES: usize = 128;
pub(super) const MAX_ALTERNATIVES: usize = 64;
const MAX_VALUE_BYTES: usize = 16 << 10;
pub(super) const MAX_FOLDERS: usize = 32;

/// Bash sets these itself, whatever a script assigns.
const UNTRACKED: [&str; 9] =
    ["_", "REPLY", "OPTARG", "OPTIND", "MAPFILE", "RANDOM", "SECONDS", "LINENO", "PIPESTATUS"];
const SET_BY_ZSH: [&str; 7] = ["argv", "cdpath", "fpath", "manpath", "path", "prompt", "status"];

/// The name under which the positional parameters are kept.
pub(super) const POSITIONAL: &str = "@";

pub(super) type Folders = Rc<Vec<String>>;

#[derive(Clone)]
pub(crate) struct Function {
    pub bodies: Vec<Rc<Command>>,
    pub certain: bool,
}

/// Copied on write, since most commands change nothing and a state is passed on many times for each.
#[derive(Clone)]
pub(crate) struct State(Rc<Knowledge>);

impl Deref for State {
    type Target = Knowledge;

    fn deref(&self) -> &Knowledge {
        &self.0
    }
}

impl DerefMut for State {
    fn deref_mut(&mut self) -> &mut Knowledge {
        Rc::make_mut(&mut self.0)
    }
}

#[derive(Clone)]
pub(crate) struct Knowledge {
    /// The folders that the shell may be in.
    pub cwd: Folders,
    pub pushed: Rc<Vec<Folders>>,
    variables: Rc<BTreeMap<String, Alternatives>>,
    /// Variables whose attributes may change or refuse what is assigned.
    constrained: Rc<Vec<String>>,
    functions: Rc<BTreeMap<String, Function>>,
    /// Assignments that change what runs, by name.
    hazards: Rc<BTreeMap<String, String>>,
    pub dialect: Dialect,
    /// The variables that have been set and that some program consults.
    steering: Rc<BTreeSet<String>>,
    pub glob: GlobOptions,
    /// Whether any variable may change unseen, as after `declare -n` or under a `DEBUG` trap.
    pub changes_unseen: bool,
    /// Whether the shell has exited by here.
    pub exited: bool,
    /// The cost of copying and merging, which all the states of one call share.
    work: Rc<Cell<usize>>,
}

/// The state after a command, by its exit status.
pub(crate) struct Flow {
    pub succeeded: State,
    pub failed: State,
}

impl From<State> for Flow {
    fn from(state: State) -> Self {
        Self { succeeded: state.clone(), failed: state }
    }
}

impl Flow {
    pub(super) fn either(self) -> State {
        self.succeeded.merged(&self.failed)
    }

    pub(super) fn merged(self, other: &Self) -> Self {
        Self { succeeded: self.succeeded.merged(&other.succeeded), failed: self.failed.merged(&other.failed) }
    }

    pub(crate) fn map(self, change: impl Fn(State) -> State) -> Self {
        Self { succeeded: change(self.succeeded), failed: change(self.failed) }
    }
}

impl State {
    pub(super) fn new(cwd: &str) -> Self {
        Self(Rc::new(Knowledge {
            cwd: Rc::new(vec![cwd.to_owned()]),
            pushed: Rc::default(),
            variables: Rc::default(),
            constrained: Rc::default(),
            functions: Rc::default(),
            hazards: Rc::default(),
            dialect: Dialect::Bash,
            steering: Rc::default(),
            glob: GlobOptions::default(),
            changes_unseen: false,
            exited: false,
            work: Rc::default(),
        }))
    }

    /// The same knowledge in a shell of another kind.
    pub(super) fn in_dialect(&self, dialect: Dialect) -> Self {
        let mut state = self.clone();
        if dialect != self.dialect {
            // Only zsh searches folders for `**` without being told to.
            state.glob.recurses = dialect == Dialect::Zsh || (self.glob.recurses && !self.is_zsh());
            state.dialect = dialect;
        }
        state
    }

    pub(super) fn is_posix(&self) -> bool {
        self.dialect == Dialect::Posix
    }

    pub(super) fn is_zsh(&self) -> bool {
        self.dialect == Dialect::Zsh
    }

    /// Whether the variable is `PATH`, or the array that zsh ties to it.
    pub(super) fn is_search_path(&self, name: &str) -> bool {
        name == "PATH" || (name == "path" && self.is_zsh())
    }

    /// The work done on any state since this was last asked.
    pub(super) fn take_work(&self) -> usize {
        self.work.take()
    }

    fn charge(&self, work: usize) {
        self.work.set(self.work.get().saturating_add(work));
    }

    /// A variable that one side has not set keeps its inherited value there.
    fn union(&self, ours: Option<&Alternatives>, theirs: &[Value]) -> Vec<Value> {
        let inherited = [Value::new()];
        let mut values: Vec<Value> = Vec::new();
        for value in ours.map_or(&inherited[..], |ours| ours).iter().chain(theirs) {
            self.charge(bytes_in(value) * (8 + values.len()) / 32);
            if values.len() >= MAX_ALTERNATIVES {
                values.push(unknown_value());
                break;
            }
            if !values.contains(value) {
                values.push(value.clone());
            }
        }
        values
    }

    /// The variable's values, if the script has set it. An empty value stands for the inherited one.
    pub(crate) fn get(&self, name: &str) -> Option<&Alternatives> {
        self.variables.get(name)
    }

    /// Assigns, and notes if that changes what later commands run.
    pub(crate) fn assign(&mut self, name: &str, values: Vec<Value>, written: &str) {
        let only = match values.as_slice() {
            [value] if value.len() == 1 => value[0].value.as_str(),
            _ => "\0",
        };
        if name.contains(UNKNOWN) || self.is_search_path(name) || changes_what_runs(name, only) {
            let written = if written.is_empty() { format!("{name}={UNKNOWN}") } else { written.to_owned() };
            let key = if self.hazards.len() < MAX_NAMES / 8 { name } else { "" };
            Rc::make_mut(&mut self.hazards).insert(key.to_owned(), written.chars().take(512).collect());
        }
        if name.contains(UNKNOWN) {
            return self.forget_variables();
        }
        if may_steer_programs(name) {
            self.charge(32 * self.steering.len());
            Rc::make_mut(&mut self.steering).insert(name.to_owned());
        }
        self.glob.matches_hidden |= name == "GLOBIGNORE";
        let old =
            self.constrained.iter().any(|constrained| constrained == name).then(|| self.get(name).cloned());
        self.set(name, values);
        if let Some(old) = old {
            self.widen(name, old.iter().flat_map(|old| old.iter().cloned()).chain([unknown_value()]));
        }
    }

    /// Sets a variable as the shell itself would, which is never a hazard.
    pub(crate) fn set(&mut self, name: &str, mut values: Vec<Value>) {
        let has_room =
            self.variables.len() < MAX_NAMES || self.variables.contains_key(name) || is_special(name);
        if has_room && !UNTRACKED.contains(&name) && !name.starts_with("BASH") {
            self.charge(2 * self.variables.len() + 16 * values.len());
            for value in &mut values {
                if bytes_in(value) > MAX_VALUE_BYTES {
                    *value = unknown_value();
                }
                // Values that differ only in where they were written are the same value.
                for field in value {
                    field.written = EcoString::new();
                    field.span = Span::default();
                }
            }
            // A loop over numbers has one value many times, and each would be read on its own.
            values.dedup();
            Rc::make_mut(&mut self.variables).insert(name.to_owned(), Rc::new(values));
        }
    }

    pub(crate) fn unset(&mut self, name: &str) {
        if self.variables.contains_key(name) {
            Rc::make_mut(&mut self.variables).remove(name);
        }
    }

    /// Adds values that the variable may also have.
    pub(super) fn widen(&mut self, name: &str, more: impl Iterator<Item = Value>) {
        let values = self.union(self.get(name), &more.collect::<Vec<_>>());
        self.set(name, values);
    }

    /// Lets every variable hold anything, besides what it held. The home folder is assumed to stay.
    pub(super) fn forget_variables(&mut self) {
        for (name, values) in Rc::clone(&self.variables).iter() {
            self.charge(values.len());
            if name != "HOME" && !values.iter().any(|value| is_unknown(value)) {
                let widened = Rc::new(self.union(Some(values), &[unknown_value()]));
                Rc::make_mut(&mut self.variables).insert(name.clone(), widened);
            }
        }
    }

    /// Whether assigning to `name` may be an error.
    pub(super) fn may_refuse(&self, name: &str) -> bool {
        ["UID", "EUID", "PPID", "SHELLOPTS", "BASHOPTS", "BASH_VERSINFO"].contains(&name)
            || self.constrained.iter().any(|constrained| constrained == name)
    }

    pub(super) fn constrain(&mut self, name: &str) {
        if self.constrained.len() < MAX_NAMES {
            Rc::make_mut(&mut self.constrained).push(name.to_owned());
        } else {
            self.changes_unseen = true;
        }
    }

    pub(crate) fn hazards(&self) -> Vec<String> {
        self.hazards.values().cloned().collect()
    }

    pub(crate) fn steering_variables(&self) -> impl Iterator<Item = &str> {
        self.steering.iter().map(String::as_str)
    }

    pub(crate) fn option_order(&self) -> OptionOrder {
        if self.steering.contains("POSIXLY_CORRECT") {
            OptionOrder::MayEndAtOperand
        } else {
            OptionOrder::Anywhere
        }
    }

    pub(super) fn with_hazards_of(mut self, other: &Self) -> Self {
        self.hazards = Rc::clone(&other.hazards);
        self.steering = Rc::clone(&other.steering);
        self
    }

    /// The same knowledge, for code that runs at some other time.
    pub(super) fn before_exit(&self) -> Self {
        let mut state = self.clone();
        if state.exited {
            state.exited = false;
        }
        state
    }

    pub(crate) fn function(&self, name: &str) -> Option<&Function> {
        self.functions.get(name)
    }

    pub(super) fn define(&mut self, name: &str, body: &Rc<Command>) {
        if self.functions.len() < MAX_NAMES || self.functions.contains_key(name) {
            Rc::make_mut(&mut self.functions)
                .insert(name.to_owned(), Function { bodies: vec![Rc::clone(body)], certain: true });
        } else {
            self.changes_unseen = true;
        }
    }

    /// The functions that pass `test` may no longer be defined.
    pub(super) fn doubt_functions(&mut self, test: impl Fn(&str) -> bool) {
        if self.functions.iter().any(|(name, function)| function.certain && test(name)) {
            Rc::make_mut(&mut self.functions)
                .iter_mut()
                .for_each(|(name, function)| function.certain &= !test(name));
        }
    }

    /// Gives `name` back what it had in `outer`, as the end of a temporary assignment does.
    pub(super) fn restore(&mut self, name: &str, outer: &Self) {
        match outer.get(name) {
            Some(values) => {
                drop(Rc::make_mut(&mut self.variables).insert(name.to_owned(), Rc::clone(values)))
            }
            None => self.unset(name),
        }
    }

    /// What holds if the shell may be in either state.
    pub(super) fn merged(mut self, other: &Self) -> Self {
        if Rc::ptr_eq(&self.0, &other.0) {
            return self;
        }
        if self.exited != other.exited {
            return if self.exited { other.clone() } else { self };
        }
        self.merge_variables(other);
        if !Rc::ptr_eq(&self.cwd, &other.cwd) {
            for folder in other.cwd.iter() {
                let folder = if self.cwd.len() < MAX_FOLDERS { folder } else { &UNKNOWN.to_string() };
                if !self.cwd.contains(folder) {
                    Rc::make_mut(&mut self.cwd).push(folder.clone());
                }
            }
        }
        if self.pushed != other.pushed {
            self.pushed = Rc::default();
        }
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            self.merge_functions(other);
        }
        if !Rc::ptr_eq(&self.steering, &other.steering) {
            self.charge(32 * other.steering.len());
            Rc::make_mut(&mut self.steering).extend(other.steering.iter().cloned());
        }
        if !Rc::ptr_eq(&self.hazards, &other.hazards) {
            Rc::make_mut(&mut self.hazards)
                .extend(other.hazards.iter().map(|(name, set)| (name.clone(), set.clone())));
        }
        if !Rc::ptr_eq(&self.constrained, &other.constrained) {
            let missing: Vec<&String> =
                other.constrained.iter().filter(|name| !self.constrained.contains(name)).collect();
            missing.into_iter().for_each(|name| self.constrain(name));
        }
        self.glob.matches_hidden |= other.glob.matches_hidden;
        self.glob.ignores_case |= other.glob.ignores_case;
        self.glob.recurses |= other.glob.recurses;
        self.glob.may_vanish |= other.glob.may_vanish;
        self.changes_unseen |= other.changes_unseen;
        self
    }

    /// What a new shell has if nothing was exported. It sets some upper-case names itself, and the others are empty.
    pub(super) fn without_own_variables(&self) -> Self {
        let mut state = Self::new("");
        let is_own =
            |name: &&String| name.contains(char::is_lowercase) && !SET_BY_ZSH.contains(&name.as_str());
        for name in self.variables.keys().filter(is_own) {
            state.set(name, vec![vec![Field::literal("")]]);
        }
        state
    }

    pub(super) fn merge_variables(&mut self, other: &Self) {
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return;
        }
        let own = Rc::clone(&self.variables);
        self.charge(8 * (own.len() + other.variables.len()));
        for name in own.keys().chain(other.variables.keys().filter(|name| !own.contains_key(*name))) {
            let merged = match (own.get(name), other.get(name)) {
                (Some(ours), Some(theirs)) if Rc::ptr_eq(ours, theirs) => continue,
                (Some(ours), _) if is_full(ours) => continue,
                (Some(ours), Some(theirs)) => self.union(Some(ours), theirs),
                (ours, theirs) => self.union(None, ours.or(theirs).map_or(&[], |values| values)),
            };
            Rc::make_mut(&mut self.variables).insert(name.clone(), Rc::new(merged));
        }
    }

    fn merge_functions(&mut self, other: &Self) {
        self.doubt_functions(|name| other.function(name).is_none_or(|theirs| !theirs.certain));
        for (name, theirs) in other.functions.iter() {
            self.charge(8 * theirs.bodies.len());
            let absent = Function { bodies: Vec::new(), certain: false };
            let ours = Rc::make_mut(&mut self.functions).entry(name.clone()).or_insert(absent);
            for body in &theirs.bodies {
                if ours.bodies.len() < MAX_ALTERNATIVES
                    && !ours.bodies.iter().any(|known| Rc::ptr_eq(known, body))
                {
                    ours.bodies.push(Rc::clone(body));
                }
            }
        }
    }

    /// Whether `later` gives a variable a literal value that it does not have here.
    ///
    /// An unknown value covers it as a word, but only the literal one can meet a rule on a path.
    pub(super) fn lacks_literals_of(&self, later: &Self) -> bool {
        let is_literal = |value: &&Value| !value.is_empty() && !value.iter().any(Field::is_wholly_computed);
        later.variables.iter().any(|(name, values)| match self.get(name) {
            Some(own) if Rc::ptr_eq(own, values) => false,
            own => values.iter().filter(is_literal).any(|value| own.is_none_or(|own| !own.contains(value))),
        })
    }

    /// Whether a loop body that starts here has already been read for everything that `later` allows.
    pub(super) fn covers(&self, later: &Self) -> bool {
        let holds = |name: &String, values: &Alternatives| match self.get(name) {
            Some(own) => {
                Rc::ptr_eq(own, values)
                    || own.iter().any(|value| is_unknown(value) || (value.is_empty() && !is_special(name)))
                    || values.iter().all(|it| own.contains(it))
            }
            None => !is_special(name),
        };
        let certain = |state: &Self| {
            state.functions.values().map(|it| (it.certain, it.bodies.len())).collect::<Vec<_>>()
        };
        later.variables.iter().all(|(name, values)| holds(name, values))
            && later.cwd.iter().all(|folder| self.cwd.contains(folder))
            && certain(self) == certain(later)
            && later.steering.is_subset(&self.steering)
            && (self.hazards.len(), self.constrained.len()) == (later.hazards.len(), later.constrained.len())
            && (self.glob, self.changes_unseen) == (later.glob, later.changes_unseen)
    }
}

/// Whether a union can add nothing more.
fn is_full(values: &[Value]) -> bool {
    values.len() > MAX_ALTERNATIVES && values.last().is_some_and(|last| is_unknown(last))
}

/// Whether leaving the variable unset means something other than "unknown".
fn is_special(name: &str) -> bool {
    ["HOME", "PWD", "IFS", "CDPATH"].contains(&name)
}
