//! Who allocated the memory behind an external pointer, and who releases it.

use super::{describe, file_and_line};
use crate::domain::{Constant, Leaf, ObjectId, Origin, Role, Site, Value};
use crate::machine::{Machine, layout};
use sextant_ir::{FunctionId, Ty};
use sextant_library::Operation;
use sextant_library::names::spoken_name;
use sextant_shape::{Cond, HandleAction, HandleUse, Op as Path, Pointer, Printer, notation, quoted};
use std::collections::BTreeSet;

const HANDLE_STEPS: usize = 5_000;

fn located(machine: &Machine, site: Site) -> (Option<String>, Option<u32>) {
    file_and_line(&machine.code.program, machine.user_site(site))
}

impl Machine {
    /// The library function that the instruction at a site calls.
    fn callee_at(&self, site: Site) -> Option<FunctionId> {
        self.code.body(site.function)?[site.inst?].op.callee().filter(|&callee| self.code.body(callee).is_none())
    }

    fn allocator(&self, address: Leaf) -> Option<String> {
        let Some(identity) = address.object().map(|id| self.identity(id)) else {
            return matches!(address, Leaf::Function(_)).then(|| "global".into());
        };
        Some(String::from(match identity.origin {
            Origin::Stack => "stack",
            Origin::Global(_) | Origin::Constant(Constant::Callable(_)) => "global",
            Origin::Heap { .. } => spoken_name(&self.code.program[self.callee_at(identity.site)?].name),
            Origin::Foreign(_, Role::Raw) => {
                let callee = self.callee_at(identity.site)?;
                let function = &self.code.program[callee];
                self.code.library.allocates(callee, function).then(|| spoken_name(&function.name))?
            }
            _ => "R object",
        }))
    }

    /// What is known of an external pointer that the routine made. `object` is it as it is now, if it still exists.
    pub(super) fn pointer_origin(
        &mut self,
        site: Site,
        object: Option<ObjectId>,
        params: &[String],
    ) -> Option<Pointer> {
        let made = self.notes.handles.made_at(site)?.clone();
        let now = object.map(|id| {
            let cells = self.object(id).cells.clone();
            let address = self.stored_at(&cells, layout::CAR, Ty::Ptr);
            self.cases(&address).into_iter().map(|case| case.1).collect::<Vec<Leaf>>()
        });
        let addresses =
            now.filter(|now| !now.iter().any(|leaf| matches!(leaf, Leaf::Unknown(_)))).unwrap_or(made.addresses);
        Some(Pointer {
            deallocator: made.finalizer.and_then(|finalizer| self.deallocator(finalizer)),
            finalizer: made.finalizer.map(|finalizer| self.code.program[finalizer].source_name().into()),
            tag: self.label(&made.tag, params),
            protected: self.label(&made.protected, params),
            ..self.memory_origin(addresses, site)
        })
    }

    /// Where the memory at some addresses comes from. `site` is where they are put in an external pointer.
    fn memory_origin(&self, mut addresses: Vec<Leaf>, site: Site) -> Pointer {
        addresses.retain(|&leaf| leaf != Leaf::Number(self.zero));
        let first = addresses.first().map_or(Some("null".into()), |&address| self.allocator(address));
        let allocator = first.clone().filter(|_| addresses.iter().all(|&address| self.allocator(address) == first));
        let block = addresses.first().and_then(|address| address.object());
        let allocated = block.filter(|&id| {
            allocator.is_some() && !matches!(self.identity(id).origin, Origin::Global(_) | Origin::Constant(_))
        });
        let (file, line) = located(self, allocated.map_or(site, |id| self.identity(id).site));
        Pointer {
            allocator,
            c_type: block.and_then(|id| self.notes.handles.c_types.get(&id).cloned()),
            file,
            line,
            ..Pointer::default()
        }
    }

