//! The kinds of external pointer in a package, and the routines that make, use and release each.

use crate::RoutineReport;
use serde::{Deserialize, Serialize};
use sextant_shape::{HandleAction, HandleUse};

/// With neither a tag nor a C type, it stands for all the handles whose kind can't be told.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct HandleKind {
    pub tag: Option<String>,
    pub c_type: Option<String>,
    pub allocators: Vec<String>,
    pub deallocators: Vec<String>,
    pub made_by: Vec<String>,
    pub used_by: Vec<String>,
    pub released_by: Vec<String>,
}

/// One thing that a routine does with a handle, with what tells the handle's kind.
struct Sighting<'a> {
    routine: &'a String,
    handle: &'a HandleUse,
    tag: Option<&'a String>,
    c_type: Option<&'a String>,
}

impl<'a> Sighting<'a> {
    fn new(routine: &'a RoutineReport, handle: &'a HandleUse) -> Self {
        // A symbol or a string tells one kind from another, unlike an argument or a shape such as `integer[1]`.
        let is_param = |tag: &String| routine.params.iter().flatten().any(|param| param.name == *tag);
        let tells = |tag: &&String| tag.starts_with('"') || !(tag.contains(['[', '(', '|']) || is_param(tag));
        let c_type = handle.pointer.c_type.as_ref().filter(|c_type| c_type.trim_start_matches("const ") != "void *");
        Self { routine: &routine.name, handle, tag: handle.pointer.tag.as_ref().filter(tells), c_type }
    }

    fn makes(&self) -> bool {
        self.handle.action == HandleAction::Makes
    }
}

impl HandleKind {
    pub fn all_in(routines: &[RoutineReport]) -> Vec<Self> {
        let each =
            routines.iter().flat_map(|routine| routine.handles.iter().map(|handle| Sighting::new(routine, handle)));
        let mut sightings: Vec<Sighting> = each.collect();
        // The makers found the kinds, which the others then join.
        sightings.sort_by_key(|seen| (!seen.makes(), seen.tag.is_none()));
        let mut kinds: Vec<Self> = Vec::new();
        for seen in &sightings {
            if !kinds.iter().any(|kind| kind.covers(seen)) {
                kinds.push(Self { tag: seen.tag.cloned(), c_type: seen.c_type.cloned(), ..Self::default() });
            }
            kinds.iter_mut().filter(|kind| kind.covers(seen)).for_each(|kind| kind.add(seen));
        }
        kinds
    }

    fn covers(&self, seen: &Sighting) -> bool {
        match (seen.tag, seen.c_type) {
            (Some(tag), _) => self.tag.as_ref() == Some(tag),
            // Code that tests no tag takes every kind of its C type.
            (None, Some(c_type)) if !seen.makes() => self.c_type.as_ref() == Some(c_type),
            (None, c_type) => self.tag.is_none() && self.c_type.as_ref() == c_type,
        }
    }

    fn add(&mut self, seen: &Sighting) {
        let routines = match seen.handle.action {
            HandleAction::Makes => &mut self.made_by,
            HandleAction::Uses => &mut self.used_by,
            HandleAction::Releases => &mut self.released_by,
        };
        let additions = [
            (routines, Some(seen.routine)),
            (&mut self.allocators, seen.handle.pointer.allocator.as_ref()),
            (&mut self.deallocators, seen.handle.pointer.deallocator.as_ref()),
        ];
        for (names, name) in additions {
            names.extend(name.filter(|name| !names.contains(name)).cloned());
        }
        self.c_type = self.c_type.take().or_else(|| seen.c_type.cloned());
    }
}
