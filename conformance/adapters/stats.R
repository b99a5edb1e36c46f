# R's prcomp or princomp. prcomp divides by n - 1 and princomp by n. Components are columns.

arguments <- commandArgs(trailingOnly = TRUE)
library(jsonlite)
if ("version" %in% arguments) cat("R ", format(getRversion()), "\n", sep = "")

# jsonlite writes 15 digits, and a double needs 17.
exact <- function(x) structure(sprintf("%.17g", x), dim = dim(x))

analyse <- function(request) {
  rows <- request$data
  if (length(unique(lengths(rows))) != 1) stop("the rows do not form a matrix")
  X <- matrix(as.numeric(unlist(rows)), nrow = length(rows), byrow = TRUE)
  scale <- isTRUE(request$scale)
  kept <- seq_len(request$k)
  if (arguments[1] == "prcomp") {
    fit <- prcomp(X, scale. = scale)
    axes <- fit$rotation
    scores <- fit$x
  } else {
    fit <- princomp(X, cor = scale)
    axes <- unclass(fit$loadings)
    scores <- fit$scores
  }
  reply <- list(
    eigenvalues = exact(fit$sdev[kept]^2),
    components = exact(axes[, kept, drop = FALSE]),
    mean = exact(fit$center)
  )
  if (nrow(X) <= 1000) reply$scores <- exact(scores[, kept, drop = FALSE])
  reply
}

input <- file("stdin", "r")
while (length(line <- readLines(input, n = 1)) > 0) {
  request <- parse_json(line)
  reply <- tryCatch(analyse(request), error = function(e) list(error = unbox(conditionMessage(e))))
  cat(toJSON(c(list(id = unbox(request$id)), reply)), "\n", sep = "")
  flush(stdout())
}
