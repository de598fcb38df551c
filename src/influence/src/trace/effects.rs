//! What a call of a library function does, by its model.

use super::{InputSet, Part, Point, Provenance, Taint, Tracer, holds_pointer};
use crate::address::{Address, Offsets};
use crate::model::Model;
use sextant_ir::FunctionId;
use sextant_library::names::plain_name;
use sextant_library::{Facets, Operation};

/// A copy of up to this many bytes keeps a struct's fields apart.
const LARGEST_STRUCT: i64 = 96;

impl Tracer<'_> {
    pub(super) fn apply(&mut self, site: Point, function: FunctionId, model: Model, arguments: &[Taint]) -> Taint {
        let result = self.effect(site, function, model, arguments);
        if holds_pointer(self.body(site.frame)[site.inst].ty) { result } else { result.inputs.into() }
    }

    fn effect(&mut self, site: Point, function: FunctionId, model: Model, arguments: &[Taint]) -> Taint {
        let name = plain_name(&self.code.program[function].name);
        let (facts, operation) = (self.code.library.facts(function), self.code.library.operation(function));
        let argument = |index: usize| arguments.get(index).copied().unwrap_or_default();
        let others = |index: usize| {
            [&arguments[..index.min(arguments.len())], arguments.get(index + 1..).unwrap_or(&[])].concat()
        };
        let first = argument(0);
        match model {
            Model::Pure => self.compute(site, arguments, InputSet::default()),
            Model::Unknown(reason) => {
                let unknown = self.unknown_result(site, function, reason);
                for (index, &pointer) in arguments.iter().enumerate() {
                    if facts.is_some_and(|facts| facts.changes(&self.code.program[function], index) != Facets::NONE) {
                        self.store(site, pointer, Part::Onward, unknown.into());
                    }
                }
                self.compute(site, arguments, unknown)
            }
            Model::ReadsText => self.text_of(site, arguments).into(),
            Model::Finds => {
                let inputs = self.text_of(site, arguments);
                self.moved(Taint { inputs, ..first }, |offsets| offsets.indexed(1, true))
            }
            Model::Same => first,
            Model::Coerces => self.join(first, argument(1).inputs.into()),
            Model::Measures => {
                let (header, rest) = (self.load(site, first, Part::Header), self.reach(site, &others(0)));
                let mut inputs = self.input_sets.union(header.inputs, rest.inputs);
                if !matches!(operation, Operation::Length | Operation::TypeOf) {
                    let attributes = self.load(site, first, Part::Attributes);
                    let attributes = self.reach(site, &[attributes]).inputs;
                    inputs = self.input_sets.union(inputs, attributes);
                }
                inputs.into()
            }
            Model::GetsAttribute => {
                let attributes = self.load(site, first, Part::Attributes);
                self.join(attributes, argument(1).inputs.into())
            }
            Model::SetsAttribute | Model::Resizes | Model::Keeps(_) => {
                let (index, part) = match model {
                    Model::Keeps(index) => (index, Part::Whole),
                    Model::Resizes => (0, Part::Header),
                    _ => (0, Part::Attributes),
                };
                let kept = self.join_all(&others(index));
                self.store(site, argument(index), part, kept);
                self.join_all(arguments)
            }
            Model::Element(size) => {
                let element = self.element(site, first, argument(1), size);
                self.horizons.insert(site, self.write_count);
                self.load(site, element, Part::Bytes(size))
            }
            Model::SetsElement(size) => {
                let element = self.element(site, first, argument(1), size);
                self.store(site, element, Part::Bytes(size), argument(2));
                argument(2)
            }
            Model::Cell { skip, car } => self.cell(site, first, skip, car),
            Model::NewVector => {
                let (vector, size) = (self.pointer_to(Provenance::Heap(site)), self.join_all(arguments));
                self.store(site, vector, Part::Header, size);
                if operation != Operation::AllocateVector {
                    let extents = Taint { inputs: size.inputs, ..self.pointer_to(Provenance::Returned(site)) };
                    self.store(site, vector, Part::Attributes, extents);
                }
                vector
            }
            Model::Duplicates => {
                let copy = self.pointer_to(Provenance::Heap(site));
                for part in [Part::Header, Part::Attributes, Part::Onward] {
                    let contents = self.load(site, first, part);
                    self.store(site, copy, part, contents);
                }
                Taint { inputs: first.inputs, ..copy }
            }
            Model::Allocates => self.pointer_to(Provenance::Heap(site)),
            Model::Reallocates => {
                let new = self.pointer_to(Provenance::Heap(site));
                self.join(first, new)
            }
            Model::CopiesMemory => self.copy(site, first, argument(1), argument(2)),
            Model::SetsMemory => {
                let value = self.join_all(&others(0));
                self.store(site, first, self.size_at(site, 2).map_or(Part::Onward, Part::Bytes), value);
                first
            }
            Model::Writes(index) => {
                let is_sort = operation == Operation::Sort;
                let mut value = self.reach(site, &if is_sort { arguments.to_vec() } else { others(index) });
                let facets = facts.map_or(Facets::NONE, |facts| facts.changes(&self.code.program[function], index));
                if !facets.overlaps(Facets::POINTERS) {
                    value = value.inputs.into();
                }
                let ordered = self.call_back(site, arguments, value);
                let value = self.join(value, ordered.inputs.into());
                self.store(site, argument(index), Part::Onward, value);
                self.join(argument(index), value.inputs.into())
            }
            Model::WritesAll => {
                let mut value = self.join_all(arguments);
                value.inputs = self.reach(site, arguments).inputs;
                let returned = self.call_back(site, arguments, value);
                let value = self.join(value, returned);
                let value = self.moved(value, |_| Offsets::ANY);
                arguments.iter().for_each(|&pointer| self.store(site, pointer, Part::Onward, value));
                self.join_new(site, value)
            }
            Model::Inert => Taint::default(),
            Model::Member { writes } => {
                let inputs = self.reach(site, arguments).inputs;
                let within = self.moved(Taint { inputs, ..first }, |offsets| offsets.indexed(1, true));
                if writes {
                    self.store(site, first, Part::Onward, within);
                }
                within
            }
            Model::ParsesNumber => {
                let inputs = self.text_of(site, &others(1));
                let end = self.moved(Taint { inputs, ..first }, |offsets| offsets.indexed(1, true));
                self.store(site, argument(1), Part::Bytes(8), end);
                inputs.into()
            }
            Model::Scans { format, reads } => self.scan(site, name, format, reads, arguments),
            Model::Reads => self.read_stream(site, name, operation, arguments),
            Model::Opens | Model::Delivers => {
                let (own, path) = (self.deliver(site, name, None), self.text_of(site, arguments));
                Taint { inputs: self.input_sets.union(own, path), ..self.pointer_to(Provenance::Returned(site)) }
            }
            Model::Seeks(index) => {
                let position = self.join_all(arguments).inputs.into();
                self.store(site, argument(index), Part::Whole, position);
                position
            }
            Model::StartsVariadic => {
                let (area, given) = (self.pointer_to(Provenance::Returned(site)), self.frames[site.frame].variadic);
                self.store(site, area, Part::Whole, given);
                self.store(site, first, Part::Onward, area);
                Taint::default()
            }
            Model::LoadsRelative => {
                let entry = self.load(site, first, Part::Onward);
                self.join(entry, argument(1).inputs.into())
            }
            Model::Quits => {
                self.note_quitting(site, InputSet::default());
                Taint::default()
            }
            Model::Unseen => {
                let unknown = self.unknown_result(site, function, "is code that wasn't read");
                if facts.is_some_and(|facts| !facts.uses_objects && facts.may_write_any && !facts.deep) {
                    return self.call_fortran(site, unknown, arguments);
                }
                self.call_unseen(site, unknown, arguments)
            }
        }
    }

    fn join_all(&mut self, values: &[Taint]) -> Taint {
        values.iter().fold(Taint::default(), |all, &value| self.join(all, value))
    }

    fn join_new(&mut self, site: Point, value: Taint) -> Taint {
        let new = self.pointer_to(Provenance::Returned(site));
        self.join(value, new)
    }

    /// The inputs in these values and in the strings that they point to.
    fn text_of(&mut self, site: Point, values: &[Taint]) -> InputSet {
        let pointers = self.join_all(values);
        self.load(site, pointers, Part::Onward).inputs
    }

    fn compute(&mut self, site: Point, arguments: &[Taint], more: InputSet) -> Taint {
        let ty = self.body(site.frame)[site.inst].ty;
        let mut given = self.join_all(arguments);
        let returned = self.call_back(site, arguments, given);
        if ty == sextant_ir::Ty::Void {
            return Taint::default();
        }
        given = self.join(given, returned);
        let inputs = self.reach(site, &[given, more.into()]).inputs;
        if ty != sextant_ir::Ty::Ptr {
            return inputs.into();
        }
        let new = self.pointer_to(Provenance::Returned(site));
        self.store(site, new, Part::Whole, given);
        Taint { inputs, ..new }
    }

    fn element(&mut self, site: Point, vector: Taint, index: Taint, size: i64) -> Taint {
        let fixed = self.size_at(site, 1);
        let pointer = self.join(vector, index.inputs.into());
        self.moved(pointer, |start| fixed.map_or(start.indexed(size, true), |index| start.shifted(index * size)))
    }

    fn cell(&mut self, site: Point, list: Taint, skip: i64, car: bool) -> Taint {
        let (mut others, whole) =
            (self.input_sets.members(list.inputs).to_vec(), self.input_sets.members(self.argument_list));
        others.retain(|input| !whole.contains(input));
        // An argument that is taken from a known cell doesn't depend on the others.
        let mut result = Taint::from(if list.targets.is_empty() { list.inputs } else { self.input_sets.of(others) });
        for &address in self.address_sets.members(list.targets).iter() {
            let mut here = Taint { targets: self.address_sets.of(vec![address]), ..list };
            if self.origin(address.object) == Provenance::Arguments {
                let offsets = address.offsets.shifted(skip);
                here = match offsets.exact() {
                    _ if !car => self.moved(here, |_| offsets),
                    Some(cell) if self.writes(address.object).is_empty() => self.external_argument(site, cell),
                    _ => self.load(site, here, Part::Whole),
                };
            } else {
                for _ in 0..skip + i64::from(car) {
                    let next = self.load(site, here, Part::Whole);
                    here = self.join(here, next);
                }
            }
            result = self.join(result, here);
        }
        result
    }

    fn copy(&mut self, site: Point, to: Taint, from: Taint, amount: Taint) -> Taint {
        let from = self.join(from, amount.inputs.into());
        let size = self.size_at(site, 2);
        let pieces = match size {
            Some(size @ ..=LARGEST_STRUCT) if size % 4 == 0 => (0..size / 4).map(|k| (4 * k, Part::Bytes(4))).collect(),
            _ => vec![(0, size.map_or(Part::Onward, Part::Bytes))],
        };
        for (offset, part) in pieces {
            let [from, to] = [from, to].map(|pointer| self.moved(pointer, |start| start.shifted(offset)));
            let value = self.load(site, from, part);
            self.store(site, to, part, value);
        }
        to
    }

    /// Calls the functions among the arguments, any number of times, with `given` for each parameter.
    fn call_back(&mut self, site: Point, arguments: &[Taint], given: Taint) -> Taint {
        let mut functions: Vec<_> = arguments.iter().flat_map(|&value| self.functions_at(value)).collect();
        functions.retain(|&function| self.code.model(function).is_none());
        let mut result = Taint::default();
        for function in functions {
            let given = self.moved(given, |_| Offsets::ANY);
            let given = vec![given; self.code.program[function].params.len()];
            self.settle(|trace| {
                trace.call_function(site, function, &given);
                trace.merge_below(trace.callees[&(site, function)]);
            });
            result = self.join(result, self.frames[self.callees[&(site, function)]].result);
        }
        result
    }

    /// Fortran sees only numbers, and keeps no pointer.
    fn call_fortran(&mut self, site: Point, unknown: InputSet, arguments: &[Taint]) -> Taint {
        let inputs = self.text_of(site, &[arguments, &[unknown.into()]].concat());
        let pointers = self.join_all(arguments);
        let returned = self.call_back(site, arguments, Taint { inputs, ..pointers });
        let written = self.input_sets.union(inputs, returned.inputs).into();
        self.store(site, pointers, Part::Onward, written);
        written
    }

    pub(super) fn call_unseen(&mut self, site: Point, unknown: InputSet, arguments: &[Taint]) -> Taint {
        let mut reached = self.reach(site, &[arguments, &[unknown.into()]].concat());
        reached = self.join_new(site, reached);
        let returned = self.call_back(site, &[reached], reached);
        reached = self.join(reached, returned);
        let own = self.pointer_to(Provenance::Returned(site));
        self.store(site, own, Part::Whole, reached);
        self.store(site, reached, Part::Whole, own);
        for &Address { object, .. } in self.address_sets.members(reached.targets).iter() {
            if self.is_writable(object) && !std::mem::replace(&mut self.objects[object.0 as usize].escaped, true) {
                self.escaped.push(object);
            }
        }
        self.steps += self.escaped.len();
        for position in 0..self.escaped.len() {
            let index = self.escaped[position].0 as usize;
            self.objects[index].unseen = self.grow(self.objects[index].unseen.into(), unknown.into()).inputs;
        }
        self.unseen = self.input_sets.union(self.unseen, unknown);
        reached
    }
}
