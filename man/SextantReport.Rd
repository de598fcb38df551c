\name{SextantReport}
\alias{SextantReport}
\alias{as.data.frame.SextantReport}
\alias{print.SextantReport}
\alias{print.SextantSignature}
\alias{summary.SextantReport}
\title{The Report on a Package}
\description{
A list of signatures, named by routine, which prints as one signature a line. One signature prints with what it
requires, the arguments that it mutates or may mutate, and the pointers that it makes or releases.
}
\usage{
\method{as.data.frame}{SextantReport}(x, ...)

\method{print}{SextantReport}(x, details = FALSE, ...)

\method{print}{SextantSignature}(x, details = FALSE, ...)

\method{summary}{SextantReport}(object, ...)
}
\arguments{
  \item{x, object}{a report from \code{\link{analyzePackage}}, or the reports from \code{\link{analyzePackages}}.}
  \item{details}{whether to print each routine's whole contract under its signature.}
  \item{...}{ignored.}
}
\details{
\code{x[i]} keeps some of the routines, and \code{x$name} or \code{x[["name"]]} gives one signature. Where no routine
has the name, \code{x$package}, \code{x$status} and \code{x$problems} give the report's own keys.

\code{\link{inferParamTypes}}, \code{\link{requirements}}, \code{\link{relatedLengths}}, \code{\link{routineEffects}} and
\code{\link{pointerOrigins}} take a signature, and give the parts of its contract.

A signature has the fields \code{name}, \code{symbol}, \code{interface}, \code{file}, \code{line}, \code{params},
\code{returns} (an \link{RType}), \code{status} and \code{reason}. Its status is one of:
\describe{
  \item{\code{"analysed"}}{whatever is unknown depends on the data, on R code or on state.}
  \item{\code{"partial"}}{something is unknown through a gap in the analysis, such as a call of a function that has no
    body. What is stated still holds.}
  \item{\code{"failed"}}{its code is missing or can't be analysed, so its result is wholly unknown.}
}
}
\value{
\code{as.data.frame} gives one row for each routine. Its \code{requires} is all the routine's conditions as one
string of R code, and \code{paramTypes} has \code{NA} for a parameter of no known type.

\code{summary} gives a list of \code{packages} (each one's status), \code{routines} (counts by status), \code{causes}
(the causes of unknowns, ranked by the routines that they touch) and \code{problems} (such as skipped files).
}
\examples{
report <- analyzePackage(system.file("examples/sounding", package = "sextant"))
report[c("tally", "deepest")]
print(report$deepest, details = TRUE)
report$tally$returns$dims
as.data.frame(report)[c("name", "interface", "status")]
summary(report)
}
