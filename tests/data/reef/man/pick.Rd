\name{pick}\alias{pick}\alias{pair}\alias{doubled}\alias{twice}\title{Pick}
\examples{
depths <- c(3, 1, 2)
unused <- 5 \%\% 2
\dontrun{stop("never")}
depths[2] <- 8
print(pick(depths, 0:1))
pair(unused)
doubled(4)
twice(4)
}
