\name{inferParamTypes}
\alias{inferParamTypes}
\title{Infer What a Routine Takes}
\description{
Says, for each parameter, which types the code is written for and which parts of it the code reads.
}
\usage{
inferParamTypes(routine)
}
\arguments{
  \item{routine}{a routine of a module (see \code{\link{compileIR}}) or of a report (see \code{\link{analyzePackage}}).}
}
\details{
This is advice rather than a promise: a loop that never runs reads nothing, so an argument of another type may still
work. A module takes a function that returns \code{void} and has only pointers to plain data as a \code{.C} routine.
}
\value{
A list with one item for each parameter, which prints and takes \code{as.data.frame} (one row for each parameter and
each part). An item has these fields, which are \code{NA} or empty where nothing is known:
  \item{name}{the parameter, or R code for a part, with \code{[[i]]} for any element.}
  \item{types}{names as from \code{typeof}.}
  \item{handling}{what happens to another type. \code{"checks"}: the code raises an error. \code{"coerces"}: it converts
    the value. \code{"assumes"}: it reads the value as if the type were right. \code{"tests"}: it takes another path.}
  \item{coerced}{whether the code converts it, so that other types work too.}
  \item{form}{\code{"scalar"}, \code{"vector"}, \code{"matrix"} or \code{"array"}.}
  \item{strings}{the strings that it is compared with.}
  \item{parts}{a list of the same kind, for the elements, names, attributes and slots that are read.}
  \item{direction}{for a \code{.C} routine: \code{"input"}, \code{"output"}, \code{"both"} or \code{"unused"}.}
  \item{extent}{R code for how many elements are read or written, where the code gets that far.}
}
\seealso{\code{\link{requirements}}, \code{\link{compReturnType}}}
\examples{
m <- compileIR(system.file("examples/gauge.c", package = "sextant"))
params <- inferParamTypes(m$clearance)
params
params$depths$handling
as.data.frame(inferParamTypes(m$accumulate))
}
