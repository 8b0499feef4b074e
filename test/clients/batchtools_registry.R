# R batchtools, with its own LSF cluster functions and the template that it ships.

library(batchtools)

patience_seconds <- 180

submit <- function(fun, inputs) {
  reg <- makeRegistry(tempfile("registry", getwd()))
  reg$cluster.functions <- makeClusterFunctionsLSF("lsf-simple")
  batchMap(fun, inputs, reg = reg)
  # The template turns these 1000 seconds into "-W 16.7".
  submitJobs(resources = list(queue = "normal", walltime = 1000, memory = "1GB"), reg = reg)
  reg
}

succeeded <- function(reg) waitForJobs(sleep = 1, timeout = patience_seconds, reg = reg)

batch_ids <- function(reg) getJobTable(reg = reg)$batch.id

wait_for <- function(condition) {
  deadline <- Sys.time() + patience_seconds
  while (!condition()) {
    stopifnot(Sys.time() < deadline)
    Sys.sleep(0.2)
  }
}

bjobs <- function(fields, jobs) system2("bjobs", c("-noheader", "-o", shQuote(fields), jobs), stdout = TRUE)

endings <- function(fields, jobs) {
  wait_for(function() all(bjobs("stat", jobs) %in% c("DONE", "EXIT")))
  bjobs(fields, jobs)
}

work <- function() {
  reg <- submit(function(n) n * n, 1:3)
  stopifnot(
    succeeded(reg),
    reduceResults(`+`, reg = reg) == 14,
    identical(endings("stat", batch_ids(reg)), rep("DONE", 3))
  )
}

# batchtools catches an R error inside the job. Only bjobs can tell it of a job that died, which it calls expired.
fail <- function() {
  reg <- submit(function(status) quit(status = status), 3)
  stopifnot(
    !succeeded(reg),
    nrow(findExpired(reg = reg)) == 1,
    identical(endings("stat exit_code", batch_ids(reg)), "EXIT 3")
  )
}

# One job more than there are slots, so that both of its listings have rows.
cancel <- function() {
  slots <- as.integer(system2("bhosts", c("-noheader", "-o", "max"), stdout = TRUE))
  reg <- submit(Sys.sleep, rep(600, slots + 1))
  jobs <- batch_ids(reg)
  wait_for(function() nrow(findRunning(reg = reg)) == slots)
  stopifnot(
    identical(findQueued(reg = reg)$job.id, slots + 1L),
    identical(killJobs(reg = reg)$killed, rep(TRUE, slots + 1)),
    startsWith(endings("stat exit_reason", jobs), "EXIT TERM_OWNER"),
    nrow(findOnSystem(reg = reg)) == 0
  )
}

work()
fail()
cancel()
