//! Text as people save it.

/// Bytes that aren't UTF-8 are taken for Latin-1, so each of them is one character.
pub fn decode(bytes: &[u8]) -> String {
    bytes.utf8_chunks().flat_map(|it| it.valid().chars().chain(it.invalid().iter().copied().map(char::from))).collect()
}

/// A file's text without its byte order mark, and with Unix line ends. As for clang, a lone CR ends a line too.
pub fn decode_file(bytes: &[u8]) -> String {
    decode(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::decode_file;

    #[test]
    fn a_messy_file_reads_as_a_clean_one() {
        assert_eq!(decode_file(b"\xef\xbb\xbfcaf\xe9\r\ncaf\xc3\xa9\r"), "caf\u{e9}\ncaf\u{e9}\n");
    }
}
