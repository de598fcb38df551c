//! Where inputs come from, and what they are called.

use super::{InputId, InputSet, Part, Point, Provenance, Taint, Tracer};
use crate::address::{Address, AllocationId, Offsets};
use crate::code::variable_of;
use crate::model::Model;
use crate::{EntryKind, Input};
use sextant_ir::{FunctionId, GlobalId, Inst, InstId, Op, Operand, Place, Ty};
use sextant_library::names::spoken_name;
use sextant_library::{Operation, Stream, scanned_sizes, standard_stream};

type Named = (String, Option<Place>);

/// Clang calls a C function's static variable `function.name`, and numbers the globals that share a name.
pub fn global_name(symbol: &str) -> String {
    let name = sextant_ir::source_name(symbol);
    name.rsplit(['.', ':']).find(|part| part.parse::<u32>().is_err()).unwrap_or(symbol).into()
}

impl<'a> Tracer<'a> {
    fn input(&mut self, input: Input) -> InputSet {
        let id = *self.input_ids.entry(input).or_insert_with_key(|input| {
            self.inputs.push(input.clone());
            InputId(self.inputs.len() as u32 - 1)
        });
        self.input_sets.of(vec![id])
    }

    fn known(&mut self, (name, place): Named, source: &str) -> InputSet {
        self.input(Input { name, source: source.into(), place, reason: None })
    }

    pub(super) fn unknown(&mut self, name: &str, reason: String, place: Option<Place>) -> InputSet {
        self.input(Input { name: name.into(), source: "unknown".into(), place, reason: Some(reason) })
    }

    /// One unknown stands for all the calls of a function.
    pub(super) fn unknown_result(&mut self, site: Point, function: FunctionId, reason: &str) -> InputSet {
        let inputs = self.unknowns.get(&function).copied().unwrap_or_else(|| {
            let name = spoken_name(self.code.program[function].source_name());
            self.unknown(&format!("{name}()"), format!("`{name}` {reason}"), self.place(site))
        });
        self.unknowns.insert(function, inputs);
        inputs
    }

    pub(super) fn standard_input(&mut self) -> InputSet {
        self.known(("stdin".into(), None), "stdin")
    }

    /// Inside a C++ library, the place of the user's call.
    fn place(&self, site: Point) -> Option<Place> {
        let own = self.chain(site).find(|site| !self.code.program.is_cxx_library(self.frames[site.frame].function))?;
        self.body(own.frame)[own.inst].place
    }

    pub fn parameter_name(&self, function: FunctionId, index: u32) -> String {
        self.code.program[function].params[index as usize].name.clone().unwrap_or_else(|| format!("arg{}", index + 1))
    }

    pub(super) fn parameters(&mut self) -> Vec<Taint> {
        let function = &self.code.program[self.entry.function];
        let source = if self.entry.kind == EntryKind::Main { "argv" } else { "parameter" };
        let parameter = |(index, param): (u32, &sextant_ir::Param)| {
            if param.is_result {
                return self.pointer_to(Provenance::Parameter(index));
            }
            let own = self.code.body(self.entry.function).param_variables.iter().find(|known| known.value == index);
            let place = own.and_then(|variable| variable.place).or(function.place);
            let inputs = self.known((self.parameter_name(self.entry.function, index), place), source);
            if self.entry.kind == EntryKind::External(index as usize) {
                self.argument_list = inputs;
                Taint { inputs, ..self.pointer_to(Provenance::Arguments) }
            } else if param.ty == Ty::Ptr {
                Taint { inputs, ..self.pointer_to(Provenance::Parameter(index)) }
            } else {
                inputs.into()
            }
        };
        (0..).zip(&function.params).map(parameter).collect()
    }

    /// The argument in one cell of a `.External` call, which goes by the first variable that receives it.
    pub(super) fn external_argument(&mut self, site: Point, cell: i64) -> Taint {
        let is_new = !self.object_ids.contains_key(&Provenance::Argument(cell));
        let pointer = self.pointer_to(Provenance::Argument(cell));
        let object = self.object_ids[&Provenance::Argument(cell)].0.0 as usize;
        if is_new {
            let named = self.receiver(site, 0).unwrap_or_else(|| (format!("arg{cell}"), self.place(site)));
            self.objects[object].held.inputs = self.known(named, "parameter");
        }
        Taint { inputs: self.objects[object].held.inputs, ..pointer }
    }

