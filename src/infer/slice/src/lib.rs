//! What can be worked out about the code before any of it is evaluated.

mod accesses;
mod effects;
mod exceptions;
mod induction;
mod order;
mod results;
mod setting;
mod slice;
mod statics;
mod targets;
mod writers;
mod written;

pub use effects::Summary;
pub use setting::{Entry, Setting, SettingError};
pub use slice::{LoopPlan, Plan};
pub use targets::{Target, Targets, inputs};
pub use writers::Writers;
pub use written::Hop;

use sextant_ir::{Body, FunctionId, GlobalId, Program, Ty};
use sextant_library::Facets;
use sextant_library::{Effects, Facts, Library, Operation, cxx};
use slice::Detail;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

/// A program with what is known about each of its functions.
pub struct Code {
    pub program: Arc<Program>,
    pub setting: Setting,
    pub library: Arc<Library>,
    /// The bodies that are simpler without the ways that errors take.
    simplified: Vec<Option<Body>>,
    statics: Vec<Vec<statics::LocalStatic>>,
    /// What each function may change in a call that returns.
    pub summaries: Vec<Summary>,
    /// And in any call.
    summaries_with_errors: OnceLock<Vec<Summary>>,
    pub features: Features,
    /// For each function, whether it may go on after an error.
    catches_errors: Vec<bool>,
    memos: Vec<FunctionMemo>,
    keeps_data: OnceLock<bool>,
    /// Whether each may return the result of R code.
    r_results: OnceLock<Vec<bool>>,
}

/// What the program has the means to do, anywhere in it.
#[derive(Debug)]
pub struct Features {
    /// What can happen to an object that code out of view isn't handed: a resize or a change of type needs the
    /// means to be in the program.
    pub possible_changes: Facets,
    /// It can mark an object as S4 by hand.
    pub sets_s4_flag: bool,
    pub has_handles: bool,
    /// It uses Rcpp or cpp11.
    pub is_cpp: bool,
    /// An R error may become a C++ exception.
    throws_errors: bool,
}

impl Features {
    fn of(program: &Program, library: &Library) -> Features {
        let means = program.function_ids().filter_map(|id| Some(library.facts(id)?.changes(&program[id], 0)));
        Features {
            possible_changes: means.fold(Facets::CONTENTS | Facets::ATTRIBUTES, |all, more| all | more) & Facets::ALL,
            sets_s4_flag: library.has(|it| matches!(it, Operation::SetS4Flag | Operation::SetFlags | Operation::AsS4)),
            has_handles: library.has(Operation::is_on_handles),
            is_cpp: program.functions.iter().any(|function| cxx::is_of_wrappers(&function.name)),
            throws_errors: program.globals.iter().any(|global| global.name == cxx::CPP11_ERROR),
        }
    }
}

/// What is worked out about a function when it is first asked for.
#[derive(Default)]
struct FunctionMemo {
    /// For each level of detail.
    plans: [OnceLock<Plan>; 4],
    targets: OnceLock<Option<Targets>>,
    /// The globals that it or its callees may write.
    written: OnceLock<BTreeSet<GlobalId>>,
    /// The writes that it is seen to make, by how many calls deep they are looked for.
    routes: [OnceLock<Vec<written::Route>>; written::DEPTH],
}

impl Code {
    pub fn new(program: Arc<Program>, setting: &Setting) -> Result<Code, SettingError> {
        let library = Arc::new(Library::new(&program, &setting.models)?);
        let (features, memos) =
            (Features::of(&program, &library), program.function_ids().map(|_| FunctionMemo::default()).collect());
        let (simplified, statics, summaries, summaries_with_errors, catches_errors, keeps_data, r_results) =
            Default::default();
        let mut code = Code {
            program,
            setting: setting.clone(),
            library,
            simplified,
            statics,
            summaries,
            summaries_with_errors,
            features,
            catches_errors,
            memos,
            keeps_data,
            r_results,
        };
        code.simplified = exceptions::simplified_bodies(&code);
        let bodies = || code.functions().map(|function| code.body(function));
        let catches_errors = bodies().map(|body| body.is_some_and(|body| exceptions::catches(&code, body))).collect();
        code.statics =
            bodies().map(|body| body.map_or(Vec::new(), |body| statics::local_statics(&code, body))).collect();
        code.catches_errors = catches_errors;
        code.summaries = effects::summarize(&code, false);
        Ok(code)
    }

    /// What any routine's result may depend on, and that isn't about one function or global.
    pub fn about_the_whole(&self) -> impl std::fmt::Debug {
        (&self.program.files, &self.program.roles, &self.setting, &self.features, self.keeps_vector_data())
    }

    pub fn model(&self, function: FunctionId) -> Option<&Facts> {
        self.library.facts(function)
    }

    /// The body, unless a model takes its place.
    pub fn body(&self, function: FunctionId) -> Option<&Body> {
        let simplified = self.simplified.get(function.index()).and_then(Option::as_ref);
        simplified.or(self.program[function].body.as_ref()).filter(|_| self.model(function).is_none())
    }

    pub fn may_throw(&self, model: &Facts) -> bool {
        model.has(Effects::THROWS) || model.calls_back() || self.features.throws_errors
    }

    /// What a function may have changed when it is left in any way that the program can go on from.
    pub fn summary_with_errors(&self, function: FunctionId) -> &Summary {
        let all = self.summaries_with_errors.get_or_init(|| match self.catches_errors.contains(&true) {
            true => effects::summarize(self, true),
            false => Vec::new(),
        });
        all.get(function.index()).unwrap_or_else(|| &self.summaries[function.index()])
    }

    pub fn plan(&self, function: FunctionId, body: &Body, with_accesses: bool) -> &Plan {
        self.plan_in(function, body, if with_accesses { Detail::Accesses } else { Detail::Shapes })
    }

    /// For a function that is checked by itself.
    pub fn lone_plan(&self, function: FunctionId, body: &Body) -> &Plan {
        self.plan_in(function, body, Detail::Targets)
    }

    /// For a part of a body as it is written.
    pub fn stretch_plan(&self, function: FunctionId, body: &Body) -> &Plan {
        self.plan_in(function, body, Detail::Everything)
    }

    fn plan_in(&self, function: FunctionId, body: &Body, detail: Detail) -> &Plan {
        self.memos[function.index()].plans[detail as usize].get_or_init(|| Plan::new(self, function, body, detail))
    }

    /// `None` unless the function is the package's own.
    pub fn targets(&self, function: FunctionId) -> Option<&Targets> {
        let find = || Some(Targets::new(self, function, self.own_body(function)?));
        self.memos[function.index()].targets.get_or_init(find).as_ref()
    }

    /// Whether it is numerical code, whose summary says all that matters.
    pub fn is_numerical(&self, function: FunctionId) -> bool {
        let summary = &self.summaries[function.index()];
        let about = &self.program[function];
        // C++ hands back a container through a parameter.
        let sets_pointers = || summary.params.iter().any(|reach| reach.direct.overlaps(Facets::POINTERS));
        summary.has_float_loop
            && !summary.uses_objects
            && about.returns != Ty::Ptr
            && !(about.is_mangled() && sets_pointers())
    }

    pub fn functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        self.program.function_ids()
    }
}
