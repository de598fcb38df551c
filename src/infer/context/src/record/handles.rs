//! What is done with external pointers.

use crate::prelude::*;
use sextant_ir::{Body, FunctionId, InstId, SourceType};
use sextant_library::names::spoken_name;
use sextant_state::{GivenHandle, MadeHandle};

pub fn made_handle(cx: &mut Context, handle: &Value, [address, tag, protected]: [&Value; 3]) {
    for id in handle.objects() {
        let site = cx.identity(id).site;

        let (addresses, tag, protected) = (address.leaves().collect(), tag.clone(), protected.clone());
        cx.trace.handles.make(MadeHandle { site, addresses, tag, protected, finalizer: None });
    }
}

pub fn edit_made_handle(cx: &mut Context, handle: &Value, edit: impl Fn(&mut MadeHandle)) {
    for id in handle.objects() {
        let site = cx.identity(id).site;
        cx.trace.handles.made_at(site).into_iter().for_each(&edit);
    }
}

pub fn edit_given_handle(cx: &mut Context, handle: ObjectId, edit: impl FnOnce(&mut GivenHandle)) {
    let Origin::Foreign(path, _) = cx.origin(handle) else { return };
    let Some(path) = cx.general_path(path) else { return };
    edit(cx.trace.handles.given_at(path, cx.site));
}

/// Notes a call of a function whose body isn't there.
pub fn library_call(cx: &mut Context, function: FunctionId, arguments: &[Value]) {
    let Some(first) = arguments.first().filter(|_| !cx.trace.handles.given().is_empty()) else { return };
    let name = spoken_name(&cx.code.program[function].name);
    if cx.code.library.releases(function, name) {
        let blocks: Vec<ObjectId> =
            first.leaves().filter(|&leaf| may_be_start(cx, leaf)).filter_map(Leaf::object).collect();
        blocks.into_iter().for_each(|id| cx.trace.handles.release(id, function, cx.site));
    }
}

/// An allocator that aligns its blocks gives an address a little way in, but never that of a field.
fn may_be_start(cx: &Context, address: Leaf) -> bool {
    match address {
        Leaf::Pointer(_, offset) => cx.literal(offset).is_none_or(|offset| offset == 0),
        other => matches!(other, Leaf::Inside(_)),
    }
}

/// Learns a block's C type from the last variable that receives it from a call as more than a `void *`.
pub fn pointer_variable(cx: &mut Context, body: &Body, inst: InstId, value: &Value) {
    let variables = body.variables.iter().filter(|variable| variable.value == inst);
    let mut types = variables.filter_map(|variable| variable.source_type.as_ref());
    let is_telling =
        |ty: &&SourceType| ty.resolved.ends_with('*') && (ty.resolved != "void *" || !ty.written.contains("void"));
    let Some(ty) = types.find(is_telling) else { return };
    for address in value.leaves() {
        let is_wrapped = cx.trace.handles.made().iter().any(|made| made.addresses.contains(&address));
        if let Some(id) = address.object()
            && may_be_start(cx, address)
            && !is_wrapped
            && !cx.identity(id).is_r_object()
        {
            cx.trace.handles.set_c_type(id, ty.written.clone());
        }
    }
}
