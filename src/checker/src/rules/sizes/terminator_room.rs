use crate::flows::FunctionView;
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{BinaryOp, InstId, Op, Operand, Ty};
use sextant_library::{Memory, Operation};

pub const RULE: Rule = Rule {
    name: "terminator-room",
    set: Set::Sizes,
    summary: "a block that is sized by the lengths of strings, and has no room for their terminator",
    docs: "\
`strlen()` and `LENGTH()` don't count the zero byte that `strcpy()`, `strcat()` and `sprintf()` write. Allocators round
sizes up, so it takes a string of just the right length to do harm. `R_alloc()` adds a byte of its own.

It is an error.",
    faulty: r#"SEXP shout(SEXP word)
{
    const char *text = CHAR(asChar(word));
    char copy[strlen(text)];
    strcpy(copy, text); //~ error: 1 byte too few
    copy[0] &= ~32;
    return mkString(copy);
}"#,
    mended: r#"SEXP shout(SEXP word)
{
    const char *text = CHAR(asChar(word));
    char copy[strlen(text) + 1];
    strcpy(copy, text);
    copy[0] &= ~32;
    return mkString(copy);
}"#,
    tests: &[r#"int sprintf(char *, const char *, ...);
char *joined(const char *folder, const char *file)
{
    char *path = malloc(strlen(folder) + strlen(file) + 1);
    strcpy(path, folder);
    strcat(path, "/");
    return strcat(path, file); //~ error: 1 byte too few
}
char *printed(const char *a, const char *b)
{
    char *both = calloc(strlen(a) + strlen(b), sizeof(char));
    sprintf(both, "%s, %s", a, b); //~ error: 3 bytes too few
    return both;
}
char *printed_mended(const char *a) { char *text = malloc(strlen(a) + 3); sprintf(text, "<%s>", a); return text; }
char *ended(SEXP string)
{
    int n = LENGTH(string);
    char *copy = memcpy(malloc(n + 1), CHAR(string), n), *other = malloc(n);
    copy[n] = 0;
    strcpy(other, CHAR(string)); //~ error
    return n ? copy : other;
}
char *by_hand(const char *text)
{
    char *copy = malloc(strlen(text));
    memcpy(copy, text, strlen(text));
    copy[strlen(text)] = 0; //~ error
    return copy;
}"#],
    help: Some("add 1 to the size for the terminator, and count the separators"),
    hooks: &[Hook::Package(check)],
};

/// The lengths of some strings, and a constant.
#[derive(Default)]
struct Bytes {
    /// Each is a `CHARSXP` where that is known, and else the address of its bytes.
    strings: Vec<Operand>,
    more: i64,
}

impl Bytes {
    fn add_number(&mut self, view: &FunctionView, number: Operand) -> Option<()> {
        let number = view.plain(number);
        let Operand::Inst(inst) = number else {
            return if let Operand::Int(more) = number {
                self.more.checked_add(more).map(|it| self.more = it)
            } else {
                None
            };
        };
        match (&view.body[inst].op, view.operation(inst)) {
            (&Op::Binary { op: BinaryOp::Add, left, right, .. }, _)
                if [left, right].iter().all(|it| it.inst() < Some(inst)) =>
            {
                [left, right].into_iter().try_for_each(|addend| self.add_number(view, addend))?
            }
            (_, Operation::StringLength | Operation::Length) => self.add_text(view, *view.arguments(inst).first()?),
            _ => return None,
        }
        Some(())
    }

    fn add_text(&mut self, view: &FunctionView, text: Operand) {
        let holder = text.inst().filter(|&inst| matches!(view.operation(inst), Operation::Data(_)));
        match view.program.literal(text) {
            Some(literal) => self.more += literal.len() as i64,
            None => self.strings.push(holder.and_then(|inst| view.arguments(inst).first().copied()).unwrap_or(text)),
        }
    }

    /// By how much it exceeds another that has the same strings.
    fn beyond(&self, view: &FunctionView, other: &Bytes) -> Option<i64> {
        let count = |bytes: &Bytes, string| bytes.strings.iter().filter(|&&it| view.same(it, string)).count();
        let is_alike =
            self.strings.iter().chain(&other.strings).all(|&string| count(self, string) == count(other, string));
        is_alike.then_some(self.more - other.more)
    }
}

fn check(subject: &Subject) -> Vec<Finding> {
    subject.in_each_function(|view| view.insts().filter_map(|inst| in_block(subject, view, inst)).collect::<Vec<_>>())
}

fn size_of(view: &FunctionView, block: InstId) -> Option<Bytes> {
    let factors = match (&view.body[block].op, view.operation(block)) {
        (&Op::Alloca { bytes: 1, count }, _) => vec![count],
        (_, Operation::Allocate { .. } | Operation::Reallocate) => {
            let sizes = view.facts(block).filter(|facts| facts.memory != Some(Memory::Transient))?.sizes;
            sizes.iter().filter_map(|&position| view.arguments(block).get(position).copied()).collect()
        }
        _ => return None,
    };
    let [size] = Vec::from_iter(factors.into_iter().filter(|&factor| factor != Operand::Int(1)))[..] else {
        return None;
    };
    let mut bytes = Bytes::default();
    bytes.add_number(view, size).filter(|()| !bytes.strings.is_empty()).map(|()| bytes)
}

/// Whether a pointer is a block, or is loaded from a field that it was stored in.
fn is_block(view: &FunctionView, pointer: Operand, block: InstId) -> bool {
    let Some(&Op::Load { address: field }) = view.body.definition(pointer) else {
        return pointer == Operand::Inst(block);
    };
    let is_kept = |&user: &InstId| matches!(view.body[user].op, Op::Store { address, .. } if view.same(address, field));
    view.users(Operand::Inst(block)).insts.iter().any(is_kept)
}

fn in_block(subject: &Subject, view: &FunctionView, block: InstId) -> Option<Finding> {
    let (size, body) = (size_of(view, block)?, view.body);
    // What has been written, as far as it lies in one basic block.
    let (mut written, mut last) = (Bytes::default(), block);
    for inst in view.insts().filter(|&inst| inst > block && view.dominates(body.block_of(block), body.block_of(inst))) {
        let target = view.arguments(inst).first().filter(|&&target| is_block(view, target, block));
        let mut own = Bytes::default();
        match (&body[inst].op, view.operation(inst), target) {
            (_, Operation::CopyString, Some(_)) => own.add_text(view, *view.arguments(inst).get(1)?),
            (_, Operation::AppendString, Some(_)) if body.block_of(last) == body.block_of(inst) => {
                own = written;
                own.add_text(view, *view.arguments(inst).get(1)?)
            }
            (_, _, Some(_)) if let Some((bytes, texts)) = view.printed(inst) => {
                own.more = bytes as i64;
                texts.into_iter().try_for_each(|text| text.map(|text| own.add_text(view, text)))?
            }
            (&Op::Store { address, ty: Ty::Int(8), .. }, ..) => match body.definition(address) {
                Some(&Op::Offset { base, bytes: 0, ref scaled })
                    if is_block(view, base, block) && scaled.len() == 1 =>
                {
                    own.add_number(view, scaled[0].0)?
                }
                _ => continue,
            },
            _ => continue,
        }
        if let Some(excess @ 0..) = own.beyond(view, &size) {
            let (name, lack) =
                (view.name(Operand::Inst(block), "the block"), crate::counted(excess as usize + 1, "byte"));
            let finding =
                subject.finding_in(view.at(inst), Severity::Error, format!("{name} has {lack} too few for this"));
            return Some(subject.noting(finding, view.at(block), "it is sized here"));
        }
        (written, last) = (own, inst);
    }
    None
}
