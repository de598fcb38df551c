withr::local_envvar(SEXTANT_CACHE = tempfile("cache"), .local_envir = teardown_env())

# cpp11 compiles through processx, whose handler of SIGCHLD replaces parallel's. Unless it passes the signal on, no
# later fork is reaped, and R waits for them as it exits.
withr::local_envvar(PROCESSX_NOTIFY_OLD_SIGCHLD = "true", .local_envir = teardown_env())
