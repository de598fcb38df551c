#include <cpp11.hpp>
using namespace cpp11;

[[cpp11::register]] double past_the_end(doubles x) {
    double sum = 0;
    for (int i = 0; i <= x.size(); i++) sum += x[i]; //~ warning index-out-of-range
    return sum;
}

[[cpp11::register]] doubles positives(doubles x) {
    writable::doubles kept;
    for (double value : x)
        if (value > 0) kept.push_back(value);
    return kept;
}

[[cpp11::register]] doubles cleared_copy(writable::doubles x) {
    for (int i = 0; i < x.size(); i++) x[i] = 0;
    return x;
}
