use crate::flows::{At, FunctionView, one_per_line};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use rustc_hash::FxHashSet;
use sextant_ir::{BlockId, FunctionId, InstId, Terminator, reach};
use sextant_library::{Effects, Facts, Operation};

pub const RULE: Rule = Rule {
    name: "rng-state",
    set: Set::Values,
    summary: "a draw from R's generator without `GetRNGstate()` before it, or `PutRNGstate()` after it",
    docs: "\
Without the first, a new session draws from a generator that has no seed, and a saved `.Random.seed` is ignored. Without
the second, the next call draws the same numbers again.

It is a warning. It is a note if the package has a routine that only loads the state, which R code may call first, and
if a parameter of a helper decides whether it draws.",
    faulty: "\
SEXP coin(void)
{
    return ScalarLogical(unif_rand() < 0.5); //~ warning: `GetRNGstate()`
}",
    mended: "\
SEXP coin(void)
{
    GetRNGstate();
    int heads = unif_rand() < 0.5;
    PutRNGstate();
    return ScalarLogical(heads);
}",
    tests: &[r#"static double noise(void) { return norm_rand(); } //~ warning: `GetRNGstate()`
SEXP in_helper(void) { return ScalarReal(noise()); }
static double wait(void) { return exp_rand(); }
static void begin(void) { GetRNGstate(); }
SEXP by_helpers(void) { begin(); double value = wait(); PutRNGstate(); return ScalarReal(value); }
SEXP never_saved(void) { GetRNGstate(); return ScalarReal(unif_rand()); } //~ warning: `PutRNGstate()`
SEXP left_early(SEXP tries)
{
    GetRNGstate();
    for (int i = 0; i < asInteger(tries); i++)
        if (unif_rand() < 0.1) return ScalarInteger(i); //~ warning: `PutRNGstate()`
    PutRNGstate();
    return R_NilValue;
}
SEXP on_request(SEXP wanted)
{
    int is_wanted = asLogical(wanted);
    if (is_wanted) GetRNGstate();
    double value = is_wanted ? unif_rand() : 0;
    if (is_wanted) PutRNGstate();
    return ScalarReal(value);
}
static double jittered(double x, int jitters) { return jitters ? x + unif_rand() : x; } //~ note
SEXP plain(SEXP x) { return ScalarReal(jittered(asReal(x), 0)); }"#],
    help: Some("call `GetRNGstate()` before the first draw, and `PutRNGstate()` on every way out after the last"),
    hooks: &[Hook::Package(check)],
};

/// The functions that may come to do each.
struct Generator<'s, 'a> {
    subject: &'s Subject<'a>,
    drawing: FxHashSet<FunctionId>,
    loading: FxHashSet<FunctionId>,
    saving: FxHashSet<FunctionId>,
}

fn draws(facts: &Facts) -> bool {
    facts.has(Effects::DRAWS) && !matches!(facts.operation, Operation::Seed { .. } | Operation::Described(_))
}

fn check(subject: &Subject) -> Vec<Finding> {
    let (calls, library) = (&subject.flows().calls, &subject.library);
    let drawing = calls.leading_to(|function| library.facts(function).is_some_and(draws));
    if drawing.is_empty() {
        return Vec::new();
    }
    let is_unseen = |id: FunctionId| match library.facts(id) {
        Some(facts) => facts.has(Effects::UNLISTED) && facts.runs_r(),
        None => subject.program[id].body.is_none() && !subject.program[id].is_mangled(),
    };
    let doing = |loads: bool| move |id| library.operation(id) == Operation::Seed { loads, saves: !loads };
    let [loading, saving] = [true, false].map(|loads| calls.perhaps_leading_to(|id| doing(loads)(id) || is_unseen(id)));
    let (generator, loaders) = (Generator { subject, drawing, loading, saving }, calls.leading_to(doing(true)));
    let routines = || subject.routines.iter().filter_map(|routine| routine.function);
    let only_loads = |id| loaders.contains(&id) && !generator.saving.contains(&id) && !generator.drawing.contains(&id);
    let is_left_to_r = routines().any(only_loads);
    let mut found = Vec::new();
    for (at, routine) in subject.routines.iter().enumerate() {
        let Some(view) = routine.function.and_then(|function| subject.flows().view(function)) else { continue };
        // One that only C code calls is a helper, whatever the registration says.
        let is_helper = subject.border.sites_of(at).next().is_none() && !calls.of_function(view.id).is_empty();
        if !is_helper {
            found.extend(generator.unloaded(view, is_left_to_r).or_else(|| generator.unsaved(view, is_left_to_r)));
        }
    }
    one_per_line(found)
}

impl Generator<'_, '_> {
    fn calls_in<'v>(view: &'v FunctionView, set: &'v FxHashSet<FunctionId>) -> impl Iterator<Item = InstId> + 'v {
        view.insts()
            .filter(|&inst| view.body[inst].op.operands().any(|it| it.function().is_some_and(|id| set.contains(&id))))
    }

    /// The calls down to a draw that nothing before loads the state for.
    fn first_draw(&self, view: &FunctionView, seen: &mut FxHashSet<FunctionId>) -> Option<Vec<At>> {
        Self::calls_in(view, &self.drawing).find_map(|call| {
            let callee = view.body[call].op.callee().filter(|callee| self.drawing.contains(callee))?;
            (!Self::calls_in(view, &self.loading).any(view.earlier_than(call)) && seen.insert(callee)).then_some(())?;
            let inner =
                self.subject.flows().view(callee).map_or(Some(Vec::new()), |callee| self.first_draw(callee, seen))?;
            Some([vec![view.at(call)], inner].concat())
        })
    }

    fn unloaded(&self, view: &FunctionView, is_left_to_r: bool) -> Option<Finding> {
        let (subject, flows) = (self.subject, self.subject.flows());
        let calls = self.first_draw(view, &mut FxHashSet::default())?;
        let last_own = calls.iter().rposition(|call| flows.own_view(call.0).is_some())?;
        let is_optional = calls[1..].iter().any(|call| flows.view(call.0).is_some_and(|it| it.is_optional(call.1)));
        let severity = Severity::warning_if(!is_left_to_r && !is_optional);
        let message = "a random number is drawn with no `GetRNGstate()` before it".into();
        let finding = subject.finding_from(view.id, subject.place_of(calls[last_own]), severity, message);
        Some(subject.noting_calls(finding, &calls[..last_own]))
    }

    /// A way from a draw to the routine's end, where the state is loaded on every way.
    fn unsaved(&self, view: &FunctionView, is_left_to_r: bool) -> Option<Finding> {
        let (body, is_load) =
            (view.body, |&inst: &InstId| view.operation(inst) == Operation::Seed { loads: true, saves: false });
        let end = body.block_ids().find(|&block| matches!(body[block].terminator, Terminator::Return(_)))?;
        let saves: Vec<InstId> = Self::calls_in(view, &self.saving).collect();
        let load =
            view.insts().filter(is_load).find(|&load| saves.is_empty() || view.dominates(body.block_of(load), end))?;
        let is_saved = |block: BlockId, after: u32| {
            saves.iter().any(|save| body[block].insts.contains(&save.0) && save.0 >= after)
        };
        let draw = Self::calls_in(view, &self.drawing).find(|&draw| {
            let onward = |block| if is_saved(block, 0) { Vec::new() } else { body.normal_successors(block) };
            let own = body.block_of(draw);
            let mut later = reach(body.normal_successors(own), onward);
            view.earlier_than(draw)(load)
                && !is_saved(own, draw.0)
                && (own == end || (later.any(|it| it == end) && !is_saved(end, 0)))
        })?;
        let message = "the routine may return after this draw with no `PutRNGstate()`".into();
        let finding = self.subject.finding_in(view.at(draw), Severity::warning_if(!is_left_to_r), message);
        Some(self.subject.noting(finding, view.at(load), "the state is loaded here"))
    }
}
