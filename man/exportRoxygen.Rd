\name{exportRoxygen}
\alias{exportRoxygen}
\alias{exportGuards}
\alias{exportTypeshed}
\alias{exportDot}
\alias{print.SextantText}
\title{Export Signatures as Documentation, Guards, Stubs or a Graph}
\description{
\code{exportRoxygen} gives \code{@param} and \code{@return} text for each routine.

\code{exportGuards} gives an R function \code{check_NAME} for each routine, which tests the routine's requirements with
\code{stopifnot} and needs only base R.

\code{exportTypeshed} gives stubs in the JSON form of \sQuote{r-typeshed}, which the type checker \sQuote{ry} reads.

\code{exportDot} gives the call graph in the language of \sQuote{Graphviz}.
}
\usage{
exportRoxygen(x, file = NULL, ...)
exportGuards(x, file = NULL, strict = FALSE, ...)
exportTypeshed(x, file = NULL, ...)
exportDot(x, file = NULL, external = FALSE, ...)
}
\arguments{
  \item{x}{a report, a module, one routine of either, the path of a stored JSON report, or a path that
    \code{\link{analyzePackage}} takes.}
  \item{file}{a file to write the text to, in UTF-8. One among a package's sources is refused.}
  \item{strict}{whether to test the types that the code assumes too. Such a guard may refuse a call that would work, as
    when the argument isn't read.}
  \item{external}{whether to draw the functions of R and of other libraries too.}
  \item{...}{passed to \code{\link{analyzePackage}}, for a path to code.}
}
\details{
In a stub, \code{"class": []} says that a value has no class. A value whose class isn't known has the mode
\code{"opaque"} and no \code{class} key, since \sQuote{ry} takes any other mode without a class to have none.
}
\value{
The lines of the text, which print as they are; invisibly if they were written to a file.
}
\seealso{\code{\link{guardRoutine}}, \code{\link{callGraph}}, \code{\link{htmlReport}}}
\examples{
report <- analyzePackage(system.file("examples/sounding", package = "sextant"))
exportRoxygen(report$summarise)

guards <- exportGuards(report$tally)
guards
eval(parse(text = guards))
check_tally(3, c(0.2, 0.8))
try(check_tally(-1, c(0.2, 0.8)))

exportTypeshed(report$classify)
exportDot(report)
}
