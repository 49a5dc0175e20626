//! A plan as `show --json` and `serve` give it.

use sayso_domain::plan::{Gap, Place, Plan, Withheld};
use serde_json::{Value, json};

pub(crate) fn plan_json(plan: &Plan) -> Value {
    let place = |it: &Place| {
        let cause = it.cause.to_string();
        json!({ "path": it.path, "exposure": it.exposure.as_str(), "cause": cause })
    };
    let gap = |it: &Gap| json!({ "path": it.path, "kind": it.kind.as_str(), "what": it.kind.to_string() });
    let placeholder = |it: &Withheld| json!({ "name": it.name, "file": it.file });
    json!({
        "places": plan.places.iter().map(place).collect::<Vec<_>>(),
        "droppedVariables": plan.carried.dropped_variables,
        "placeholders": plan.carried.withheld.iter().map(placeholder).collect::<Vec<_>>(),
        "forwardedPorts": plan.forwarded_ports,
        "notEnforced": plan.gaps.iter().map(gap).collect::<Vec<_>>(),
    })
}
