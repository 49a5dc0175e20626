//! What happens when a session starts.

use std::process::{Command, Stdio};
use std::sync::Arc;

use sayso_adapters_fs::policy::{GlobalPolicy, PolicyLoader, PolicyOptions};

use crate::builder::SessionBuilder;

/// Says so if no policy file applies, since a hook without one is silent about every call.
pub(crate) fn missing_policy(options: &PolicyOptions, agent: Option<&str>) -> Option<String> {
    if !PolicyLoader::new(options.clone()).files(agent).is_empty() {
        return None;
    }
    let usual = options.folders.as_ref().map(|folders| format!(" in {}", folders.config.display()));
    Some(format!("there is no policy{}, so no rule applies. Run `sayso init`", usual.unwrap_or_default()))
}

/// Starts a process that outlives the hook, and makes the project's first snapshot under the hook's policy.
///
/// If that fails, each call that may write takes the snapshot a little further.
pub(super) fn first_snapshot_starter(builder: &SessionBuilder) -> Arc<dyn Fn() + Send + Sync> {
    let PolicyOptions { root, working_folder, global, trusts_project, .. } = builder.options.clone();
    let agent = builder.agent.clone();
    Arc::new(move || {
        let Ok(program) = std::env::current_exe() else { return };
        let mut command = Command::new(program);
        command
            .args(["changes", "--prepare"])
            .arg(&root)
            .arg("--cwd")
            .arg(working_folder.as_ref().unwrap_or(&root));
        command.args(trusts_project.then_some("--trust-project"));
        command.args(agent.as_ref().map(|agent| format!("--agent={agent}")));
        match &global {
            GlobalPolicy::Discovered => &mut command,
            GlobalPolicy::File(file) => command.arg("--config").arg(file),
            GlobalPolicy::Preset(preset) => command.arg(format!("--preset={preset}")),
            // Another policy might keep a file that this one refuses.
            _ => return,
        };
        // A host waits for the hook's streams to close, and may signal its process group.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
    })
}
