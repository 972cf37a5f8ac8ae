target_sources(${test} PRIVATE compile/fixture.c)
