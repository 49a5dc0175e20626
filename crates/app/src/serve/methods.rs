//! What each method does.

use futures::FutureExt;
use futures_lite::future;
use sayso_adapters_ui::{Palette, render_rules};
use sayso_authority::ports::{GrantQuery, GrantStore, PortError, ToolRegistry};
use sayso_authority::{CallEnd, Owner, Session, Skill};
use sayso_domain::{ToolCall, printable};
use serde::Deserialize;
use serde_json::{Value, json};

use super::message::{Code, Failure, Reply, parameters};
use super::sessions::{Kind, Served};
use super::shapes::is_yolo;
use super::{PROTOCOL, Server, confine, hosted, shapes};
use crate::json;
use crate::wiring::stores;

#[derive(Deserialize)]
struct Initialize {
    protocol: u64,
}

#[derive(Deserialize)]
struct Cancel {
    id: Value,
}

#[derive(Deserialize)]
struct InSession {
    session: String,
    agent: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct End {
    #[serde(default)]
    keep_grants: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call {
    tool: String,
    #[serde(default)]
    input: Value,
    call_id: Option<String>,
    cwd: Option<String>,
    #[serde(default)]
    paths: Vec<String>,
    mcp: Option<McpName>,
    registered: Option<bool>,
}

#[derive(Deserialize)]
struct Ended {
    #[serde(default)]
    failed: bool,
}

#[derive(Deserialize)]
struct McpName {
    server: String,
    tool: String,
}

#[derive(Deserialize)]
struct Input {
    text: String,
}

#[derive(Deserialize)]
struct Query {
    surface: String,
    value: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Prepare {
    tools: Vec<String>,
    skills: Vec<OfferedSkill>,
}

#[derive(Deserialize)]
struct OfferedSkill {
    name: String,
    path: String,
}

#[derive(Deserialize)]
struct Yolo {
    on: Option<bool>,
}

#[derive(Deserialize)]
struct Grants {
    #[serde(default)]
    clear: bool,
}

#[derive(Deserialize)]
struct Register {
    kind: Kind,
    name: String,
}

impl From<Call> for ToolCall {
    fn from(call: Call) -> Self {
        let mut made = Self::new(call.tool, call.input);
        (made.cwd, made.paths, made.mcp_name) =
            (call.cwd, call.paths, call.mcp.map(|mcp| (mcp.server, mcp.tool)));
        made.id = call.call_id;
        made
    }
}

impl Server {
    pub(super) fn call(&mut self, method: &str, params: Value) -> Result<Reply, Failure> {
        let params = &params;
        let result = match method {
            "initialize" => initialize(&parameters(params)?)?,
            "cancel" => {
                let Cancel { id } = parameters(params)?;
                self.cancel(|running| running.id.as_ref() == Some(&id));
                Value::Null
            }
            "session/start" => self.sessions.start(&parameters(params)?)?,
            "session/end" => {
                let End { keep_grants } = parameters(params)?;
                let id = self.served(params)?.session.id().to_owned();
                self.cancel(|running| running.session == id);
                self.sessions.end(&id, keep_grants);
                Value::Null
            }
            "gate" => return Ok(gate(self.served(params)?, parameters(params)?, parameters(params)?)),
            "explainFailure" => {
                let call: Call = parameters(params)?;
                let folders = self.sessions.folders().cloned();
                let session = &self.served(params)?.session;
                confine::explain_failure(session, call.into(), &parameters(params)?, folders.as_ref())
            }
            "host/gate" => {
                return hosted::gate(self.served(params)?, parameters(params)?, parameters(params)?);
            }
            "ended" => {
                let call: Call = parameters(params)?;
                return Ok(ended(self.served(params)?, vec![call.into()], &parameters(params)?));
            }
            "host/ended" => {
                let served = self.served(params)?;
                return Ok(ended(served, hosted::calls(served, parameters(params)?)?, &parameters(params)?));
            }
            "input" => return Ok(input(self.served(params)?, parameters(params)?)),
            "check" => {
                let call: Call = parameters(params)?;
                json::decision(&self.served(params)?.session.service().check_without_extractor(&call.into()))
            }
            "query" => {
                let Query { surface, value } = parameters(params)?;
                let service = self.served(params)?.session.service();
                let (action, deciding) = service.query(&surface, value.as_deref());
                json!({
                    "decision": action.as_str(),
                    "deciding": shapes::deciding(deciding.iter()),
                    "hidden": service.policy().policy.denies_tool(&surface),
                })
            }
            "prepare" => prepare(self.served(params)?, parameters(params)?),
            "yolo" => {
                let (Yolo { on }, session) = (parameters(params)?, &self.served(params)?.session);
                on.iter().for_each(|&on| session.set_yolo(Some(on)));
                json!({ "yolo": is_yolo(session) })
            }
            "show" => show(&self.served(params)?.session),
            "grants" => {
                let store = self.sessions.folders().map(stores::grants);
                let store = store
                    .ok_or_else(|| Failure::new(Code::Failed, "HOME is not set, so no grants are saved"))?;
                grants(&store, &self.served(params)?.session, &parameters(params)?)
                    .map_err(|error| Failure::new(Code::Failed, error))?
            }
            "register" | "unregister" => {
                let (Register { kind, name }, served) = (parameters(params)?, self.served(params)?);
                if method == "register" {
                    served.register(kind, name)
                } else {
                    served.unregister(kind, name)
                }
                Value::Null
            }
            _ => return Err(Failure::new(Code::UnknownMethod, format!("there is no method `{method}`"))),
        };
        Ok(Reply::Now(result))
    }

    /// The session that `params` names, switched to the agent that they name, if they do.
    fn served(&mut self, params: &Value) -> Result<&mut Served, Failure> {
        let InSession { session, agent } = parameters(params)?;
        let served = self.sessions.get(&session)?;
        if params.get("agent").is_some() {
            served.session.set_agent(agent);
        }
        Ok(served)
    }
}

fn initialize(Initialize { protocol }: &Initialize) -> Result<Value, Failure> {
    if *protocol != PROTOCOL {
        let why = format!("this sayso speaks protocol {PROTOCOL}, not {protocol}");
        return Err(Failure::new(Code::UnknownProtocol, why));
    }
    Ok(json!({ "protocol": PROTOCOL, "version": env!("CARGO_PKG_VERSION") }))
}

fn gate(served: &Served, call: Call, offer: confine::Offer) -> Reply {
    served.tools.set_registered(&call.tool, call.registered != Some(false));
    let session = served.session.clone();
    let sandbox = served.sandbox.for_call(offer, &session);
    let result = async move {
        let call = call.into();
        let Some(sandbox) = sandbox else {
            return shapes::outcome(&session.gate(&call).await, is_yolo(&session));
        };
        let gated = sandbox.gate(&call).await;
        let mut outcome = shapes::outcome(gated.outcome(), is_yolo(&session));
        outcome["confinement"] = confine::terms(&gated, offer);
        outcome
    };
    Reply::Later { session: served.session.id().to_owned(), result: result.boxed_local() }
}

fn ended(served: &Served, calls: Vec<ToolCall>, Ended { failed }: &Ended) -> Reply {
    let (session, end) = (served.session.clone(), if *failed { CallEnd::Failed } else { CallEnd::Ran });
    let result = async move { json!({ "notice": session.call_ended(&calls, end).await }) };
    Reply::Later { session: served.session.id().to_owned(), result: result.boxed_local() }
}

fn input(served: &Served, Input { text }: Input) -> Reply {
    let (session, id) = (served.session.clone(), served.session.id().to_owned());
    let result = async move {
        let outcome = session.gate_handler().input(&text).await;
        outcome.map_or(Value::Null, |outcome| shapes::outcome(&outcome, is_yolo(&session)))
    };
    Reply::Later { session: id, result: result.boxed_local() }
}

fn prepare(served: &Served, Prepare { tools, skills }: Prepare) -> Value {
    served.tools.set_active(tools);
    let skills = skills.into_iter().map(|skill| Skill::new(skill.name, skill.path)).collect();
    let skills: Vec<String> =
        served.session.prep_handler().prepare(skills).into_iter().map(|skill| skill.name).collect();
    json!({ "tools": served.tools.active(), "skills": skills, "yolo": is_yolo(&served.session) })
}

fn show(session: &Session) -> Value {
    let loaded = session.service().policy();
    let problems = loaded.diagnostics.iter().map(|problem| format!("{}\n", printable(&problem.to_string())));
    json!({
        "text": problems.chain([render_rules(&loaded.policy, Palette::Plain)]).collect::<String>(),
        "valid": loaded.policy.is_valid(),
        "yolo": loaded.policy.is_yolo(),
        "diagnostics": json::diagnostics(&loaded.diagnostics),
    })
}

fn grants(store: &dyn GrantStore, session: &Session, Grants { clear }: &Grants) -> Result<Value, PortError> {
    if *clear {
        future::block_on(store.clear(&Owner::Session(session.id().to_owned())))?;
    }
    let mut listed = Vec::new();
    let mut lines = Vec::new();
    for owner in Owner::applying(Some(session.id()), &session.service().policy().policy.workspace().root) {
        let lifetime = owner.lifetime().as_str();
        for grant in store.grants(GrantQuery::all_of(&owner))? {
            lines.push(format!("{lifetime}: {}", printable(&grant.to_string())));
            let mut value = json::grant(&grant);
            value["for"] = json!(lifetime);
            listed.push(value);
        }
    }
    let text = if lines.is_empty() { "no grants apply here".to_owned() } else { lines.join("\n") };
    Ok(json!({ "grants": listed, "text": text }))
}
