//! Every link between pages leads to a file, and to a heading in it.

use super::{Page, repository};

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
    kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
}

fn targets(page: &Page) -> impl Iterator<Item = &str> {
    let after_labels = page.prose().flat_map(|prose| prose.split("](").skip(1));
    after_labels.filter_map(|rest| rest.split(')').next()).filter(|target| !target.contains("://"))
}

fn resolves(page: &Page, target: &str) -> bool {
    let (file, wanted) = target.split_once('#').unwrap_or((target, ""));
    let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    let has_heading = |page: Page| {
        page.prose().flat_map(str::lines).any(|line| line.starts_with('#') && anchor(line) == wanted)
    };
    repository().join(&path).exists() && (wanted.is_empty() || has_heading(Page::at(path)))
}

#[test]
fn every_link_and_anchor_resolves() {
    let broken = |page: &Page| {
        let targets = targets(page).filter(|target| !resolves(page, target));
        Vec::from_iter(targets.map(|target| format!("{}: {target}", page.path.display())))
    };
    let broken: Vec<String> = Page::all().iter().flat_map(broken).collect();
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_missing_file_or_heading_is_noticed() {
    let page =
        Page { path: "docs/new.md".into(), text: "[a](undo.md#undo), [b](undo.md#no), [c](no.md)".into() };
    assert_eq!(Vec::from_iter(targets(&page).map(|target| resolves(&page, target))), [true, false, false]);
}
