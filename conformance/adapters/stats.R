# R's prcomp or princomp, irlba's prcomp_irlba, or RSpectra's svds with centring.
# princomp divides by n and the others by n - 1. Components are columns.

arguments <- commandArgs(trailingOnly = TRUE)
library(jsonlite)
method <- arguments[1]
version <- paste("R", getRversion())
if (method %in% c("irlba", "RSpectra")) {
  version <- paste0(version, ", ", method, " ", packageVersion(method))
}
if ("version" %in% arguments) cat(version, "\n", sep = "")

# jsonlite writes 15 digits, and a double needs 17.
exact <- function(x) structure(sprintf("%.17g", x), dim = dim(x))

analyse <- function(request) {
  rows <- request$data
  if (length(unique(lengths(rows))) != 1) stop("the rows do not form a matrix")
  X <- matrix(as.numeric(unlist(rows)), nrow = length(rows), byrow = TRUE)
  scale <- isTRUE(request$scale)
  kept <- seq_len(request$k)
  set.seed(1)
  if (method == "RSpectra") {
    # It scales columns to unit length, and not to unit variance.
    fit <- RSpectra::svds(X, request$k, opts = list(center = TRUE, scale = scale))
    divisor <- if (scale) 1 else nrow(X) - 1
    return(list(eigenvalues = exact(fit$d^2 / divisor), components = exact(fit$v)))
  }
  if (method != "princomp") {
    fit <- if (method == "irlba") irlba::prcomp_irlba(X, request$k, scale. = scale) else prcomp(X, scale. = scale)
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
  if (method == "irlba") reply$approximate <- unbox(TRUE)  # it stops at a residual of 1e-5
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
