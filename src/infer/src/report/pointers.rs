//! Who allocated the memory behind an external pointer, and who releases it.

use super::{Run, describe, file_and_line};
use crate::report::outline;
use sextant_context::cells;
use sextant_context::prelude::*;
use sextant_ir::FunctionId;
use sextant_library::Operation;
use sextant_library::names::spoken_name;
use sextant_machine::Machine;
use sextant_shape::{HandleAction, HandleUse, Op as Path, Pointer, Printer, notation, quoted};
use std::collections::BTreeSet;

const HANDLE_STEPS: usize = 5_000;

fn located(cx: &Context, site: Site) -> (Option<String>, Option<u32>) {
    file_and_line(&cx.code.program, cx.user_site(site))
}

/// The library function that the instruction at a site calls.
fn callee_at(cx: &Context, site: Site) -> Option<FunctionId> {
    cx.code.body(site.function)?[site.inst?].op.callee().filter(|&callee| cx.code.body(callee).is_none())
}

fn allocator(cx: &Context, address: Leaf) -> Option<String> {
    let Some(identity) = address.object().map(|id| cx.identity(id)) else {
        return matches!(address, Leaf::Function(_)).then(|| "global".into());
    };
    Some(String::from(match identity.origin {
        Origin::Stack => "stack",
        Origin::Global(_) | Origin::Constant(Constant::Callable(_)) => "global",
        Origin::Heap { .. } => spoken_name(&cx.code.program[callee_at(cx, identity.site)?].name),
        Origin::Foreign(_, Role::Raw) => {
            let callee = callee_at(cx, identity.site)?;
            let function = &cx.code.program[callee];
            cx.code.library.allocates(callee, function).then(|| spoken_name(&function.name))?
        }
        _ => "R object",
    }))
}

/// What is known of an external pointer that the routine made. `object` is it as it is now, if it still exists.
pub(super) fn pointer_origin(cx: &mut Context, run: Run, site: Site, object: Option<ObjectId>) -> Option<Pointer> {
    let made = run.trace.handles.made().iter().find(|made| made.site == site)?.clone();
    let now = object.map(|id| {
        let cells = cx.object(id).cells.clone();
        let address = cells::stored_at(cx, &cells, layout::CAR, Ty::Ptr);
        cx.cases(&address).into_iter().map(|case| case.1).collect::<Vec<Leaf>>()
    });
    let addresses =
        now.filter(|now| !now.iter().any(|leaf| matches!(leaf, Leaf::Unknown(_)))).unwrap_or(made.addresses);
    Some(Pointer {
        deallocator: made.finalizer.and_then(|finalizer| self::deallocator(run.loaded?, finalizer)),
        finalizer: made.finalizer.map(|finalizer| cx.code.program[finalizer].source_name().into()),
        tag: label(cx, run, &made.tag),
        protected: label(cx, run, &made.protected),
        ..memory_origin(cx, run, addresses, site)
    })
}

/// Where the memory at some addresses comes from. `site` is where they are put in an external pointer.
fn memory_origin(cx: &Context, run: Run, mut addresses: Vec<Leaf>, site: Site) -> Pointer {
    addresses.retain(|&leaf| leaf != Leaf::Number(cx.zero));
    let first = addresses.first().map_or(Some("null".into()), |&address| self::allocator(cx, address));
    let allocator = first.clone().filter(|_| addresses.iter().all(|&address| self::allocator(cx, address) == first));
    let block = addresses.first().and_then(|address| address.object());
    let allocated =
        block.filter(|&id| allocator.is_some() && !matches!(cx.origin(id), Origin::Global(_) | Origin::Constant(_)));
    let (file, line) = located(cx, allocated.map_or(site, |id| cx.identity(id).site));
    Pointer { allocator, c_type: block.and_then(|id| run.trace.handles.c_type(id)), file, line, ..Pointer::default() }
}

