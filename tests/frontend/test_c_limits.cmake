target_sources(${test} PRIVATE frontend/compare.c)
target_link_options(${test} PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
