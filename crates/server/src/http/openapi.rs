//! The OpenAPI document, generated from the routes, with what the derives cannot say.

use sayso_core::{audit::ExportFormat, problem::Problem};
use serde_json::{Value, json};
use utoipa::OpenApi;

#[derive(OpenApi)]
#[openapi(
    info(title = "Sayso", description = "People approve or reject what AI agents are about to do."),
    security(("token" = [])),
    components(schemas(Problem, ExportFormat))
)]
struct Base;

pub fn openapi() -> Value {
    let mut document = json!(Base::openapi().merge_from(super::routes().into_openapi()));
    document["components"]["securitySchemes"]["token"] = json!({ "type": "http", "scheme": "bearer" });
    each(&mut document["paths"]).flat_map(each).for_each(complete_operation);

    let schemas = &mut document["components"]["schemas"];
    schemas["Request"] = request(schemas);
    for setting in each(&mut schemas["Policy"]["properties"]) {
        *setting = json!({ "anyOf": [setting.take(), { "type": "null" }] });
    }
    document
}

fn each(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(|object| object.values_mut())
}

fn complete_operation(operation: &mut Value) {
    operation["responses"]["default"] = json!({
        "description": "A refusal, with a stable code and a detail that names the cause",
        "content": { "application/problem+json": { "schema": { "$ref": "#/components/schemas/Problem" } } },
    });
    let parameters = operation.get_mut("parameters").and_then(Value::as_array_mut).into_iter().flatten();
    for parameter in parameters.filter(|parameter| parameter["in"] == "query" && parameter["required"] == false) {
        // An empty value counts as none.
        parameter["allowEmptyValue"] = true.into();
        if parameter["schema"]["format"] == "int64" {
            parameter["schema"]["format"] = "uint64".into();
        }
    }
}

/// A submission allows no other fields, so `allOf` it and the state would allow nothing at all.
fn request(schemas: &Value) -> Value {
    let parts = ["Submission", "State"].into_iter().filter_map(|part| schemas[part]["properties"].as_object());
    json!({
        "type": "object",
        "description": "What was sent, and where it stands.",
        "required": schemas["State"]["required"],
        "properties": parts.flatten().collect::<std::collections::BTreeMap<_, _>>(),
    })
}
