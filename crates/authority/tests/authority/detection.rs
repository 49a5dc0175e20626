//! What counts as a subagent, and what the registry keeps.

use std::path::Path;
use std::sync::Arc;

use sayso_authority::ports::MockVariables;
use sayso_authority::{
    Lineage, RegisteredChildDetector, SessionRegistry, SubagentDetection, SubagentDetector,
};
use sayso_domain::{Action, ToolCall};

use crate::world::{Plan, World, child_of};

fn detection(registry: &Arc<SessionRegistry>, set: &'static [(&str, &str)]) -> SubagentDetection {
    let mut variables = MockVariables::new();
    variables
        .expect_variable()
        .returning(|name| set.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string()));
    SubagentDetection::new(registry.clone(), Arc::new(variables))
}

#[test]
fn the_registry_comes_first_then_the_environment_then_the_folder() {
    let registry = Arc::new(SessionRegistry::default());
    registry.register_child("registered", Some("r".into()));
    let named = detection(&registry, &[("SAYSO_PARENT_SESSION", "p"), ("PI_SUBAGENT_PARENT_SESSION", "q")]);
    assert_eq!(
        ["registered", "other", "p"].map(|id| named.lineage(id)),
        [Lineage::Child("r".into()), Lineage::Child("p".into()), Lineage::Root]
    );
    assert!(matches!(
        detection(&registry, &[("PI_IS_SUBAGENT", "0"), ("PI_SUBAGENT_PARENT_SESSION", "unknown")])
            .lineage("s"),
        Lineage::Orphan(_)
    ));
    let in_folder = |folder: &str| {
        detection(&registry, &[]).with_session_folder(Path::new(folder), Path::new("/pi")).lineage("s")
    };
    assert!(matches!(
        [in_folder("/pi/subagent-sessions/a"), in_folder("/pi/sessions")],
        [Lineage::Orphan(_), Lineage::Root]
    ));
}

#[test]
fn a_child_never_replaces_or_removes_what_is_not_its_own() {
    let mut world = World::default();
    let (parent, _serving) =
        world.serve(Plan { id: "p", rules: vec![("bash", "*", Action::Allow)], ..Plan::default() });
    let [(first, _), _second] = [world.serve(child_of("p", "a")), world.serve(child_of("p", "b"))];
    first.shutdown();
    assert_eq!(["a", "b"].map(|id| detection(&world.registry, &[]).is_registered_child(id)), [false, true]);
    assert_eq!(world.registry.service().unwrap().check(&ToolCall::shell("make")).action(), Action::Allow);
    parent.shutdown();
    assert!(world.registry.service().is_none());
}
