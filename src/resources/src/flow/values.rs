//! Which operands of a function are the same: the value that a pointer comes from, and a number for each expression.

use super::mask::Mask;
use super::order::Order;
use super::world::World;
use rustc_hash::FxHashMap;
use sextant_ir::{BinaryOp, BlockId, Body, CastOp, Function, FunctionId, GlobalId, InstId, Op, Operand, Ty};
use sextant_library::{Operation, RGlobal, Risk, is_of_r, r_global};
use sextant_shape::Type;
use smallvec::{SmallVec, smallvec};

/// What no other value gives away: not a cast, an offset, a protected object or the data of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Param(u32),
    Inst(InstId),
}

/// Expressions with one number are taken to be equal, until a part of them is computed again or stored to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub base: Number,
    pub offset: i64,
}

/// What a cell lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Base {
    Local(InstId),
    Param(u32),
    Global(GlobalId),
    Other,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Term {
    Value(Value),
    Int(i64),
    Float(u64),
    Global(GlobalId),
    Nil,
    Opaque,
    Offset(Cell),
    Load(Cell),
    TypeOf(Number),
    /// How the first compares with the second: -1, 0, 1, or 2 for unordered.
    Order(Number, Number),
    Computed(Computation, SmallVec<[Number; 3]>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Computation {
    Binary(u8),
    Compare([bool; 5]),
    Convert,
    Index,
    Call(FunctionId),
}

#[derive(Clone)]
pub struct About {
    term: Term,
    /// What it may be on any path.
    pub mask: Mask,
    /// The blocks that give it a new value each time that they run.
    pub blocks: SmallVec<[BlockId; 2]>,
    pub reads: SmallVec<[Cell; 1]>,
    /// Code that isn't followed may change it.
    pub is_in_memory: bool,
}

pub struct Values {
    roots: Vec<Option<(Value, bool)>>,
    numbers: Vec<Number>,
    abouts: Vec<About>,
    by_term: FxHashMap<Term, Number>,
    allocas: Vec<bool>,
    compared: FxHashMap<Number, SmallVec<[Number; 1]>>,
}

/// A cell as far as it can be told before any numbering.
type Roughly = (Option<(u8, u32)>, i64);

fn roughly(body: &Body, address: Operand) -> Roughly {
    let offset = match (address, body.definition(address)) {
        (Operand::Global(_, bytes), _) | (_, Some(&Op::Offset { bytes, .. })) => bytes,
        _ => 0,
    };
    let base = match body.base_of(address) {
        Operand::Global(global, _) => Some((0, global.0)),
        Operand::Param(position) => Some((1, position)),
        Operand::Inst(inst) if matches!(body[inst].op, Op::Alloca { .. }) => Some((2, inst.0)),
        _ => None,
    };
    (base, offset)
}

/// The loads whose value may be used after a store has changed the cell.
fn stale_loads(body: &Body) -> Vec<bool> {
    let mut stores = FxHashMap::<Roughly, SmallVec<[u32; 2]>>::default();
    let mut travels = vec![false; body.insts.len()];
    for block in body.block_ids() {
        let is_foreign = |inst: &InstId| !body[block].insts.contains(&inst.0);
        for inst in body[block].inst_ids() {
            let is_phi = matches!(body[inst].op, Op::Phi(_));
            body[inst].op.for_each_operand(|operand| {
                operand
                    .inst()
                    .filter(|it| is_phi || is_foreign(it))
                    .into_iter()
                    .for_each(|it| travels[it.index()] = true)
            });
            if let Op::Store { address, .. } = body[inst].op {
                stores.entry(roughly(body, address)).or_default().push(inst.0);
            }
        }
    }
    let is_stale = |inst: InstId| {
        let Op::Load { address } = body[inst].op else { return false };
        let is_later = |store: &u32| (inst.0..body[body.block_of(inst)].insts.end).contains(store);
        stores.get(&roughly(body, address)).is_some_and(|stores| travels[inst.index()] || stores.iter().any(is_later))
    };
    (0..body.insts.len() as u32).map(InstId).map(is_stale).collect()
}

impl Values {
    pub fn of(world: &World, function: &Function, body: &Body, order: &Order) -> Self {
        let (count, allocas) = (body.insts.len(), body.insts.iter().map(|it| matches!(it.op, Op::Alloca { .. })));
        let (abouts, by_term, compared) = Default::default();
        let mut values = Self {
            roots: vec![None; count],
            numbers: vec![Number(0); count],
            abouts,
            by_term,
            compared,
            allocas: allocas.collect(),
        };
        values.intern(Term::Opaque);
        let nil = values.intern(Term::Nil);
        let type_of_nil = values.intern(Term::TypeOf(nil));
        values.restrict(type_of_nil, Mask::of(world.types.code(Type::Null)));
        for position in 0..function.params.len() as u32 {
            values.intern(Term::Value(Value::Param(position)));
        }
        let stale = stale_loads(body);
        for &block in &order.blocks {
            for inst in body[block].inst_ids() {
                body[inst].op.for_each_operand(|operand| _ = values.intern_operand(operand));
                values.roots[inst.index()] = values.find_root(world, body, inst);
                let shared = if stale[inst.index()] { None } else { values.share(world, body, inst) };
                let number = shared.unwrap_or_else(|| {
                    let own = values.intern(Term::Value(Value::Inst(inst)));
                    values.abouts[own.index()].blocks.extend(order.may_repeat[block.index()].then_some(block));
                    own
                });
                values.numbers[inst.index()] = number;
                values.note_range(world, body, inst, number);
            }
            body[block].terminator.operand().into_iter().for_each(|operand| _ = values.intern_operand(operand));
        }
        values
    }

    /// The value that an operand comes from, and whether it only points into that.
    pub fn root(&self, operand: Operand) -> Option<(Value, bool)> {
        match operand {
            Operand::Param(position) => Some((Value::Param(position), false)),
            Operand::Inst(inst) => self.roots[inst.index()],
            _ => None,
        }
    }

    pub fn number(&self, operand: Operand) -> Number {
        let find = |term| self.by_term.get(&term).copied();
        let found = match operand {
            Operand::Inst(inst) => Some(self.numbers[inst.index()]),
            Operand::Global(global, offset) if offset != 0 => {
                find(Term::Global(global)).and_then(|base| find(Term::Offset(Cell { base, offset })))
            }
            _ => find(Self::term_of(operand)),
        };
        found.unwrap_or(Number(0))
    }

    pub fn about(&self, number: Number) -> &About {
        &self.abouts[number.index()]
    }

    pub fn count(&self) -> usize {
        self.abouts.len()
    }

    pub fn cell(&self, address: Operand) -> Cell {
        self.cell_at(self.number(address))
    }

    pub fn base(&self, cell: Cell) -> Base {
        match self.about(cell.base).term {
            Term::Value(Value::Param(position)) => Base::Param(position),
            Term::Value(Value::Inst(inst)) if self.allocas[inst.index()] => Base::Local(inst),
            Term::Global(global) => Base::Global(global),
            _ => Base::Other,
        }
    }

    pub fn constant(&self, number: Number) -> Option<i64> {
        if let Term::Int(constant) = self.about(number).term { Some(constant) } else { None }
    }

    pub fn is_nil(&self, number: Number) -> bool {
        self.about(number).term == Term::Nil
    }

    /// Whether nothing can be learnt of it.
    pub fn is_opaque(&self, number: Number) -> bool {
        number == Number(0)
    }

    /// The number of an object's type, if anything asks for it or tells it.
    pub fn type_of(&self, object: Number) -> Option<Number> {
        self.by_term.get(&Term::TypeOf(object)).copied()
    }

    pub fn add_type_of(&mut self, object: Number) -> Number {
        if self.is_opaque(object) { object } else { self.intern(Term::TypeOf(object)) }
    }

    pub fn add_constant(&mut self, constant: i64) -> Number {
        self.intern(Term::Int(constant))
    }

    pub fn add_order(&mut self, left: Number, right: Number) -> Number {
        self.intern(Term::Order(left, right))
    }

    /// For two pointers, a number that is 0 if they are the same.
    pub fn add_sameness(&mut self, one: Number, other: Number) -> Number {
        let number = self.add_order(one.min(other), one.max(other));
        [(one, other), (other, one)].into_iter().for_each(|(it, to)| add_new(self.compared.entry(it).or_default(), to));
        number
    }

    pub fn sameness(&self, one: Number, other: Number) -> Option<Number> {
        self.by_term.get(&Term::Order(one.min(other), one.max(other))).copied()
    }

    /// The pointers that one is compared with.
    pub fn compared_with(&self, pointer: Number) -> &[Number] {
        self.compared.get(&pointer).map_or(&[], |others| others)
    }

    /// The number that one is a positive constant above.
    pub fn stepped_from(&self, number: Number) -> Option<Number> {
        let Term::Computed(Computation::Binary(op), parts) = &self.about(number).term else { return None };
        (*op == BinaryOp::Add as u8 && self.constant(parts[1])? > 0).then_some(parts[0])
    }

    /// The number of what a cell holds, if it is loaded.
    pub fn content(&self, cell: Cell) -> Option<Number> {
        self.by_term.get(&Term::Load(cell)).copied()
    }

    /// The numbers that one is computed from.
    pub fn parts(&self, number: Number) -> &[Number] {
        if let Term::Computed(_, parts) = &self.about(number).term { parts } else { &[] }
    }

    fn cell_at(&self, address: Number) -> Cell {
        if let Term::Offset(cell) = self.about(address).term { cell } else { Cell { base: address, offset: 0 } }
    }

    fn term_of(operand: Operand) -> Term {
        match operand {
            Operand::Param(position) => Term::Value(Value::Param(position)),
            Operand::Int(number) => Term::Int(number),
            Operand::Float(number) => Term::Float(number.to_bits()),
            Operand::Null => Term::Int(0),
            Operand::Global(global, _) => Term::Global(global),
            _ => Term::Opaque,
        }
    }

    fn intern_operand(&mut self, operand: Operand) -> Number {
        match operand {
            Operand::Inst(inst) => self.numbers[inst.index()],
            Operand::Global(_, offset) => {
                let base = self.intern(Self::term_of(operand));
                self.offset(base, offset)
            }
            _ => self.intern(Self::term_of(operand)),
        }
    }

    fn offset(&mut self, address: Number, bytes: i64) -> Number {
        let Cell { base, offset } = self.cell_at(address);
        let offset = offset.wrapping_add(bytes);
        if offset == 0 { base } else { self.intern(Term::Offset(Cell { base, offset })) }
    }

    fn intern(&mut self, term: Term) -> Number {
        if let Some(&known) = self.by_term.get(&term) {
            return known;
        }
        let parts: SmallVec<[Number; 3]> = match &term {
            Term::Offset(cell) | Term::Load(cell) => smallvec![cell.base],
            Term::TypeOf(object) => smallvec![*object],
            Term::Order(left, right) => smallvec![*left, *right],
            Term::Computed(_, parts) => parts.clone(),
            _ => SmallVec::new(),
        };
        let mask = match term {
            Term::Int(number) => Mask::of(number),
            Term::Global(_) | Term::Nil | Term::Offset(_) => !Mask::of(0),
            _ => Mask::ANY,
        };
        let is_in_memory = matches!(term, Term::Load(_) | Term::Computed(Computation::Call(_), _));
        let reads = if let Term::Load(cell) = term { smallvec![cell] } else { SmallVec::new() };
        let mut about = About { term: term.clone(), mask, blocks: SmallVec::new(), reads, is_in_memory };
        for part in parts.iter().map(|part| &self.abouts[part.index()]) {
            part.blocks.iter().for_each(|&block| add_new(&mut about.blocks, block));
            part.reads.iter().for_each(|&cell| add_new(&mut about.reads, cell));
            about.is_in_memory |= part.is_in_memory;
        }
        self.abouts.push(about);
        *self.by_term.entry(term).or_insert(Number(self.abouts.len() as u32 - 1))
    }

    fn restrict(&mut self, number: Number, mask: Mask) {
        if !self.is_opaque(number) {
            self.abouts[number.index()].mask = self.abouts[number.index()].mask & mask;
        }
    }

    fn find_root(&self, world: &World, body: &Body, inst: InstId) -> Option<(Value, bool)> {
        let inside = |operand| self.root(operand).map(|(value, _)| (value, true));
        match (&body[inst].op, world.operation(body, inst)) {
            _ if let Some(source) = copied(world, body, inst) => self.root(source),
            (Op::Offset { base, .. }, _) => inside(*base),
            (Op::Call { arguments, .. }, Operation::Data(_) | Operation::DataOrNull | Operation::Translate) => {
                inside(*arguments.first()?)
            }
            _ => Some((Value::Inst(inst), false)),
        }
    }

    /// The number of an instruction that another may have too.
    fn share(&mut self, world: &World, body: &Body, inst: InstId) -> Option<Number> {
        if let Some(source) = copied(world, body, inst) {
            return Some(self.number(source));
        }
        let computed = |values: &mut Self, computation, operands: &[Operand]| {
            let parts: SmallVec<_> = operands.iter().map(|&operand| values.number(operand)).collect();
            let is_told = !parts.iter().any(|&part| values.is_opaque(part));
            is_told.then(|| values.intern(Term::Computed(computation, parts)))
        };
        match body[inst].op {
            Op::Binary { op, left, right, .. } if matches!(body[inst].ty, Ty::Int(_)) => {
                computed(self, Computation::Binary(op as u8), &[left, right])
            }
            Op::Compare { predicate: it, left, right, .. } => {
                let outcomes = [it.less, it.equal, it.greater, it.unordered, it.unsigned];
                computed(self, Computation::Compare(outcomes), &[left, right])
            }
            Op::Cast { value, .. } => computed(self, Computation::Convert, &[value]),
            Op::Offset { base, bytes, ref scaled } => {
                let mut start = self.number(base);
                for &(index, stride) in scaled {
                    let parts = smallvec![start, self.number(index), self.intern(Term::Int(stride))];
                    start = self.intern(Term::Computed(Computation::Index, parts));
                }
                Some(self.offset(start, bytes))
            }
            Op::Load { address } => {
                let name = address.global().map_or("", |global| &world.program[global].name);
                if matches!(r_global(name), Some(RGlobal::Nil)) {
                    return Some(self.intern(Term::Nil));
                }
                let number = self.intern(Term::Load(self.cell(address)));
                self.abouts[number.index()].is_in_memory &= !is_of_r(name);
                Some(number)
            }
            Op::Call { ref arguments, .. } => {
                let callee = world.callee(body, inst)?;
                if let (Operation::TypeOf, &[object]) = (world.library.operation(callee), &arguments[..]) {
                    return Some(self.add_type_of(self.number(object)));
                }
                world.traits(callee).is_reader.then(|| computed(self, Computation::Call(callee), arguments))?
            }
            _ => None,
        }
    }

    /// Notes what an instruction's own nature says of its value, and of its type if it is an object.
    fn note_range(&mut self, world: &World, body: &Body, inst: InstId, number: Number) {
        use Operation::*;
        let (op, code) = (&body[inst].op, |ty| Mask::of(world.types.code(ty)));
        match op {
            Op::Compare { .. } => return self.restrict(number, Mask::of(0) | Mask::of(1)),
            Op::Alloca { .. } => return self.restrict(number, !Mask::of(0)),
            _ => {}
        }
        let (Op::Call { arguments, .. }, Some(callee)) = (op, world.callee(body, inst)) else { return };
        let given = |position: usize| Some(Mask::of(self.constant(self.number(*arguments.get(position)?))?));
        let types = match world.library.operation(callee) {
            Length | Extent(_) | StringLength => return self.restrict(number, Mask::above(-1)),
            AllocateVector | AllocateArray(_) | MakeNamed => given(0).unwrap_or(!code(Type::Null)),
            Coerce => given(1).unwrap_or(Mask::ANY),
            Scalar(ty) | Cons(ty) | Chain(ty, _) => code(ty),
            MakeString | MakeChar { .. } | MakeHandle | NewEnvironment | NewObject | Install => !code(Type::Null),
            TryEvaluate => return,
            _ if world.traits(callee).garbage.makes == Risk::Never => return,
            _ => Mask::ANY,
        };
        self.restrict(number, !Mask::of(0));
        let type_of = self.add_type_of(number);
        self.restrict(type_of, types);
    }
}

impl Value {
    pub fn operand(self) -> Operand {
        match self {
            Value::Param(position) => Operand::Param(position),
            Value::Inst(inst) => Operand::Inst(inst),
        }
    }
}

impl Number {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

fn add_new<A: smallvec::Array<Item: PartialEq>>(list: &mut SmallVec<A>, item: A::Item) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// The operand that an instruction only hands on.
pub fn copied(world: &World, body: &Body, inst: InstId) -> Option<Operand> {
    use CastOp::*;
    match &body[inst].op {
        Op::Phi(incoming) => {
            let first = incoming.first()?.1;
            incoming.iter().all(|entry| entry.1 == first).then_some(first)
        }
        Op::Cast { op: Truncate | SignExtend | ZeroExtend | Reinterpret, value, .. } => Some(*value),
        Op::Other { operands, by_threads: true, .. } if body[inst].ty == Ty::Ptr => operands.first().copied(),
        Op::Call { arguments, .. } => match world.operation(body, inst) {
            Operation::Protect | Operation::Identity | Operation::LazyDuplicate => arguments.first().copied(),
            Operation::SetElement(_) if body[inst].ty == Ty::Ptr => arguments.get(2).copied(),
            Operation::SetLink(..) if body[inst].ty == Ty::Ptr => arguments.get(1).copied(),
            _ => None,
        },
        _ => None,
    }
}
