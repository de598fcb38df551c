use super::*;

#[test]
fn prints_what_it_parsed() {
    for text in [
        r#"!(typeof(`_x`) %in% c("é\"\\", "\n")) || -2 * (n[[1]] - 0.5) >= 2^NROW(x)"#,
        r#"(if (isTRUE(a)) 1e-7 else NULL) + nchar(s[[1]], "bytes", keepNA = FALSE)"#,
        r#"if (!is.na(`in`) && n != -1) .n1 %/% 2 else if (a) 0 else x[[i]][["\u0001"]]"#,
    ] {
        let code = RCode::parse(text);
        assert!(code.word().is_some(), "{text}");
        assert_eq!(code.to_string(), text);
    }
}

#[test]
fn operators_bind_as_they_do_in_r() {
    fn grouped(code: &RCode) -> RCode {
        code.as_call().map_or(code.clone(), |(word, operands)| Word::Group.of([word.of(operands.iter().map(grouped))]))
    }
    for (text, meaning) in [
        ("a - b - c * d %/% e", "((a - b) - (c * (d %/% e)))"),
        ("-a^b^c[[1]] %% d", "((-(a^(b^(c[[1]])))) %% d)"),
        ("!a %in% b || c && d<1L || e", "((!(a %in% b)) || (c && (d < 1)) || e)"),
    ] {
        assert_eq!(grouped(&RCode::parse(text)).to_string(), meaning);
    }
}

#[test]
fn keeps_as_text_what_is_outside_the_vocabulary() {
    let (deep, long) = ("(".repeat(100_000), "1 + ".repeat(100_000) + "1");
    let outside = ["system(\"ls\")", "x <- 1", "x<-1", "base::length(x)", "(length)(x)", "`length`(x)", "1; 2", "1\n"];
    let broken =
        ["", "x$y", "x)", "`!`(a, b)", "a ! b", "a < b < c", "c(1,)", "\"open", "x[[1]", "é", "function", "1e999"];
    for text in outside.into_iter().chain(broken).chain([&*deep, &*long]) {
        assert_eq!(RCode::parse(text), RCode::Opaque(text.into()));
    }
}