    fn named_global(&self, id: GlobalId, used_at: Option<Place>) -> Named {
        (global_name(&self.code.program[id].name), self.code.program[id].place.or(used_at))
    }

    /// The variable that a result is assigned to.
    fn receiver(&self, site: Point, depth: usize) -> Option<Named> {
        let (body, result) = (self.body(site.frame), Operand::Inst(site.inst));
        let named = |inst| variable_of(body, inst).map(|variable| (variable.name.clone(), variable.place));
        let onward = |site| if depth < 4 { self.receiver(site, depth + 1) } else { None };
        let through = |(inst, user): (InstId, &Inst)| match (&user.op, self.code.library_call(&user.op)) {
            (Op::Store { address, value, .. }, _) if *value == result => match body.base_of(*address) {
                Operand::Global(id, _) => Some(self.named_global(id, user.place)),
                Operand::Inst(base) => named(base),
                _ => None,
            },
            (Op::Cast { value, .. }, _) if *value == result => onward(Point { inst, ..site }),
            (Op::Phi(incoming), _) if incoming.iter().any(|entry| entry.1 == result) => onward(Point { inst, ..site }),
            (_, Some((operation, model, [first, ..]))) if *first == result => {
                let converts = matches!(model, Model::Same | Model::Coerces)
                    || matches!(operation, Operation::AsScalar(_) | Operation::AsBool | Operation::AsString);
                onward(Point { inst, ..site }).filter(|_| converts)
            }
            _ => None,
        };
        let is_returned = || body.results().any(|value| value == result);
        (named(site.inst))
            .or_else(|| (0..).map(InstId).zip(&body.insts).find_map(through))
            .or_else(|| onward(self.frames[site.frame].caller.filter(|_| is_returned())?))
    }

    /// The input that a call gives as its result, or puts into an object.
    pub(super) fn deliver(&mut self, site: Point, source: &str, into: Option<AllocationId>) -> InputSet {
        if let Some(&inputs) = self.delivered.get(&(site, into)) {
            return inputs;
        }
        let named = match into.map(|object| self.origin(object)) {
            None => self.receiver(site, 0),
            Some(Provenance::Stack(made) | Provenance::Heap(made) | Provenance::Returned(made)) => {
                self.receiver(made, 0)
            }
            Some(Provenance::Global(id)) => Some(self.named_global(id, self.place(site))),
            Some(_) => None,
        };
        let inputs = self.known(named.unwrap_or_else(|| (format!("{source}()"), self.place(site))), source);
        self.delivered.insert((site, into), inputs);
        inputs
    }

    /// Whether no other call delivers the input that this one puts into an object.
    pub fn is_only_delivery(&self, site: Point, object: AllocationId) -> bool {
        let own = self.delivered.get(&(site, Some(object)));
        self.delivered.values().filter(|&other| Some(other) == own).count() == 1
    }

    pub fn argument_operand(&self, site: Point, index: usize) -> Option<Operand> {
        let Op::Call { arguments, .. } = &self.body(site.frame)[site.inst].op else { return None };
        arguments.get(index).copied()
    }

    /// What decides the data that a stream gives next. Where the source reads the standard input, the variable that
    /// receives the data says more, so this is `None`.
    fn advance(&mut self, site: Point, index: Option<usize>, arguments: &[Taint]) -> Option<InputSet> {
        let is_standard = match self.argument_operand(site, index?)? {
            Operand::Int(descriptor) => descriptor == 0,
            stream => matches!(self.body(site.frame).definition(stream),
                Some(Op::Load { address: Operand::Global(id, 0) }) if standard_stream(&self.code.program[*id].name) == Some(Stream::Input)),
        };
        let stream = arguments.get(index?).copied().filter(|_| !is_standard)?;
        let data = self.load(site, stream, Part::Whole).inputs;
        let amount = arguments.iter().fold(InputSet::default(), |all, value| self.input_sets.union(all, value.inputs));
        self.store(site, stream, Part::Whole, amount.into());
        Some(data)
    }

