use std::time::{Duration, Instant};

use sayso_authority::{Answer, Ask, Lifetime, Preferences, Remember};
use sayso_domain::{Grant, Span};

use super::attention::{Attention, SETTLE, SETTLE_AFTER_WITHDRAWAL};
use super::dialog::DialogView;
use super::input::Decoder;
use super::testing::{command, deceptive, edit, push, screen, script, type_in};
use super::{Key, Scene, View, describe_ask, notification};

fn dialog(ask: &Ask) -> DialogView {
    DialogView::new(ask, &Preferences::default()).0
}

fn answer_with(ask: &Ask, preferences: &Preferences, keys: &str) -> Option<Answer> {
    let (mut view, mut answer) = DialogView::new(ask, preferences);
    type_in(&mut view, keys);
    view.end(Ok(()));
    answer.try_recv().ok().flatten().map(Result::unwrap)
}

fn answer(ask: &Ask, keys: &str) -> Option<Answer> {
    answer_with(ask, &Preferences::default(), keys)
}

fn single_press() -> Preferences {
    let mut preferences = Preferences::default();
    preferences.double_press = false;
    preferences
}

fn remember(lifetime: Lifetime, pattern: &str) -> Option<Answer> {
    Some(Answer::Remember(Remember::new(lifetime, vec![Grant::new("bash", pattern)])))
}

