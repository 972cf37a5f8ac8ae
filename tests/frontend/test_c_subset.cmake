target_sources(${test} PRIVATE frontend/compare.c backend/emitted.c backend/graphs.c)
