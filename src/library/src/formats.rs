//! The formats of `printf` and `scanf`.

/// Whether a text has the conversion `%n`, which stores how much has been printed.
pub(crate) fn counts_output(text: &[u8]) -> bool {
    let mut rest = text;
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        let conversion = &rest[start + 1..];
        let Some(end) = conversion.iter().position(|byte| !b"0123456789$-+#'.*hlqLjzt".contains(byte)) else { break };
        if conversion[end] == b'n' {
            return true;
        }
        rest = &conversion[end + 1..];
    }
    false
}

/// How many bytes each conversion of a `scanf` format writes, where that is fixed.
pub fn scanned_sizes(format: &[u8]) -> Vec<Option<i64>> {
    let format = String::from_utf8_lossy(format).replace("%%", "");
    let conversions = format.split('%').skip(1).filter(|conversion| !conversion.starts_with('*'));
    let size = |conversion: &str| {
        let rest = conversion.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let (length, letter) = rest.split_at(rest.find(|letter| !"hlLzjt".contains(letter))?);
        match (length, letter.chars().next()?) {
            ("", 'c') if rest == conversion => Some(1),
            (_, letter) if !"diuoxXnfFeEgGaA".contains(letter) => None,
            ("hh", _) => Some(1),
            ("h", _) => Some(2),
            ("", _) => Some(4),
            ("L", _) => Some(16),
            _ => Some(8),
        }
    };
    // A set of characters may hold a `%` of its own, and a `$` reorders the arguments.
    let is_plain =
        |conversion: &&str| !conversion.contains('$') && conversion.contains('[') == conversion.contains(']');
    conversions.take_while(is_plain).map(size).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_gives_the_size_of_each_target() {
        assert_eq!(scanned_sizes(b"%d%% %*d %3lf %9s %c %hhu"), [Some(4), Some(8), None, Some(1), Some(1)]);
    }

    #[test]
    fn only_a_conversion_counts_the_output() {
        assert!(counts_output(b"%d%n") && counts_output(b"a %2$hhn"));
        assert!(!counts_output(b"100%%n %dn %") && !counts_output(b"50% noise"));
    }
}
