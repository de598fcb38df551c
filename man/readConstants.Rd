\name{readConstants}
\alias{readConstants}
\title{Read the Constants of a C Header}
\description{
Gives the enum constants and \code{#define}s of a header and of those that it includes, computed and aliased ones too.
}
\usage{
readConstants(header = "Rinternals.h", flags = character(), system = FALSE)
}
\arguments{
  \item{header}{a path, or a name on the include path.}
  \item{flags}{further flags for clang, as for \code{\link{compileIR}}.}
  \item{system}{whether to keep the constants of the C library and the compiler.}
}
\value{
A data frame with the columns \code{name}, \code{value} (a number), \code{text} (for a string constant), \code{kind}
(\code{"enum"} or \code{"define"}), \code{enum} (its enum's name), \code{origin} (\code{"own"}, \code{"R"} or
\code{"system"}), \code{file} and \code{line}.
}
\examples{
constants <- readConstants(system.file("examples/sounding/src/sounding.h", package = "sextant"))
subset(constants, origin == "own" | name == "INTSXP", c(name, value, kind, enum))
}
