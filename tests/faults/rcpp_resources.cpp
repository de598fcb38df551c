#include <Rcpp.h>
using namespace Rcpp;

// Protection: faults

// [[Rcpp::export]]
SEXP bare_wrap(std::vector<double> x) {
    SEXP values = wrap(x);
    NumericVector weights(x.size()); //~ warning unprotected-object
    return List::create(values, weights);
}

// [[Rcpp::export]]
SEXP bare_allocation(int n) {
    SEXP values = Rf_allocVector(VECSXP, 1);
    CharacterVector labels = CharacterVector::create("a"); //~ warning unprotected-object
    Rf_setAttrib(values, R_NamesSymbol, labels);
    return values;
}

// [[Rcpp::export]]
SEXP two_wraps(SEXP f, double a, std::string b) {
    return Rf_lang3(f, wrap(a), wrap(b)); //~ warning allocating-arguments
}

// [[Rcpp::export]]
List created_from_wrap(std::vector<double> a, std::vector<int> b) {
    return List::create(wrap(a), b); //~ warning unprotected-object
}

// [[Rcpp::export]]
SEXP one_wrap_held(SEXP f, double a, std::string b) {
    return Rf_lang3(f, RObject(wrap(a)), wrap(b)); //~ warning allocating-arguments
}

// [[Rcpp::export]]
List created_from_bare(std::vector<double> a) {
    SEXP values = wrap(a);
    return List::create(values, 1); //~ warning unprotected-object
}

// [[Rcpp::export]]
SEXP from_temporary(SEXP f, int n) {
    SEXP zeros = NumericVector(n);
    Shield<SEXP> label(Rf_mkString("a")); //~ warning unprotected-object
    return Rf_lang3(f, zeros, label);
}

static NumericVector ones(int n) { return NumericVector(n, 1.0); }

// [[Rcpp::export]]
SEXP from_returned_temporary(SEXP f, int n) {
    SEXP values = ones(n);
    Shield<SEXP> label(Rf_mkString("a")); //~ warning unprotected-object
    return Rf_lang3(f, values, label);
}

// [[Rcpp::export]]
double data_of_temporary(SEXP x) {
    double *cells = REAL(Rf_coerceVector(x, REALSXP));
    IntegerVector counts(3); //~ warning unprotected-object
    return cells[0] + counts[0];
}

// [[Rcpp::export]]
SEXP past_its_shield(SEXP f) {
    SEXP value;
    {
        Shield<SEXP> shield(Rf_ScalarReal(1));
        value = shield;
    }
    Shield<SEXP> label(Rf_mkString("a")); //~ warning unprotected-object
    return Rf_lang3(f, value, label);
}

// [[Rcpp::export]]
SEXP replaced_in_armor(SEXP f) {
    Armor<SEXP> held(Rf_ScalarReal(1));
    SEXP first = held;
    held = Rf_ScalarReal(2);
    Shield<SEXP> label(Rf_mkString("a")); //~ warning unprotected-object
    return Rf_lang4(f, first, held, label);
}

// [[Rcpp::export]]
SEXP bare_result_of_r(Function f) {
    SEXP first = f(1);
    RObject second = f(2); //~ warning unprotected-object
    return Rf_list2(first, second);
}

// Protection: their safe twins

// [[Rcpp::export]]
SEXP wrap_in_object(std::vector<double> x) {
    RObject values = wrap(x);
    NumericVector weights(x.size());
    return List::create(values, weights);
}

// [[Rcpp::export]]
SEXP wrap_in_vector(std::vector<double> x) {
    SEXP bare = wrap(x);
    NumericVector values(bare), weights(x.size());
    return Rf_list2(bare, weights);
}

// [[Rcpp::export]]
SEXP shielded_wraps(SEXP f, double a, std::string b) {
    Shield<SEXP> first(wrap(a)), second(wrap(b));
    return Rf_lang3(f, first, second);
}

// [[Rcpp::export]]
SEXP shielded_arguments(SEXP f, double a, std::string b) {
    return Rf_lang3(f, RObject(wrap(a)), RObject(wrap(b)));
}

// [[Rcpp::export]]
List named_values(std::vector<double> a, std::vector<int> b, double c) {
    return List::create(Named("a") = a, Named("b") = b, _["c"] = c, _["d"] = NumericVector(3));
}

// Named preserves a SEXP as soon as it is given one.
// [[Rcpp::export]]
List named_wraps(std::vector<double> a, std::vector<int> b) {
    return List::create(Named("a") = wrap(a), Named("b") = wrap(b));
}

// [[Rcpp::export]]
List named_bare(std::vector<double> a) {
    SEXP values = wrap(a);
    return List::create(Named("a") = values);
}

// [[Rcpp::export]]
List filled(std::vector<double> a, std::vector<int> b) {
    List out(2);
    out[0] = wrap(a);
    out[1] = wrap(b);
    out.attr("names") = CharacterVector::create("a", "b");
    out.attr("size") = wrap(a.size());
    return out;
}

// [[Rcpp::export]]
SEXP from_named_vector(SEXP f, int n) {
    NumericVector zeros(n);
    SEXP bare = zeros;
    Shield<SEXP> label(Rf_mkString("a"));
    return Rf_lang3(f, bare, label);
}

// [[Rcpp::export]]
SEXP element_of_list(List x, SEXP f) {
    SEXP first = x["a"];
    Shield<SEXP> label(Rf_mkString("a"));
    return Rf_lang3(f, first, label);
}

// [[Rcpp::export]]
SEXP grown_in_armor() {
    Armor<SEXP> chain(R_NilValue);
    for (int i = 0; i < 3; i++) {
        Shield<SEXP> item(Rf_ScalarInteger(i));
        chain = Rf_cons(item, chain);
    }
    return chain;
}

// [[Rcpp::export]]
SEXP sheltered(SEXP f) {
    Shelter<SEXP> shelter;
    SEXP a = shelter(Rf_ScalarReal(1)), b = shelter(Rf_mkString("b"));
    return Rf_lang3(f, a, b);
}

// [[Rcpp::export]]
SEXP held_results_of_r(Function f) {
    RObject first = f(1);
    NumericVector second = f(first, Named("by") = 2);
    return Rf_list2(first, second);
}

// Memory

// [[Rcpp::export]]
double jumps_over_vector(int n) {
    NumericVector work(3);
    if (n < 0) Rf_error("negative"); //~ warning skipped-destructor
    return work[0];
}

// [[Rcpp::export]]
double throws_over_vector(int n) {
    NumericVector work(3);
    if (n < 0) stop("negative");
    checkUserInterrupt();
    return work[0];
}

// [[Rcpp::export]]
int loses_array(int n) {
    int *work = new int[3]();
    if (n < 0) stop("negative"); //~ warning leak-on-jump
    int first = work[0];
    delete[] work;
    return first;
}

// [[Rcpp::export]]
int frees_array_first(int n) {
    int *work = new int[3]();
    int first = work[0];
    delete[] work;
    if (n < 0) stop("negative");
    return first;
}
