//! The kinds of external pointer in a package, and the routines that make, use and release each.

use crate::RoutineReport;
use serde::{Deserialize, Serialize};
use sextant_shape::{HandleAction, HandleUse, Pointer};

/// With neither a tag nor a C type, it stands for all the handles whose kind can't be told.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct HandleKind {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub c_type: Option<String>,
    pub allocators: Vec<String>,
    pub deallocators: Vec<String>,
    pub made_by: Vec<String>,
    pub used_by: Vec<String>,
    pub released_by: Vec<String>,
}

/// Only a tag with a text of its own tells one kind from another, unlike `NULL` or an argument.
fn telling_tag(pointer: &Pointer) -> Option<&String> {
    pointer.tag.as_ref().filter(|tag| tag.contains(['"', '`']) && !tag.contains("[[") && !tag.contains("attr("))
}

fn telling_type(pointer: &Pointer) -> Option<&String> {
    pointer.c_type.as_ref().filter(|c_type| c_type.trim_start_matches("const ") != "void *")
}

impl HandleKind {
    pub fn all_in(routines: &[RoutineReport]) -> Vec<Self> {
        let mut uses: Vec<(&String, &HandleUse)> =
            routines.iter().flat_map(|routine| routine.handles.iter().map(|handle| (&routine.name, handle))).collect();
        // The makers found the kinds, which the others then join.
        uses.sort_by_key(|(_, handle)| (handle.action != HandleAction::Makes, telling_tag(&handle.pointer).is_none()));
        let mut kinds: Vec<Self> = Vec::new();
        for (routine, handle) in uses {
            if !kinds.iter().any(|kind| kind.covers(handle)) {
                let (tag, c_type) = (telling_tag(&handle.pointer).cloned(), telling_type(&handle.pointer).cloned());
                kinds.push(Self { tag, c_type, ..Self::default() });
            }
            kinds.iter_mut().filter(|kind| kind.covers(handle)).for_each(|kind| kind.add(routine, handle));
        }
        kinds
    }

    fn covers(&self, handle: &HandleUse) -> bool {
        match (telling_tag(&handle.pointer), telling_type(&handle.pointer)) {
            (Some(tag), _) => self.tag.as_ref() == Some(tag),
            // Code that tests no tag takes every kind of its C type.
            (None, Some(c_type)) if handle.action != HandleAction::Makes => self.c_type.as_ref() == Some(c_type),
            (None, c_type) => self.tag.is_none() && self.c_type.as_ref() == c_type,
        }
    }

    fn add(&mut self, routine: &String, handle: &HandleUse) {
        let routines = match handle.action {
            HandleAction::Makes => &mut self.made_by,
            HandleAction::Uses => &mut self.used_by,
            HandleAction::Releases => &mut self.released_by,
        };
        let additions = [
            (routines, Some(routine)),
            (&mut self.allocators, handle.pointer.allocator.as_ref()),
            (&mut self.deallocators, handle.pointer.deallocator.as_ref()),
        ];
        for (names, name) in additions {
            names.extend(name.filter(|name| !names.contains(name)).cloned());
        }
        self.c_type = self.c_type.take().or_else(|| telling_type(&handle.pointer).cloned());
    }
}
