\name{compileIR}
\alias{compileIR}
\alias{parseIR}
\alias{SextantModule}
\title{Load Code as a Module}
\description{
\code{compileIR} compiles source code with clang and loads it. \code{parseIR} loads LLVM IR, as text or as bitcode.
A lone C++ file with exports of \pkg{Rcpp} or \pkg{cpp11} is built as they would build it, without running it.
}
\usage{
compileIR(file, flags = character(), runConfigure = FALSE, cache = TRUE,
          models = NULL, compileCommands = NULL)

parseIR(file, flags = character(), models = NULL)
}
\arguments{
  \item{file}{for \code{compileIR}, a C or C++ file, or a package as for \code{\link{analyzePackage}}; for
    \code{parseIR}, a \file{.ll}, \file{.ir} or \file{.bc} file.}
  \item{flags}{further flags for clang, such as \code{c("-Iinclude", "-DUSE_LAPACK")} or \code{"-Iinclude -DUSE_LAPACK"}.
    R's own headers need none. For \code{parseIR}, they lead to the headers that the IR was compiled with.}
  \item{runConfigure, cache, models, compileCommands}{see \code{\link{analyzePackage}}.}
}
\value{
A module. \code{names(m)} lists its routines, and \code{m$name} or \code{m[["name"]]} gives one. The routines are those
that the code registers with R or, if it registers none, the functions that return \code{SEXP} and aren't static.
\code{$} also finds any other function by its C name. \code{m[names]} is a smaller module, and
\code{lapply} runs over the routines.

Parameters keep their C names in IR that was made with \option{-g} or \option{-fno-discard-value-names}, and are
otherwise \code{arg1}, \code{arg2} and so on.

A module lasts as long as the R session, and works in forks of it. One that was saved or sent to another process gives
an error; types and reports can be saved.

A file of a package that doesn't compile is skipped with a warning.
}
\seealso{\code{\link{compReturnType}}, \code{\link{callGraph}}}
\examples{
m <- compileIR(system.file("examples/sounding/src/depths.c", package = "sextant"))
names(m)
compReturnType(m$summarise)

ir <- tempfile(fileext = ".ll")
writeLines(c(
  "declare ptr @Rf_ScalarInteger(i32)",
  "define ptr @answer() {",
  "  \%result = call ptr @Rf_ScalarInteger(i32 42)",
  "  ret ptr \%result",
  "}"
), ir)
compReturnType(parseIR(ir)$answer)
}
