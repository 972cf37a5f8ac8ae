target_sources(${test} PRIVATE backend/graphs.c)
target_link_options(${test} PRIVATE LINKER:--wrap=calloc,--wrap=realloc)
