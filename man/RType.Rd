\name{RType}
\alias{RType}
\alias{RVector}
\alias{RScalar}
\alias{RMatrix}
\alias{RArray}
\alias{RNULL}
\alias{RExternalPtr}
\alias{S4Instance}
\alias{RUnion}
\alias{RUnknown}
\alias{format.RType}
\alias{print.RType}
\title{Inferred Types}
\description{
What is known about an R value. \code{format} gives it on one line, and \code{print} adds the reason for each part that
is unknown.
}
\usage{
\method{format}{RType}(x, ...)

\method{print}{RType}(x, ...)
}
\arguments{
  \item{x}{a type, as from \code{\link{compReturnType}}.}
  \item{...}{ignored.}
}
\section{Classes}{
All inherit from \code{RType}.
\tabular{ll}{
  \code{RVector} \tab an atomic vector, a list or an expression vector \cr
  \code{RScalar} \tab an atomic \code{RVector} of length 1 \cr
  \code{RArray} \tab a vector with \code{dim} \cr
  \code{RMatrix} \tab an \code{RArray} with two extents \cr
  \code{RFactor}, \code{RDataFrame} \tab an \code{RVector} of that class \cr
  \code{RNULL} \tab \code{NULL} \cr
  \code{RExternalPtr}, \code{REnvironment}, \code{RFunction} \tab as named \cr
  \code{RSymbol}, \code{RCall}, \code{RPairlist} \tab as named \cr
  \code{S4Instance} \tab a new object of an S4 class \cr
  \code{RParameter} \tab an argument or a part of one, as it was passed \cr
  \code{RTypeOf} \tab a value with the type of an argument \cr
  \code{RUnion} \tab one of several alternatives \cr
  \code{RNever} \tab nothing, since the routine never returns \cr
  \code{RUnknown} \tab a value whose type isn't known
}
}
\section{Fields}{
Sizes, conditions and sources are R code over the parameters' names: \code{eval} them on a list of the arguments.
\code{.n1}, \code{.n2} and so on stand for numbers that depend on the data. An unknown type, size or string is \code{NA},
and any other field is absent unless it is known.
\describe{
  \item{\code{type}}{R's C name for the type, such as \code{"INTSXP"}; for an \code{RUnion}, those of its alternatives.}
  \item{\code{length}}{the length.}
  \item{\code{dims}}{a list of the extents, named \code{nrow} and \code{ncol} for a matrix.}
  \item{\code{bounds}}{the \code{min} and \code{max} of \code{.n1} and its like.}
  \item{\code{els}, \code{elNames}}{the types of a list's elements in order, and the \code{names} attribute.}
  \item{\code{each}}{a type that every element of a list fits.}
  \item{\code{strings}}{the contents of a short character vector.}
  \item{\code{className}, \code{levels}}{the \code{class} attribute, and a factor's levels.}
  \item{\code{attributes}, \code{slots}}{the types of the other attributes, or of an \code{S4Instance}'s slots.}
  \item{\code{copies}}{the object \code{from} which it has its attributes, and the names to \code{except}.}
  \item{\code{pointer}}{for an \code{RExternalPtr}, its \code{allocator} and the rest that \code{\link{pointerOrigins}} lists.}
  \item{\code{source}}{for \code{RParameter} and \code{RTypeOf}, the object in question.}
  \item{\code{alternatives}}{the types in an \code{RUnion}.}
  \item{\code{condition}}{an alternative occurs only if this is true.}
  \item{\code{reason}, \code{cause}, \code{place}, \code{file}, \code{line}}{why and where the type or a size was lost.}
}
}
\value{
\code{format} returns a string, and \code{print} its argument, invisibly.
}
\examples{
m <- compileIR(system.file("examples/sounding", package = "sextant"))
z <- compReturnType(m$classify)
class(z)
z$levels
format(z)
}
