\name{influentialInputs}
\alias{influentialInputs}
\alias{print.SextantInputs}
\title{The Inputs That Decide Loops, Branches and Indirect Calls}
\description{
Finds which inputs decide each loop's trip count, each branch and each indirect call, in a routine or a plain C program
and in all the functions that it calls.
}
\usage{
influentialInputs(x, ...)

\method{print}{SextantInputs}(x, ...)
}
\arguments{
  \item{x}{a module, one routine of a module, or a path that \code{\link{compileIR}} takes. A program starts at
    \code{main}. For \code{print}, a result.}
  \item{\dots}{with a path, further arguments of \code{\link{compileIR}}.}
}
\details{
The inputs are a routine's parameters, \code{argc} and \code{argv}, the variables that \code{scanf}, \code{fgets},
\code{fread} and their like fill, and the variables that hold an opened file. What R code, a random number, an earlier
call or code that wasn't read may deliver is listed as an unknown input.

An input is listed if it may change a decision's outcome, not if it only decides whether the decision is reached.

A trip count is the number of rounds that a loop makes each time that it is entered. It assumes that no called function
raises an error, that the numbers in it aren't \code{NA}, and that no signed integer overflows.
}
\value{
A data frame with one row for each input of each decision. A decision that no input bears on has one row, whose
\code{input} is \code{NA}.
  \item{routine, decision}{the routine, and the decision's number within it.}
  \item{kind}{\code{"loop"}, \code{"branch"} or \code{"call"}.}
  \item{function, file, line}{where the decision is.}
  \item{input, inputFile, inputLine}{the variable, and where it is declared.}
  \item{source}{\code{"parameter"}, \code{"argv"}, \code{"unknown"}, or the function that reads the input.}
  \item{reason}{why the input is unknown.}
  \item{trips}{a loop's trip count as R code, where it has a closed form.}
  \item{exact}{false if the loop may end early, so that \code{trips} is an upper bound.}
  \item{over}{whether the names in \code{trips} are \code{"inputs"}, or the C \code{"variables"} of the loop's function.}
  \item{provided}{a condition that \code{trips} needs, as R code.}
  \item{targets}{the known functions that an indirect call may reach.}
}
\examples{
inputs <- influentialInputs(system.file("examples/grid.c", package = "sextant"))
inputs
subset(inputs, kind == "loop", c(line, input, inputLine, trips))

m <- compileIR(system.file("examples/sounding", package = "sextant"))
influentialInputs(m$deepest)
}
