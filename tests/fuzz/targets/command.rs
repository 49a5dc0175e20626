//! Any text gets a decision, and every span of that decision lies in the text.
#![no_main]

use std::sync::LazyLock;

use sayso_adapters_fs::policy::{Format, PolicyFile, Preset};
use sayso_domain::{NoFiles, Origin, Policy, ToolCall, Workspace};

static POLICY: LazyLock<Policy> = LazyLock::new(|| {
    let file =
        PolicyFile::parse("everyday", Preset::Everyday.text().as_bytes(), Format::Json, Origin::Global);
    Policy::compose(vec![file.scope], Workspace::new("/home/user/project").with_home("/home/user"))
});

libfuzzer_sys::fuzz_target!(|command: &str| {
    let decision = POLICY.decide(&ToolCall::shell(command), &NoFiles, &[]);
    for span in decision.accesses().iter().filter_map(|access| access.span) {
        assert!(command.get(span.start..span.end).is_some(), "{span:?} is not in the command");
    }
    assert!(!decision.summary().is_empty());
});
