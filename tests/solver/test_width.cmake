target_sources(${test} PRIVATE solver/wide.c)
# Vectors are passed only between inlined functions, so their calling convention does not matter.
target_compile_options(${test} PRIVATE -Wno-psabi)
