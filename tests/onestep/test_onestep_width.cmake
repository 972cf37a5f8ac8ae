target_sources(${test} PRIVATE onestep/wide.c)
# Vectors never cross between translation units, so their calling convention does not matter.
target_compile_options(${test} PRIVATE -Wno-psabi -ffp-contract=off)
