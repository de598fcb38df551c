use crate::{Project, function};
use sextant_ir::*;

fn from_c(code: &str) -> Program {
    Project::new(&[("a.c", code)]).load("a.c").program
}

fn from_ir(code: &str) -> Program {
    Project::new(&[("a.ll", code)]).load("a.ll").program
}

fn body<'a>(program: &'a Program, name: &str) -> &'a Body {
    function(program, name).body.as_ref().unwrap()
}

fn global(program: &Program, name: &str) -> GlobalId {
    GlobalId(program.globals.iter().position(|global| global.name == name).unwrap() as u32)
}

fn returned(program: &Program, name: &str) -> Operand {
    let returns = body(program, name).blocks.iter().filter(|block| matches!(block.terminator, Terminator::Return(_)));
    returns.filter_map(|block| block.terminator.operand()).next().unwrap()
}

fn names(function: &Function) -> Vec<Option<&str>> {
    function.params.iter().map(|param| param.name.as_deref()).collect()
}

const WITH_HELPER: &str = "#include <Rinternals.h>
static SEXP make(SEXP inner, int type) { return Rf_allocVector(type, Rf_length(inner)); }
SEXP outer(SEXP unused, SEXP x, const char *label) {
    SEXP result = make(x, INTSXP);
    Rf_PrintValue(result);
    return result;
}
int count(SEXP x) { return Rf_length(x); }";

#[test]
fn names_types_and_places_survive_every_level() {
    let project = Project::new(&[("a.c", WITH_HELPER)]);
    for level in 0..4 {
        project.clang(&format!("-O{level} -g -c a.c -o a.bc"));
        let program = project.load("a.bc").program;
        let outer = function(&program, "outer");
        assert_eq!(names(outer), [Some("unused"), Some("x"), Some("label")], "-O{level}");
        let sexp = SourceType { written: "SEXP".into(), resolved: "struct SEXPREC *".into() };
        assert_eq!(outer.source_type, Some(sexp));
        assert_eq!(outer.params[2].source_type.as_ref().unwrap().written, "const char *");
        assert_eq!(function(&program, "count").source_type.as_ref().unwrap().written, "int");
        let place = outer.place.unwrap();
        assert_eq!((&program[place.file], place.line), (&project.root.join("a.c"), 3));
        let body = outer.body.as_ref().unwrap();
        let variables: Vec<_> = body.variables.iter().map(|it| (&*it.name, it.place.unwrap().line)).collect();
        assert_eq!(variables, [("result", 4)], "-O{level}");
        assert!(body.insts.iter().all(|inst| matches!(inst.op, Op::Call { .. } | Op::Cast { .. })), "{body:?}");
    }
}

#[test]
fn variables_have_their_source_types() {
    let program = from_c(
        "typedef struct { int n; } Model; typedef Model *Handle; void *make(void); void use(void *, void *, void *);
         void f(void *data) {
             const Model *given = data;
             Handle made = make();
             double room[2];
             use((void *) given, made, room);
         }",
    );
    fn described<V>(variable: &Variable<V>) -> [&str; 3] {
        let source = variable.source_type.as_ref().unwrap();
        [&variable.name, &source.written, &source.resolved]
    }
    let body = function(&program, "f").body.as_ref().unwrap();
    let own: Vec<_> = body.variables.iter().map(described).collect();
    assert_eq!(own, [["made", "Handle", "Model *"], ["room", "double []", "double []"]]);
    let given: Vec<_> = body.param_variables.iter().map(|variable| (variable.value, described(variable))).collect();
    assert_eq!(given, [(0, ["data", "void *", "void *"]), (0, ["given", "const Model *", "Model *"])]);
}

#[test]
fn a_variable_that_is_declared_between_loops_keeps_its_name() {
    let program = from_c(
        "int more(char *);
         void f(int n) {
             for (int i = 0; i < n; i++) more(0);
             char line[80];
             while (more(line)) {}
         }",
    );
    let body = function(&program, "f").body.as_ref().unwrap();
    assert!(body.variables.iter().any(|variable| variable.name == "line"), "{:?}", body.variables);
}

#[test]
fn without_debug_info_only_real_value_names_count() {
    let project = Project::new(&[("a.c", WITH_HELPER)]);
    project.clang("-S a.c -o numbered.ir");
    project.clang("-S -fno-discard-value-names a.c -o named.ll");
    assert_eq!(names(function(&project.load("numbered.ir").program, "count")), [None]);
    assert_eq!(names(function(&project.load("named.ll").program, "count")), [Some("x")]);
}

