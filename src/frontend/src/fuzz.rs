//! Seeded fuzzing of the readers that are Sextant's own: none may panic or hang, whatever it is given.
//!
//! `SEXTANT_FUZZ_ROUNDS` and `SEXTANT_FUZZ_SEED` make a longer run, or another one.

use crate::cache::Cache;
use crate::unit::Unit;
use crate::{LoadOptions, Toolchain, flags, package, preamble, search};
use fastrand::Rng;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

const ODD_BYTES: [&[u8]; 12] = [
    b"\0",
    b"\r",
    b"\r\n",
    b"\t",
    b"\\\n",
    b"\xe9",
    b"\xef\xbb\xbf",
    "é".as_bytes(),
    "\u{2003}".as_bytes(),
    b"\"",
    b"'",
    b"\\",
];
const PUNCTUATION: &[u8] = b"$(){}[]%:=;,#@`&|<>!*?+-.~ \n";

fn mutate(sample: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut text = sample.to_vec();
    for _ in 0..rng.usize(1..8) {
        let (at, from) = (rng.usize(..=text.len()), rng.usize(..sample.len()));
        let piece = &sample[from..sample.len().min(from + rng.usize(1..30))];
        let (removed, added) = match rng.u8(..12) {
            0 => (text.len(), Vec::new()),
            1 => (0, piece.repeat(rng.usize(..300))),
            2 | 3 => (rng.usize(..12), Vec::new()),
            4..=6 => (rng.usize(..12), piece.to_vec()),
            7 | 8 => (rng.usize(..2), ODD_BYTES[rng.usize(..ODD_BYTES.len())].to_vec()),
            _ => (rng.usize(..2), vec![PUNCTUATION[rng.usize(..PUNCTUATION.len())]]),
        };
        text.splice(at..text.len().min(at + removed), added);
    }
    text
}

/// `read` gives whether it found anything, which it must for the sample and for some of its mutants.
pub fn each_mutant(sample: &str, read: impl Fn(&[u8]) -> bool) {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (mut rng, mut found) = (Rng::with_seed(number("SEXTANT_FUZZ_SEED", 1)), 0);
    assert!(read(sample.as_bytes()));
    for _ in 0..number("SEXTANT_FUZZ_ROUNDS", 500) {
        let mutant = mutate(sample.as_bytes(), &mut rng);
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&mutant)));
        found += usize::from(outcome.unwrap_or_else(|_| panic!("on b\"{}\"", mutant.escape_ascii())));
    }
    assert!(found > 0);
}

/// Nothing is compiled, so none of it needs to be there.
pub fn toolchain() -> Toolchain {
    Toolchain {
        clang: "clang".into(),
        llvm_major: 0,
        r_home: None,
        r_include: "include".into(),
        identity: String::new(),
    }
}

const PACKAGE: [(&str, &str); 7] = [
    (
        "DESCRIPTION",
        "Package: sample\nVersion: 1.0\nLinkingTo: one (>= 1.0),\n  two\nSystemRequirements: C++17, USE_C17\n",
    ),
    (
        "NAMESPACE",
        "# note\nuseDynLib(sample, .registration = TRUE, .fixes = c(\"C_\", \"\"), b = a)\nif (x) export(f)\n",
    ),
    (
        "R/code.R",
        ".onLoad <- function(...) { set_up(); if (a) return(1); .Call(\"late\", PACKAGE = \"sample\") }\n\
         set_up <- \\(x = 2L) .External2(C_a, x[[1]], `b c`$d, r\"(\\u00e9)\", '\\x41') |> sample:::f()\n\
         setClass(\"A\", contains = c(\"numeric\", \"B\"), representation(\"VIRTUAL\", x = \"list\"))\nsetRefClass(\"B\")\n",
    ),
    (
        "src/Makevars",
        "CXX_STD = CXX17\nS := $(wildcard *.c) $(patsubst %.c,sub/%.c,b.c)\nOBJECTS = $(S:.c=.o)\n\
         define R\n$(1).o: X += -D$(word 1,$(1) z)\nendef\n$(foreach n,a b,$(eval $(call R,$(n))))\n\
         ifeq ($(shell uname),x) # c\n override Y ?= `pkg-config x`\nelse ifdef S\n export Y = \\\n  \"-I a\"\nendif\n\
         vpath %.c sub\n-include more.mk\nPKG_CPPFLAGS = $(X) ${Y} $(if $(or ,a),$(subst a,-Db,a)) -include x.h\n\
         PKG_LIBS = -Lsub -lb\n$(SHLIB): sub/libb.a\nsub/libb.a::\n\
         \t@(cd sub && for f in *.c; do if [ ! -f $$f ]; then :; else $(CC) -c $${f} -o b.o; fi; done) || $(MAKE) -C sub\n",
    ),
    ("src/sub/Makefile.in", "all: libb.a\nlibb.a: b.o\n\t@AR@ rc $@ $^\n.c.o:\n\tcc @FLAGS@ -I@srcdir@ -c $<\n"),
    ("src/sub/b.c", ""),
    ("src/a.c", ""),
];

fn fuzz_package_file(name: &str) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap().join("sample");
    for (name, text) in PACKAGE {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
    each_mutant(PACKAGE.iter().find(|file| file.0 == name).unwrap().1, |text| {
        fs::write(root.join(name), text).unwrap();
        package::open(&root, &toolchain(), &LoadOptions::new("")).is_ok_and(|(tree, plan)| {
            !package::describe(&tree, &Cache::new(None)).0.dyn_libs.is_empty() && !plan.units.is_empty()
        })
    });
}

#[test]
fn makefiles() {
    ["src/Makevars", "src/sub/Makefile.in"].into_iter().for_each(fuzz_package_file);
}

#[test]
fn a_packages_r_side() {
    ["DESCRIPTION", "NAMESPACE", "R/code.R"].into_iter().for_each(fuzz_package_file);
}

#[test]
fn compiler_flags() {
    each_mutant("-I inc -DA=1 -U B -include x.h -Xclang -load -fplugin=p @more -std=c99 -isystem /s -o out", |text| {
        let words: Vec<String> = String::from_utf8_lossy(text).split(' ').map(String::from).collect();
        let kept = flags::screen(&words, "0", false).kept;
        assert!(
            kept.iter().all(|flag| !["@", "-X", "-fplugin"].iter().any(|start| flag.starts_with(start))),
            "{kept:?}"
        );
        !flags::with_users(kept, &words, true).is_empty()
    });
}

#[test]
fn what_clang_says_of_headers() {
    let said = "ignoring nonexistent directory \"x\"\n /inc\nEnd of search list.\nout: a\\ b.c \\\n c$$.h __has_include(<d.h>)";
    each_mutant(said, |text| {
        let folders = search::take_folders(&mut String::from_utf8_lossy(text).into_owned());
        [folders.len(), search::parse_rule(text).len(), search::probes(text).len()].iter().all(|&count| count > 0)
    });
}

#[test]
fn the_start_of_a_cxx_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.cpp"), "").unwrap();
    let unit = Unit::new(folder.path(), "a.cpp".as_ref(), true, Vec::new(), &LoadOptions::new(""));
    each_mutant("/* a */\n// b\n#define A 1\n#include <Rcpp.h>\n#include \"RcppEigen.h\" // c\nint x;\n", |text| {
        let mut units = [Unit { text: Some(text.into()), ..unit.clone() }];
        preamble::assign(&mut units);
        units[0].preamble.as_ref().inspect(|found| assert_eq!(text[found.bytes.end - 1], b'\n')).is_some()
    });
}
