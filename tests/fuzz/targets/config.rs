//! Any bytes load in both formats, a file that is invalid says why, and its policy can decide.
#![no_main]

use sayso_adapters_fs::policy::{Format, PolicyFile};
use sayso_domain::{Action, NoFiles, Origin, Policy, ToolCall, Workspace};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in [Format::Json, Format::Frontmatter] {
        let file = PolicyFile::parse("config", bytes, format, Origin::Global);
        let valid = file.scope.valid;
        assert!(valid || !file.diagnostics.is_empty(), "invalid without a diagnostic");
        let policy = Policy::compose(vec![file.scope], Workspace::new("/project").with_home("/home/user"));
        let action = policy.decide(&ToolCall::shell("git push -f $remote > ../log"), &NoFiles, &[]).action();
        assert!(valid || action != Action::Allow, "an invalid file allowed a call");
    }
});
