#include <Rcpp.h>
using namespace Rcpp;

// [[Rcpp::export]]
double past_the_end(NumericVector x) {
    double sum = 0;
    for (int i = 0; i <= x.size(); i++) sum += x[i]; //~ warning index-out-of-range
    return sum;
}

// [[Rcpp::export]]
NumericVector doubled_in_place(NumericVector x) {
    for (int i = 0; i < x.size(); i++) x[i] *= 2; //~ warning mutated-argument
    return x;
}

// [[Rcpp::export]]
NumericVector sorted_copy(NumericVector x) {
    NumericVector copy = clone(x);
    std::sort(copy.begin(), copy.end());
    return copy;
}

// [[Rcpp::export]]
double dot(NumericVector x, NumericVector y) {
    double sum = 0;
    for (R_xlen_t i = 0; i < x.size(); i++) sum += x[i] * y[i]; //~ note length-relation
    return sum;
}

// [[Rcpp::export]]
NumericVector row_sums(NumericMatrix cells, NumericVector weights) {
    if (weights.size() != cells.ncol()) stop("one weight for each column");
    NumericVector sums(cells.nrow());
    for (int i = 0; i < cells.nrow(); i++)
        for (int j = 0; j < cells.ncol(); j++) sums[i] += cells(i, j) * weights[j];
    return sums;
}

// [[Rcpp::export]]
List third_of_two() {
    List out(2);
    out[2] = 1; //~ error index-out-of-range
    out.attr("names") = CharacterVector::create("a", "b", "c"); //~ error names-length
    return out;
}

// [[Rcpp::export]]
IntegerVector first_unset(int n) {
    IntegerVector out = no_init(n); //~ warning uninitialised-result
    for (int i = 1; i < n; i++) out[i] = i;
    return out;
}

// [[Rcpp::export]]
List composed(NumericVector x, std::string label) {
    return List::create(_["reversed"] = rev(x) + 1, _["label"] = label, _["repeated"] = rep(x, 3));
}

// [[Rcpp::export]]
int past_a_vector(IntegerVector x) {
    std::vector<int> counts(x.size() + 1);
    counts[x.size() + 1] = 1; //~ error index-out-of-range
    return counts[0];
}

// [[Rcpp::export]]
int grown_first(IntegerVector x) {
    std::vector<int> counts(x.size() + 1);
    counts.push_back(0);
    counts[x.size() + 1] = 1;
    return counts[0];
}

// [[Rcpp::export]]
double passed_vector(std::vector<double> x) {
    double sum = 0;
    for (size_t i = 0; i <= x.size(); i++) sum += x[i]; //~ warning index-out-of-range
    return sum;
}

// [[Rcpp::export]]
void past_new(IntegerVector x) {
    int n = x.size(), *cells = new int[n];
    for (int i = 1; i <= n; i++) cells[i] = i; //~ warning index-out-of-range
    delete[] cells;
}

// [[Rcpp::export]]
int largest(IntegerVector x) { return x.size() ? max(x) : 0; }

// [[Rcpp::export(rng = false)]]
double without_seed() { return R::runif(0, 1); } //~ warning rng-state

// [[Rcpp::export]]
double with_seed() { return R::runif(0, 1); }
