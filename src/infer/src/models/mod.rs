//! What each operation of the library's table does to the machine.

mod access;
mod allocation;
mod attributes;
mod c_library;
mod cpp;
mod evaluation;
mod extents;
mod nodes;
mod predicates;
mod registration;
mod unfollowed;

use crate::contract::Change;
use crate::domain::{Constant, Facets, Value};
use crate::machine::{Machine, layout};
use crate::objects::names;
use sextant_ir::{Function, Ty};
use sextant_library::{Effects, Facts, Operation};
use sextant_shape::{Cause, Cond, Type};
use smallvec::SmallVec;

/// No model reads more arguments than this, so a call with too few is padded to it.
const MAX_ARGUMENTS: usize = 8;

pub(crate) fn run(machine: &mut Machine, facts: &Facts, function: &Function, arguments: &[Value]) -> Value {
    if facts.stops() {
        machine.assume(Cond::FALSE);
        return Value::Nothing;
    }
    let mut padded: SmallVec<[Value; MAX_ARGUMENTS]> = arguments.into();
    padded.resize(arguments.len().max(MAX_ARGUMENTS), Value::Nothing);
    for &(position, types) in
        facts.takes.iter().filter(|taken| taken.1[0] == Type::Environment || taken.1 == [Type::Symbol])
    {
        machine.note_used_as(&padded[position], &types[..1]);
    }
    for argument in facts.seen_outputs().filter_map(|position| arguments.get(position)) {
        machine.note_changes(argument, Change::Seen, Facets::ALL);
    }
    let result = perform(machine, facts, function, arguments, &padded);
    if facts.has(Effects::CALLS_OUT) {
        let why = machine.why(Cause::Data, "a stream may change it, through a buffer of the program's own");
        machine.call_out(why);
    }
    let r_code = facts.evaluation(function).filter(|_| evaluation::may_run_handlers(machine, facts, &padded));
    r_code.into_iter().for_each(|r_code| machine.run_handlers(r_code));
    match facts.operation {
        Operation::LookUp => machine.note_bound(&result),
        Operation::Bind(2) => machine.note_bound(&padded[1]),
        Operation::Keep if facts.runs_r() => machine.note_bound(&padded[1]),
        _ => {}
    }
    result
}

fn perform(machine: &mut Machine, facts: &Facts, function: &Function, arguments: &[Value], padded: &[Value]) -> Value {
    if facts.operation == Operation::Length && !facts.takes.is_empty() {
        return machine.vector_length(&padded[0]);
    }
    if let Some(holds) = test(machine, facts.operation, padded) {
        return machine.truth(holds);
    }
    if act(machine, facts.operation, padded) {
        return Value::Nothing;
    }
    compute(machine, facts.operation, padded).unwrap_or_else(|| {
        let (types, cause): (&[Type], _) = match facts.operation {
            Operation::Described(result) => return unfollowed::described(machine, facts, function, arguments, result),
            Operation::Give(types, cause) => (types, cause),
            Operation::Apply | Operation::Catch if function.returns == Ty::Ptr => (&[], Cause::RCode),
            Operation::LookUp => (&[], Cause::State),
            Operation::AsS4 => (&[], Cause::NotModelled),
            Operation::MakeWeakReference => (&[Type::WeakRef], Cause::Data),
            _ => (&[], Cause::Data),
        };
        unfollowed::run(machine, facts, function, arguments, types, cause)
    })
}

/// The operations that say whether something holds.
fn test(m: &mut Machine, operation: Operation, a: &[Value]) -> Option<Cond> {
    use Operation::*;
    let x = &a[0];
    Some(match operation {
        HasType(types) => predicates::tested(m, x, types),
        HasPlainType(types) => predicates::unless_factor(m, x, types),
        IsIntegerOfClass(class) => predicates::integer_of_class(m, x, class),
        IsOfClass(class) => m.inherits(x, class.into()),
        HasClass => m.has_class(x),
        IsMatrix => predicates::is_matrix(m, x),
        IsArray => predicates::vector_with(m, x, |m| m.has_rank(x, sextant_shape::Range::at_least(1))),
        IsTimeSeries => predicates::vector_with(m, x, |m| m.has_attribute(x, "tsp".into())),
        IsScalarString => predicates::is_scalar_string(m, x),
        IsScalar => predicates::is_scalar(m, x, &a[1]),
        _ => return None,
    })
}

