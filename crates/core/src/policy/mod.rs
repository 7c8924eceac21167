//! Policies, and the verdict that they give.

mod call;
mod changes;
mod compiled;
mod condition;
mod matcher;
mod paths;
mod replay;
mod settings;
mod suggest;
mod verdict;
mod wire;

pub use call::Call;
pub use changes::{differences, loosenings};
pub use compiled::Compiled;
pub use replay::*;
pub use settings::*;
pub use suggest::*;
pub use verdict::*;
pub use wire::*;
