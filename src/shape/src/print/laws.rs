//! What is printed against what reads it: expressions against R, and shapes against the reader of reports.

use crate::condition::laws::formulas;
use crate::term::laws::{Expression, Point, config, expressions};
use crate::{Algebra, Bounds, Cond, Copies, Op, Printer, RCode, Range, Shape, Type, TypeCodes, notation, quoted};
use proptest::collection::{btree_map, vec};
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use std::io::Write;
use std::process::{Command, Stdio};

const NA: i64 = Algebra::NA;

fn draw<T: Strategy>(strategy: T, count: u32) -> Vec<T::Value> {
    let mut runner = TestRunner::new(config(count));
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

fn printer() -> (Algebra, Printer) {
    (Algebra::new(TypeCodes::sequential()), Printer::new(&["a", "b", "if", "my n"].map(String::from)))
}

/// What a report would hold, which has to read back as the same tree.
fn text(code: &RCode) -> String {
    assert_eq!(RCode::parse(&code.to_string()), *code);
    code.to_string()
}

/// The values that `asInteger` reads as a number.
fn spellings(number: i64) -> Vec<String> {
    if number == NA {
        ["NA", "integer()", "NULL", "list(2L)"].map(String::from).into()
    } else {
        vec![format!("{number}L")]
    }
}

fn arguments([a, b, c, d]: Point, variant: usize) -> String {
    let [c, d] = [(c, variant), (d, variant / 4)].map(|(number, variant)| {
        let mut spellings = spellings(number);
        spellings.swap_remove(variant % spellings.len())
    });
    format!("list(a = raw({a}), b = raw({b}), `if` = {c}, `my n` = {d})")
}

/// Has R evaluate each piece of code on its arguments, and compare that with a value.
fn assert_in_r(cases: &[(String, String, String)]) {
    assert!(cases.len() > 1000, "only {} cases", cases.len());
    let script = "for (case in strsplit(readLines('stdin'), '\\t')) {
        found <- tryCatch(eval(str2lang(case[1]), eval(str2lang(case[2]))), error = conditionMessage)
        if (!isTRUE(found == eval(str2lang(case[3])))) cat(case[1], 'on', case[2], 'is', found, 'not', case[3], '\\n')
    }";
    let mut r = Command::new("Rscript");
    r.args(["--vanilla", "--default-packages=NULL", "-e", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut r = r.spawn().expect("Rscript is on the PATH");
    let lines: String =
        cases.iter().map(|(code, arguments, value)| format!("{code}\t{arguments}\t{value}\n")).collect();
    r.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    let output = r.wait_with_output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    let mut faults: Vec<&str> = text.lines().collect();
    faults.sort_by_key(|fault| fault.len());
    assert!(
        output.status.success() && faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(12)].join("\n")
    );
}

#[test]
fn a_printed_term_has_the_same_value_in_r() {
    let points = vec((0..6i64, 0..6i64, -7..8i64, -7..8i64).prop_map(Point::from), 6);
    let mut cases = Vec::new();
    for (expression, points) in draw((expressions((-3..5i64).boxed(), true), points), 1500) {
        let (mut algebra, mut printer) = printer();
        let term = expression.term(&mut algebra.terms);
        let code = printer.term(&mut algebra, term, Cond::TRUE);
        let defined = points.into_iter().filter_map(|point| Some((point, expression.value_within(point, Range::INT)?)));
        cases.extend(defined.map(|(point, value)| (text(&code), arguments(point, 0), value.to_string())));
    }
    assert_in_r(&cases);
}

#[test]
fn a_printed_condition_is_true_in_r_wherever_it_holds_in_c() {
    let input = || (0..4u32).prop_map(Expression::Input);
    let negated = |input| Expression::Apply(Op::Mul, vec![Expression::int(-1), input]);
    let gap = (input(), input().prop_map(negated)).prop_map(|(a, b)| Expression::Apply(Op::Add, vec![a, b]));
    let terms = prop_oneof![3 => input(), 1 => gap].boxed();
    let integer = || prop_oneof![3 => -3..4i64, 1 => Just(NA)];
    let points = vec(((0..4i64, 0..4i64, integer(), integer()).prop_map(Point::from), 0..16usize), 40);
    let mut cases = Vec::new();
    for (formula, care, points) in draw((formulas(terms.clone(), 2), formulas(terms, 1), points), 3000) {
        let (mut algebra, mut printer) = printer();
        let (cond, cared) = (formula.cond(&mut algebra), care.cond(&mut algebra));
        let (necessary, exact) =
            (printer.necessary(&mut algebra, cond, cared), printer.exact(&mut algebra, cond, cared));
        for (point, variant) in points.into_iter().filter(|case| care.truth(case.0, Range::ALL) == Some(true)) {
            let holds = formula.truth(point, Range::ALL) == Some(true);
            let codes = necessary.iter().filter(|_| holds).chain(&exact);
            cases.extend(codes.map(|code| (text(code), arguments(point, variant), holds.to_string().to_uppercase())));
        }
    }
    assert_in_r(&cases);
}

#[test]
fn a_quoted_string_has_the_same_characters_in_r() {
    let strings = draw(vec((1..128u8).prop_map(char::from), 0..8), 1200).into_iter().map(|characters| {
        let codes: Vec<String> = characters.iter().map(|&character| (character as u32).to_string()).collect();
        (
            quoted(&String::from_iter(characters)),
            "list()".into(),
            format!("intToUtf8(as.integer(c({})))", codes.join(", ")),
        )
    });
    assert_in_r(&strings.collect::<Vec<_>>());
}

fn shapes() -> impl Strategy<Value = Vec<Shape>> {
    let text = || vec(any::<char>(), 0..4).prop_map(String::from_iter);
    let code = move || prop_oneof![text().prop_map(RCode::Name), text().prop_map(RCode::Text)];
    let maybe = move || weighted(0.3, code());
    let texts = move || weighted(0.3, vec(weighted(0.3, text()), 0..3));
    let copies =
        move || (code(), vec(text(), 0..2), maybe()).prop_map(|(from, except, when)| Copies { from, except, when });
    let bounds = btree_map(code(), (maybe(), maybe()).prop_map(|(min, max)| Bounds { min, max }), 0..2);
    let flat = (
        (
            [(); 4].map(|()| maybe()),
            weighted(0.3, proptest::sample::select(Type::ALL)),
            weighted(0.3, vec(maybe(), 0..3)),
        ),
        [(); 3].map(|()| texts()),
        weighted(0.3, copies()),
        vec(copies(), 0..2),
        bounds,
        any::<[bool; 2]>(),
    );
    let flat = flat.prop_map(|(codes, strings, copies, may_copy, bounds, [closed, s4])| {
        let (([when, type_of, is, length], ty, dim), [names, class, strings]) = (codes, strings);
        let shape = Shape { when, ty, type_of, is, length, dim, names, class, strings, ..Shape::default() };
        Shape { copies, may_copy, bounds, closed, s4, ..shape }
    });
    let nested = move |inner: BoxedStrategy<Shape>| {
        let some = || vec(inner.clone(), 0..3);
        (inner.clone(), btree_map(text(), some(), 0..2), weighted(0.5, vec(some(), 0..3)), weighted(0.5, some()))
            .prop_map(|(shape, attributes, elements, each)| Shape { attributes, elements, each, ..shape })
    };
    vec(flat.prop_recursive(2, 12, 3, nested), 0..3)
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn shapes_are_read_back_as_they_were_written(shapes in shapes()) {
        let json = serde_json::to_string(&shapes).unwrap();
        let read: Vec<Shape> = serde_json::from_str(&json).unwrap();
        prop_assert_eq!(notation(&read), notation(&shapes));
        prop_assert_eq!(read, shapes);
    }
}
