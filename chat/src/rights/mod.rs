//! Who is calling and what they may do. Answers come from caches that the directory's feed keeps true, so
//! a send runs no query.

mod access;
mod admission;
mod budgets;
mod cache;
mod caller;
mod feed;
mod gatherer;
mod issuers;
mod screen;
mod table;
mod tokens;

pub(crate) use access::{
    Access, Permit, blocked, check_may_message, no_such_group, no_such_user, not_a_member,
};
pub(crate) use budgets::{Budgets, Report, SocketSlot};
pub(crate) use cache::{Cache, Tenant};
pub use caller::{Actor, Admin, Caller, Operator, Overseer, Person};
pub(crate) use feed::{Edit, Feed, LEASE};
pub use screen::off_thread;
pub(crate) use screen::{Finding, Screen};
pub use tokens::{AccessToken, Token, UserToken, new_secret};
pub(crate) use tokens::{FileClaims, LONGEST_TOKEN, Principal, Tokens, hash_secret};
