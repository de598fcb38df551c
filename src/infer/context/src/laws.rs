//! The laws of joining and widening, over the numbers that a value may be at each point of a small grid.

use crate::gather;
use crate::join::{self, Flow};
use crate::prelude::*;
use crate::widen::{Watermark, Widening};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use sextant_shape::TypeCodes;
use sextant_slice::{Code, Setting, Writers};
use std::sync::Arc;

/// Two inputs, each from 0 to 2, make nine points.
const POINTS: usize = 9;
/// No generated number lies outside this.
const NUMBERS: std::ops::Range<i64> = 0..12;

/// Some points, one bit for each.
type Region = u16;

/// A constant plus one of the inputs, or plus neither.
type Number = (i64, usize);

/// The first number whose region holds a point is the value there; where none does, the last.
type Choice = Vec<(Region, Number)>;

fn regions() -> impl Strategy<Value = Region> {
    1..(1 as Region) << POINTS
}

fn choices() -> impl Strategy<Value = Choice> {
    vec((regions(), (0..9i64, 0..3usize)), 1..4)
}

fn contains(region: Region, point: usize) -> bool {
    region >> point & 1 == 1
}

fn number_at(choice: &Choice, point: usize) -> i64 {
    let (_, (constant, input)) = choice.iter().find(|case| contains(case.0, point)).or(choice.last()).unwrap();
    constant + [point / 3, point % 3, 0][*input] as i64
}

struct Grid {
    cx: Context,
    inputs: [Term; 2],
    points: Vec<Cond>,
    /// A vector whose length goes through the heap as a value goes through a phi.
    vector: ObjectId,
}

impl Grid {
    fn new() -> Grid {
        let constants = Type::ALL.iter().zip(0..).map(|(ty, code)| (ty.constant().to_owned(), code)).collect();
        let types = TypeCodes::from_constants(&constants).unwrap();
        let code = Arc::new(Code::new(Default::default(), &Setting::default()).unwrap());
        let mut cx = Context::new(code.clone(), Writers::find(&code, &[], &[]), types);
        let inputs = [(); 2].map(|()| cx.algebra.terms.symbol(Range::new(0, 2)));
        let point = |point: i64| {
            let [row, column] = [(inputs[0], point / 3), (inputs[1], point % 3)].map(|at| cx.algebra.is(at.0, at.1));
            cx.and(row, column)
        };
        let (points, zero) = ((0..POINTS as i64).map(point).collect(), cx.int(0));
        let vector = Object { kind: cx.type_code(Type::Raw), length: zero, ..Object::memory(Value::Nothing) };
        Grid { vector: cx.allocate(Origin::Made, vector), cx, inputs, points }
    }

    fn cond(&mut self, region: Region) -> Cond {
        let inside = (0..POINTS).filter(|&point| contains(region, point));
        inside.fold(Cond::FALSE, |any, point| self.cx.or(any, self.points[point]))
    }

    fn value(&mut self, choice: &Choice) -> Value {
        let (mut left, mut cases) = (Region::MAX, Vec::new());
        for (index, &(region, (constant, input))) in choice.iter().enumerate() {
            let taken = if index + 1 == choice.len() { left } else { left & region };
            let base = self.inputs.get(input).copied().unwrap_or(self.cx.zero);
            cases.push((self.cond(taken), Leaf::Number(self.cx.algebra.terms.shift(base, constant))));
            left &= !taken;
        }
        gather::cases(&mut self.cx, cases, false)
    }

    fn flow(&mut self, region: Region, choice: &Choice) -> Flow {
        let (value, path, before) = (self.value(choice), self.cond(region), self.cx.state.clone());
        self.cx.update(self.vector, |_, vector| vector.length = value.clone());
        Flow { state: State { path, ..std::mem::replace(&mut self.cx.state, before) }, values: vec![value] }
    }