    /// The external pointers that are made by the callbacks that a routine hands to a library.
    fn made_by_callbacks(&self, routine: FunctionId) -> Vec<(Pointer, Site)> {
        let (code, mut found) = (&self.code, Vec::new());
        let Some(loaded) = self.results.loaded.as_deref().filter(|_| code.has_handles) else { return found };
        let makes = |function: &FunctionId| {
            code.summaries[function.index()]
                .callees
                .iter()
                .any(|&callee| code.library.operation(callee) == Operation::MakeHandle)
        };
        let has_run =
            |function: &FunctionId| self.notes.handles.made.iter().any(|made| made.site.function == *function);
        let addressed = code
            .reachable([routine])
            .into_iter()
            .flat_map(|function| code.summaries[function.index()].addressed.iter().copied());
        // By name, since an edit elsewhere may change the order of their numbers.
        let callbacks = addressed.filter(makes).filter(|callback| !has_run(callback));
        for (_, callback) in callbacks.map(|id| (&code.program[id].name, id)).collect::<BTreeSet<_>>() {
            let mut machine = loaded.clone();
            machine.site = Site { function: callback, inst: None, ..machine.site };
            let arguments = machine.arbitrary_arguments(callback);
            machine.call_entry(callback, &arguments, HANDLE_STEPS);
            let given: Vec<Leaf> = arguments.iter().flat_map(Value::leaves).collect();
            for made in machine.notes.handles.made.clone() {
                let is_lent = made.addresses.iter().all(|address| given.contains(address));
                let Some(mut pointer) = machine.pointer_origin(made.site, None, &[]) else { continue };
                pointer.allocator = if is_lent { Some("caller".into()) } else { pointer.allocator };
                found.push((pointer, made.site));
            }
        }
        found
    }

    /// Runs a finalizer on an arbitrary external pointer, to see what it hands the address to.
    fn deallocator(&self, finalizer: FunctionId) -> Option<String> {
        let mut machine = Machine::clone(self.results.loaded.as_ref()?);
        let handle = machine.foreign_reference(Path::Param(0), &[], Role::Object);
        machine.call_entry(finalizer, &[handle], HANDLE_STEPS);
        let handles = &machine.notes.handles;
        let is_address = |id: &ObjectId| handles.given.iter().any(|given| given.addresses.contains(id));
        handles.released.iter().rfind(|released| is_address(&released.0)).map(|released| released.1.clone())
    }

    /// A tag or a protected value in a few words; `None` for `NULL` or for what is unknown.
    fn label(&mut self, value: &Value, params: &[String]) -> Option<String> {
        let mut leaves = value.leaves().filter(|&leaf| leaf != Leaf::Number(self.zero));
        let (Some(only), None) = (leaves.next(), leaves.next()) else { return None };
        let id = only.object()?;
        let origin = self.identity(id).origin;
        match origin {
            Origin::Constant(Constant::Nil) => return None,
            Origin::Constant(Constant::Symbol(name)) => return Some(name.as_str().into()),
            // An object that holds its own handle mustn't be described without end.
            _ if std::mem::replace(&mut self.notes.is_labelling, true) => return None,
            _ => {}
        }
        let text = match &self.strings(&Value::One(only))[..] {
            [(_, Some(strings))] if strings.len() == 1 => strings[0].map(|text| quoted(text.as_str())),
            _ => Some(notation(&describe(self, &Value::One(only), params).shapes)).filter(|text| text != "unknown"),
        };
        self.notes.is_labelling = false;
        text
    }
}

pub(crate) fn handle_uses(machine: &mut Machine, routine: FunctionId, params: &[String]) -> Vec<HandleUse> {
    let (handles, mut found) = (machine.notes.handles.clone(), Vec::new());
    let mut add = |machine: &Machine, action, object, pointer, site| {
        let (file, line) = located(machine, site);
        let used = HandleUse { action, object, pointer, file, line };
        found.extend((!found.contains(&used)).then_some(used));
    };
    for made in &handles.made {
        if let Some(pointer) = machine.pointer_origin(made.site, None, params) {
            add(machine, HandleAction::Makes, None, pointer, made.site);
        }
    }
    for (pointer, site) in machine.made_by_callbacks(routine) {
        add(machine, HandleAction::Makes, None, pointer, site);
    }
    for given in &handles.given {
        let object = Some(Printer::new(params).term(&mut machine.algebra, given.path, Cond::TRUE));
        let tag = given.tags.iter().flat_map(|&tag| machine.compared_with(tag)).find_map(|other| {
            match machine.identity(other).origin {
                Origin::Constant(Constant::Symbol(name)) => Some(name.as_str().to_owned()),
                _ => None,
            }
        });
        let c_type = given.addresses.iter().find_map(|address| handles.c_types.get(address).cloned());
        if let Some((addresses, site)) = given.filled.clone() {
            let pointer = Pointer { tag: tag.clone(), ..machine.memory_origin(addresses, site) };
            add(machine, HandleAction::Makes, object.clone(), pointer, site);
        }
        let released = handles.released.iter().rfind(|released| given.addresses.contains(&released.0));
        let pointer =
            Pointer { tag, c_type, deallocator: released.map(|released| released.1.clone()), ..Pointer::default() };
        match released.map(|released| released.2).or(given.cleared) {
            Some(site) => add(machine, HandleAction::Releases, object, pointer, site),
            None => add(machine, HandleAction::Uses, object, pointer, given.site),
        }
    }
    found
}
