target_sources(${test} PRIVATE frontend/compare.c)
