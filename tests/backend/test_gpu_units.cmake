target_sources(${test} PRIVATE backend/graphs.c)
