\name{flagged}\alias{flagged}\title{Flagged}
\examples{
flagged(TRUE)
flagged(NULL)
stop("on purpose")
}
