use crate::evidence::{Draft, LibraryCall, RunView};
use crate::{Hook, Rule, Set, Severity};
use sextant_ir::Ty;
use sextant_library::{Operation, layout};
use sextant_memory::memory;
use sextant_state::{Leaf, Origin, Text, Value};

pub const RULE: Rule = Rule {
    name: "names-terminator",
    set: Set::Sizes,
    summary: r#"an array of names that doesn't end with `""`"#,
    docs: "\
`mkNamed()` and `R_check_class_etc()` read names until they meet an empty string. They crash on a null pointer, and run
off the end of an array that has neither.

It is an error.",
    faulty: r#"SEXP fit(void)
{
    const char *fields[] = {"slope", "intercept"};
    return mkNamed(VECSXP, fields); //~ error: nothing after them
}"#,
    mended: r#"SEXP fit(void)
{
    const char *fields[] = {"slope", "intercept", ""};
    return mkNamed(VECSXP, fields);
}"#,
    tests: &[r#"static const char *open[] = {"a", "b"}, *nulled[] = {"a", NULL}, *closed[] = {"a", ""};
SEXP from_open(void) { return mkNamed(VECSXP, open); } //~ error: 2 names
SEXP from_nulled(void) { return mkNamed(VECSXP, nulled); } //~ error: null pointer
SEXP from_closed(void) { return mkNamed(VECSXP, closed); }
SEXP lost_comma(void) { return mkNamed(VECSXP, (const char *[]) {"a", "b" ""}); } //~ error"#],
    help: Some("end the array with an empty string"),
    hooks: &[Hook::Call(check)],
};

const MAX_TABLE_NAMES: i64 = 512;

fn check(run: &mut RunView, call: LibraryCall) -> Option<Draft> {
    matches!(call.facts.operation, Operation::MakeNamed | Operation::ClassIndex).then(|| run.look_at(call.at))?;
    let [(_, Leaf::Pointer(table, start))] = run.cx.cases(call.arguments.get(1)?)[..] else { return None };
    let size = match run.cx.origin(table) {
        Origin::Global(global) => run.code.program[global].initializer.as_ref()?.size as i64,
        Origin::Stack | Origin::Heap { .. } => i64::MAX,
        _ => return None,
    };
    let start = run.cx.literal(start)?;
    let is_name = |text: &(_, Text)| matches!(text.1, Text::Known(text) if !text.as_str().is_empty());
    for count in 0..MAX_TABLE_NAMES {
        let offset = start + count * layout::POINTER;
        let at = run.cx.algebra.terms.int(offset);
        let name = if offset < size { memory::read(run.cx, table, Some(at), Ty::Ptr, None) } else { Value::Nothing };
        let label = match name {
            Value::Nothing if count > 0 => format!("{count} names, and nothing after them"),
            _ if name == run.cx.int(0) => format!("{count} names, and then a null pointer"),
            _ if memory::texts(run.cx, &name).iter().all(is_name) => continue,
            _ => return None,
        };
        let message = format!("the names that {} is given don't end with \"\"", call.name());
        return Some(RULE.draft(Severity::Error, call.site, message).label(label));
    }
    None
}
