//! Each limit on steps, reached by small generated code and seen in the engine's own record.

use crate::inspect::{inspect, log};
use crate::programs;
use crate::support::Folder;

const EVAL: &str = "return eval(x, R_BaseEnv);";

/// One block that costs a step for each of its instructions.
fn straight(steps: usize) -> String {
    "PROTECT(x);".repeat(steps)
}

/// A loop that costs about as much to unroll, with a hundredth of the instructions.
fn looping(steps: usize) -> String {
    format!("for (int i = 0; i < 100; i++) {{ {} }}", straight(steps / 100))
}

fn helper(name: &str, work: &str) -> String {
    format!("static SEXP {name}(SEXP x) {{ {work} return x; }}\n")
}

/// The table for a routine with this body.
struct Steps(String);

impl Steps {
    fn of(helpers: &[String], body: &str) -> Self {
        Self(inspect("steps", &format!("{}SEXP f(SEXP x) {{ {body} return x; }}", helpers.concat())))
    }

    /// Holds that a row ends in this text, and gives the most that it was allowed.
    #[track_caller]
    fn allowed(&self, ending: &str) -> Option<usize> {
        let row = self.0.lines().find(|row| row.ends_with(ending));
        row.unwrap_or_else(|| panic!("no `{ending}` in\n{}", self.0))[9..17].trim().parse().ok()
    }
}

#[test]
fn the_call_that_makes_the_result_gets_most_of_the_steps() {
    let steps = Steps::of(&[helper("a", &straight(30)), helper("b", &straight(30))], "a(x); return b(x);");
    assert_eq!(steps.allowed("run of f"), Some(48_000));
    assert_eq!(steps.allowed("call of a [side]"), Some(6_000));
    assert!(steps.allowed("call of b [main]") > Some(41_000));
}

#[test]
fn a_result_that_may_come_from_r_code_gets_fewer() {
    let steps = Steps::of(&[helper("a", EVAL), helper("b", EVAL)], "a(x); return b(x);");
    assert_eq!(steps.allowed("call of a [side, calls back]"), Some(1_500));
    assert_eq!(steps.allowed("call of b [main, calls back]"), Some(6_000));
}

#[test]
fn costly_side_calls_add_up_and_cheap_ones_do_not() {
    let steps = Steps::of(&[helper("a", &straight(1_500)), helper("b", &straight(900))], &"a(x); b(x);".repeat(10));
    steps.allowed("call of a [side x4] [side, has cost enough x6] [summarised: too few steps x6]");
    steps.allowed("call of b [side]");
}

#[test]
fn a_spent_budget_leaves_short_bodies_and_a_reserve() {
    let helpers = [helper("longer", &straight(25)), helper("shorter", &straight(24)), helper("last", &straight(25))];
    let steps = Steps::of(&helpers, &(looping(17_000).repeat(3) + "longer(x); shorter(x); return last(x);"));
    assert_eq!(steps.allowed("call of longer [side] [summarised: too few steps]"), Some(0));
    assert_eq!(steps.allowed("call of shorter [side]"), Some(0));
    assert_eq!(steps.allowed("call of last [main, on the reserve]"), Some(12_000));
}

#[test]
fn calls_that_fill_a_struct_of_new_objects_halve_the_reserve() {
    let fill = format!("static void fill(SEXP *box) {{ SEXP x = *box; {} }}", straight(30));
    let calls = format!("SEXP box = allocVector(REALSXP, 1); {}", "fill(&box);".repeat(8));
    Steps::of(&[fill], &(looping(17_000).repeat(3) + &calls))
        .allowed("call of fill [main, on the reserve] [summarised: too few steps x2]");
}

#[test]
fn a_call_gets_grace_to_finish_and_is_not_tried_again_in_vain() {
    let helpers = [helper("a", &(looping(4_000) + EVAL)), helper("b", &(looping(5_500) + EVAL))];
    let steps = Steps::of(&helpers, "a(x); b(x); b(x);");
    assert_eq!(steps.allowed("call of a [side, calls back]"), Some(1_500));
    steps.allowed("call of b [side, calls back] [given up x1] [summarised: ran out before x1]");
}

#[test]
fn a_long_main_body_gets_more_grace() {
    let steps = |more| Steps::of(&[helper("a", &(looping(16_000) + &straight(more) + EVAL))], "return a(x);");
    steps(0).allowed("call of a [main, calls back] [given up]");
    steps(2_000).allowed("call of a [main, calls back]");
}

#[test]
fn one_block_may_overshoot_only_so_far() {
    let checks = String::from_iter((0..1_000).map(|at| format!("INTEGER(VECTOR_ELT(x, {at}));")));
    Steps::of(&[helper("a", &(checks + EVAL))], "a(x);").allowed("[one block overshot] [given up]");
}

