\name{checkPackage}
\alias{checkPackage}
\alias{writeFindings}
\alias{SextantFindings}
\alias{[.SextantFindings}
\alias{as.data.frame.SextantFindings}
\alias{format.SextantFindings}
\alias{print.SextantFindings}
\alias{summary.SextantFindings}
\title{Find Faults in Native Code and in Its Calls}
\description{
Looks for the faults that crash R or give wrong results: in a package's C and C++, and in the way that its R code calls
them. Nothing is written into the package, and by default nothing from it is run.
}
\usage{
checkPackage(path = ".", select = NULL, ignore = NULL, baseline = NULL,
             flags = character(), runConfigure = FALSE, cache = TRUE,
             models = NULL, compileCommands = NULL, timeout = Inf,
             exclude = NULL, confirm = FALSE, runExamples = FALSE,
             runTests = FALSE)

writeFindings(x, file, format = c("json", "sarif", "baseline"))

\method{print}{SextantFindings}(x, notes = FALSE, ...)
\method{format}{SextantFindings}(x, notes = FALSE, ...)
}
\arguments{
  \item{path}{a package's folder, its \file{src} folder or its \file{.tar.gz}, or a lone C, C++ or IR file; or several
    of these, or a folder of packages.}
  \item{select, ignore}{the names of the rules or sets to run, by default all, and of those to leave out. The sets are
    \code{"protection"}, \code{"types"}, \code{"sizes"}, \code{"values"}, \code{"state"}, \code{"memory"},
    \code{"pointers"}, \code{"border"} and \code{"cran"}. The command
    \command{sextant rule} lists and describes the rules.}
  \item{baseline}{a file of known findings, which are left out. It still serves when lines have moved.}
  \item{exclude}{files or folders whose findings are left out, such as those of a bundled library. They are named from
    the package's folder, and may have wildcards: \code{c("src/zlib", "src/lz*.c")}.}
  \item{confirm}{whether to install a scratch copy and run each finding's example in a child R, under
    \code{\link{gctorture}} or \command{valgrind} where the rule calls for it. This runs the package's code.}
  \item{runExamples, runTests}{whether to run the package's own examples or tests in such a copy, and hold each native
    call against its contract. A call that returns though it missed a requirement gives a warning among the findings.}
  \item{flags, runConfigure, cache, models, compileCommands, timeout}{as for \code{\link{analyzePackages}}.}
  \item{x}{a result of \code{checkPackage}.}
  \item{file, format}{the file to write, and whether it gets the JSON report, a SARIF 2.1.0 log or a baseline.}
  \item{notes}{whether to show notes too.}
  \item{...}{ignored.}
}
\details{
An \emph{error} goes wrong whenever its place is reached. A \emph{warning} goes wrong for an input that the code's own
guards or callers show to be expected. A \emph{note} rests on an assumption that nothing in view checks.

A comment such as \code{// sextant: ignore[wrong-handle]}, or the same after \code{#} in R, turns a finding off on its own
line or the next. \code{ignore-file} does so for the whole file.
}
\value{
A list of all the findings, notes included. Each has \code{rule}, \code{severity}, \code{routine}, \code{file},
\code{line}, \code{message} and \code{related}. One that a user can trigger has an \code{example}, and after a run
a \code{confirmation}, with \code{confirmed} and the \code{outcome}. A fault in a helper has one for each routine that reaches it, and is
printed once. \code{format} gives a block of text for each, \code{as.data.frame} a row, and \code{[} chooses among them.
\code{summary} gives the counts by rule and severity (\code{rules}), how far each package was checked (\code{packages}, with
the counts \code{functions} and \code{functionsChecked}),
the comments and entries of a baseline that accept no finding (\code{unused}), and
the routines and other functions that weren't checked in full (\code{unchecked}). After a run of the examples or tests, its
\code{observed} counts the \code{routines} that gave a result, and those that are \code{typed}, \code{sized} or \code{wrong}.

If a file or a function can't be checked, or the code can't be run as asked, there is a warning of class \code{sextantIncomplete}. If the only package can't
be read at all, there is an error.
}
\seealso{\code{\link{exportTests}}, \code{\link{expect_native_clean}}, \code{\link{analyzePackage}}}
\examples{
faulty <- system.file("examples/faults.c", package = "sextant")
findings <- checkPackage(faulty)
findings
as.data.frame(findings)[c("rule", "severity", "line")]

known <- tempfile(fileext = ".json")
writeFindings(findings, known, "baseline")
checkPackage(faulty, baseline = known)
}
