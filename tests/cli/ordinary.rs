//! Packages as people really save them give the report of a clean one.

use crate::support::{Folder, each};
use serde_json::Value;
use std::fs;
use std::os::unix::fs::symlink;

const FILES: [(&str, &str); 7] = [
    ("DESCRIPTION", "Package: plain\nAuthor: René\nVersion: 1.0\nSystemRequirements: GNU make,\n    C++17\n"),
    ("NAMESPACE", "# René's\nuseDynLib(plain, # here\n  size = count,\n  .fixes = \"C_\")\n"),
    ("R/code.R", "# René's\nf <- function(x) .External(\"walk\", x, PACKAGE = \"plain\")\n"),
    ("src/Makevars", "# René's \\\n  flags\nPKG_CPPFLAGS = -Iinc \\\n\t-DEXTRA=2 # more\n"),
    ("src/inc/size.h", "/* René's */\n#define SIZE \\\n  (3 + EXTRA)\n"),
    (
        "src/code.c",
        "// René's\n#include <Rinternals.h>\n#include <size.h>\nSEXP count(void) { return allocVector(INTSXP, SIZE); }\n\
         SEXP walk(SEXP args) { return ScalarLogical(1); }\n",
    ),
    ("src/new.cpp", "// René's\nstatic_assert(__cplusplus >= 201703L);\n"),
];

type Encode = fn(&str) -> Vec<u8>;

fn write_package(folder: &Folder, root: &str, encode: Encode) {
    for (name, text) in FILES {
        let name = format!("{root}/{name}");
        fs::write(folder.write(&name, "").path(&name), encode(text)).unwrap();
    }
}

fn clean_report(folder: &Folder) -> Value {
    write_package(folder, "clean", |text| text.into());
    let report = folder.report("clean", &["--explain"], 0);
    assert_eq!(each(&report["routines"], "interface"), ["Call", "External"]);
    assert_eq!(report["routines"][0]["returns"][0]["length"], "5");
    assert_eq!(report["routines"][0]["aliases"][0], "C_size");
    report
}

#[test]
fn line_ends_marks_and_encodings_change_nothing() {
    let folder = Folder::new();
    let expected = clean_report(&folder);
    let forms: [(&str, Encode); 5] = [
        ("crlf", |text| text.replace('\n', "\r\n").into()),
        ("cr", |text| text.replace('\n', "\r").into()),
        ("bom", |text| format!("\u{feff}{text}").into()),
        ("latin1", |text| text.chars().map(|letter| letter as u8).collect()),
        ("unended", |text| text.trim_end().into()),
    ];
    for (name, encode) in forms {
        write_package(&folder, name, encode);
        assert_eq!(folder.report(name, &["--explain"], 0), expected, "{name}");
    }
}

#[test]
fn neither_does_the_path() {
    let folder = Folder::new();
    let expected = clean_report(&folder);
    for root in ["my café (2)/a b", "it's #1 [old] & $new", "50%;a,b=c:d"] {
        write_package(&folder, root, |text| text.into());
        assert_eq!(folder.report(root, &["--explain"], 0), expected, "{root}");
    }
}

#[test]
fn nor_do_links_and_the_leavings_of_builds_and_editors() {
    let folder = Folder::new();
    let expected = clean_report(&folder);
    let report_with_links_into = |root: &str, store: &str, flag: &str| {
        write_package(&folder, root, |text| text.into());
        for junk in ["code.o", "gone.o", "plain.so", "._code.c", "code.c~", ".#code.c", "symbols.rds"] {
            folder.write(&format!("{root}/src/{junk}"), "\0junk");
        }
        fs::create_dir(folder.path(store)).unwrap();
        for name in ["src/code.c", "src/inc", "src/Makevars", "DESCRIPTION", "R"] {
            let (path, moved) = (folder.path(root).join(name), folder.path(store).join(name.replace('/', "-")));
            fs::rename(&path, &moved).unwrap();
            symlink(moved, path).unwrap();
        }
        symlink("..", folder.path(root).join("src/loop")).unwrap();
        let link = format!("{root}-link");
        symlink(root, folder.path(&link)).unwrap();
        folder.report(&link, &[flag], 0)
    };
    assert_eq!(report_with_links_into("inner", "inner/store", "--explain"), expected);
    // What lies outside is read only for a trusted package, and is never quoted.
    assert_eq!(report_with_links_into("outer", "store", "--run-configure"), folder.report("clean", &[], 0));
}
