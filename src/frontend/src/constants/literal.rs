//! C's string and character literals.

/// The bytes between the quotes, with escapes undone.
pub fn unquote(literal: &str) -> Option<Vec<u8>> {
    let quote = literal.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    let mut rest = literal[1..].strip_suffix(quote)?;
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let kind = escape.chars().next().filter(char::is_ascii)?;
        let (digits, radix, most) = match kind {
            '0'..='7' => (escape, 8, 3),
            'x' => (&escape[1..], 16, usize::MAX),
            'u' => (&escape[1..], 16, 4),
            'U' => (&escape[1..], 16, 8),
            _ => {
                bytes.push("abefnrtv".find(kind).map_or(kind as u8, |at| b"\x07\x08\x1b\x0c\n\r\t\x0b"[at]));
                rest = &escape[1..];
                continue;
            }
        };
        let length = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let code = u32::from_str_radix(&digits[..length], radix).ok()?;
        match kind {
            'u' | 'U' => bytes.extend(char::from_u32(code)?.to_string().bytes()),
            _ => bytes.push(code.try_into().ok()?),
        }
        rest = &digits[length..];
    }
    bytes.extend(rest.bytes());
    Some(bytes)
}
