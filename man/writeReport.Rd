\name{writeReport}
\alias{writeReport}
\alias{readReport}
\title{Write and Read Reports as JSON}
\description{
The JSON is the same as the \command{sextant} command's, with one line for each package. Keys that this version doesn't
know are kept. The schema is at \code{system.file("schema/report.json", package = "sextant")}.
}
\usage{
writeReport(x, file)

readReport(file)
}
\arguments{
  \item{x}{a report from \code{\link{analyzePackage}}, or the reports from \code{\link{analyzePackages}}.}
  \item{file}{a path.}
}
\value{
\code{writeReport} returns \code{file}, invisibly. \code{readReport} returns a \link{SextantReport}, or a list of them if
the file came from a batch.
}
\examples{
file <- tempfile(fileext = ".json")
writeReport(analyzePackage(system.file("examples/sounding", package = "sextant")), file)
readReport(file)$tally
}
