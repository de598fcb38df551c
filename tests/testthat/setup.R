withr::local_envvar(SEXTANT_CACHE = tempfile("cache"), .local_envir = teardown_env())
