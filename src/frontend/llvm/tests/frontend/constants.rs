use crate::{DESCRIPTION, Project};
use sextant_frontend::{Constant, ConstantKind, ConstantValue, HeaderKind, Toolchain, read_constants};

fn own_constants(header: &str) -> Vec<Constant> {
    let project = Project::new(&[("h.h", header)]);
    let mut constants = read_constants(&project.root.join("h.h"), &project.options).unwrap();
    constants.retain(|constant| constant.origin == HeaderKind::Own);
    constants
}

#[test]
fn macro_bodies_are_evaluated_as_c_would() {
    let int = |value| Some(ConstantValue::Int(value));
    let cases = [
        ("(1 << 4) | 0x3", int(19)),
        ("BIT(5) + LATER", int(39)),
        ("(byte) 300", int(44)),
        ("(size_t) 1 << 40", int(1 << 40)),
        ("~0u", int(u32::MAX.into())),
        ("-1 < 0u", int(0)),
        ("-7 / 2", int(-3)),
        ("010 + 0", int(8)),
        ("0", int(0)),
        ("(int) 2.9", int(2)),
        ("sizeof(double) * 2", int(16)),
        ("'\\n'", int(10)),
        ("SECOND > 1 ? INT_MAX : 0", int(i32::MAX.into())),
        ("1e-3", Some(ConstantValue::Float(0.001))),
        ("0x1.8p1", Some(ConstantValue::Float(3.0))),
        ("1 / 4.", Some(ConstantValue::Float(0.25))),
        ("0.1f", Some(ConstantValue::Float(0.1f32.into()))),
        ("\"a, \" \"\\\"b\\x21\"", Some(ConstantValue::Text("a, \"b!".into()))),
        ("1 / 0", None),
        ("1 << 40", None),
        ("variable + 1", None),
        ("BIT(", None),
        ("__LINE__", None),
        ("1; int x = 2", None),
        ("((void *) 0)", None),
        ("unsigned int", None),
    ];
    let mut header = "#include <limits.h>\n#include <stddef.h>\ntypedef unsigned char byte;\n".to_string();
    header += "enum { FIRST = 1, SECOND };\n#define BIT(n) (1 << (n))\n";
    header.extend(cases.iter().enumerate().map(|(at, (body, _))| format!("#define CASE{at} {body}\n")));
    let constants = own_constants(&(header + "#define LATER 7\n"));
    for (at, (body, expected)) in cases.into_iter().enumerate() {
        let found = constants.iter().find(|constant| constant.name == format!("CASE{at}"));
        assert_eq!(found.map(|constant| constant.value.clone()), expected, "{body}");
    }
}

#[test]
fn enums_have_names_and_lines() {
    let constants = own_constants(
        "typedef enum tag {\r\n LOW = -1,\r\n MID,\r\n HIGH = MID + 10\r\n} level;\r\n#define TOP ((level) HIGH)\r\n\
         #define GONE 1\r\n#undef GONE\r\nenum colour : int { RED, SIZE = sizeof(struct s), NEXT, BLUE = 5 };",
    );
    let found: Vec<_> =
        constants.iter().map(|it| (&*it.name, it.value.clone(), it.enum_name.as_deref(), it.line)).collect();
    let expected = [
        ("LOW", -1, Some("level"), 2),
        ("MID", 0, Some("level"), 3),
        ("HIGH", 10, Some("level"), 4),
        ("TOP", 10, None, 6),
        ("RED", 0, Some("colour"), 9),
        ("BLUE", 5, Some("colour"), 9),
    ];
    assert_eq!(found, expected.map(|(name, value, owner, line)| (name, ConstantValue::Int(value), owner, line)));
    assert_eq!((constants[2].kind, constants[3].kind), (ConstantKind::Enum, ConstantKind::Define));
}

#[test]
fn deep_and_long_expressions_are_read_or_skipped() {
    let nested = |depth| format!("{}1{}", "(1 + ".repeat(depth), ")".repeat(depth));
    let bodies = [nested(30), nested(5000), format!("{}1", "- ".repeat(400)), format!("{}1", "!".repeat(50_000))];
    let header: String = bodies.iter().enumerate().map(|(at, body)| format!("#define C{at} {body}\n")).collect();
    assert_eq!(own_constants(&header)[0].value, ConstantValue::Int(31));
}

#[test]
fn rs_constants_are_told_from_the_systems() {
    let constants = read_constants("Rinternals.h".as_ref(), &Project::new(&[]).options).unwrap();
    let origin = |name: &str| constants.iter().find(|constant| constant.name == name).unwrap().origin;
    assert_eq!([origin("INTSXP"), origin("TRUE"), origin("EOF")], [HeaderKind::R, HeaderKind::R, HeaderKind::System]);
}

#[test]
fn type_codes_come_from_the_header_in_use() {
    let mut project = Project::new(&[
        DESCRIPTION,
        ("src/angle.c", "#include <Rinternals.h>"),
        ("quoted.c", "#include \"other/Rinternals.h\""),
        ("wrapped.c", "#include <Rinternals.h>\n#undef INTSXP\n#define INTSXP 55"),
        ("plain.c", "int x;"),
        ("plain.ll", "@x = global i32 0"),
    ]);
    let installed = Toolchain::find(&project.options).unwrap().r_include.join("Rinternals.h");
    let header = std::fs::read_to_string(installed).unwrap();
    project.write("other/Rinternals.h", header + "\n#undef INTSXP\n#define INTSXP (70 + 7)\n");
    let code = |project: &Project, name| project.load(name).constants["INTSXP"];
    assert_eq!(
        ["", "quoted.c", "wrapped.c", "plain.c", "plain.ll"].map(|name| code(&project, name)),
        [13, 77, 55, 13, 13]
    );
    project.options.flags = vec!["-I".into(), project.root.join("other").display().to_string()];
    assert_eq!(["", "src/angle.c", "plain.ll"].map(|name| code(&project, name)), [77; 3]);
}

#[test]
fn a_files_constants_use_its_own_flags() {
    let project = Project::new(&[
        DESCRIPTION,
        ("src/Makevars", "PKG_CPPFLAGS = -DBASE=40"),
        ("src/a.c", "#include \"kinds.h\""),
        ("src/kinds.h", "enum kind { PLAIN = BASE + 2 };"),
    ]);
    let header = project.root.join("src/kinds.h");
    let constants = project.load("").constants_in(&header).unwrap();
    assert_eq!(
        (&*constants[0].name, &constants[0].value, &constants[0].file),
        ("PLAIN", &ConstantValue::Int(42), &header)
    );
}
