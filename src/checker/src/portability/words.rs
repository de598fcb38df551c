//! A quick look at the names in a source file, which spares most files the preprocessor.

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Those outside comments and literals, apart from the members after a dot. Each comes with its line.
pub fn names_in_code(lines: &[Vec<u8>]) -> Vec<(u32, &str)> {
    let (mut names, mut is_in_comment) = (Vec::new(), false);
    for (number, line) in (1..).zip(lines) {
        let mut rest = &line[..];
        while !rest.is_empty() {
            let word = |from: usize| from + rest[from..].iter().take_while(|byte| is_word(byte)).count();
            let length = match rest {
                [b'*', b'/', ..] if is_in_comment => {
                    is_in_comment = false;
                    2
                }
                _ if is_in_comment => 1,
                [b'/', b'*', ..] => {
                    is_in_comment = true;
                    2
                }
                [b'/', b'/', ..] => rest.len(),
                [quote @ (b'"' | b'\''), inner @ ..] => 1 + literal_length(inner, *quote),
                [b'.', ..] => word(1),
                [first, ..] if is_word(first) => {
                    names.extend(str::from_utf8(&rest[..word(0)]).map(|name| (number, name)));
                    word(0)
                }
                _ => 1,
            };
            rest = &rest[length..];
        }
    }
    names
}

/// With its closing quote. A quote that nothing closes starts no literal.
fn literal_length(text: &[u8], quote: u8) -> usize {
    let mut is_escaped = false;
    let closes = |&byte: &u8| {
        let was_escaped = is_escaped;
        is_escaped = byte == b'\\' && !was_escaped;
        byte == quote && !was_escaped
    };
    text.iter().position(closes).map_or(0, |end| end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_literals_and_members_have_no_names() {
        let lines = ["a /* b", "c */ d(\"/*\\\"e\", '\"', f.g) // h", "#error isn't i"].map(Vec::from);
        let expected = [(1, "a"), (2, "d"), (2, "f"), (3, "error"), (3, "isn"), (3, "t"), (3, "i")];
        assert_eq!(names_in_code(&lines), expected);
    }
}
