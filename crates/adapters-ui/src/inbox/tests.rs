use futures::channel::oneshot::Receiver;
use sayso_authority::{Answer, Ask, Preferences};

use super::board::Board;
use crate::prompt::View;
use crate::prompt::testing::{deceptive, edit, push, screen, script, type_in};

fn board(asks: &[Ask]) -> (Board, Vec<(u64, Receiver<Answer>)>) {
    let (mut board, _) = Board::new("sayso inbox");
    let rows = asks.iter().map(|ask| board.add(ask, &Preferences::default())).collect();
    (board, rows)
}

fn answers(rows: &mut [(u64, Receiver<Answer>)]) -> Vec<Option<Answer>> {
    rows.iter_mut().map(|(_, answer)| answer.try_recv().ok().flatten()).collect()
}

#[test]
fn the_inbox_at_80_and_40_columns() {
    for (name, keys) in [("script", ""), ("deceptive", "\t")] {
        let (mut board, _rows) = board(&[script(), deceptive(), edit("a\n", "b\n")]);
        type_in(&mut board, keys);
        insta::assert_snapshot!(name, [80, 40].map(|width| screen(&mut board, width, 24)).join("\n"));
    }
}

#[test]
fn the_answer_goes_to_the_chosen_row_and_a_first_press_does_not_follow_a_move() {
    let (mut board, mut rows) = board(&[push(), push(), push()]);
    type_in(&mut board, "y\x1b[By\x1b[Ay\x1b[Bnn");
    assert_eq!(answers(&mut rows), [None, Some(Answer::Deny(None)), None]);
}

#[test]
fn other_rows_come_and_go_without_moving_the_choice() {
    let (mut board, mut rows) = board(&[push(), push(), push()]);
    type_in(&mut board, "\ty");
    let scene = board.scene();
    board.withdraw(rows[0].0);
    rows.push(board.add(&push(), &Preferences::default()));
    assert_eq!(board.scene(), scene);
    type_in(&mut board, "y");
    assert_eq!(answers(&mut rows), [None, Some(Answer::Once), None, None]);
    assert_ne!(board.scene(), scene, "the next ask starts with a pause");
}

#[test]
fn a_move_after_a_row_has_left_starts_with_a_pause() {
    let (mut board, rows) = board(&[push(), push(), push()]);
    board.withdraw(rows[1].0);
    let scene = board.scene();
    type_in(&mut board, "\t");
    assert_ne!(board.scene(), scene);
}

#[test]
fn nothing_takes_the_place_of_a_withdrawn_ask() {
    let (mut board, mut rows) = board(&[push(), script()]);
    type_in(&mut board, "y");
    board.withdraw(rows[0].0);
    type_in(&mut board, "yyy");
    assert_eq!(answers(&mut rows), [None, None]);
    assert!(screen(&mut board, 80, 24).contains("No longer waiting: cargo test"));
    type_in(&mut board, "\x1b[Byy");
    assert_eq!(answers(&mut rows), [None, Some(Answer::Once)]);
}

#[test]
fn a_long_list_keeps_the_chosen_row_in_sight() {
    let mut asks = vec![push(); 30];
    asks[29].requester.agent = Some("last".into());
    let (mut board, _rows) = board(&asks);
    type_in(&mut board, "\x1b[A");
    let shown = screen(&mut board, 80, 24);
    assert!(shown.contains("30 of 30") && shown.contains("> last "), "{shown}");
    for (width, height) in [(1, 1), (5, 4), (80, 2)] {
        assert_eq!(screen(&mut board, width, height).lines().count(), usize::from(height));
    }
}

#[test]
fn an_arrival_rings_once_and_a_warning_stays_until_it_is_dismissed() {
    let (mut board, _rows) = board(&[push()]);
    assert_eq!([board.take_signals(), board.take_signals()], ["\x07", ""]);
    board.warn("not saved\x1b[2J");
    type_in(&mut board, "yy");
    assert!(screen(&mut board, 80, 24).contains(r"! not saved\u{1b}[2J"));
    type_in(&mut board, "\x1b");
    assert!(!screen(&mut board, 80, 24).contains("not saved"));
}

#[test]
fn quitting_answers_nothing_and_takes_no_more_asks() {
    let (mut board, mut rows) = board(&[push()]);
    type_in(&mut board, "rquiet\x1b");
    assert!(!board.is_finished(), "q is a letter in a reason");
    type_in(&mut board, "qyy");
    assert!(board.is_finished());
    board.end(Ok(()));
    rows.push(board.add(&push(), &Preferences::default()));
    assert!(rows.iter_mut().all(|(_, answer)| answer.try_recv().is_err()));
}

#[test]
fn kept_asks_stand_below_waiting_ones_and_an_arrival_takes_no_key() {
    let (mut board, _) = Board::new("sayso inbox");
    let mut kept = push();
    kept.requester.host = Some("codex".into());
    kept.requester.branch = Some("night".into());
    let mut rows = vec![board.add_kept(&kept, 3, &Preferences::default())];
    assert_eq!(board.take_signals(), "");
    type_in(&mut board, "y");
    rows.push(board.add(&script(), &Preferences::default()));
    let shown = screen(&mut board, 80, 24);
    for text in ["2 of 2", "> codex/builder  shop@night  (kept, 3 times) cargo", "host codex", "branch night"]
    {
        assert!(shown.contains(text), "{text} is not in {shown}");
    }
    type_in(&mut board, "y");
    assert_eq!(answers(&mut rows), [Some(Answer::Once), None]);
}
