\name{analyzePackage}
\alias{analyzePackage}
\alias{analyzePackages}
\title{Analyse Whole Packages}
\description{
Builds the C and C++ of a source package with the flags that R would use, and infers what each of its routines takes and
returns.
Nothing is written into the package, and by default nothing from it is run.
}
\usage{
analyzePackage(path, flags = character(), runConfigure = FALSE, cache = TRUE,
               models = NULL, compileCommands = NULL)

analyzePackages(paths, flags = character(), runConfigure = FALSE, cache = TRUE,
                models = NULL, output = NULL, timeout = 600, jobs = NULL,
                cluster = NULL, progress = interactive())
}
\arguments{
  \item{path, paths}{a package's folder, its \file{src} folder or its \file{.tar.gz}; or a lone C, C++ or IR file.
    Among \code{paths}, a folder that holds packages stands for them all.}
  \item{flags}{further flags for clang, as for \code{\link{compileIR}}.}
  \item{runConfigure}{whether to run the package's \file{configure} script and the shell commands in its
    \file{Makevars}, in a scratch copy. Allow it only for code that you would install.}
  \item{cache}{whether to use the cache, which is in the user's cache folder or else where \env{SEXTANT_CACHE} says.}
  \item{models}{a TOML file with one table for each library function to be modelled.}
  \item{compileCommands}{a \file{compile_commands.json} from which to take each file's flags.}
  \item{output}{a file to which each package's report is added as one line of JSON as soon as it is ready. Packages that
    the file already holds are read from it, unless they failed, so the same call resumes an interrupted batch.}
  \item{timeout}{the seconds after which one package is given up; may be \code{Inf}.}
  \item{jobs}{how many cores to use: by default all, or one for each worker of a cluster.}
  \item{cluster}{a cluster from \pkg{parallel} or one that works like it. Each worker needs \pkg{sextant}, and must
    reach the packages by the same paths.}
  \item{progress}{whether to show a progress bar.}
}
\value{
\code{analyzePackage} returns a \link{SextantReport}, and gives an error if it finds no routine in a package that should
have some.

\code{analyzePackages} returns a list of reports in the order of \code{paths}, named by package, with methods for
\code{print}, \code{[}, \code{as.data.frame} and \code{summary}. A package that can't be read, crashes the analysis or
takes too long gets a report whose \code{status} is \code{"failed"}, and the others go on.
}
\seealso{\code{\link{writeReport}}, \code{\link{callGraph}}}
\examples{
sounding <- system.file("examples/sounding", package = "sextant")
analyzePackage(sounding)

analyzePackages(c(sounding, "no/such/package"))
}
