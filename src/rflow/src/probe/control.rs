//! The functions that choose which of their arguments to evaluate.
//!
//! Where usual values decide, the walk takes whichever way gets the variation further. Where the varied argument
//! decides and the outcome isn't known, it goes on only if both ways do.

use super::amount::{Amount, Basis};
use super::builtins::has_type;
use super::sample::{Layout, Sample};
use super::walk::{Variables, Walk};
use crate::Types;
use crate::scope::nodes;
use sextant_frontend::rcode::ast::{Argument, Kind, Node};
use sextant_shape::Type;

/// Of two values between which usual ones decide.
pub fn clearer<'a>(a: Sample<'a>, b: Sample<'a>) -> Sample<'a> {
    match a.is_varied() || b.is_varied() {
        true => Sample { is_verdict: a.is_verdict || b.is_verdict, ..std::cmp::max_by_key(a, b, Sample::clarity) },
        false => a.either(b, Basis::Usual),
    }
}

type Way<'a> = (Variables<'a>, Sample<'a>);

fn joined<'a>(a: Way<'a>, b: Way<'a>, choice: Basis) -> Way<'a> {
    let ((Some(ours), our_value), (Some(theirs), their_value)) = (&a, &b) else {
        return if choice == Basis::Varied { (None, a.1) } else { if a.0.is_some() { a } else { b } };
    };
    let clarity =
        |all: &[(&str, Sample)], value: &Sample| value.clarity() + all.iter().map(|it| it.1.clarity()).sum::<i32>();
    let is_ours = clarity(ours, our_value) >= clarity(theirs, their_value);
    let merged = |ours: Sample<'a>, theirs: Sample<'a>| match choice {
        Basis::Usual if ours.is_varied() || theirs.is_varied() => {
            Sample { is_verdict: ours.is_verdict || theirs.is_verdict, ..if is_ours { ours } else { theirs } }
        }
        _ => ours.either(theirs, choice),
    };
    let find = |all: &[(&str, Sample<'a>)], name: &str| all.iter().find(|it| it.0 == name).map(|it| it.1);
    let names = ours.iter().chain(theirs.iter().filter(|it| find(ours, it.0).is_none())).map(|it| it.0);
    let each = names.map(|name| {
        let [ours, theirs] = [ours, theirs].map(|all| find(all, name).unwrap_or(Sample::USUAL));
        (name, merged(ours, theirs))
    });
    (Some(each.collect()), merged(*our_value, *their_value))
}

/// Whether code ends in an error or a return, whatever the values.
fn always_leaves(code: &Node) -> bool {
    match code.call() {
        Some(("{", [.., last])) => always_leaves(&last.value),
        Some(("if", [_, yes, no])) => always_leaves(&yes.value) && always_leaves(&no.value),
        Some((name, _)) => matches!(name, "abort" | "break" | "cli_abort" | "next" | "return" | "stop"),
        None => false,
    }
}

/// The literals of `c(...)`, or one by itself.
fn literals(node: &Node) -> Vec<&Node> {
    if matches!(node.call(), Some(("c", _))) { node.children().collect() } else { vec![node] }
}

impl<'a> Walk<'a, '_> {
    /// `None`, with nothing evaluated, if the function isn't one of these.
    pub fn control(&mut self, name: &str, arguments: &'a [Argument]) -> Option<Sample<'a>> {
        let part = |at: usize| arguments.get(at).map(|argument| &argument.value);
        Some(match name {
            "{" => arguments.iter().fold(Sample::null(Basis::Fixed), |earlier, statement| {
                // A call whose value isn't used is there to check something.
                if earlier.is_verdict { self.fail() } else { self.evaluate(&statement.value) }
            }),
            "(" | "suppressMessages" | "suppressWarnings" | "try" | "tryCatch" | "withCallingHandlers" => {
                self.evaluate(part(0)?)
            }
            "<-" | "<<-" => self.assign(part(0)?, part(1)?),
            "if" => {
                let (test, ways) = (part(0)?, [Some(part(1)?), part(2)]);
                let truth = self.condition(test);
                match truth.truth() {
                    Some(holds) => self.evaluate_or_null(ways[usize::from(!holds)]),
                    None => self.choose(test, &ways, truth.basis),
                }
            }
            "&&" | "||" => self.short_circuit(name == "&&", part(0)?, part(1)?),
            "switch" => self.switch(part(0)?, &arguments[1..]),
            "for" => {
                let (variable, items, body) = (part(0)?.name()?, self.evaluate(part(1)?), part(2)?);
                let item = self.builtin("[", vec![(None, items), (None, Sample::flag(Some(true), Basis::Fixed))]);
                self.bind(variable, item);
                if items.is_empty() { Sample::USUAL } else { self.repeat(body) }
            }
            "while" => match self.condition(part(0)?).truth() {
                Some(false) => Sample::USUAL,
                _ => self.repeat(part(1)?),
            },
            "repeat" => self.repeat(part(0)?),
            "break" | "next" => {
                self.frame.jumps.push(self.variables.take());
                Sample::USUAL
            }
            "return" => {
                let value = self.evaluate_or_null(part(0));
                self.frame.returns.extend(self.variables.as_ref().map(|_| value));
                self.fail()
            }
            "stop" | ".Defunct" | "UseMethod" | "standardGeneric" => self.fail(),
            "stopifnot" => {
                for argument in arguments {
                    let holds = self.evaluate(&argument.value);
                    let passes = holds.first.truth().unwrap_or(!holds.first.is_varied());
                    if !holds.is_empty() && (!passes || holds.length.is_lost()) {
                        self.fail();
                    }
                }
                Sample::USUAL
            }
            "missing" => {
                let name = part(0)?.name()?;
                Sample::flag(self.frame.missing.iter().find(|it| it.0 == name).map(|it| it.1), Basis::Fixed)
            }
            "match.arg" if self.mentions_varied(part(0)?) => self.fail(),
            "match.arg" => Sample::scalar(Type::Character, Amount::USUAL),
            "$" | "@" => self.field(part(0)?, part(1)?.name()),
            "[[" if arguments.len() == 2 && part(1)?.string().is_some() => self.field(part(0)?, part(1)?.string()),
            "[" | "[[" if let (Some(("dim", [array])), [_, index]) = (part(0)?.call(), arguments) => {
                let [array, index] = [array, index].map(|it| self.evaluate(&it.value));
                match index.first.single() {
                    Some(1.0) => self.builtin("nrow", vec![(None, array)]),
                    Some(2.0) => self.builtin("ncol", vec![(None, array)]),
                    _ => {
                        Sample::any(if array.is_reshaped() || index.is_varied() { Basis::Varied } else { Basis::Usual })
                    }
                }
            }
            "%in%" => self.membership(part(0)?, literals(part(1)?))?,
            "==" | "!=" if matches!(part(0)?.call(), Some(("typeof", _))) => {
                let is_among = self.membership(part(0)?, vec![part(1)?])?;
                Sample { first: if name == "==" { is_among.first } else { is_among.first.negated() }, ..is_among }
            }
            "quote" | "substitute" | "~" | "on.exit" | "::" | ":::" => Sample::USUAL,
            _ => return None,
        })
    }

    fn evaluate_or_null(&mut self, node: Option<&'a Node>) -> Sample<'a> {
        node.map_or(Sample::null(Basis::Fixed), |node| self.evaluate(node))
    }

    /// R refuses one that is `NA`, or not of length 1.
    fn condition(&mut self, node: &'a Node) -> Amount {
        let sample = self.evaluate(node).whole();
        let is_missized = sample.length.is_varied() && !sample.length.is(1.0);
        if is_missized || (sample.first.is_missing && sample.first.is_varied()) || sample.is_no_number() {
            self.fail();
        }
        sample.first
    }

    fn choose(&mut self, test: &'a Node, ways: &[Option<&'a Node>], choice: Basis) -> Sample<'a> {
        let (before, choice) = (self.variables.clone(), choice.max(Basis::Usual));
        let counts = (self.arrivals.len(), self.frame.returns.len(), self.frame.jumps.len());
        let mut dodges_check = false;
        let each = ways.iter().map(|&way| {
            self.variables.clone_from(&before);
            let value = self.evaluate_or_null(way);
            dodges_check |= self.variables.is_none() && !way.is_some_and(always_leaves);
            (self.variables.take(), value)
        });
        let (variables, value) = each.reduce(|a, b| joined(a, b, choice)).unwrap_or((None, Sample::USUAL));
        self.variables = variables;
        // Only some values of the options get past a check, and those may not be the ones that the fault takes.
        for name in dodges_check.then(|| nodes(test)).into_iter().flatten().filter_map(Node::symbol) {
            let option = self.variable(name);
            if !option.is_varied() {
                self.bind(name, Sample { first: Amount::LOST, ..option });
            }
        }
        if choice == Basis::Varied {
            self.arrivals.truncate(counts.0);
            self.frame.returns.truncate(counts.1);
            self.frame.jumps.truncate(counts.2);
        }
        value
    }

    fn short_circuit(&mut self, is_and: bool, left: &'a Node, right: &'a Node) -> Sample<'a> {
        let side = |this: &mut Self, node| match this.evaluate(node).whole() {
            sample if sample.is_empty() => Amount::missing(sample.length.basis),
            sample if sample.length.is_varied() && !sample.length.is(1.0) => Amount::LOST,
            sample => sample.first,
        };
        let left = side(self, left);
        let right = if left.truth() == Some(!is_and) { left } else { side(self, right) };
        Sample::scalar(Type::Logical, left.connect(is_and, right))
    }

    fn switch(&mut self, test: &'a Node, arms: &'a [Argument]) -> Sample<'a> {
        let subject = self.evaluate(test);
        let named = arms.iter().position(|arm| arm.name.is_some() && arm.name.as_deref() == subject.text);
        let ways = arms[named.unwrap_or(0)..].iter().filter(|arm| arm.value.kind != Kind::Missing);
        let ways = Vec::from_iter(ways.take(named.map_or(usize::MAX, |_| 1)).map(|arm| Some(&arm.value)));
        match subject.is_varied() && named.is_none() {
            true if subject.is_reshaped() => self.fail(),
            true => self.choose(test, &ways, Basis::Varied),
            false => self.choose(test, &ways, Basis::Usual),
        }
    }

    /// The first round stands for all, but for what the rounds change.
    fn repeat(&mut self, body: &'a Node) -> Sample<'a> {
        let (before, outer) = (self.variables.clone().unwrap_or_default(), std::mem::take(&mut self.frame.jumps));
        if self.evaluate(body).is_verdict {
            self.fail();
        }
        let ends = std::mem::replace(&mut self.frame.jumps, outer).into_iter().chain([self.variables.take()]);
        self.variables =
            ends.map(|it| (it, Sample::USUAL)).reduce(|a, b| joined(a, b, Basis::Usual)).and_then(|it| it.0);
        for (name, after) in self.variables.iter_mut().flatten() {
            if !before.contains(&(name, *after)) {
                *after = if after.is_varied() { Sample::LOST } else { Sample::USUAL };
            }
        }
        Sample::USUAL
    }

    fn field(&mut self, object: &'a Node, name: Option<&str>) -> Sample<'a> {
        match self.evaluate(object) {
            list if list.field.is_some() && list.field == name => Sample { field: None, ..list },
            list if list.field.is_some() || !list.is_varied() => Sample::USUAL,
            frame if frame.layout.0 == Layout::Frame => Sample::USUAL.flat(Sample::USUAL.layout, frame.extents[0]),
            Sample { types: (Types::ANY, Basis::Varied), .. } => Sample::LOST,
            _ => self.fail(),
        }
    }

    fn membership(&mut self, value: &'a Node, set: Vec<&'a Node>) -> Option<Sample<'a>> {
        if let Some(("typeof", [object])) = value.call() {
            let types: Option<Vec<_>> = set.iter().map(|it| it.string().map(Type::named)).collect();
            let types = types?.into_iter().flatten().collect();
            return Some(has_type(self.evaluate(&object.value).whole(), types));
        }
        set.iter().all(|it| matches!(it.kind, Kind::Integer(_) | Kind::Double(_) | Kind::String(_))).then(|| {
            let value = self.evaluate(value).whole();
            let each = set.into_iter().map(|member| {
                let member = self.evaluate(member);
                self.builtin("==", vec![(None, value), (None, member)]).first
            });
            let first = each.fold(Amount::of_truth(Some(false), Basis::Fixed), |any, it| any.connect(false, it));
            let first = if first.is_missing { Amount::of_truth(Some(false), first.basis) } else { first };
            Sample::vector(Type::Logical, value.length, first)
        })
    }
}
