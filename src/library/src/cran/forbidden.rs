//! The functions and objects of C and C++ that `R CMD check` refuses in a package's library, on Linux or macOS.

#[derive(Clone, Copy)]
pub struct Forbidden {
    /// As the source has it.
    pub name: &'static str,
    /// What is wrong with it, to follow its name.
    pub harm: &'static str,
    pub remedy: &'static str,
}

/// Each name comes with its other symbols, after `=`.
const GROUPS: [(&str, &str, &str); 8] = [
    ("abort exit _exit _Exit", "ends the user's R session", "raise an error with Rf_error()"),
    (
        "assert=__assert_fail=__assert_fail_base=__assert_rtn",
        "may end the user's R session",
        "leave NDEBUG defined, or raise an error with Rf_error()",
    ),
    (
        "printf=__printf_chk vprintf=__vprintf_chk puts putchar stdout=__stdoutp",
        "writes past R's console",
        "use Rprintf() or Rvprintf()",
    ),
    ("stderr=__stderrp", "writes past R's console", "use REprintf() or REvprintf()"),
    ("std::cout=_ZSt4cout=_ZNSt3__14coutE", "writes past R's console", "use Rprintf(), or Rcpp::Rcout"),
    ("std::cerr=_ZSt4cerr=_ZNSt3__14cerrE", "writes past R's console", "use REprintf(), or Rcpp::Rcerr"),
    (
        "sprintf=__sprintf_chk vsprintf=__vsprintf_chk",
        "may write past the end of its buffer",
        "use snprintf() or vsnprintf(), with the buffer's size",
    ),
    (
        "rand rand_r random srand srandom srandom_r srand48",
        "uses a generator that set.seed() doesn't reach",
        "use unif_rand() or R_unif_index(), between GetRNGstate() and PutRNGstate()",
    ),
];

pub fn forbidden(symbol: &str) -> Option<Forbidden> {
    GROUPS.iter().find_map(|&(names, harm, remedy)| {
        let spellings = names.split(' ').find(|spellings| spellings.split('=').any(|it| it == symbol))?;
        Some(Forbidden { name: spellings.split('=').next()?, harm, remedy })
    })
}

/// Whether an optimising compiler copies a string in place of a call with this format, so that no symbol is left.
pub fn is_copied_instead(function: Forbidden, format: &[u8]) -> bool {
    function.name == "sprintf" && (format == b"%s" || !format.contains(&b'%'))
}
