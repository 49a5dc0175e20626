//! The tickets that buttons hold. Using one of an ask's tickets spends them all.

use std::collections::HashMap;

use futures::channel::oneshot;
use parking_lot::Mutex;

use super::Error;
use super::random::random_name;

/// What a button says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    Once,
    Session,
    Deny,
}

pub(super) struct Button {
    pub choice: Choice,
    pub ticket: String,
}

struct Waiting {
    choices: HashMap<String, Choice>,
    chosen: oneshot::Sender<Choice>,
}

/// The asks that wait, by their notification's sequence id. They are in memory only, out of an agent's reach.
#[derive(Default)]
pub(super) struct Tickets {
    waiting: Mutex<HashMap<String, Waiting>>,
}

/// One ask's tickets. Dropping it makes them void.
pub(super) struct Issued<'a> {
    tickets: &'a Tickets,
    pub sequence: String,
    pub buttons: Vec<Button>,
    pub chosen: oneshot::Receiver<Choice>,
}

impl Tickets {
    pub(super) fn issue(&self, choices: &[Choice]) -> Result<Issued<'_>, Error> {
        let button = |&choice| Ok(Button { choice, ticket: random_name()? });
        let buttons = choices.iter().map(button).collect::<Result<Vec<_>, Error>>()?;
        let sequence = random_name()?;
        let (sender, chosen) = oneshot::channel();
        let choices = buttons.iter().map(|button| (button.ticket.clone(), button.choice)).collect();
        self.waiting.lock().insert(sequence.clone(), Waiting { choices, chosen: sender });
        Ok(Issued { tickets: self, sequence, buttons, chosen })
    }

    /// Answers the ask that `ticket` belongs to, and says whether there is one.
    pub(super) fn redeem(&self, ticket: &str) -> bool {
        let mut waiting = self.waiting.lock();
        let Some((_, ask)) = waiting.extract_if(|_, ask| ask.choices.contains_key(ticket)).next() else {
            return false;
        };
        ask.choices.get(ticket).is_some_and(|&choice| ask.chosen.send(choice).is_ok())
    }
}

impl Drop for Issued<'_> {
    fn drop(&mut self) {
        self.tickets.waiting.lock().remove(&self.sequence);
    }
}
