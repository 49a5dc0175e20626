//! JSON whose objects keep their written order, whatever features `serde_json` has.

use jsonc_parser::ast;

#[derive(Debug, Clone, Default)]
pub(super) enum Json {
    #[default]
    Null,
    Bool(bool),
    Text(String),
    Number(String),
    List(Vec<Json>),
    Map(Vec<(String, Json)>),
}

impl From<&ast::Value<'_>> for Json {
    fn from(value: &ast::Value<'_>) -> Self {
        match value {
            ast::Value::NullKeyword(_) => Self::Null,
            ast::Value::BooleanLit(boolean) => Self::Bool(boolean.value),
            ast::Value::StringLit(text) => Self::Text(text.value.to_string()),
            ast::Value::NumberLit(number) => Self::Number(number.value.to_owned()),
            ast::Value::Array(array) => Self::List(array.elements.iter().map(Self::from).collect()),
            ast::Value::Object(object) => {
                // As in JavaScript, a repeated key keeps its first place and its last value.
                let mut members = Vec::new();
                for property in &object.properties {
                    *member(&mut members, property.name.as_str()) = Self::from(&property.value);
                }
                Self::Map(members)
            }
        }
    }
}

fn member<'a>(members: &'a mut Vec<(String, Json)>, key: &str) -> &'a mut Json {
    let at = members.iter().position(|(known, _)| known == key).unwrap_or_else(|| {
        members.push((key.to_owned(), Json::Null));
        members.len() - 1
    });
    &mut members[at].1
}

impl Json {
    /// The members of a map. Anything else has none.
    pub(super) fn members(&self) -> impl Iterator<Item = (&str, &Self)> {
        let members = if let Self::Map(members) = self { &members[..] } else { &[] };
        members.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// A member's value, or null.
    pub(super) fn get(&self, key: &str) -> &Self {
        self.members().find(|(known, _)| *known == key).map_or(&Self::Null, |(_, value)| value)
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The items of a list that holds only strings.
    pub(super) fn texts(&self) -> Option<Vec<&str>> {
        if let Self::List(items) = self { items.iter().map(Self::text).collect() } else { None }
    }

    /// Merges maps by key and joins lists. Anything else is replaced.
    pub(super) fn merge(&mut self, later: Self) {
        match (self, later) {
            (Self::Map(members), Self::Map(later)) => {
                later.into_iter().for_each(|(key, value)| member(members, &key).merge(value));
            }
            (Self::List(items), Self::List(later)) => items.extend(later),
            (earlier, later) => *earlier = later,
        }
    }
}

impl std::fmt::Display for Json {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(boolean) => write!(f, "{boolean}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Number(number) => f.write_str(number),
            Self::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(","))
            }
            Self::Map(members) => {
                let members: Vec<String> =
                    members.iter().map(|(key, value)| format!("{key:?}:{value}")).collect();
                write!(f, "{{{}}}", members.join(","))
            }
        }
    }
}