/// The operations that return nothing. It says whether this is one.
fn act(m: &mut Machine, operation: Operation, a: &[Value]) -> bool {
    use Operation::*;
    match operation {
        SetScalar => access::set_any_number(m, &a[0]),
        CopyElements => access::copy_contents(m, a),
        SetLength => m.resize(&a[0], &a[1]),
        Resize => allocation::resize_with_attributes(m, a),
        SetType => allocation::set_type(m, a),
        MarkShared => m.mark_referenced(&a[0]),
        CopyAttributes { is_deep } => m.copy_attributes(&a[0], &a[1], is_deep),
        CopyMostAttributes { keeps_time: true } => attributes::copy_most(m, a, &[]),
        CopyMostAttributes { keeps_time: false } => attributes::copy_most_but_time(m, a),
        SetAttributeList => m.replace_attributes(&a[0], &a[1]),
        ClearAttributes => attributes::clear_attributes(m, &a[0]),
        SetClassFlag => m.set_class_flag(&a[0]),
        SetS4Flag => attributes::set_s4_flag(m, &a[0]),
        SetPart => nodes::set_part(m, a),
        RegisterFinalizer(Some(finalizer)) => nodes::register_finalizer(m, &a[0], &a[finalizer]),
        RegisterFinalizer(None) | Keep => evaluation::keep(m, a),
        Bind(_) => evaluation::bind(m, a),
        Unbind => m.note_bindings_changed(),
        Lock => {}
        RegisterCallable => registration::register_callable(m, a),
        _ => return false,
    }
    true
}

