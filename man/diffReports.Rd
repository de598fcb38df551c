\name{diffReports}
\alias{diffReports}
\alias{SextantDiff}
\alias{as.data.frame.SextantDiff}
\alias{format.SextantDiff}
\alias{print.SextantDiff}
\title{Compare the Signatures of Two Versions}
\description{
Finds the routines whose results, parameters or contracts differ between two versions, and says whether that can break
a caller. Renamed parameters, renumbered data-dependent sizes and moved lines are no change.
}
\usage{
diffReports(old, new, ...)
}
\arguments{
  \item{old, new}{each a report, a module, one routine of either, the path of a stored JSON report, or a path that
    \code{\link{analyzePackage}} takes.}
  \item{...}{passed to \code{\link{analyzePackage}}, for a path to code.}
}
\details{
A change is \code{"breaking"} if a result widens, a contract tightens, or a routine is gone or is called in another way.
It is \code{"compatible"} if it is proved to do none of these, and otherwise \code{"unsure"}.
}
\value{
A list with \code{impact}, which is the gravest of the changes' or \code{"none"}; the \code{changes}; the number of
routines that are \code{unchanged}; and \code{notes} on what couldn't be compared. \code{as.data.frame} gives a row for
each change, with its \code{routine}, \code{kind}, \code{impact} and \code{message}, the \code{old} and the \code{new}
signature, and the routine's \code{file} and \code{line}.
}
\seealso{\code{\link{writeReport}}}
\examples{
versions <- system.file("examples", c("tides-1.c", "tides-2.c"), package = "sextant")
changes <- diffReports(versions[1], versions[2])
changes
as.data.frame(changes)[c("routine", "kind", "impact")]

# What a package's test would ask for:
changes$impact \%in\% c("none", "compatible")
}
