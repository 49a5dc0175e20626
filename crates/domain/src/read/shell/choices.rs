//! Steps through the combinations of the values that a command's variables may have.

/// Past this many combinations, the choices between a known and an unknown value are made together.
const MOST_INDEPENDENT: usize = 16;

#[derive(Default)]
pub(crate) struct Choices {
    /// The choices met so far, in order.
    path: Vec<Choice>,
    /// How many of them the current combination has met.
    met: usize,
}

struct Choice {
    name: Option<String>,
    chosen: usize,
    count: usize,
}

impl Choices {
    /// One of `count` indices. A choice with a name is the same wherever the command meets it.
    pub(crate) fn choose(&mut self, name: Option<&str>, count: usize) -> usize {
        if count < 2 {
            return 0;
        }
        let same =
            |choice: &&Choice| name.is_some() && choice.name.as_deref() == name && choice.count == count;
        if let Some(choice) = self.path[..self.met].iter().find(same) {
            return choice.chosen;
        }
        if self.met == self.path.len() {
            self.path.push(Choice { name: name.map(str::to_owned), chosen: 0, count });
        }
        self.met += 1;
        self.path[self.met - 1].chosen.min(count - 1)
    }

    /// Whether there are so many combinations already that no more should be added one by one.
    pub(super) fn are_many(&self) -> bool {
        let mut counts = self.path[..self.met].iter().map(|choice| choice.count);
        counts
            .try_fold(1, |product, count| Some(product * count).filter(|&it| it < MOST_INDEPENDENT))
            .is_none()
    }

    /// Whether to take the unknown side of a choice.
    ///
    /// Twenty `${name:-default}` in one heredoc are not a million readings: an unknown value stands for any
    /// other, so all known and all unknown between them cover the mixtures.
    pub(super) fn prefers_unknown(&mut self) -> bool {
        let name = self.are_many().then_some("(unknown)");
        self.choose(name, 2) == 0
    }

    /// Moves to the next combination, if there is one.
    pub(super) fn advance(&mut self) -> bool {
        self.path.truncate(std::mem::take(&mut self.met));
        while let Some(choice) = self.path.pop() {
            if choice.chosen + 1 < choice.count {
                self.path.push(Choice { chosen: choice.chosen + 1, ..choice });
                return true;
            }
        }
        false
    }
}
