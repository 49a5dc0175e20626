//! The full-screen list of waiting asks.

mod board;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal};

use async_trait::async_trait;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;
use sayso_authority::ports::{PortError, Prompter};
use sayso_authority::{Answer, Ask, Preferences};

use crate::prompt::Screen;
use board::Board;

/// Lists every ask that waits, above the details of the chosen one, and rings when one arrives.
///
/// It holds the terminal until the person quits or it is dropped. Asks that still wait then end with an
/// error, which is never taken as a denial.
pub struct InboxScreen {
    screen: Screen<Board>,
    closed: Shared<oneshot::Receiver<()>>,
}

impl InboxScreen {
    /// Takes over the terminal, with `title` on the first row.
    ///
    /// # Errors
    ///
    /// If stdin or stdout is not a terminal, or the terminal cannot be set up.
    pub fn open(title: &str) -> io::Result<Self> {
        if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
            return Err(io::Error::other("stdin or stdout is not a terminal"));
        }
        let (board, closed) = Board::new(title);
        Ok(Self { screen: Screen::open(board, io::stdout())?, closed: closed.shared() })
    }

    /// Lists an ask that was refused `times` times and kept, below those that wait.
    ///
    /// Dropping the future removes it.
    pub fn review<'a>(
        &'a self,
        ask: &Ask,
        times: usize,
        preferences: &Preferences,
    ) -> impl Future<Output = Result<Answer, PortError>> + use<'a> {
        let (row, answer) = self.screen.update(|board| board.add_kept(ask, times, preferences));
        Listed { screen: &self.screen, row }.answered(answer)
    }

    /// Ends when the person has quit or the terminal is lost.
    pub async fn closed(&self) {
        self.closed.clone().await.ok();
    }
}

impl std::fmt::Debug for InboxScreen {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("InboxScreen").finish_non_exhaustive()
    }
}

/// Removes a row when its prompt is dropped.
struct Listed<'a> {
    screen: &'a Screen<Board>,
    row: u64,
}

impl Listed<'_> {
    async fn answered(self, answer: oneshot::Receiver<Answer>) -> Result<Answer, PortError> {
        answer.await.map_err(|_| PortError::new("the inbox was closed"))
    }
}

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        self.screen.update(|board| board.withdraw(self.row));
    }
}

#[async_trait]
impl Prompter for InboxScreen {
    async fn prompt(&self, ask: &Ask, preferences: &Preferences) -> Result<Answer, PortError> {
        let (row, answer) = self.screen.update(|board| board.add(ask, preferences));
        Listed { screen: &self.screen, row }.answered(answer).await
    }

    fn warn(&self, message: &str) {
        self.screen.update(|board| board.warn(message));
    }

    fn shows_many(&self) -> bool {
        true
    }
}
