# Times leave-one-out by gstat's krige.cv and by `idwgrid validate`, on the same points.
arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) != 2) stop("Usage: Rscript gstat_cv.R IDWGRID POINTS")
count <- as.integer(arguments[2])

set.seed(1)
x <- runif(count, 0, 4096)
y <- runif(count, 0, 4096)
points <- round(data.frame(x, y, z = 100 + 30 * sin(x / 300) * cos(y / 400) + rnorm(count)), 3)
file <- tempfile(fileext = ".csv")
write.csv(points, file, row.names = FALSE)

report <- function(name, time, rmse) {
  cat(sprintf("%-8s %d points, %.3f s, RMSE %.6f\n", name, count, time[["elapsed"]], rmse))
}

suppressMessages(library(gstat))
sp::coordinates(points) <- ~ x + y
time <- system.time(
  folds <- krige.cv(z ~ 1, points, nmax = 12, set = list(idp = 2), verbose = FALSE))
report("gstat", time, sqrt(mean(folds$residual^2)))

options <- c("validate", shQuote(file), "--neighbors", "12", "--json", "--quiet")
time <- system.time(json <- system2(arguments[1], options, stdout = TRUE))
if (!is.null(attr(json, "status"))) stop("idwgrid failed")
rmse <- regmatches(json, regexec('"rmse": *([-+.0-9eE]+)', json))[[1]][2]
report("idwgrid", time, as.numeric(rmse))
