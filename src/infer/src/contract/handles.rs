//! The external pointers that a routine makes, and those of its arguments that it uses and releases.

use crate::domain::{Leaf, ObjectId, Origin, Site, Value};
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use sextant_ir::{Body, FunctionId, InstId, SourceType};
use sextant_library::names::spoken_name;
use sextant_shape::Term;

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
    /// What it is given as its new address, and where.
    pub filled: Option<(Vec<Leaf>, Site)>,
}

#[derive(Clone, Default)]
pub(crate) struct Handles {
    pub made: Vec<MadeHandle>,
    pub given: Vec<GivenHandle>,
    /// The memory that was handed to a function that releases it, with that function's name.
    pub released: Vec<(ObjectId, String, Site)>,
    /// The type of the variable that received each address.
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
            given.push(GivenHandle {
                path,
                site: self.site,
                addresses: Vec::new(),
                tags: Vec::new(),
                cleared: None,
                filled: None,
            });
            given.len() - 1
        });
        edit(&mut given[index]);
    }

    /// Notes a call of a function whose body isn't there.
    pub fn note_library_call(&mut self, function: FunctionId, arguments: &[Value]) {
        let Some(first) = arguments.first().filter(|_| !self.notes.handles.given.is_empty()) else { return };
        let name = spoken_name(&self.code.program[function].name);
        if self.code.library.releases(function, name) {
            let blocks: Vec<ObjectId> =
                first.leaves().filter(|&leaf| self.may_be_start(leaf)).filter_map(Leaf::object).collect();
            self.notes.handles.released.extend(blocks.into_iter().map(|id| (id, name.to_owned(), self.site)));
        }
    }

    /// An allocator that aligns its blocks gives an address a little way in, but never that of a field.
    fn may_be_start(&self, address: Leaf) -> bool {
        match address {
            Leaf::Pointer(_, offset) => self.algebra.terms.constant(offset).is_none_or(|offset| offset == 0),
            other => matches!(other, Leaf::Inside(_)),
        }
    }

    /// Learns a block's C type from the last variable that receives it from a call as more than a `void *`.
    pub fn note_pointer_variable(&mut self, body: &Body, inst: InstId, value: &Value) {
        let variables = body.variables.iter().filter(|variable| variable.value == inst);
        let mut types = variables.filter_map(|variable| variable.source_type.as_ref());
        let is_telling =
            |ty: &&SourceType| ty.resolved.ends_with('*') && (ty.resolved != "void *" || !ty.written.contains("void"));
        let Some(ty) = types.find(is_telling) else { return };
        for address in value.leaves() {
            let is_wrapped = self.notes.handles.made.iter().any(|made| made.addresses.contains(&address));
            if let Some(id) = address.object()
                && self.may_be_start(address)
                && !is_wrapped
                && !self.identity(id).is_r_object()
            {
                self.notes.handles.c_types.insert(id, ty.written.clone());
            }
        }
    }
}