#[test]
fn a_struct_passed_in_memory_or_in_parts_shifts_no_name() {
    let program = from_c(
        "struct pair { long a, b; }; struct big { long a[4]; };
         struct big f(struct pair p, int n, struct big b) { b.a[0] = p.a + p.b + n; return b; }",
    );
    let f = function(&program, "f");
    let n = f.params.iter().find(|param| param.ty == Ty::Int(32)).unwrap();
    assert_eq!(n.name.as_deref(), Some("n"));
    assert_eq!(f.params.last().unwrap().copied_bytes, cfg!(target_arch = "x86_64").then_some(32));
}

#[test]
fn inlined_code_is_placed_in_the_functions_own_file() {
    let header = "void sink(int);\nstatic inline void wrap(int n) { sink(n); }";
    let project = Project::new(&[("h.h", header), ("a.c", "#include \"h.h\"\nvoid f(int n) {\n\n wrap(n);\n}")]);
    project.clang("-O2 -g -S a.c -o a.ll");
    let program = project.load("a.ll").program;
    let place = body(&program, "f").insts[0].place.unwrap();
    assert_eq!((&program[place.file], place.line), (&project.root.join("a.c"), 4));
}

#[test]
fn a_value_leaves_a_loop_through_a_phi() {
    let program = from_c("int next(void); int f(void) { int n; do n = next(); while (n > 9); return n; }");
    let Operand::Inst(result) = returned(&program, "f") else { panic!() };
    assert!(matches!(&body(&program, "f")[result].op, Op::Phi(incoming) if incoming.len() == 1));
}

#[test]
fn switches_and_their_calls_stay_as_written() {
    let program = from_c(
        "int g(int);
         int table(int k) { switch (k) { case 0: return 7; case 1: return 3; case 2: return 9; case 3: return 4; } return 0; }
         int calls(int k) { if (k) return g(1); else return g(2); }",
    );
    assert!(program.globals.is_empty());
    assert!(
        matches!(&body(&program, "table").blocks[0].terminator, Terminator::Switch { cases, .. } if cases.len() == 4)
    );
    assert_eq!(body(&program, "calls").insts.iter().filter(|inst| matches!(inst.op, Op::Call { .. })).count(), 2);
}

#[test]
fn narrow_cases_are_sign_extended_and_dead_blocks_go() {
    let program = from_ir(
        "declare void @g(i32)
         define void @f(i5 %type) {
           switch i5 %type, label %end [i5 -13, label %list  i5 13, label %int]
         list: call void @g(i32 1) br label %end
         int: call void @g(i32 2) br label %end
         dead: call void @g(i32 3) br label %dead
         end: ret void }",
    );
    let f = body(&program, "f");
    let Terminator::Switch { cases, .. } = &f.blocks[0].terminator else { panic!("{f:?}") };
    let argument = |block: BlockId| match &f.insts[f[block].insts.start as usize].op {
        Op::Call { arguments, .. } => arguments[0],
        op => panic!("{op:?}"),
    };
    let cases: Vec<_> = cases.iter().map(|&(value, block)| (value, argument(block))).collect();
    assert_eq!(cases, [(-13, Operand::Int(1)), (13, Operand::Int(2))]);
    assert_eq!(f.insts.len(), 2);
}

#[test]
fn a_branch_goes_to_then_when_it_holds() {
    let program = from_c("void g(void); void f(unsigned n) { if (n <= 5u) g(); }");
    let f = body(&program, "f");
    let Op::Compare { predicate, right, .. } = f.insts[0].op else { panic!() };
    assert_eq!(predicate, Predicate { less: true, equal: true, unsigned: true, ..Predicate::default() });
    assert_eq!(right, Operand::Int(5));
    let Terminator::Branch { then, otherwise, .. } = f.blocks[0].terminator else { panic!() };
    assert_eq!((f[then].insts.len(), f[otherwise].insts.len()), (1, 0));
}

