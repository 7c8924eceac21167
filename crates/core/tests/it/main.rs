//! The rules, tested through the public interface.

mod policy;
