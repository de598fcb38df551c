//! What each operation of the library's table does to the interpreter.

mod allocation;
mod arrays;
mod attributes;
mod c_library;
mod cpp;
mod elements;
mod evaluation;
mod nodes;
mod predicates;
mod registration;
mod unfollowed;

use crate::{objects, unseen};
use sextant_context::prelude::*;
use sextant_context::{record, references};
use sextant_ir::Function;
use sextant_library::{Effects, Facts, Operation};
use sextant_memory::{memory, numbers, r_code};
use sextant_state::Change;
use smallvec::SmallVec;

/// No model reads more arguments than this, so a call with too few is padded to it.
const MAX_ARGUMENTS: usize = 8;

/// The call of a function that has a model, with `begin`, `perform` and `finish` as its steps.
pub struct Call<'a> {
    facts: &'a Facts,
    function: &'a Function,
    arguments: &'a [Value],
    pub padded: SmallVec<[Value; MAX_ARGUMENTS]>,
}

/// `None` if the call never returns.
pub fn begin<'a>(
    cx: &mut Context,
    facts: &'a Facts,
    function: &'a Function,
    arguments: &'a [Value],
) -> Option<Call<'a>> {
    if facts.stops() {
        cx.assume(Cond::FALSE);
        return None;
    }
    let mut padded: SmallVec<[Value; MAX_ARGUMENTS]> = arguments.into();
    padded.resize(arguments.len().max(MAX_ARGUMENTS), Value::Nothing);
    for &(position, types) in
        facts.takes.iter().filter(|taken| taken.1[0] == Type::Environment || taken.1 == [Type::Symbol])
    {
        record::used_as(cx, &padded[position], &types[..1]);
    }
    for argument in facts.seen_outputs().filter_map(|position| arguments.get(position)) {
        record::changes(cx, argument, Change::Seen, Facets::ALL);
    }
    Some(Call { facts, function, arguments, padded })
}

pub fn finish(cx: &mut Context, Call { facts, function, padded, .. }: Call, result: Value) -> Value {
    if facts.has(Effects::CALLS_OUT) {
        let why = cx.why(Cause::Data, "a stream may change it, through a buffer of the program's own");
        unseen::call_out(cx, why);
    }
    let r_code = facts.evaluation(function).filter(|_| evaluation::may_run_handlers(cx, facts, &padded));
    r_code.into_iter().for_each(|r_code| r_code::run_handlers(cx, r_code));
    match facts.operation {
        Operation::LookUp => references::note_bound(cx, &result),
        Operation::Bind(2) => references::note_bound(cx, &padded[1]),
        Operation::Keep if facts.runs_r() => references::note_bound(cx, &padded[1]),
        _ => {}
    }
    result
}

pub fn perform(cx: &mut Context, &Call { facts, function, arguments, ref padded }: &Call) -> Value {
    if facts.operation == Operation::Length && !facts.takes.is_empty() {
        return objects::vector_length(cx, &padded[0]);
    }
    if let Some(holds) = test(cx, facts.operation, padded) {
        return cx.truth(holds);
    }
    if act(cx, facts.operation, padded) {
        return Value::Nothing;
    }
    compute(cx, facts.operation, padded).unwrap_or_else(|| {
        let (types, cause): (&[Type], _) = match facts.operation {
            Operation::Described(result) => return unfollowed::described(cx, facts, function, arguments, result),
            Operation::Give(types, cause) => (types, cause),
            Operation::Apply | Operation::Catch if function.returns == Ty::Ptr => (&[], Cause::RCode),
            Operation::LookUp => (&[], Cause::State),
            Operation::AsS4 => (&[], Cause::NotModelled),
            Operation::MakeWeakReference(finalizer) => {
                if finalizer.is_some() {
                    nodes::give_to_finalizers(cx, &padded[0]);
                }
                (&[Type::WeakRef], Cause::Data)
            }
            _ => (&[], Cause::Data),
        };
        let result = unfollowed::run(cx, facts, function, arguments, types, cause);
        if let Operation::GiveBack(position) = facts.operation { padded[position].clone() } else { result }
    })
}

/// The operations that say whether something holds.
fn test(cx: &mut Context, operation: Operation, a: &[Value]) -> Option<Cond> {
    use Operation::*;
    let x = &a[0];
    Some(match operation {
        HasType(types) => predicates::tested(cx, x, types),
        HasPlainType(types) => predicates::unless_factor(cx, x, types),
        IsIntegerOfClass(class) => predicates::integer_of_class(cx, x, class),
        IsOfClass(class) => objects::inherits(cx, x, class.into()),
        HasClass => objects::has_class(cx, x),
        IsMatrix => predicates::is_matrix(cx, x),
        IsArray => predicates::vector_with(cx, x, |cx| objects::has_rank(cx, x, sextant_shape::Range::at_least(1))),
        IsTimeSeries => predicates::vector_with(cx, x, |cx| objects::has_attribute(cx, x, "tsp".into())),
        IsScalarString => predicates::is_scalar_string(cx, x),
        IsScalar => predicates::is_scalar(cx, x, &a[1]),
        _ => return None,
    })
}