#[test]
fn numerical_code_is_followed_only_where_it_reads_an_argument() {
    let sum = "static double sum(double *p) { double s = 0; for (int i = 0; i < 4; i++) s += p[i]; return s; }";
    let steps = Steps::of(&[sum.into()], "double own[4] = {0}; sum(own); sum(REAL(x));");
    assert_eq!(steps.allowed("call of sum [summarised: numerical x1] [for its accesses x1]"), Some(1_500));
}

#[test]
fn recursion_and_depth_are_cut_off() {
    let walk = helper("walk", "if (!isNull(x)) { walk(CAR(x)); walk(CDR(x)); walk(TAG(x)); }");
    let steps = Steps::of(&[helper("last", "if (!isNull(x)) return last(CDR(x));"), walk], "walk(x); return last(x);");
    steps.allowed("  1        call of last [summarised: recursive]");
    steps.allowed("call of walk [summarised: walks a tree]");
    Steps(inspect("steps", &programs::chain(70, 1))).allowed("call of g7 [summarised: too deep]");
}

#[test]
fn a_loop_is_unrolled_only_within_its_limits() {
    let steps = |count, work| Steps::of(&[], &format!("for (int i = 0; i < {count}; i++) {{ {} }}", straight(work)));
    steps(299, 1).allowed("line 3 [unrolled]");
    steps(300, 1).allowed("line 3 [too many iterations to unroll] [fixed point in pass 1]");
    steps(200, 200).allowed("line 3 [too many steps to unroll] [fixed point in pass 1]");
}

#[test]
fn a_loop_that_keeps_changing_is_given_up() {
    let variables = String::from_iter((0..20).map(|at| format!("SEXP v{at} = x;")));
    let shifts = String::from_iter((0..19).map(|at| format!("v{at} = v{};", at + 1)));
    let body = format!("{variables} for (int i = 0; i < length(x); i++) {{ {shifts} v19 = R_NilValue; }} return v0;");
    let steps = Steps::of(&[], &body);
    steps.allowed("line 3 [no fixed point]");
    steps.allowed("run of f [given up]");
}

#[test]
fn cpp_gets_more_and_its_libraries_always_get_to_convert() {
    let folder = Folder::new();
    let library = format!("namespace Rcpp {{ inline SEXP wrap(SEXP x) {{ {} return x; }} }}", straight(2_000));
    let helpers = [("c", "Rcpp::wrap(x);"), ("b", "c(x);"), ("a", "b(x);")].map(|(name, work)| helper(name, work));
    let code = format!(
        "#include \"lib/include/lib.h\"\n{}struct Three {{ SEXP a, b, c; }};\n\
         static Three make(SEXP x) {{ return {{PROTECT(x), x, x}}; }}\n\
         extern \"C\" SEXP f(SEXP x) {{ make(x); a(x); return x; }}",
        helpers.concat()
    );
    folder.write("lib/Meta/package.rds", "").write("lib/include/lib.h", &library).c("code.cpp", &code);
    let steps = Steps(folder.run(&["inspect", "steps", "code.cpp", "f"]).out);
    assert_eq!(steps.allowed("run of f"), Some(4 * 48_000));
    assert_eq!(steps.allowed("call of a [side]"), Some(4 * 6_000));
    assert_eq!(steps.allowed("call of Rcpp::wrap [conversion]"), Some(4_000));
    steps.allowed("call of make [main]");
}

#[track_caller]
fn assert_logged(code: &str, lines: &[&str]) {
    let log = log("debug", &format!("{code}SEXP f(SEXP x) {{ return x; }}")).err;
    lines.iter().for_each(|line| assert!(log.contains(line), "no `{line}` in\n{log}"));
}

#[test]
fn while_loading_the_calls_that_set_globals_get_the_steps() {
    let helpers = helper("sets", "static SEXP kept; if (!kept) kept = x;") + &helper("other", &straight(1));
    assert_logged(
        &format!("{helpers}void R_init_code(DllInfo *dll) {{ sets(R_NilValue); other(R_NilValue); }}"),
        &["loading:run{of=R_init_code}: allowed=2000000", "call{of=sets}: main", "call{of=other}: side"],
    );
}

fn unreached(work: &str) -> String {
    format!("__attribute__((used)) static void lone(SEXP x) {{ {work} }}\n")
}

#[test]
fn code_that_is_checked_alone_spends_little_on_its_calls() {
    assert_logged(
        &(helper("a", &straight(10_000)) + &unreached("a(x); if (isNull(x)) PROTECT(x);")),
        &[
            "alone{of=lone follows_calls=true}: allowed=2920",
            "alone{of=lone follows_calls=true}:call{of=a}: from lone code allowed=300",
            "alone{of=lone follows_calls=true}: given up",
            "alone{of=lone follows_calls=false}:call{of=a}: summarised: too few steps",
        ],
    );
}

#[test]
fn a_costly_loop_there_spares_the_code_around_it() {
    let costly = format!("for (int i = 0; i < length(x); i++) {{ {} if (isNull(x)) PROTECT(x); }}", straight(8_100));
    assert_logged(&unreached(&costly), &["line=3}: allowed=8000", "line=3}: havocked"]);
}
