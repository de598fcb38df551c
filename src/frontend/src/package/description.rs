//! A package's DESCRIPTION file.

use crate::tree::Tree;

#[derive(Default)]
pub struct Description(Vec<(String, String)>);

impl Description {
    /// It has no fields if there is no such file.
    pub fn read(tree: &Tree) -> Description {
        let mut fields: Vec<(String, String)> = Vec::new();
        for line in tree.read_text(&tree.work.join("DESCRIPTION")).unwrap_or_default().lines() {
            match (fields.last_mut(), line.split_once(':')) {
                (Some((_, value)), _) if line.starts_with([' ', '\t']) => value.push_str(line),
                (_, Some((name, value))) => fields.push((name.trim().into(), value.into())),
                _ => {}
            }
        }
        Description(fields)
    }

    /// The names in a field such as `LinkingTo`, without their versions.
    pub fn packages(&self, field: &str) -> impl Iterator<Item = &str> {
        let entries = self.field(field).unwrap_or_default().split(',');
        entries.filter_map(|entry| entry.split('(').next()).map(str::trim).filter(|name| !name.is_empty())
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(field, _)| field == name).map(|(_, value)| value.trim()).filter(|value| !value.is_empty())
    }
}