/// The other operations whose result is followed.
fn compute(m: &mut Machine, operation: Operation, a: &[Value]) -> Option<Value> {
    use Operation::*;
    let x = &a[0];
    Some(match operation {
        TypeOf => m.kind(x),
        Length => m.length(x),
        Extent(axis) => access::extent(m, x, axis),
        ExtentByClass(axis) => access::extent_by_class(m, x, axis),
        AsScalar(ty) => m.as_scalar(x, ty),
        AsBool => access::as_bool(m, a),
        AsString => access::as_string(m, a),
        Data(types) => access::data_of(m, x, types),
        DataOrNull => access::data_or_null(m, x),
        Translate => access::translate(m, a),
        TypeName => access::type_name(m, a),
        TypeCode => access::type_code(m, a),
        Element(cell) => access::element(m, cell, a),
        SetElement(cell) => access::set_element(m, cell, a),
        ElementText => access::element_text(m, a),
        SetElementText => access::set_element_text(m, a),

        AllocateVector => m.allocate_vector(x, &a[1]),
        AllocateArray(rank) => m.allocate_array(x, &a[1..=rank]),
        AllocateWithDim => allocation::allocate_array(m, a),
        MakeNamed => allocation::make_named(m, a),
        Scalar(ty) => allocation::holding(m, ty, x),
        ComputedScalar(ty) => allocation::scalar(m, ty),
        ConstantLogical(value) => allocation::constant_logical(m, value.into()),
        MakeString => allocation::make_string(m, x),
        MakeChar { is_encoded } => allocation::make_char(m, x, is_encoded),
        MakeCharPrefix => allocation::make_prefix(m, a),
        Install => m.install(x),
        InstallChar => allocation::install_string(m, x),
        Duplicate { is_deep } => m.duplicate(x, is_deep),
        LazyDuplicate | Protect | Identity => x.clone(),
        Wrap => allocation::itself_or_copy(m, x),
        Coerce => allocation::coerce(m, a),
        WithLength => m.with_length(x, &a[1]),
        PairlistToList => m.map_objects(x, Machine::convert_to_list),
        Map(ty) => allocation::like(m, ty, x),
        Match => allocation::matches(m, a),
        Range => m.outsider_of(&[Type::Integer, Type::Double], Cause::Data, "it is a range"),
        // The token that it may give is only ever handed back.
        Preserve(position) => {
            m.mark_referenced(&a[position]);
            m.nil()
        }

        CountReferences => predicates::count_references(m, x),
        IsUnreferenced => {
            let count = predicates::count_references(m, x);
            let is_zero = m.within(&count, sextant_shape::Range::point(0));
            m.truth(is_zero)
        }

        GetAttribute => attributes::get_attribute(m, a),
        SetAttribute => attributes::set_attribute(m, a),
        SetNamed(name) => attributes::set(m, a, name.into()),
        SetNames => {
            m.set_names_directly(x, &a[1]);
            x.clone()
        }
        SetClass => {
            attributes::set(m, a, *names::CLASS);
            m.nil()
        }
        AttributeList => m.map_objects(x, Machine::attribute_list),
        Dimnames => m.attribute(x, *names::DIMNAMES),
        Margin(index) => attributes::margin(m, x, index),
        CountLevels => attributes::count_levels(m, a),
        GetSlot => attributes::get_slot(m, a),
        SetSlot => attributes::set_slot(m, a),
        ClassDefinition { may_be_null } => attributes::class_definition(m, a, may_be_null),
        ClassIndex => attributes::class_index(m, a),
        NewObject => attributes::new_object(m, a),
        AllocateS4 => attributes::allocate_s4(m),
        S4Bit => predicates::s4_bit(m, x),
        Inherits => predicates::inherits(m, x, &a[1]),

        Cons(ty) => m.cons(ty, x, &a[1]),
        Chain(ty, count) => m.chain_of(ty, &a[..count]),
        AllocateChain(ty) => nodes::allocate(m, ty, x),
        AllocateNode => nodes::allocate_node(m, a),
        Follow(skipped, link) => nodes::skip_and_follow(m, x, skipped, link),
        FollowHead(link) => nodes::follow(m, x, &[layout::CAR, nodes::offset(link)]),
        SetLink(skipped, link) => nodes::set(m, a, skipped, nodes::offset(link)),
        SkipCells => m.skip_cells(x, &a[1]),
        LastCell => m.any_cell(x),
        CellAt => nodes::cell_at(m, a),
        Append => nodes::append(m, a),
        PrintName => nodes::print_name(m, x),
        MakeClosure => m.new_of_type(Type::Closure, &a[..3]),
        MakeHandle => nodes::make_handle(m, a),
        HandleField(link) => nodes::pointer_field(m, x, nodes::offset(link)),
        SetHandleField(link) => nodes::set_pointer_field(m, x, nodes::offset(link), &a[1]),
        ClearHandle => nodes::set_pointer_field(m, x, layout::CAR, &Value::number(m.zero)),

        Evaluate => evaluation::evaluate(m, a),
        TryEvaluate => evaluation::try_eval(m, a),
        CallWithCleanup => evaluation::protected_call(m, a),
        NewEnvironment => evaluation::new_environment(m, a),
        RegisterRoutines => registration::register(m, a),
        GetCallable => registration::get_callable(m, a),

        Allocate { is_zeroed, may_fail } => m.new_memory(is_zeroed, may_fail),
        AllocateInto => c_library::allocate_into(m, x),
        Reallocate => c_library::reallocate(m, a),
        CopyMemory => c_library::copy_memory(m, a),
        FillMemory => c_library::fill_memory(m, a),
        CompareStrings => m.compare_texts(x, &a[1]),
        CompareBytes => c_library::compare_prefixes(m, a),
        StringLength => c_library::string_length(m, a),
        CopyString => c_library::copy_string(m, a),
        ErrorNumber => m.constant_reference(Constant::Sink),
        SetJump => c_library::set_jump(m),
        LoadRelative => c_library::load_relative(m, a),
        Extreme(op) => c_library::extreme(m, op, a),
        UnsignedExtreme(op) => c_library::unsigned_extreme(m, op, a),
        Magnitude => c_library::magnitude(m, a),
        Rounding(op) => m.float_function(op, x),
        SaturatingDifference => c_library::saturating_difference(m, a),
        FloatClass => c_library::is_float_class(m, a),

        AllocateException => m.new_memory(false, false),
        AcquireGuard => cpp::runtime::take_guard(m, a),
        ReleaseGuard => cpp::runtime::release_guard(m, a),
        WriteStream => cpp::runtime::write_stream(m, x),
        String(member) => cpp::strings::member(m, member, a),
        StartVector => cpp::vectors::start(m, a),
        AllocateVectorStorage => m.new_memory(false, true),
        GrowVector(ty) => cpp::vectors::grow(m, a, ty),
        Scratch => {
            let unknown = m.data_dependent();
            m.settle(unknown, Ty::Ptr)
        }
        _ => return None,
    })
}
