//! The external pointers that a routine makes, and those of its arguments that it uses and releases.

use crate::domain::{Leaf, ObjectId, Origin, Site, Value};
use crate::machine::Machine;
use crate::models::spoken_name;
use rustc_hash::FxHashMap;
use sextant_ir::{Body, Function, FunctionId, InstId};
use sextant_shape::Term;

/// A library function is taken to release what it is handed only if its name says so.
const RELEASING_WORDS: &[&str] =
    &["free", "delete", "close", "destroy", "cleanup", "release", "dispose", "finalize", "finalise", "unref", "unmap"];

#[derive(Clone)]
pub(crate) struct MadeHandle {
    pub site: Site,
    /// Each object that it has been given as its address.
    pub addresses: Vec<Leaf>,
    pub tag: Value,
    pub protected: Value,
    pub finalizer: Option<FunctionId>,
}

#[derive(Clone)]
pub(crate) struct GivenHandle {
    pub path: Term,
    pub site: Site,
    /// What stands for its address and its tag, each time that they are read.
    pub addresses: Vec<ObjectId>,
    pub tags: Vec<ObjectId>,
    pub cleared: Option<Site>,
}

#[derive(Clone, Default)]
pub(crate) struct Handles {
    pub made: Vec<MadeHandle>,
    pub given: Vec<GivenHandle>,
    /// The memory that was handed to a function that releases it, with that function's name.
    pub released: Vec<(ObjectId, String, Site)>,
    /// The type of the first variable that received an address.
    pub c_types: FxHashMap<ObjectId, String>,
}

impl Handles {
    /// By site, so that a summary finds what its members were given.
    pub fn made_at(&mut self, site: Site) -> Option<&mut MadeHandle> {
        self.made.iter_mut().find(|made| made.site == site)
    }
}

impl Machine {
    pub fn note_made_handle(&mut self, handle: &Value, [address, tag, protected]: [&Value; 3]) {
        for id in handle.leaves().filter_map(Leaf::object) {
            let site = self.identity(id).site;
            self.notes.handles.made.retain(|made| made.site != site);
            let (addresses, tag, protected) = (address.leaves().collect(), tag.clone(), protected.clone());
            self.notes.handles.made.push(MadeHandle { site, addresses, tag, protected, finalizer: None });
        }
    }

    pub fn edit_made_handle(&mut self, handle: &Value, edit: impl Fn(&mut MadeHandle)) {
        for id in handle.leaves().filter_map(Leaf::object) {
            let site = self.identity(id).site;
            self.notes.handles.made_at(site).into_iter().for_each(&edit);
        }
    }

    pub fn edit_given_handle(&mut self, handle: ObjectId, edit: impl FnOnce(&mut GivenHandle)) {
        let Origin::Foreign(path, _) = self.identity(handle).origin else { return };
        let Some(path) = self.general_path(path) else { return };
        let given = &mut self.notes.handles.given;
        let index = given.iter().position(|known| known.path == path).unwrap_or_else(|| {
            given.push(GivenHandle { path, site: self.site, addresses: Vec::new(), tags: Vec::new(), cleared: None });
            given.len() - 1
        });
        edit(&mut given[index]);
    }

    /// Notes a call of a function whose body isn't there.
    pub fn note_library_call(&mut self, function: &Function, arguments: &[Value]) {
        let Some(first) = arguments.first().filter(|_| !self.notes.handles.given.is_empty()) else { return };
        let name = spoken_name(&function.name);
        let lowered = name.to_lowercase();
        if RELEASING_WORDS.iter().any(|word| lowered.contains(word)) && !name.starts_with("R_Release") {
            let whole = first.leaves().filter(|&leaf| matches!(leaf, Leaf::Pointer(_, offset) if offset == self.zero));
            self.notes
                .handles
                .released
                .extend(whole.filter_map(Leaf::object).map(|id| (id, name.to_owned(), self.site)));
        }
    }

    /// Learns the C type of a block from the first variable that receives its address as more than a `void *`.
    pub fn note_pointer_variable(&mut self, body: &Body, inst: InstId, value: &Value) {
        for id in value
            .leaves()
            .filter(|&leaf| matches!(leaf, Leaf::Pointer(_, offset) if offset == self.zero))
            .filter_map(Leaf::object)
        {
            if self.identity(id).is_r_object() || self.notes.handles.c_types.contains_key(&id) {
                continue;
            }
            let types = body
                .variables
                .iter()
                .filter(|variable| variable.value == inst)
                .filter_map(|variable| variable.source_type.as_ref());
            let written = types
                .into_iter()
                .find(|ty| ty.resolved.ends_with('*') && (ty.resolved != "void *" || !ty.written.contains("void")));
            self.notes.handles.c_types.extend(written.map(|ty| (id, ty.written.clone())));
        }
    }
}