    /// Writes new input through a pointer, and gives the inputs that its objects are.
    fn fill(&mut self, site: Point, source: &str, pointer: Taint, part: Part, data: Taint) -> InputSet {
        let (addresses, mut all) = (self.address_sets.members(pointer.targets), InputSet::default());
        for &address in addresses.iter() {
            let own = self.deliver(site, source, Some(address.object));
            let inputs = self.input_sets.union(own, pointer.inputs);
            let value = self.join(data, inputs.into());
            self.write(site, address, part, value, addresses.len() == 1);
            all = self.input_sets.union(all, own);
        }
        if all.is_empty() { self.deliver(site, source, None) } else { all }
    }

    pub(super) fn scan(&mut self, site: Point, name: &str, format: usize, reads: bool, arguments: &[Taint]) -> Taint {
        let text = self.argument_operand(site, format).and_then(|operand| self.code.program.literal(operand));
        let sizes = text.map(scanned_sizes).unwrap_or_default();
        let (given, targets) = arguments.split_at(arguments.len().min(format + 1));
        let stream = if reads { self.advance(site, format.checked_sub(1), given) } else { None };
        let data = self.reach(site, &given[given.len().min(if reads { format } else { 0 })..]).inputs;
        let data = self.input_sets.union(data, stream.unwrap_or_default());
        let mut result = data;
        for (index, &target) in targets.iter().enumerate() {
            let part = sizes.get(index).copied().flatten().map_or(Part::Onward, Part::Bytes);
            if !reads {
                self.store(site, target, part, data.into());
                continue;
            }
            let filled = self.fill(site, name, target, part, data.into());
            if stream.is_none() {
                result = self.input_sets.union(result, filled);
            }
        }
        if reads && stream.is_none() && targets.is_empty() { self.standard_input().into() } else { result.into() }
    }

    pub(super) fn read_stream(&mut self, site: Point, name: &str, operation: Operation, arguments: &[Taint]) -> Taint {
        let (stream, buffer, sizes) = match operation {
            Operation::Read { stream, buffer, sizes } => (stream, buffer, sizes),
            Operation::ReadLine { stream } => (Some(stream), Some(0), &[][..]),
            _ => return Taint::default(),
        };
        let from_stream = self.advance(site, stream, arguments);
        let Some(&pointer) = buffer.and_then(|index| arguments.get(index)) else {
            let inputs = from_stream.unwrap_or_else(|| self.deliver(site, name, None));
            return Taint { inputs, ..self.pointer_to(Provenance::Returned(site)) };
        };
        let mut data = Taint::from(from_stream.unwrap_or_default());
        for (_, amount) in arguments.iter().enumerate().filter(|(index, _)| ![stream, buffer].contains(&Some(*index))) {
            data = self.join(data, amount.inputs.into());
        }
        let bytes: Option<i64> = sizes.iter().map(|&index| self.size_at(site, index)).product();
        let part = bytes.filter(|_| !sizes.is_empty()).map_or(Part::Onward, Part::Bytes);
        let mut contents = data;
        if matches!(operation, Operation::ReadLine { .. }) {
            contents.targets = self.pointer_to(Provenance::Returned(site)).targets;
            self.store(site, arguments.get(1).copied().unwrap_or_default(), Part::Bytes(8), data);
        }
        let filled = self.fill(site, name, pointer, part, contents);
        let inputs = if from_stream.is_some() { data.inputs } else { self.input_sets.union(data.inputs, filled) };
        Taint { inputs, targets: pointer.targets }
    }

    /// A constant argument that can be a number of bytes.
    pub(super) fn size_at(&self, site: Point, index: usize) -> Option<i64> {
        if let Operand::Int(size @ 0..1_000_000) = self.argument_operand(site, index)? { Some(size) } else { None }
    }

    /// The address that a pointer surely is.
    pub fn only_address(&self, frame: usize, pointer: Operand) -> Option<Address> {
        if let Operand::Global(id, bytes) = pointer {
            return Some(Address { object: self.global_object(id)?, offsets: Offsets::START.shifted(bytes) });
        }
        match self.address_sets.members(self.computed(frame, pointer).targets)[..] {
            [address] if address.offsets.exact().is_some() => Some(address),
            _ => None,
        }
    }
}
