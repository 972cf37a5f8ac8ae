# polysoda_add_model, which builds a model file into a program. See docs/building.md.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# For every CPU kernel, whether built here or on demand.
set(POLYSODA_KERNEL_FLAGS
    -fno-fast-math -ffp-contract=off -fno-math-errno -fno-semantic-interposition
    -Werror=implicit-function-declaration -Werror=implicit-int -Werror=int-conversion
    -Werror=incompatible-pointer-types -Werror=return-type
    CACHE INTERNAL "")

# The architectures of this machine's GPUs that nvcc knows, or else PTX that any GPU can take.
function(_polysoda_local_architectures result)
    if(NOT DEFINED POLYSODA_LOCAL_GPUS)
        execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                        OUTPUT_VARIABLE present ERROR_QUIET TIMEOUT 30)
        execute_process(COMMAND "${POLYSODA_NVCC}" --list-gpu-arch OUTPUT_VARIABLE known ERROR_QUIET)
        string(REGEX MATCHALL "[0-9]+\\.[0-9]" present "${present}")
        string(REPLACE "." "" present "${present}")
        set(found "")
        foreach(architecture IN LISTS present)
            if(known MATCHES "compute_${architecture}\n")
                list(APPEND found ${architecture})
            else()
                list(APPEND found 75-virtual)
            endif()
        endforeach()
        if(NOT found)
            set(found 75-virtual)
        endif()
        list(REMOVE_DUPLICATES found)
        message(STATUS "polysoda: GPU kernels are for ${found}; CMAKE_CUDA_ARCHITECTURES changes that")
        set(POLYSODA_LOCAL_GPUS "${found}" CACHE INTERNAL "")
    endif()
    set(${result} "${POLYSODA_LOCAL_GPUS}" PARENT_SCOPE)
endfunction()

function(_polysoda_architecture_flags result)
    set(architectures "${CMAKE_CUDA_ARCHITECTURES}")
    if(NOT architectures OR architectures STREQUAL "native")
        _polysoda_local_architectures(architectures)
    endif()
    set(flags "")
    foreach(architecture IN LISTS architectures)
        if(architecture MATCHES "^all(-major)?$")
            list(APPEND flags -arch=${architecture})
        elseif(architecture MATCHES "^([0-9]+[af]?)(-real|-virtual)?$")
            set(number ${CMAKE_MATCH_1})
            if(NOT "${CMAKE_MATCH_2}" STREQUAL "-virtual")
                list(APPEND flags -gencode=arch=compute_${number},code=sm_${number})
            endif()
            if(NOT "${CMAKE_MATCH_2}" STREQUAL "-real")
                list(APPEND flags -gencode=arch=compute_${number},code=compute_${number})
            endif()
        else()
            message(FATAL_ERROR "CMAKE_CUDA_ARCHITECTURES has '${architecture}'; "
                                "use values such as 90, 90-real or 75-virtual")
        endif()
    endforeach()
    set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# The three helpers below read _polysoda_add_model's variables.

function(_polysoda_tool_arguments result)
    if(model_UNPARSED_ARGUMENTS OR model_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR "polysoda_add_model: unknown or without a value: "
                            "${model_UNPARSED_ARGUMENTS}${model_KEYWORDS_MISSING_VALUES}")
    endif()
    if(NOT "${model_NAME}" MATCHES "^[A-Za-z][A-Za-z0-9_]*$" OR NOT DEFINED model_SOURCE
       OR NOT DEFINED model_STATES)
        message(FATAL_ERROR "polysoda_add_model needs NAME (a C identifier), SOURCE and STATES")
    endif()
    set(arguments "")
    foreach(keyword NAME STATES PARAMS ROOTS OBSERVABLES STORAGE BAND METHODS FEATURES)
        if(DEFINED model_${keyword})
            string(TOLOWER ${keyword} option)
            list(JOIN model_${keyword} "," values)
            list(APPEND arguments "--${option}=${values}")
        endif()
    endforeach()
    if(DEFINED model_PATTERN)
        # In a file, since it can be too long for a command line.
        list(JOIN model_PATTERN "\n" entries)
        file(CONFIGURE OUTPUT "${folder}/pattern.txt" CONTENT "${entries}\n" @ONLY)
        list(APPEND arguments "--pattern=${folder}/pattern.txt")
    endif()
    foreach(keyword OPAQUE ANY_SIZE AUTONOMOUS)
        if(model_${keyword})
            string(TOLOWER --${keyword} option)
            list(APPEND arguments ${option})
        endif()
    endforeach()
    set(${result} "${arguments}" PARENT_SCOPE)
endfunction()

function(_polysoda_wants_gpu result)
    get_target_property(library_has_cuda polysoda::polysoda-compile POLYSODA_CUDA)
    set(${result} FALSE PARENT_SCOPE)
    if(model_CPU_ONLY OR NOT library_has_cuda)
        return()
    endif()
    if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
        cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH chosen)
    else()
        set(chosen "${CUDAToolkit_ROOT}")
    endif()
    find_program(POLYSODA_NVCC nvcc PATH_SUFFIXES bin
                 HINTS ${chosen} ${CUDAToolkit_BIN_DIR} ENV CUDA_HOME PATHS /usr/local/cuda)
    if(POLYSODA_NVCC)
        set(${result} TRUE PARENT_SCOPE)
    else()
        message(WARNING "nvcc was not found, so the model ${model_NAME} is built for the CPU only. "
                        "Set POLYSODA_NVCC, or say CPU_ONLY.")
    endif()