    fn join<'a>(&mut self, flows: impl IntoIterator<Item = &'a Flow>) -> Flow {
        let mut joined = None;
        flows.into_iter().for_each(|flow| join::flow_into(&mut self.cx, &mut joined, flow.clone()));
        joined.unwrap()
    }

    /// The numbers that the phi may be at a point, and those that the vector's length may be.
    fn numbers(&mut self, flow: &Flow, point: usize) -> [Vec<i64>; 2] {
        let here = self.cx.and(flow.state.path, self.points[point]);
        [flow.values[0].clone(), flow.state.heap.get(self.vector).unwrap().length.clone()].map(|value| {
            let mut may_be = |number: i64, (guard, leaf): (Cond, Leaf)| {
                let given = self.cx.and(here, guard);
                let Leaf::Number(term) = leaf else { return given != Cond::FALSE };
                given != Cond::FALSE && self.cx.algebra.range_under(term, given).contains(number)
            };
            NUMBERS.filter(|&number| value.cases().into_iter().any(|case| may_be(number, case))).collect()
        })
    }

    fn covers(&mut self, flow: &Flow, region: Region, choice: &Choice) -> bool {
        let mut inside = (0..POINTS).filter(|&point| contains(region, point));
        inside.all(|point| self.numbers(flow, point).iter().all(|numbers| numbers.contains(&number_at(choice, point))))
    }

    fn widen(&mut self, head: &mut Flow, back: &Flow, pass: u32) -> bool {
        let (cx, entry) = (&mut self.cx, head.state.clone());
        let marks = Watermark { symbols: cx.algebra.terms.symbol_count(), objects: cx.identities.count() };
        let (summaries, members, outer) = (&mut Vec::new(), Vec::new(), cx.state.clone());
        let widening = Widening { marks, pass, summaries, entry: &entry, back: &back.state, members, had_values: true };
        let changed = widening.run(cx, head, &back.values, &[false]);
        cx.state = outer;
        changed
    }
}

/// The same choice among constants alone, which a join follows exactly.
fn constants(choice: &Choice) -> Choice {
    choice.iter().map(|&(region, (constant, _))| (region, (constant, 2))).collect()
}

proptest! {
    #![proptest_config(Config { cases: 300, failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    #[test]
    fn a_join_covers_each_of_its_sides(sides in vec((regions(), choices()), 2..5)) {
        let mut grid = Grid::new();
        let flows: Vec<Flow> = sides.iter().map(|(region, choice)| grid.flow(*region, choice)).collect();
        let joined = grid.join(&flows);
        for (region, choice) in &sides {
            prop_assert!(grid.covers(&joined, *region, choice));
        }
    }

    #[test]
    fn a_join_with_itself_changes_nothing(region in regions(), choice in choices()) {
        let mut grid = Grid::new();
        let flow = grid.flow(region, &choice);
        let joined = grid.join([&flow, &flow]);
        prop_assert_eq!((joined.state.path, &joined.values), (flow.state.path, &flow.values));
        prop_assert!(joined.state.heap.differences(&flow.state.heap).is_empty());
    }

    /// So it is commutative and associative too.
    #[test]
    fn a_join_of_constants_is_their_union_in_any_order(sides in [(); 3].map(|()| (regions(), choices()))) {
        let (mut grid, sides) = (Grid::new(), sides.map(|(region, choice)| (region, constants(&choice))));
        let [a, b, c] = sides.each_ref().map(|(region, choice)| grid.flow(*region, choice));
        let later = grid.join([&b, &c]);
        for joined in [grid.join([&a, &b, &c]), grid.join([&c, &b, &a]), grid.join([&a, &later])] {
            for point in 0..POINTS {
                let occurs = |&number: &i64| sides.iter().any(|side| contains(side.0, point) && number_at(&side.1, point) == number);
                let union: Vec<i64> = NUMBERS.filter(occurs).collect();
                prop_assert_eq!(grid.numbers(&joined, point), [union.clone(), union]);
            }
        }
    }

    #[test]
    fn widening_covers_every_iteration_and_soon_ends(
        (region, first) in (regions(), choices()),
        iterations in vec((regions(), choices()), 20),
    ) {
        let mut grid = Grid::new();
        let (mut head, mut seen, mut changes) = (grid.flow(region, &first), vec![(region, first)], 0);
        for (back_region, choice) in iterations.into_iter().filter(|iteration| iteration.0 & region != 0) {
            let back = grid.flow(back_region & region, &choice);
            let changed = grid.widen(&mut head, &back, changes);
            prop_assert!(!grid.widen(&mut head, &back, changes), "the same pass changes the head twice");
            changes += u32::from(changed);
            seen.push((back_region & region, choice));
            prop_assert!(seen.iter().all(|(region, choice)| grid.covers(&head, *region, choice)));
        }
        // Three passes add numbers; after those, each of at most nine loses its guard, or all become one unknown.
        prop_assert!(changes <= 13, "{changes} changes");
    }
}