fn many_parts() -> Ask {
    let parts: Vec<String> = (10..50).map(|number| format!("rm file{number}")).collect();
    command(&parts.join("\n"), &parts.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn the_dialog_at_80_and_40_columns() {
    let change = edit("[package]\nversion = \"1.0.0\"\n", "[package]\nversion = \"1.1.0\"\n");
    let asks = [("push", push()), ("script", script()), ("deceptive", deceptive()), ("edit", change)];
    for (name, ask) in asks {
        let [wide, narrow] = [80, 40].map(|width| screen(&mut dialog(&ask), width, 24));
        insta::assert_snapshot!(
            name,
            format!(
                "{wide}\n{narrow}\n{}",
                describe_ask(&ask).lines().take(12).collect::<Vec<_>>().join("\n")
            )
        );
    }
}

#[test]
fn keys_give_their_answers() {
    let reason = |text: &str| Some(Answer::Deny(Some(text.into())));
    let cases = [
        ("y", None),
        ("yy", Some(Answer::Once)),
        ("yny", None),
        ("yjy", None),
        ("y\x1b\x1b", None),
        ("\r\r", None),
        ("ss", remember(Lifetime::Session, "git *")),
        ("pp", remember(Lifetime::Project, "git *")),
        ("aa", remember(Lifetime::Always, "git *")),
        ("ww", None),
        ("nn", Some(Answer::Deny(None))),
        ("\x03", Some(Answer::Deny(None))),
        ("rrnot\x03", Some(Answer::Deny(None))),
        ("rr\r", Some(Answer::Deny(None))),
        ("rruse a café\r", reason("use a café")),
        ("rhappy to pass\r", reason("happy to pass")),
        ("rrac\x1b[Db\x1b[Hx\x1b[3~\r", reason("xbc")),
        ("e\x7fpush *\rss", remember(Lifetime::Session, "git push *")),
        ("e\x15\rmake\rss", remember(Lifetime::Session, "make")),
        ("\x1b[200~yy\x1b[201~", None),
        ("rr\x1b[200~one\ntwo\x1b[201~\r", reason("one two")),
        ("\x1by\x1by\x1b[1;5y\x1b[1;5y", None),
    ];
    for (keys, expected) in cases {
        assert_eq!(answer(&push(), keys), expected, "{keys:?}");
    }
}

#[test]
fn preferences_choose_the_keys() {
    let mut preferences = single_press();
    preferences.dialog_keys.approve = '1';
    assert_eq!(answer_with(&push(), &preferences, "y"), None);
    assert_eq!(answer_with(&push(), &preferences, "1"), Some(Answer::Once));
}

#[test]
fn only_a_forwarded_ask_offers_the_whole_session() {
    let mut ask = push();
    ask.forwarded_by = vec!["s1".into()];
    assert_eq!(answer(&ask, "ww"), remember(Lifetime::WholeSession, "git *"));
}

#[test]
fn nothing_is_remembered_without_grants_or_for_a_guarded_ask() {
    let (mut guarded, mut grantless) = (deceptive(), deceptive());
    guarded.person_only = true;
    grantless.grants.clear();
    for ask in [guarded, grantless] {
        assert_eq!(answer(&ask, "ssppaawweyy"), Some(Answer::Once));
        assert!(screen(&mut dialog(&ask), 80, 24).contains("y once  n deny  r reason  "));
    }
}

#[test]
fn an_edit_is_shown_and_can_be_abandoned() {
    let mut view = dialog(&push());
    type_in(&mut view, "e\x7fpush *\r");
    type_in(&mut view, "eoops\x1b");
    assert!(screen(&mut view, 80, 24).contains("(e edits): bash \"git push *\""));
}

#[test]
fn an_exact_grant_stays_exact_unless_it_is_changed() {
    let expected = Answer::Remember(Remember::new(Lifetime::Session, deceptive().grants));
    assert_eq!(answer(&deceptive(), "e\rss"), Some(expected));
}

#[test]
fn parts_out_of_sight_are_counted_and_need_a_second_press() {
    let mut view = dialog(&many_parts());
    let first = screen(&mut view, 80, 24);
    assert!(
        first.contains("40 parts need approval") && first.contains("31 more asking parts below"),
        "{first}"
    );
    type_in(&mut view, "y");
    assert!(screen(&mut view, 80, 24).contains("with 31 asking parts not yet seen"));
    let cases = [
        ("y", None),
        ("yy", Some(Answer::Once)),
        ("    y", Some(Answer::Once)),
        ("n", Some(Answer::Deny(None))),
    ];
    for (keys, expected) in cases {
        assert_eq!(answer_with(&many_parts(), &single_press(), keys), expected, "{keys:?}");
    }
}

#[test]
fn a_part_with_two_rules_is_listed_once() {
    let mut ask = command("make", &["make", "make"]);
    ask.parts[1].explanation = "another rule".into();
    let listed = "Needs approval:\n> make\n    bash \"make *\" asks (config.json:4)\n    another rule";
    assert!(describe_ask(&ask).ends_with(listed));
}

#[test]
fn a_reason_that_parts_share_is_given_once() {
    let mut ask = command("make a && make b", &["make a", "make b", "make b"]);
    for (part, reason) in ask.parts.iter_mut().zip(["it builds", sayso_domain::NO_RULE, "it builds"]) {
        part.explanation = reason.into();
    }
    let listed = "2 parts need approval:\n> make a\n    it builds\n> make b\n    for the same reason";
    assert!(describe_ask(&ask).ends_with(listed));
}

#[test]
fn the_first_press_of_a_remembered_answer_shows_its_pattern() {
    let mut view = dialog(&push());
    assert!(!screen(&mut view, 80, 9).contains("Would remember"));
    view.press(Key::Char('p'));
    assert!(screen(&mut view, 80, 9).contains("Would remember"));
}

#[test]
fn scrolling_reaches_every_line() {
    for (width, height) in [(80, 24), (40, 24), (40, 8)] {
        let mut view = dialog(&script());
        view.press(Key::Home);
        let mut seen = String::new();
        for _ in 0..100 {
            seen += &screen(&mut view, width, height);
            view.press(Key::PageDown);
        }
        assert!(
            script().subject.lines().all(|line| seen.contains(&format!("│ {line} "))),
            "{width}x{height}"
        );
    }
}

#[test]
fn no_size_or_span_breaks_the_screen_or_lets_a_control_character_through() {
    let mut misplaced = command("echo 日本語", &["echo", "日", "語"]);
    for (part, (start, end)) in misplaced.parts.iter_mut().zip([(6, 7), (9, 2), (0, 99)]) {
        part.span = Some(Span { start, end });
    }
    for ask in [deceptive(), misplaced, edit("\u{1b}[1m\r\n", "\u{202e}"), Ask::default()] {
        let mut shown = describe_ask(&ask);
        for keys in ["", "e", "rr日本\x1b[D"] {
            let mut view = dialog(&ask);
            type_in(&mut view, keys);
            for (width, height) in [(1, 1), (2, 30), (7, 3), (80, 2), (80, 24)] {
                shown += &screen(&mut view, width, height);
            }
        }
        assert!(!shown.contains(|char: char| char != '\n' && (char.is_control() || char == '\u{202e}')));
    }
}

#[test]
fn a_description_holds_the_whole_command_and_a_bounded_diff() {
    let described = describe_ask(&script());
    assert!(script().subject.lines().all(|line| described.contains(line)));
    assert!(described.contains("> line 187: rm -r build\n    bash \"rm *\" asks"));
    let described = describe_ask(&edit("", &"line\n".repeat(1000)));
    assert!(described.ends_with("+ line\n… 961 more lines not shown"), "{described}");
    assert!(describe_ask(&edit("", &"x".repeat(100_000))).len() < 10_000);
}

#[test]
fn notifications_carry_labels_only() {
    assert_eq!(dialog(&push()).take_signals(), "");
    assert_eq!(
        notification(&push(), ["bell", "osc9", "osc777"]),
        "\x07\x1b]9;sayso: builder asks to use bash in shop\x07\
         \x1b]777;notify;sayso;builder asks to use bash in shop\x07"
    );
    assert_eq!(notification(&deceptive(), ["osc9"]).matches(char::is_control).count(), 2);
}

#[test]
fn a_sequence_split_between_reads_is_one_key() {
    let mut decoder = Decoder::default();
    let keys: Vec<Key> = "\x1b[6~é\x1bOA".bytes().flat_map(|byte| decoder.decode(&[byte])).collect();
    assert_eq!(keys, [Key::PageDown, Key::Char('é'), Key::Up]);
}

#[test]
fn keys_count_only_after_a_pause_in_front_of_the_same_ask() {
    let (mut attention, mut now, yes) = (Attention::default(), Instant::now(), Key::Char('y'));
    let mut scene = Scene::default();
    for _held_key in 0..50 {
        assert!(!attention.show(scene, now));
        assert!(!attention.accepts(yes, scene, now));
        now += Duration::from_millis(100);
    }
    assert!(attention.accepts(Key::Interrupt, scene, now));
    now += SETTLE;
    assert!(attention.show(scene, now) && attention.accepts(yes, scene, now));
    assert_eq!(attention.remaining(now), None, "an idle screen has no timer");

    scene.withdrawals += 1;
    assert!(!attention.accepts(yes, scene, now), "the change has not even been drawn");
    attention.show(scene, now);
    scene.changes += 1;
    attention.show(scene, now);
    assert!(!attention.show(scene, now + SETTLE), "an arrival does not shorten the wait");
    assert!(attention.show(scene, now + SETTLE_AFTER_WITHDRAWAL));
}
