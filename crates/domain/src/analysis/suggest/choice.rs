//! Chooses the few candidates that together save the most prompts.

/// A rule has to save this many prompts to be worth a line in the policy.
const FEWEST_SAVED: u64 = 2;
/// A narrower candidate is preferred if it does this share of the wider one's good.
const NEARLY: f64 = 0.8;

/// Prompts with the same needs. Each need is met by any one of its candidates.
pub(super) struct Group {
    pub needs: Vec<Vec<usize>>,
    pub count: u64,
}

impl Group {
    pub(super) fn is_saved_by(&self, chosen: &[usize]) -> bool {
        self.needs.iter().all(|need| need.iter().any(|candidate| chosen.contains(candidate)))
    }

    pub(super) fn uses(&self, candidate: usize) -> bool {
        self.needs.iter().any(|need| need.contains(&candidate))
    }
}

pub(super) struct Choice<'a> {
    pub groups: &'a [Group],
    /// How many rules each candidate adds.
    pub costs: &'a [usize],
    pub is_ruled_out: &'a dyn Fn(usize) -> bool,
    /// Whether the first candidate covers the second.
    pub covers: &'a dyn Fn(usize, usize) -> bool,
}

impl Choice<'_> {
    /// At most `limit` rules.
    pub(super) fn make(&self, limit: usize) -> Vec<usize> {
        const ROUNDS: usize = 8;
        let mut chosen = Vec::new();
        let mut barred: Vec<bool> = (0..self.costs.len()).map(self.is_ruled_out).collect();
        for _ in 0..ROUNDS {
            while let Some(best) = self.best(&chosen, &barred, limit) {
                chosen.push(best);
            }
            // One chosen for its share of a prompt may never have got its partners, or a wider one has come since.
            let before = chosen.len();
            while let Some(at) = (0..chosen.len()).rfind(|&at| self.lost_without(&chosen, at) < FEWEST_SAVED)
            {
                barred[chosen.remove(at)] = true;
            }
            if chosen.len() == before {
                break;
            }
        }
        chosen
    }

    fn lost_without(&self, chosen: &[usize], at: usize) -> u64 {
        let rest = [&chosen[..at], &chosen[at + 1..]].concat();
        let lost =
            |group: &&Group| group.uses(chosen[at]) && group.is_saved_by(chosen) && !group.is_saved_by(&rest);
        self.groups.iter().filter(lost).map(|group| group.count).sum()
    }

    fn best(&self, chosen: &[usize], barred: &[bool], limit: usize) -> Option<usize> {
        let room = limit - chosen.iter().map(|&candidate| self.costs[candidate]).sum::<usize>();
        let is_open = |candidate: &usize| !barred[*candidate] && self.costs[*candidate] <= room;
        let mut gains = vec![0.0_f64; barred.len()];
        let mut prompts = vec![0; barred.len()];
        for group in self.groups {
            let unmet: Vec<&Vec<usize>> =
                group.needs.iter().filter(|need| !need.iter().any(|it| chosen.contains(it))).collect();
            if unmet.iter().all(|need| need.iter().any(is_open)) {
                for candidate in unmet.iter().copied().flatten().copied().filter(is_open) {
                    gains[candidate] += group.count as f64 / unmet.len() as f64;
                    prompts[candidate] += group.count;
                }
            }
        }
        let worthy = || (0..gains.len()).rev().filter(|&candidate| prompts[candidate] >= FEWEST_SAVED);
        let worth = |candidate: &usize| gains[*candidate] / self.costs[*candidate] as f64;
        let widest = worthy().max_by(|left, right| worth(left).total_cmp(&worth(right)))?;
        let nearly = worthy().filter(|&candidate| gains[candidate] >= gains[widest] * NEARLY);
        Some(nearly.fold(widest, |best, other| if (self.covers)(best, other) { other } else { best }))
    }
}
