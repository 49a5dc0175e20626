//! The composition root: the one place where ports meet their adapters.

use std::sync::Arc;
use std::time::Duration;

use sayso_adapters_fs::policy::{Format, GlobalPolicy, PolicyFile, PolicyLoader};
use sayso_adapters_fs::{
    FileAsks, FileGrants, FileLog, FileMailbox, Folders, FsProbe, RandomIds, SystemClock,
};
use sayso_authority::ports::{
    AskRegister, Clock, FileText, GrantStore, IdSource, Inbox, Outbox, PolicySource, ReviewLog,
};
use sayso_authority::{
    AgentPrepHandler, ApprovalEscalator, AskComposer, Authorizer, DenyingAuthorizer, Extensions,
    ForwardedRequestServer, ForwardingManager, GENERAL_INBOX, GrantKeeper, Lineage, LocalUserAuthorizer,
    PRIORITY_INBOX, ParentAuthorizer, PermissionGateHandler, PermissionService, Reporter, Session,
    SessionJudge, SessionLifecycleHandler, SubagentDetection, SubagentDetector,
};
use sayso_domain::{NoFiles, Origin};

use crate::builder::{BuildError, Home, Interface, SessionBuilder};

/// A session with nobody else to ask gives a parent that is still starting this long.
const PARENT_GRACE: Duration = Duration::from_secs(1);

pub(crate) fn wire(mut choices: SessionBuilder) -> Result<Session, BuildError> {
    let id = choices.id.clone().unwrap_or_else(|| RandomIds.next_id());
    let source = policy_source(&mut choices)?;
    let folders = choices.options.folders.as_ref();
    let clock: Arc<dyn Clock> = choices.ports.clock.clone().unwrap_or_else(|| Arc::new(SystemClock));
    let (outbox, inbox) = mailbox(&choices, folders);

    let reporter = Arc::new(Reporter::new(&id, review_log(&choices, folders), choices.observers.clone()));
    let grants = Arc::new(GrantKeeper::new(grant_store(&choices, folders), clock.clone(), reporter.clone()));
    let probe = choices.ports.probe.clone().unwrap_or_else(|| Arc::new(FsProbe));
    let judge = Arc::new(SessionJudge::new(source, probe, grants, reporter.clone()));
    judge.set_agent(choices.agent.clone());
    let extensions = Arc::new(Extensions::default());
    let service = PermissionService::new(judge.clone(), extensions.clone());

    let detection = Arc::new(detection(&choices, &id, folders));
    let is_general_inbox = id == GENERAL_INBOX;
    let lineage = if is_general_inbox { Lineage::Root } else { detection.lineage(&id) };
    let forward = |address: &str| {
        ParentAuthorizer::new(address, outbox.clone(), judge.clone(), clock.clone(), reporter.clone())
            .with_longest_wait(choices.host.longest_wait)
    };
    let parent: Option<Arc<dyn Authorizer>> = match &lineage {
        Lineage::Child(parent) if choices.interface.is_none() => {
            Some(Arc::new(forward(parent).with_grace(PARENT_GRACE)))
        }
        Lineage::Child(parent) => Some(Arc::new(forward(parent))),
        _ => None,
    };
    let own = choices.interface.clone().map(|interface| match interface {
        Interface::Authorizer(authorizer) => authorizer,
        Interface::Prompter(prompter) => {
            Arc::new(LocalUserAuthorizer::new(prompter, judge.clone(), clock.clone(), reporter.clone()))
        }
    });
    let serves = own.is_some() || parent.is_some();
    let to_inbox =
        |address: &str| (!choices.host.is_inbox).then(|| Arc::new(forward(address)) as Arc<dyn Authorizer>);
    let fallbacks = [to_inbox(PRIORITY_INBOX), own, to_inbox(GENERAL_INBOX), Some(last_resort(&lineage))];
    let escalator = Arc::new(ApprovalEscalator::new(
        parent,
        fallbacks.into_iter().flatten().collect(),
        extensions.clone(),
        judge.clone(),
        reporter.clone(),
    ));

    let manager = serves.then(|| {
        let addresses = std::iter::once(id.clone()).chain(choices.host.also_serves.clone()).collect();
        let rules = (!is_general_inbox).then(|| judge.clone());
        let server = ForwardedRequestServer::new(
            addresses,
            inbox,
            rules,
            escalator.clone(),
            clock.clone(),
            reporter.clone(),
        );
        ForwardingManager::new(Arc::new(server), clock.clone())
    });
    // A swapped probe means that this machine's files are not the ones in question.
    let files: Arc<dyn FileText> =
        if choices.ports.probe.is_some() { Arc::new(NoFiles) } else { Arc::new(FsProbe) };
    let composer = AskComposer::new(Arc::new(RandomIds), clock.clone(), files, extensions);
    let register = folders.map(|folders| Arc::new(FileAsks::new(&folders.state)) as Arc<dyn AskRegister>);
    let prep = Arc::new(AgentPrepHandler::new(service.clone(), choices.ports.tools.clone()));
    let gate = PermissionGateHandler::new(
        judge.clone(),
        prep.clone(),
        composer,
        escalator,
        register,
        reporter.clone(),
    );
    let lifecycle = SessionLifecycleHandler::new(
        service.clone(),
        choices.registry.clone(),
        detection,
        manager,
        reporter.clone(),
    );
    Ok(Session::new(id, service, gate, prep, lifecycle))
}

