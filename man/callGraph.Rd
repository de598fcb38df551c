\name{callGraph}
\alias{callGraph}
\alias{getCalledRoutines}
\alias{getRErrorMessages}
\title{What Routines Call, and the Errors That They Raise}
\description{
These read the code as it is written, so they count calls and errors that no input can reach.
}
\usage{
callGraph(x)

getCalledRoutines(x, recursive = FALSE)

getRErrorMessages(x, recursive = TRUE, places = FALSE)
}
\arguments{
  \item{x}{a module, a report, or one routine of either.}
  \item{recursive}{whether to include all the functions that the routines reach.}
  \item{places}{whether to say where each message is.}
}
\details{
Functions go by their symbols, such as \code{Rf_allocVector}. Static functions that share a name go by
\code{name@file}.

A message is the format string of a call of \code{error} or \code{errorcall}, or of the package's own wrapper of one. It
is given untranslated. Errors that R's own functions raise aren't listed.
}
\value{
\code{callGraph} gives a data frame with one row for each edge: \code{caller}, \code{callee}, \code{direct} (false where
the caller only takes the callee's address) and \code{defined} (whether the callee's body was read).

\code{getCalledRoutines} and \code{getRErrorMessages} give character vectors. With \code{places = TRUE}, the latter gives
a data frame of \code{message}, \code{function}, \code{file} and \code{line}.
}
\examples{
m <- compileIR(system.file("examples/sounding", package = "sextant"))
subset(callGraph(m), defined)
getCalledRoutines(m$deepest)
getRErrorMessages(m$deepest, places = TRUE)
}