/// The operations that return nothing. It says whether this is one.
fn act(cx: &mut Context, operation: Operation, a: &[Value]) -> bool {
    use Operation::*;
    match operation {
        SetScalar => elements::set_any_number(cx, &a[0]),
        CopyElements => elements::copy_contents(cx, a),
        SetLength => objects::resize(cx, &a[0], &a[1]),
        Resize => allocation::resize_with_attributes(cx, a),
        SetType => allocation::set_type(cx, a),
        MarkShared => objects::mark_referenced(cx, &a[0]),
        CopyAttributes { is_deep } => objects::copy_attributes(cx, &a[0], &a[1], is_deep),
        CopyMostAttributes { keeps_time: true } => attributes::copy_most(cx, a, &[]),
        CopyMostAttributes { keeps_time: false } => attributes::copy_most_but_time(cx, a),
        SetAttributeList => objects::replace_attributes(cx, &a[0], &a[1]),
        ClearAttributes => attributes::clear_attributes(cx, &a[0]),
        SetClassFlag => objects::set_class_flag(cx, &a[0]),
        SetS4Flag => attributes::set_s4_flag(cx, &a[0]),
        SetPart => nodes::set_part(cx, a),
        RegisterFinalizer(Some(finalizer)) => nodes::register_finalizer(cx, &a[0], &a[finalizer]),
        RegisterFinalizer(None) | Keep => evaluation::keep(cx, a),
        Bind(_) => evaluation::bind(cx, a),
        Unbind => cx.hidden.set_rebound(true),
        Lock => {}
        RegisterCallable => registration::register_callable(cx, a),
        _ => return false,
    }
    true
}

