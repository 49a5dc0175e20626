//! The sessions of one `serve` process.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use futures::executor::LocalSpawner;
use sayso_adapters_fs::{Folders, RandomIds, find_root};
use sayso_authority::ports::IdSource;
use sayso_authority::{Event, GENERAL_INBOX, Lineage, PRIORITY_INBOX, Registration, Session};
use sayso_domain::printable;
use serde::Deserialize;
use serde_json::{Value, json};

use super::callbacks::{Client, Registered, Tools};
use super::confine::LazySandbox;
use super::message::{Code, Failure};
use super::peer::Peer;
use super::spawn;
use crate::builder::Home;
use crate::builder::SessionBuilder;
use crate::hosts::{self, ServedTools};

/// The parameters of `session/start`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Start {
    pub session: Option<String>,
    host: Option<String>,
    cwd: Option<PathBuf>,
    root: Option<PathBuf>,
    agent: Option<String>,
    prompts: bool,
    yolo: Option<bool>,
    parent: Option<String>,
    subagent: bool,
    unattended: bool,
    infrastructure: Vec<PathBuf>,
    query_only: bool,
    session_folder: Option<PathBuf>,
    pi_trusts_project: bool,
}

impl Start {
    fn host_tools(&self) -> Option<&'static dyn ServedTools> {
        hosts::named(self.host.as_deref()?)?.served_tools()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Link,
    Extractor,
    Formatter,
}

pub(super) struct Served {
    pub session: Session,
    pub tools: Arc<Tools>,
    /// How `host/gate` reads a call.
    pub host_tools: Option<&'static dyn ServedTools>,
    pub sandbox: LazySandbox,
    /// Another process owns the session, so this one neither serves nor ends it.
    query_only: bool,
    client: Client,
    registrations: HashMap<(Kind, String), Registration>,
}

impl Served {
    /// Registering a name again changes nothing.
    pub(super) fn register(&mut self, kind: Kind, name: String) {
        let service = self.session.service();
        let callback = Arc::new(Registered { client: self.client.clone(), name: name.clone() });
        let registration = match kind {
            Kind::Link => service.register_link(&name, callback),
            Kind::Extractor => service.register_extractor(&name, callback),
            Kind::Formatter => service.register_formatter(&name, callback),
        };
        self.registrations.extend(registration.map(|registration| ((kind, name), registration)));
    }

    pub(super) fn unregister(&mut self, kind: Kind, name: String) {
        if let Some(registration) = self.registrations.remove(&(kind, name)) {
            registration.remove();
        }
    }
}

pub(super) struct Sessions {
    template: SessionBuilder,
    peer: Arc<Peer>,
    spawner: LocalSpawner,
    by_id: HashMap<String, Served>,
}

impl Sessions {
    pub(super) fn new(template: SessionBuilder, peer: Arc<Peer>, spawner: LocalSpawner) -> Self {
        Self { template, peer, spawner, by_id: HashMap::new() }
    }

    pub(super) fn folders(&self) -> Option<&Folders> {
        self.template.options.folders.as_ref()
    }

    pub(super) fn get(&mut self, id: &str) -> Result<&mut Served, Failure> {
        let unknown = || Failure::new(Code::UnknownSession, format!("no session `{id}` has been started"));
        self.by_id.get_mut(id).ok_or_else(unknown)
    }

    pub(super) fn start(&mut self, start: &Start) -> Result<Value, Failure> {
        let id = start.session.as_ref().or(self.template.id.as_ref()).cloned();
        let id = id.unwrap_or_else(|| RandomIds.next_id());
        if ["", GENERAL_INBOX, PRIORITY_INBOX].contains(&id.trim()) {
            return Err(Failure::new(Code::InvalidParams, format!("`{id}` cannot be a session's id")));
        }
        if self.by_id.contains_key(&id) {
            return Err(Failure::new(Code::Failed, format!("the session `{id}` has already been started")));
        }
        let (client, tools) =
            (Client { peer: Arc::clone(&self.peer), session: id.clone() }, Arc::<Tools>::default());
        let builder = self.builder(start, &client)?.tools(tools.clone());
        if start.subagent {
            builder.registry.register_child(&id, None);
        }
        let session = builder.build().map_err(|error| Failure::new(Code::Failed, error))?;
        session.set_yolo(start.yolo);

        let notices = if start.query_only {
            session.lifecycle_handler().reload()
        } else {
            let started = session.start();
            spawn(&self.spawner, started.serving);
            started.notices
        };
        let notices: Vec<String> =
            notices.iter().map(|notice| printable(&notice.to_string()).into_owned()).collect();
        let loaded = session.service().policy();
        let reply = json!({
            "session": id,
            "root": loaded.policy.workspace().root,
            "subagent": matches!(session.lineage(), Lineage::Child(_)),
            "yolo": loaded.policy.is_yolo(),
            "notices": notices,
        });
        let served = Served {
            session,
            tools,
            host_tools: start.host_tools(),
            sandbox: LazySandbox::default(),
            query_only: start.query_only,
            client,
            registrations: HashMap::new(),
        };
        self.by_id.insert(id, served);
        Ok(reply)
    }

    fn builder(&self, start: &Start, client: &Client) -> Result<SessionBuilder, Failure> {
        let mut builder = self.template.clone().id(&client.session);
        let (options, is_pi) = (&mut builder.options, start.host.as_deref() == Some("pi"));
        if let Some(cwd) = start.cwd.as_ref().or(start.root.as_ref()) {
            options.cwd = real_folder(cwd)?;
            options.root = find_root(&options.cwd, self.folders().map(|folders| folders.home.as_path()));
        }
        match &start.root {
            Some(root) => options.root = real_folder(root)?,
            None if is_pi => options.root = options.cwd.clone(),
            None => {}
        }
        for folder in &start.infrastructure {
            options.infrastructure.push(real_folder(folder)?);
        }
        if is_pi {
            options.pi_trusts_project = start.pi_trusts_project;
            (builder.host.home, builder.host.session_folder) = (Home::Pi, start.session_folder.clone());
        }
        builder.agent = start.agent.clone().or(builder.agent);
        builder.parent = start.parent.clone();
        builder.host.name.clone_from(&start.host);
        builder.unattended |= start.unattended;
        if start.prompts {
            builder = builder.prompter(client.clone());
        }
        let client = client.clone();
        Ok(builder.observer(move |event| {
            if let Event::Warning(message) = event {
                client.warn(message);
            }
        }))
    }

    pub(super) fn end(&mut self, id: &str, keeps_grants: bool) {
        let Some(served) = self.by_id.remove(id) else { return };
        self.template.registry.unregister_child(id);
        match (served.query_only, keeps_grants) {
            (true, _) => {}
            (false, true) => served.session.lifecycle_handler().suspend(),
            (false, false) => spawn(&self.spawner, served.session.lifecycle_handler().end()),
        }
    }

    pub(super) fn end_all(&mut self) {
        for id in self.by_id.keys().cloned().collect::<Vec<_>>() {
            self.end(&id, false);
        }
    }
}

/// A folder that does not exist here is fine, as it is for `--cwd`.
fn real_folder(folder: &std::path::Path) -> Result<PathBuf, Failure> {
    std::fs::canonicalize(folder).or_else(|_| std::path::absolute(folder)).map_err(|error| {
        Failure::new(
            Code::InvalidParams,
            format!("the folder `{}` cannot be used: {error}", folder.display()),
        )
    })
}
