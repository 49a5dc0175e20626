//! A few paths are remembered in memory, and put back.

use std::path::PathBuf;

use sayso::adapters_fs::Preserved;
use sayso::domain::changes::Verb;

use super::project::{Project, read_tree};

#[test]
fn what_differs_is_put_back_and_what_was_there_is_set_aside() {
    let project = Project::new(
        "mkdir -p ci/jobs tool; echo job > ci/jobs/one; echo safe > tool/settings; echo x > free",
    );
    let before = project.files();
    let record = || Preserved::record(&project.root, ["ci", "tool/settings", "absent", "late"]).unwrap();
    let preserved = record();
    assert_eq!(preserved.differences(&record()), []);

    project.sh("echo bad > ci/jobs/one; mkdir absent; echo bad > absent/x; echo bad > late
        rm -r tool; ln -s ../../outside tool; echo theirs > tool/settings");
    let changed = preserved.differences(&record());
    let expected = [
        ("absent", Verb::Added),
        ("absent/x", Verb::Added),
        ("ci/jobs/one", Verb::Changed),
        ("late", Verb::Added),
        ("tool/settings", Verb::Deleted),
    ];
    assert_eq!(changed, expected.map(|(path, verb)| (PathBuf::from(path), verb)));

    let aside = project.scratch.root.join("aside");
    preserved.put_back(changed.iter().map(|(path, _)| path), &aside).unwrap();
    assert_eq!(project.files(), before);
    assert_eq!(project.scratch.read("outside/settings"), "theirs\n");
    assert_eq!(read_tree(&aside).values().filter(|(_, bytes)| bytes == b"bad\n").count(), 3);
    assert!(Preserved::record(&project.root, ["../other"]).is_err());
}
