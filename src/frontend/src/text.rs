//! Text as people save it.

use regex::bytes::Regex;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;

/// Where the private-use characters start that stand for the bytes of a name which aren't UTF-8.
const ESCAPES: u32 = 0xf700;

/// One of Sextant's own patterns. It matches bytes, so that a text may have any encoding.
pub fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("the pattern is valid")
}

/// A path as text, from which [`unescaped`] gets it back whatever its bytes are.
pub fn escaped(name: impl AsRef<OsStr>) -> String {
    let escape = |&byte: &u8| char::from_u32(ESCAPES + u32::from(byte));
    let chunks = name.as_ref().as_encoded_bytes().utf8_chunks();
    chunks.flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(escape))).collect()
}

pub fn unescaped(text: impl AsRef<str>) -> OsString {
    let mut bytes = Vec::new();
    for letter in text.as_ref().chars() {
        match u8::try_from(u32::from(letter).wrapping_sub(ESCAPES)) {
            Ok(byte) if !byte.is_ascii() => bytes.push(byte),
            _ => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    OsString::from_vec(bytes)
}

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
