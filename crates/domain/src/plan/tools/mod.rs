//! The table of tools, and what their settings mean.

mod copy;
mod registries;
mod role;
mod row;
mod table;

pub(super) use copy::copy_of_settings;
pub(super) use registries::{Author, Found, Registries, has_address_with_login, netrc_login};
pub(super) use role::{Role, bundler_host, proxy_in};
pub(super) use row::Tool;
pub(super) use table::{TOOLS, USUAL_FOLDERS};
