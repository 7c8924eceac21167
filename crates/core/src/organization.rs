//! An organization's own settings.

use serde::{Deserialize, Deserializer, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use crate::{ids::OrganizationId, policy::Category, time::Duration};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Organization {
    pub id: OrganizationId,
    pub name: String,
    /// The six suggested categories and the organization's own.
    pub categories: Vec<Category>,
    /// How long an ended request keeps its arguments, counted from its submission. Null keeps them for ever.
    pub retention: Option<Duration>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct OrganizationChange {
    pub name: Option<String>,
    /// The organization's own categories. The six suggested ones always exist.
    pub categories: Option<Vec<Category>>,
    /// Null keeps arguments for ever; left out, the setting stays.
    #[serde(default, deserialize_with = "clearable", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Duration>)]
    pub retention: Option<Option<Duration>>,
}

/// For a field of a change in which null clears the setting, and absence leaves it.
fn clearable<'de, T: Deserialize<'de>, D: Deserializer<'de>>(field: D) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(field).map(Some)
}