fn policy_source(choices: &mut SessionBuilder) -> Result<Arc<dyn PolicySource>, BuildError> {
    let (options, strict) = (&mut choices.options, choices.host.rejects_invalid_text);
    if strict && choices.environment.is_some() && options.folders.is_none() {
        return Err(BuildError::NoHome);
    }
    if let Some(source) = &choices.ports.policy {
        return Ok(Arc::clone(source));
    }
    if let (GlobalPolicy::Text { label, content }, true) = (&options.global, strict) {
        let file = PolicyFile::parse(label, content, Format::Json, Origin::Global);
        if !file.scope.valid {
            return Err(BuildError::InvalidPolicy(file.diagnostics));
        }
    }
    for folder in [&mut options.root, &mut options.cwd] {
        *folder = std::path::absolute(&*folder).map_err(BuildError::Root)?;
    }
    crate::hosts::guard_files(options, &choices.environment.clone().unwrap_or_default());
    Ok(Arc::new(PolicyLoader::new(options.clone())))
}

fn grant_store(choices: &SessionBuilder, folders: Option<&Folders>) -> Arc<dyn GrantStore> {
    match (&choices.ports.grants, folders) {
        (Some(store), _) => Arc::clone(store),
        (None, Some(folders)) => Arc::new(FileGrants::new(&folders.state)),
        (None, None) => choices.memory.1.clone(),
    }
}

fn review_log(choices: &SessionBuilder, folders: Option<&Folders>) -> Option<Arc<dyn ReviewLog>> {
    let path = folders.map(|folders| {
        if choices.host.home == Home::Pi { folders.pi_review_log() } else { folders.review_log() }
    });
    choices.ports.log.clone().or_else(|| Some(Arc::new(FileLog::new(path?))))
}

fn mailbox(choices: &SessionBuilder, folders: Option<&Folders>) -> (Arc<dyn Outbox>, Arc<dyn Inbox>) {
    match (&choices.ports.mailbox, folders) {
        (Some(sides), _) => sides.clone(),
        (None, None) => (choices.memory.0.clone(), choices.memory.0.clone()),
        (None, Some(folders)) => {
            let (ours, pis) = (folders.mailbox(), folders.pi_mailbox.clone());
            let mailbox = Arc::new(match choices.host.home {
                Home::State => FileMailbox::new(vec![ours], vec![pis]),
                Home::Pi => FileMailbox::new(vec![pis], vec![ours]),
                Home::Both => FileMailbox::new(vec![ours, pis], Vec::new()),
            });
            (mailbox.clone(), mailbox)
        }
    }
}

fn detection(choices: &SessionBuilder, id: &str, folders: Option<&Folders>) -> SubagentDetection {
    if let Some(parent) = &choices.parent {
        choices.registry.register_child(id, Some(parent.clone()));
    }
    let detection = SubagentDetection::new(
        choices.registry.clone(),
        Arc::new(choices.environment.clone().unwrap_or_default()),
    );
    match choices.host.session_folder.as_ref().zip(folders) {
        Some((folder, folders)) => detection.with_session_folder(folder, &folders.pi),
        None => detection,
    }
}

fn last_resort(lineage: &Lineage) -> Arc<dyn Authorizer> {
    let nobody = "this session has no prompt, and no `sayso inbox` is running";
    Arc::new(DenyingAuthorizer::new(if let Lineage::Orphan(cause) = lineage {
        format!("{cause}; {nobody}")
    } else {
        nobody.to_owned()
    }))
}
