#include <cpp11.hpp>
#include <memory>
#include <vector>
using namespace cpp11;

// Protection: faults

[[cpp11::register]] SEXP bare_conversion(std::vector<double> x) {
    SEXP values = as_sexp(x);
    writable::doubles weights(3); //~ warning unprotected-object
    return Rf_list2(values, weights);
}

[[cpp11::register]] SEXP two_conversions(SEXP f, double a, int b) {
    return Rf_lang3(f, as_sexp(a), as_sexp(b)); //~ warning allocating-arguments
}

[[cpp11::register]] SEXP bare_safe_result(SEXP f) {
    SEXP values = safe[Rf_allocVector](VECSXP, 1);
    sexp label = safe[Rf_mkString]("a"); //~ warning unprotected-object
    return Rf_lang3(f, values, label);
}

[[cpp11::register]] SEXP from_temporary(SEXP f) {
    SEXP values = writable::doubles({1.0, 2.0});
    sexp label = Rf_mkString("a"); //~ warning unprotected-object
    return Rf_lang3(f, values, label);
}

[[cpp11::register]] SEXP past_its_holder(SEXP f) {
    SEXP value;
    {
        sexp holder = Rf_ScalarReal(1);
        value = holder;
    }
    sexp label = Rf_mkString("a"); //~ warning unprotected-object
    return Rf_lang3(f, value, label);
}

// The list grows before it takes the element.
[[cpp11::register]] list pushed_bare(int a) {
    writable::list out;
    out.push_back(as_sexp(a)); //~ warning unprotected-object
    return out;
}

// Protection: their safe twins

[[cpp11::register]] SEXP held_conversion(std::vector<double> x) {
    sexp values = as_sexp(x);
    writable::doubles weights(3);
    return Rf_list2(values, weights);
}

[[cpp11::register]] SEXP held_conversions(SEXP f, double a, int b) {
    sexp first = as_sexp(a), second = as_sexp(b);
    return Rf_lang3(f, first, second);
}

[[cpp11::register]] SEXP held_safe_result(SEXP f) {
    SEXP values = PROTECT(safe[Rf_allocVector](VECSXP, 1));
    sexp label = safe[Rf_mkString]("a");
    SEXP call = Rf_lang3(f, values, label);
    UNPROTECT(1);
    return call;
}

[[cpp11::register]] SEXP from_named_vector(SEXP f) {
    writable::doubles values({1.0, 2.0});
    SEXP bare = values;
    sexp label = Rf_mkString("a");
    return Rf_lang3(f, bare, label);
}

[[cpp11::register]] list named_values(std::vector<double> a, int b) {
    using namespace cpp11::literals;
    writable::list out({"a"_nm = a, "b"_nm = b});
    out.push_back(sexp(as_sexp(b)));
    out.attr("class") = "pair";
    return out;
}

[[cpp11::register]] SEXP held_results_of_r(SEXP code) {
    function f(code);
    sexp first = f(1), second = f(first, 2.5);
    return Rf_list2(first, second);
}

// Memory

[[cpp11::register]] double jumps_over_vector(int n) {
    writable::doubles work({1.0});
    if (n < 0) Rf_error("negative"); //~ warning skipped-destructor
    return work[0];
}

[[cpp11::register]] double throws_over_vector(int n) {
    writable::doubles work({1.0});
    if (n < 0) stop("negative");
    check_user_interrupt();
    return work[0];
}

[[cpp11::register]] int evaluates_over_vector(SEXP call) {
    std::vector<int> work(3);
    Rf_eval(call, R_GlobalEnv); //~ warning skipped-destructor
    return work[0];
}

[[cpp11::register]] int evaluates_safely(SEXP call) {
    std::vector<int> work(3);
    safe[Rf_eval](call, R_GlobalEnv);
    unwind_protect([&] { Rf_eval(call, R_GlobalEnv); });
    return work[0];
}

[[cpp11::register]] int loses_array(int n) {
    int *work = new int[3]();
    if (n < 0) stop("negative"); //~ warning leak-on-jump
    int first = work[0];
    delete[] work;
    return first;
}

[[cpp11::register]] int owns_array(int n) {
    std::unique_ptr<int[]> work(new int[3]());
    if (n < 0) stop("negative");
    return work[0];
}