/// The external pointers that are made by the callbacks that a routine hands to a library.
fn made_by_callbacks(cx: &Context, run: Run) -> Vec<(Pointer, Site)> {
    let (code, mut found) = (&cx.code, Vec::new());
    let Some(loaded) = run.loaded.filter(|_| code.features.has_handles) else { return found };
    let makes = |function: &FunctionId| {
        code.summaries[function.index()]
            .callees
            .iter()
            .any(|&callee| code.library.operation(callee) == Operation::MakeHandle)
    };
    let has_run = |function: &FunctionId| run.trace.handles.made().iter().any(|made| made.site.function == *function);
    let addressed = code
        .reachable([run.entry.function])
        .into_iter()
        .flat_map(|function| code.summaries[function.index()].addressed.iter().copied());
    // By name, since an edit elsewhere may change the order of their numbers.
    let callbacks = addressed.filter(makes).filter(|callback| !has_run(callback));
    for (_, callback) in callbacks.map(|id| (&code.program[id].name, id)).collect::<BTreeSet<_>>() {
        let cx = &mut loaded.clone();
        cx.site = Site { function: callback, inst: None, ..cx.site };
        let arguments = sextant_machine::arbitrary_arguments(cx, callback);
        Machine::new(cx, None).call_entry(callback, &arguments, HANDLE_STEPS);
        let own = Run { trace: &cx.finish_trace(), params: &[], loaded: None, ..run };
        let given: Vec<Leaf> = arguments.iter().flat_map(Value::leaves).collect();
        for made in own.trace.handles.made() {
            let is_lent = made.addresses.iter().all(|address| given.contains(address));
            let Some(mut pointer) = pointer_origin(cx, own, made.site, None) else { continue };
            pointer.allocator = if is_lent { Some("caller".into()) } else { pointer.allocator };
            found.push((pointer, made.site));
        }
    }
    found
}

/// Runs a finalizer on an arbitrary external pointer, to see what it hands the address to.
fn deallocator(loaded: &Context, finalizer: FunctionId) -> Option<String> {
    let cx = &mut loaded.clone();
    let handle = cx.foreign_reference(Path::Param(0), &[], Role::Object);
    Machine::new(cx, None).call_entry(finalizer, &[handle], HANDLE_STEPS);
    let addresses: Vec<ObjectId> = cx.trace.handles.given().iter().flat_map(|given| given.addresses.clone()).collect();
    Some(name_of(cx, cx.trace.handles.release_of(&addresses)?.0))
}

fn name_of(cx: &Context, function: FunctionId) -> String {
    spoken_name(&cx.code.program[function].name).into()
}

/// A tag or a protected value in a few words; `None` for `NULL` or for what is unknown.
fn label(cx: &mut Context, run: Run, value: &Value) -> Option<String> {
    let mut leaves = value.leaves().filter(|&leaf| leaf != Leaf::Number(cx.zero));
    let (Some(only), None) = (leaves.next(), leaves.next()) else { return None };
    let id = only.object()?;
    let origin = cx.origin(id);
    match origin {
        Origin::Constant(Constant::Nil) => return None,
        Origin::Constant(Constant::Symbol(name)) => return Some(name.as_str().into()),
        // An object that holds its own handle mustn't be described without end.
        _ if run.is_labelling => return None,
        _ => {}
    }
    match &outline::strings(cx, &Value::One(only))[..] {
        [(_, Some(strings))] if strings.len() == 1 => strings[0].map(|text| quoted(text.as_str())),
        _ => Some(notation(&describe(cx, Run { is_labelling: true, ..run }, &Value::One(only)).shapes))
            .filter(|text| text != "unknown"),
    }
}

pub(crate) fn handle_uses(cx: &mut Context, run: Run) -> Vec<HandleUse> {
    let (handles, mut found) = (&run.trace.handles, Vec::new());
    let mut add = |cx: &Context, action, object, pointer, site| {
        let (file, line) = located(cx, site);
        let used = HandleUse { action, object, pointer, file, line };
        found.extend((!found.contains(&used)).then_some(used));
    };
    for made in handles.made() {
        if let Some(pointer) = pointer_origin(cx, run, made.site, None) {
            add(cx, HandleAction::Makes, None, pointer, made.site);
        }
    }
    for (pointer, site) in made_by_callbacks(cx, run) {
        add(cx, HandleAction::Makes, None, pointer, site);
    }
    for given in handles.given() {
        let object = Some(Printer::new(run.params).term(&mut cx.algebra, given.path, Cond::TRUE));
        let tag =
            given.tags.iter().flat_map(|&tag| cx.aliases.compared_with(tag)).find_map(|other| match cx.origin(other) {
                Origin::Constant(Constant::Symbol(name)) => Some(name.as_str().to_owned()),
                _ => None,
            });
        let c_type = given.addresses.iter().find_map(|&address| handles.c_type(address));
        if let Some((addresses, site)) = given.filled.clone() {
            let pointer = Pointer { tag: tag.clone(), ..memory_origin(cx, run, addresses, site) };
            add(cx, HandleAction::Makes, object.clone(), pointer, site);
        }
        let released = handles.release_of(&given.addresses);
        let pointer = Pointer {
            tag,
            c_type,
            deallocator: released.map(|released| name_of(cx, released.0)),
            ..Pointer::default()
        };
        match released.map(|released| released.1).or(given.cleared) {
            Some(site) => add(cx, HandleAction::Releases, object, pointer, site),
            None => add(cx, HandleAction::Uses, object, pointer, given.site),
        }
    }
    found
}