/// The other operations whose result is followed.
fn compute(cx: &mut Context, operation: Operation, a: &[Value]) -> Option<Value> {
    use Operation::*;
    let x = &a[0];
    Some(match operation {
        TypeOf => cx.kind(x),
        Length => objects::length(cx, x),
        Extent(axis) => elements::extent(cx, x, axis),
        ExtentByClass(axis) => elements::extent_by_class(cx, x, axis),
        AsScalar(ty) => objects::as_scalar(cx, x, ty),
        AsBool => elements::as_bool(cx, a),
        AsString => elements::as_string(cx, a),
        Data(types) => elements::data_of(cx, x, types),
        DataOrNull => elements::data_or_null(cx, x),
        Translate => elements::translate(cx, a),
        TypeName => elements::type_name(cx, a),
        TypeCode => elements::type_code(cx, a),
        Element(cell) => elements::element(cx, cell, a),
        SetElement(cell) => elements::set_element(cx, cell, a),
        ElementText => elements::element_text(cx, a),
        SetElementText => elements::set_element_text(cx, a),

        AllocateVector => objects::allocate_vector(cx, x, &a[1]),
        AllocateArray(rank) => objects::allocate_array(cx, x, &a[1..=rank]),
        AllocateWithDim => allocation::allocate_array(cx, a),
        MakeNamed => allocation::make_named(cx, a),
        Scalar(ty) => allocation::holding(cx, ty, x),
        ComputedScalar(ty) => allocation::scalar(cx, ty),
        ConstantLogical(value) => allocation::constant_logical(cx, value.into()),
        MakeString => allocation::make_string(cx, x),
        MakeChar { is_encoded } => allocation::make_char(cx, x, is_encoded),
        MakeCharPrefix => allocation::make_prefix(cx, a),
        Install => memory::install(cx, x),
        InstallChar => allocation::install_string(cx, x),
        Duplicate { is_deep } => objects::duplicate(cx, x, is_deep),
        LazyDuplicate | Protect | Identity => x.clone(),
        Wrap => allocation::itself_or_copy(cx, x),
        Coerce => allocation::coerce(cx, a),
        WithLength => objects::with_length(cx, x, &a[1]),
        PairlistToList => cx.map_objects(x, objects::convert_to_list),
        Map(ty) => allocation::like(cx, ty, x),
        Match => allocation::matches(cx, a),
        Range => cx.opaque_of(&[Type::Integer, Type::Double], Cause::Data, "it is a range"),
        // The token that it may give is only ever handed back.
        Preserve(position) => {
            objects::mark_referenced(cx, &a[position]);
            cx.nil()
        }

        CountReferences => predicates::count_references(cx, x),
        IsUnreferenced => {
            let count = predicates::count_references(cx, x);
            let is_zero = cx.within(&count, sextant_shape::Range::point(0));
            cx.truth(is_zero)
        }

        GetAttribute => attributes::get_attribute(cx, a),
        SetAttribute => attributes::set_attribute(cx, a),
        SetNamed(name) => attributes::set(cx, a, name.into()),
        SetNames => {
            objects::set_names_directly(cx, x, &a[1]);
            x.clone()
        }
        SetClass => {
            attributes::set(cx, a, *attribute::CLASS);
            cx.nil()
        }
        AttributeList => cx.map_objects(x, objects::attribute_list),
        Dimnames => objects::attribute(cx, x, *attribute::DIMNAMES),
        Margin(index) => attributes::margin(cx, x, index),
        CountLevels => attributes::count_levels(cx, a),
        GetSlot => attributes::get_slot(cx, a),
        SetSlot => attributes::set_slot(cx, a),
        ClassDefinition { may_be_null } => attributes::class_definition(cx, a, may_be_null),
        ClassIndex => attributes::class_index(cx, a),
        NewObject => attributes::new_object(cx, a),
        AllocateS4 => attributes::allocate_s4(cx),
        S4Bit => predicates::s4_bit(cx, x),
        Inherits => predicates::inherits(cx, x, &a[1]),

        Cons(ty) => objects::cons(cx, ty, x, &a[1]),
        Chain(ty, count) => objects::chain_of(cx, ty, &a[..count]),
        AllocateChain(ty) => nodes::allocate(cx, ty, x),
        AllocateNode => nodes::allocate_node(cx, a),
        Follow(skipped, link) => nodes::skip_and_follow(cx, x, skipped, link),
        FollowHead(link) => nodes::follow(cx, x, &[layout::CAR, nodes::offset(link)]),
        SetLink(skipped, link) => nodes::set(cx, a, skipped, nodes::offset(link)),
        SkipCells => objects::skip_cells(cx, x, &a[1]),
        LastCell => objects::any_cell(cx, x),
        CellAt => nodes::cell_at(cx, a),
        Append => nodes::append(cx, a),
        PrintName => nodes::print_name(cx, x),
        MakeClosure => objects::new_of_type(cx, Type::Closure, &a[..3]),
        MakeHandle => nodes::make_handle(cx, a),
        HandleField(link) => nodes::pointer_field(cx, x, nodes::offset(link)),
        SetHandleField(link) => nodes::set_pointer_field(cx, x, nodes::offset(link), &a[1]),
        ClearHandle => nodes::set_pointer_field(cx, x, layout::CAR, &Value::number(cx.zero)),

        Evaluate => evaluation::evaluate(cx, a),
        TryEvaluate => evaluation::try_eval(cx, a),
        NewEnvironment => evaluation::new_environment(cx, a),
        RegisterRoutines => registration::register(cx, a),
        GetCallable => memory::callable(cx, a),

        Allocate { is_zeroed, may_fail } => objects::new_memory(cx, is_zeroed, may_fail),
        AllocateInto => c_library::allocate_into(cx, x),
        Reallocate => c_library::reallocate(cx, a),
        CopyMemory => c_library::copy_memory(cx, a),
        FillMemory => c_library::fill_memory(cx, a),
        CompareStrings => memory::compare_texts(cx, x, &a[1]),
        CompareBytes => c_library::compare_prefixes(cx, a),
        StringLength => c_library::string_length(cx, a),
        CopyString => c_library::copy_string(cx, a),
        ErrorNumber => cx.constant_reference(Constant::Sink),
        SetJump => c_library::set_jump(cx),
        LoadRelative => c_library::load_relative(cx, a),
        Extreme(op) => c_library::extreme(cx, op, a),
        UnsignedExtreme(op) => c_library::unsigned_extreme(cx, op, a),
        Magnitude => c_library::magnitude(cx, a),
        Rounding(op) => numbers::float_function(cx, op, x),
        SaturatingDifference => c_library::saturating_difference(cx, a),
        FloatClass => c_library::is_float_class(cx, a),

        AllocateException => objects::new_memory(cx, false, false),
        AcquireGuard => cpp::runtime::take_guard(cx, a),
        ReleaseGuard => cpp::runtime::release_guard(cx, a),
        WriteStream => cpp::runtime::write_stream(cx, x),
        String(member) => cpp::strings::member(cx, member, a),
        StartVector => cpp::vectors::start(cx, a),
        AllocateVectorStorage(_) => objects::new_memory(cx, false, true),
        GrowVector(ty) => cpp::vectors::grow(cx, a, ty),
        Scratch => {
            let unknown = cx.data_dependent();
            cx.materialize(unknown, Ty::Ptr)
        }
        _ => return None,
    })
}
