//! Shows the kept asks in an inbox, beside those that wait.

use futures::future::{AbortHandle, Either, LocalBoxFuture, abortable, select};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use sayso_adapters_fs::{Folders, KeptAsk};
use sayso_authority::Answer;
use sayso_authority::ports::PortError;

use crate::cli::approve;
use crate::wiring::stores;

pub(super) type Answered<'a> = LocalBoxFuture<'a, Result<Answer, PortError>>;

/// Puts each kept ask to `show`, and records the answers. It ends when `show` fails, as a closed inbox does.
pub(super) async fn review<'a>(
    folders: &Folders,
    warn: impl Fn(&str),
    show: impl Fn(KeptAsk) -> Answered<'a>,
) {
    let asks = stores::asks(folders);
    let mut changes = asks.changes();
    let mut shown: Vec<(KeptAsk, AbortHandle)> = Vec::new();
    let mut answers = FuturesUnordered::new();
    loop {
        let mut open = asks.unanswered().unwrap_or_else(|error| {
            warn(&format!("the kept asks cannot be read: {error}"));
            Vec::new()
        });
        open.retain(|kept| !kept.was_shown_by_host());
        let is_gone = |(kept, _): &mut (KeptAsk, AbortHandle)| !open.iter().any(|it| it.is_same_call(kept));
        shown.extract_if(.., is_gone).for_each(|(_, prompt)| prompt.abort());
        for kept in open.into_iter().rev() {
            if !shown.iter().any(|(other, _)| other.is_same_call(&kept)) {
                let (answered, prompt) = abortable(show(kept.clone()));
                shown.push((kept.clone(), prompt));
                answers.push(answered.map(move |answer| (kept, answer)));
            }
        }
        if answers.is_empty() {
            changes.next().await;
            continue;
        }
        match select(answers.next(), changes.next()).await {
            Either::Left((Some((kept, Ok(Ok(answer)))), _)) => {
                shown.retain(|(other, _)| other.id != kept.id);
                if let Err(error) = approve::record(folders, &kept, &answer) {
                    warn(&format!("{error:#}"));
                }
            }
            Either::Left((Some((_, Ok(Err(_closed)))), _)) => return,
            _ => {}
        }
    }
}
