\name{doctor}
\alias{doctor}
\title{Show the Toolchain, and Try It}
\description{
Prints the LLVM, clang, R headers and cache that an analysis would use, and analyses a small routine in C and in C++.
For a part that fails, it says how to mend it. \command{sextant doctor} prints the same.
}
\usage{
doctor()
}
\details{
The environment variables \env{SEXTANT_CLANG}, \env{SEXTANT_R_INCLUDE} and \env{SEXTANT_CACHE} choose others.
}
\value{A data frame, invisibly: each \code{part}, whether it is \code{ok}, and the \code{detail}.}
\examples{
parts <- doctor()
all(parts$ok)
}