endfunction()

# The kernels become bytes in a C array, so the user's project needs nothing of CUDA to link.
function(_polysoda_add_gpu_image)
    _polysoda_architecture_flags(flags)
    if(CMAKE_CUDA_HOST_COMPILER)
        list(APPEND flags -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
    endif()
    # nvcc copies the name into the dependency file as it stands.
    string(REPLACE " " "\\ " rule_name "${folder}/gpu_image.h")
    add_custom_command(
        OUTPUT "${folder}/gpu_image.h"
        COMMAND "${POLYSODA_NVCC}" -fatbin -std=c++20 --ptxas-options=--fmad=false ${flags}
                ${model_CUDA_FLAGS}
                "-I$<JOIN:${include_folders},;-I>" -MD -MF "${folder}/gpu.d"
                -MT "${rule_name}" -o "${folder}/gpu.fatbin" "${folder}/gpu.cu"
        COMMAND polysoda::polysoda-compile "--embed=${folder}/gpu.fatbin" "--output=${folder}"
        BYPRODUCTS "${folder}/gpu.fatbin"
        DEPENDS "${folder}/gpu.cu"
        DEPFILE "${folder}/gpu.d"
        COMMENT "Building the GPU kernels of ${model_NAME}"
        COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${kernels} PRIVATE "${folder}/gpu_image.h")
    set_source_files_properties("${folder}/cpu.c" PROPERTIES OBJECT_DEPENDS "${folder}/gpu_image.h")
endfunction()

function(_polysoda_add_model target)
    cmake_parse_arguments(PARSE_ARGV 1 model "OPAQUE;ANY_SIZE;AUTONOMOUS;CPU_ONLY"
        "NAME;SOURCE;STATES;PARAMS;ROOTS;OBSERVABLES;STORAGE"
        "BAND;PATTERN;METHODS;FEATURES;C_FLAGS;CUDA_FLAGS")
    set(kernels ${target}_${model_NAME}_kernels)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/polysoda_models/${target}/${model_NAME}")
    _polysoda_tool_arguments(arguments)
    _polysoda_wants_gpu(gpu)
    cmake_path(ABSOLUTE_PATH model_SOURCE NORMALIZE)
    cmake_path(GET model_SOURCE PARENT_PATH source_folder)
    set(include_folders "${folder}" "${source_folder}" "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
    set(include_folders "$<FILTER:${include_folders},INCLUDE,.>")

    set(inputs "${model_SOURCE}")
    if(DEFINED model_PATTERN)
        list(APPEND inputs "${folder}/pattern.txt")
    endif()
    set(units "${folder}/cpu.c")
    if(gpu)
        list(APPEND units "${folder}/gpu.cu")
        list(APPEND arguments --gpu)
    endif()
    set(library polysoda::polysoda)
    if("${model_FEATURES}" MATCHES "in_kernel|IN_KERNEL")
        list(APPEND units "${folder}/include/${model_NAME}_device.h")
        set(library polysoda::device)
    endif()
    add_custom_command(
        OUTPUT ${units} "${folder}/include/${model_NAME}_model.h"
        COMMAND polysoda::polysoda-compile ${arguments} "--output=${folder}" "${model_SOURCE}"
        DEPENDS polysoda::polysoda-compile "$<TARGET_FILE:polysoda::polysoda>" ${inputs}
        COMMENT "Reading the model ${model_NAME}"
        VERBATIM)

    add_library(${kernels} OBJECT EXCLUDE_FROM_ALL "${folder}/cpu.c")
    target_include_directories(${kernels} BEFORE PRIVATE "${include_folders}")
    target_compile_options(${kernels} PRIVATE $<IF:$<CONFIG:Debug>,-O1,-O3> -fno-lto -fno-common
                           -Wno-error ${POLYSODA_KERNEL_FLAGS} ${model_C_FLAGS})
    set_target_properties(${kernels} PROPERTIES C_STANDARD 11 C_EXTENSIONS ON
        POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)
    if(gpu)
        _polysoda_add_gpu_image()
    endif()

    # Only <name>_model stays global, so that an opaque model's own names clash with nothing.
    set(object "${folder}/${model_NAME}_model.o")
    add_custom_command(
        OUTPUT "${object}"
        COMMAND "${CMAKE_OBJCOPY}" --keep-global-symbol=${model_NAME}_model
                "$<TARGET_OBJECTS:${kernels}>" "${object}"
        DEPENDS ${kernels} "$<TARGET_OBJECTS:${kernels}>"
        COMMENT "Finishing the model ${model_NAME}"
        VERBATIM)
    add_custom_target(${kernels}_object DEPENDS "${object}")
    add_dependencies(${target} ${kernels}_object)
    set_source_files_properties("${object}" TARGET_DIRECTORY ${target} PROPERTIES GENERATED TRUE)
    target_sources(${target} PRIVATE "${object}")
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}/include>")
    # Not target_link_libraries, whose keyword and plain forms cannot be mixed on one target.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${library})
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${library})
endfunction()

# A macro, because a function cannot enable a language, and the project may be all C++.
macro(polysoda_add_model)
    if(NOT CMAKE_C_COMPILER_LOADED)
        enable_language(C)
    endif()
    _polysoda_add_model(${ARGV})
endmacro()

cmake_policy(POP)
