//! Where code asks which compiler builds it. The answer is clang's here, and often GCC's for R.

use crate::text::pattern;
use crate::{LoadProblem, ProblemKind};
use regex::bytes::Regex;
use std::path::Path;
use std::sync::LazyLock;

const QUESTIONS: &str = r"__GNUC\w*|__GNUG__|__GXX_ABI_VERSION|__GCC_\w+|__clang\w*|__llvm__|__VERSION__|__is_identifier|__is_target_\w+|__has_(?:builtin|constexpr_builtin|attribute|c_attribute|cpp_attribute|declspec_attribute|feature|extension|warning)|__glibc_(?:clang_prereq|has_\w+)";
const COMMENTS_AND_LITERALS: &str = r#"(?s:/\*.*?\*/)|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
const MOST_LINES: usize = 10;

/// One notice for a file, at the first line that asks.
pub fn notice(file: &Path, bytes: &[u8]) -> Option<LoadProblem> {
    static ANY: LazyLock<Regex> = LazyLock::new(|| pattern(QUESTIONS));
    static IN_CODE: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"{COMMENTS_AND_LITERALS}|\b(?:{QUESTIONS})\b")));
    let text = ANY.is_match(bytes).then(|| crate::decode_file(bytes))?;
    let mut asked = IN_CODE.find_iter(text.as_bytes()).filter(|found| found.as_bytes().starts_with(b"_")).peekable();
    let name = &text[asked.peek()?.range()];
    let (mut lines, mut counted) = (Vec::new(), (0, 1));
    for found in asked {
        counted = (found.start(), counted.1 + text[counted.0..found.start()].matches('\n').count() as u32);
        lines.push(counted.1);
    }
    lines.dedup();
    let others: Vec<_> = lines[1..].iter().take(MOST_LINES).map(u32::to_string).collect();
    let others = match others.len() {
        0 => String::new(),
        1 => format!(", as does line {}", others[0]),
        shown if lines.len() > shown + 1 => format!(", as do lines {} and more", others.join(", ")),
        _ => format!(", as do lines {}", others.join(", ")),
    };
    let message = format!(
        "`{name}` asks which compiler this is{others}; the answer is clang's, so the results may not hold for a build by GCC"
    );
    Some(LoadProblem { line: Some(lines[0]), ..LoadProblem::new(ProblemKind::CompilerAsked, file, message) })
}
