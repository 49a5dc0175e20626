//! The names of dotenv files, of which a confined program sees a copy without the secrets.

pub(crate) fn is_dotenv(file_name: &str) -> bool {
    [".dev.vars", ".flaskenv"].contains(&file_name)
        || [".env.", ".env-", ".env_"].iter().any(|start| file_name.starts_with(start))
        || [".env", ".env.local"].iter().any(|end| file_name.ends_with(end))
}
