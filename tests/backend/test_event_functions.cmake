target_sources(${test} PRIVATE backend/emitted.c backend/graphs.c frontend/compare.c)
