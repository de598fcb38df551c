\name{htmlReport}
\alias{htmlReport}
\title{Write a Report as a Web Page}
\description{
Writes one HTML file that needs nothing else. It has searchable signatures, each result drawn as a tree, each routine's
source with its shapes, its findings and the path from return to allocation, and the call graph. A batch gets an index
with each package's coverage and the causes of unknowns.
}
\usage{
htmlReport(x, file = tempfile("sextant", fileext = ".html"),
           browse = missing(file) && interactive(), ...)
}
\arguments{
  \item{x}{the path of a package, of a file of code or of stored JSON reports; several packages' paths, or a folder of
    packages; a module, a report, or one routine of either; the reports of a batch; or the findings of
    \code{\link{checkPackage}}.}
  \item{file}{the file to write. One among a package's sources is refused.}
  \item{browse}{whether to open it.}
  \item{...}{for paths to code, passed to \code{\link{compileIR}}, or for several packages to \code{\link{checkPackage}}.}
}
\details{
A report holds no sources. Its page has them if this session analysed the package and the code still gives the same
results; otherwise a message says that they are missing. The page of a batch has none.
}
\value{The file's path, invisibly.}
\seealso{\code{\link{plot.RType}}, \code{\link{exportRoxygen}}}
\examples{
page <- htmlReport(system.file("examples/sounding", package = "sextant"), browse = FALSE)
file.exists(page)
if (interactive()) browseURL(page)
}
