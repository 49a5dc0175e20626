//! Deciding a long run of past calls in bounded memory.

use rustc_hash::FxHashMap;

use crate::model::call::ToolCall;
use crate::policy::Policy;

const MOST_PROJECTS: usize = 16;
const MOST_REMEMBERED_BYTES: usize = 8 << 20;

/// One policy, moved to whichever project a call was made in. Otherwise that project would count as outside.
pub(super) struct Projects<'p> {
    pub here: &'p Policy,
    elsewhere: FxHashMap<String, Policy>,
}

impl<'p> Projects<'p> {
    pub(super) fn new(here: &'p Policy) -> Self {
        Self { here, elsewhere: FxHashMap::default() }
    }

    pub(super) fn at(&mut self, root: Option<&str>) -> &Policy {
        let here = self.here;
        let Some(root) = root.filter(|root| *root != here.workspace().root) else { return here };
        if self.elsewhere.len() >= MOST_PROJECTS && !self.elsewhere.contains_key(root) {
            self.elsewhere.clear();
        }
        self.elsewhere.entry(root.to_owned()).or_insert_with(|| {
            let mut workspace = here.workspace().clone();
            (workspace.root, workspace.cwd) = (root.to_owned(), root.to_owned());
            Policy::compose(here.scopes().to_vec(), workspace)
        })
    }
}

/// What recent calls came to, since agents repeat themselves.
pub(super) struct Memo<T> {
    outcomes: FxHashMap<String, T>,
    bytes: usize,
}

impl<T: Clone> Memo<T> {
    pub(super) fn new() -> Self {
        Self { outcomes: FxHashMap::default(), bytes: 0 }
    }

    /// `compute` also says how many bytes its result holds.
    pub(super) fn outcome(
        &mut self,
        call: &ToolCall,
        root: Option<&str>,
        compute: impl FnOnce() -> (T, usize),
    ) -> T {
        let key = format!(
            "{:?}{}",
            (&call.tool, &call.cwd, &call.paths, &call.mcp_name, call.confining, root),
            call.input
        );
        if let Some(known) = self.outcomes.get(&key) {
            return known.clone();
        }
        let (outcome, bytes) = compute();
        if self.bytes > MOST_REMEMBERED_BYTES {
            *self = Self::new();
        }
        self.bytes += key.capacity() + bytes + size_of::<(String, T)>();
        self.outcomes.insert(key, outcome.clone());
        outcome
    }
}

/// Whether a call is small enough to keep as an example.
pub(super) fn is_small(call: &ToolCall) -> bool {
    call.input.to_string().len() <= 4096
}
