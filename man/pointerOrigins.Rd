\name{pointerOrigins}
\alias{pointerOrigins}
\title{Where External Pointers Come From}
\description{
Lists the external pointers that routines make, and which routines make, use and release each kind of handle.
}
\usage{
pointerOrigins(x)
}
\arguments{
  \item{x}{a module, a report, or one routine of either.}
}
\details{
A kind is told by its tag, or else by its C type. A routine that tests no tag counts for each kind that has its C type.
Handles with neither are listed as one kind whose \code{tag} and \code{cType} are \code{NA}.
}
\value{
A list of three data frames, with \code{NA} for what is unknown:
  \item{made}{each pointer's \code{routine}; the \code{allocator} of its memory, with the \code{file} and \code{line};
    its \code{cType}, \code{tag} and \code{protected} value; its \code{finalizer}, and the \code{deallocator} that this
    calls. An allocator is a function, or \code{"global"}, \code{"stack"}, \code{"R object"}, \code{"null"} or
    \code{"caller"}.}
  \item{used}{where a \code{routine} \code{"uses"} or \code{"releases"} (the \code{action}) a pointer that it is given
    (the \code{object}).}
  \item{kinds}{each kind's \code{tag} and \code{cType}, and as list columns its \code{allocators} and
    \code{deallocators} and the routines that it is \code{madeBy}, \code{usedBy} and \code{releasedBy}.}
}
\seealso{\code{\link{compReturnType}}}
\examples{
m <- compileIR(system.file("examples/gauge.c", package = "sextant"))
origins <- pointerOrigins(m)
origins
origins$made$allocator
origins$kinds$releasedBy
}
