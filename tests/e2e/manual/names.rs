//! The manual names every flag and setting, and the policies that it shows are valid.

use super::Page;
use crate::support::scratch::Scratch;

#[test]
fn the_command_line_page_has_every_command_and_flag() {
    let scratch = Scratch::new();
    let folder = scratch.root.join("man");
    assert_eq!(scratch.run(&["man", folder.to_str().unwrap()]).code, 0);
    let page = Page::at("docs/command-line.md").text + &Page::at("docs/relays.md").text;
    let is_apart = |it: char| !it.is_ascii_alphanumeric() && it != '-';
    let mut wanted = Vec::new();
    for file in std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()) {
        let manual = std::fs::read_to_string(&file).unwrap().replace(r"\-", "-").replace(r"\fB", " ");
        wanted.extend(file.file_stem().unwrap().to_str().unwrap().split('-').map(str::to_owned));
        wanted.extend(manual.split(is_apart).filter(|word| word.starts_with("--")).map(str::to_owned));
    }
    assert!(wanted.iter().any(|name| name == "--dry-run"));
    wanted.retain(|name| !page.split(is_apart).any(|word| word == name));
    assert!(wanted.is_empty(), "{wanted:?}");
}

#[test]
fn the_policy_page_has_every_setting() {
    let schema = Scratch::new().run(&["schema"]).json();
    let page = Page::at("docs/policy.md").text;
    let mut settings = Vec::from_iter(schema["properties"].as_object().unwrap().keys());
    assert!(settings.len() > 20);
    settings.retain(|name| !page.contains(&format!("`{name}`")));
    assert!(settings.is_empty(), "{settings:?}");
}

#[test]
fn every_policy_that_a_page_shows_is_valid() {
    let mut count = 0;
    for page in Page::all() {
        for (_, policy) in page.blocks().filter(|(language, _)| *language == "jsonc") {
            let scratch = Scratch::with_policy(policy);
            let checked = scratch.run(&["check", "--json", "true"]).json();
            assert_eq!(checked["diagnostics"], serde_json::json!([]), "{}: {policy}", page.path.display());
            count += 1;
        }
    }
    assert!(count > 5);
}
