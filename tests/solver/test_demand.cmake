# Again with fused multiply-adds, optimised as kernels are.
include(CheckCSourceRuns)
check_c_source_runs("int main(void) { return !__builtin_cpu_supports(\"fma\"); }" POLYSODA_CPU_HAS_FMA)
if(POLYSODA_CPU_HAS_FMA)
    add_check_program(${test}_fma "${source}")
    target_compile_options(${test}_fma PRIVATE -mfma $<$<NOT:$<BOOL:${POLYSODA_SANITIZE}>>:-O3>)
endif()
