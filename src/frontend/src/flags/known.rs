//! What is known of the flags of GCC and clang. A name that ends in `*` stands for all that start so.

/// They change what the code means, clang takes them as GCC does, and they can't load, run or write anything.
const MEANINGFUL: &str = "-ansi -std=* -stdlib=* -pthread -trigraphs -undef -nostdinc -nostdinc++ -march=* -mcpu=* \
    -mlong-double-* -fvisibility=* -fpack-struct=* -ftemplate-depth* -fconstexpr-depth=* -fno-builtin* -ffreestanding";

/// Likewise, after `-f` or `-fno-`.
const MEANINGFUL_SWITCHES: &str = "common signed-char unsigned-char short-enums short-wchar pack-struct wrapv \
    strict-overflow gnu89-inline ms-extensions exceptions rtti char8_t operator-names access-control \
    elide-constructors sized-deallocation aligned-new coroutines gnu-keywords asm dollars-in-identifiers fast-math \
    finite-math-only unsafe-math-optimizations associative-math reciprocal-math signed-zeros math-errno";

/// Features of the processor, after `-m` or `-mno-`. Each has a macro.
const FEATURES: &str = "sse* ssse3 avx* fma* bmi* popcnt lzcnt f16c aes pclmul sha mmx adx movbe rdrnd rdseed crc32 \
    cx16 gfni vaes vpclmulqdq xsave* ms-bitfields";

/// Warnings, outputs, debug info, linking and tuning: the code means the same without them.
const HARMLESS: &str = "-W* -w -pedantic* -g* -c -o* -x* -M* -l* -L* -r -s -v -pipe -shared* -static* -dynamiclib \
    -rdynamic -bundle -undefined -framework -Xlinker -Xassembler -save-temps* -p -pg --coverage --param* -m64 -mtune=* \
    -mfpmath=sse -mstackrealign -mieee-fp -mbranch-protection=* -mmacos* -mno-omit-leaf-frame-pointer \
    -momit-leaf-frame-pointer -mtls-* -mprefer-vector-width=* -arch -Qunused-arguments";

/// Likewise, after `-f` or `-fno-`.
const HARMLESS_SWITCHES: &str = "pic PIC pie PIE plt lto* fat-lto-objects use-ld=* use-linker-plugin stack-* \
    cf-protection* file-prefix-map=* debug-* macro-prefix-map=* diagnostics-* color-diagnostics message-length=* \
    max-errors=* error-limit=* omit-frame-pointer function-sections data-sections unroll-* inline* tree-* vectorize \
    slp-vectorize vect-cost-model* loop-* align-* ipa-* gcse* peel-loops prefetch-loop-arrays schedule-* split-* \
    strict-aliasing delete-null-pointer-checks optimize-sibling-calls expensive-optimizations aggressive-loop-* \
    asynchronous-unwind-tables unwind-tables var-tracking* visibility-inlines-hidden threadsafe-statics permissive \
    semantic-interposition profile-* test-coverage trapv trapping-math rounding-math fp-contract=* ident builtin \
    track-macro-expansion* canonical-system-headers gnu-unique tls-model=* lifetime-dse* strict-flex-arrays* analyzer";

/// They load or run code, or could bring in one that does.
const CODE_RUNNING: &str = "-fplugin* -fpass-plugin* -Xclang* -mllvm* -B* --config* -specs* --specs* -wrapper* @*";

fn is_among(name: &str, list: &str) -> bool {
    let fits = |known: &str| known.strip_suffix('*').map_or(name == known, |start| name.starts_with(start));
    list.split_whitespace().any(fits)
}

/// Whether it turns one of the listed things on or off.
fn switches(flag: &str, prefix: &str, list: &str) -> bool {
    flag.strip_prefix(prefix).is_some_and(|name| is_among(name.strip_prefix("no-").unwrap_or(name), list))
}

pub fn is_meaningful(flag: &str) -> bool {
    let is_known =
        is_among(flag, MEANINGFUL) || switches(flag, "-f", MEANINGFUL_SWITCHES) || switches(flag, "-m", FEATURES);
    is_known && !flag.contains('@')
}

pub fn is_harmless(flag: &str) -> bool {
    is_among(flag, HARMLESS) || switches(flag, "-f", HARMLESS_SWITCHES)
}

pub fn runs_code(flag: &str) -> bool {
    is_among(flag, CODE_RUNNING)
}