#[test]
fn flags_on_instructions_are_folded_in() {
    let program = from_ir(
        "define i1 @f(i32 %a, double %x) {
           %b = or disjoint i32 %a, 1
           %c = zext nneg i32 %b to i64
           %d = sitofp i64 %c to double
           %e = fcmp ult double %d, %x
           ret i1 %e }",
    );
    let ops: Vec<_> = body(&program, "f").insts.iter().map(|inst| &inst.op).collect();
    assert!(matches!(ops[0], Op::Binary { op: BinaryOp::Add, no_wrap: true, .. }));
    assert!(matches!(ops[1], Op::Cast { op: CastOp::SignExtend, from: Ty::Int(32), .. }));
    let expected = Predicate { less: true, unordered: true, ..Predicate::default() };
    assert!(matches!(ops[3], Op::Compare { predicate, ty: Ty::Float(8), .. } if *predicate == expected));
}

#[test]
fn vector_stores_become_scalar() {
    let program = from_ir(
        "@a = global i8 0
         define void @f(ptr %to, ptr %names) {
           store <2 x i32> <i32 3, i32 4>, ptr %to
           store <2 x ptr> <ptr @a, ptr null>, ptr %names
           ret void }",
    );
    let stored = |inst: &Inst| if let Op::Store { value, .. } = inst.op { Some(value) } else { None };
    let values: Vec<_> = body(&program, "f").insts.iter().filter_map(stored).collect();
    assert_eq!(values, [Operand::Int(3), Operand::Int(4), Operand::Global(GlobalId(0), 0), Operand::Null]);
}

#[test]
fn addresses_are_bytes() {
    let program = from_c(
        "struct row { char tag; int cells[3]; } rows[5];
         int *fixed(void) { return &rows[2].cells[1]; }
         int *moving(struct row *r, long i) { return &r[i].cells[2]; }",
    );
    assert_eq!(returned(&program, "fixed"), Operand::Global(global(&program, "rows"), 40));
    let (mut bytes, mut strides) = (0, Vec::<(Operand, i64)>::new());
    for inst in &body(&program, "moving").insts {
        let Op::Offset { bytes: more, scaled, .. } = &inst.op else { panic!() };
        bytes += more;
        strides.extend(scaled);
    }
    assert_eq!((bytes, strides), (12, vec![(Operand::Param(1), 16)]));
}

#[test]
fn initialisers_are_laid_out_by_offset() {
    let program = from_ir(
        r#"@s = private constant [3 x i8] c"hi\00"
           declare void @f()
           @defs = constant { i32, ptr, ptr } { i32 -1, ptr @s, ptr @f }
           @near = constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @s to i64), i64 ptrtoint (ptr @near to i64)) to i32)]"#,
    );
    let pieces = |name| format!("{:?}", program[global(&program, name)].initializer.as_ref().unwrap().pieces);
    assert_eq!(pieces("s"), "[(0, Bytes([104, 105, 0]))]");
    assert_eq!(pieces("near"), "[(0, Relative(Global(GlobalId(0), 0)))]");
    assert_eq!(
        pieces("defs"),
        "[(0, Scalar(Int(32), Int(-1))), (8, Scalar(Ptr, Global(GlobalId(0), 0))), (16, Scalar(Ptr, Function(FunctionId(0))))]"
    );
}

#[test]
fn an_address_inside_an_opaque_constant_is_still_named() {
    let program =
        from_ir("@g = internal global i32 0\ndefine { ptr, i64 } @f() { ret { ptr, i64 } { ptr @g, i64 1 } }");
    let f = body(&program, "f");
    assert!(matches!(&f.insts[0].op, Op::Other { operands, .. } if operands[..] == [Operand::Global(GlobalId(0), 0)]));
    assert_eq!(f.blocks[0].insts, 0..1);
}

#[test]
fn old_typed_pointers_and_windows_text_are_read() {
    let program = from_ir("\u{feff}%S = type opaque\r\ndefine %S* @same(%S* %x) {\r\n  ret %S* %x\r\n}\r\n");
    assert_eq!(returned(&program, "same"), Operand::Param(0));
}

#[test]
fn exceptions_keep_both_edges() {
    let code = "int g(); extern \"C\" int f() { try { return g(); } catch (...) { return -1; } }";
    let program = Project::new(&[("a.cpp", code)]).load("a.cpp").program;
    let f = body(&program, "f");
    assert!(matches!(f.blocks[0].terminator, Terminator::Invoke { .. }));
    assert!(matches!(f[f.blocks[0].inst_ids().next_back().unwrap()].op, Op::Call { callee: Operand::Function(_), .. }));
}
