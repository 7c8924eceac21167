//! What past requests say of a policy: replay, suggestions and insights.

mod history;
mod insights;
mod replay;
mod suggestions;

use utoipa_axum::routes;

use crate::http::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(replay::replay_policy))
        .routes(routes!(replay::replay_baseline))
        .routes(routes!(suggestions::list_suggestions))
        .routes(routes!(suggestions::show_suggestion))
        .routes(routes!(insights::show_insights))
}
