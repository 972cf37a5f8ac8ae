# Writes OUT/embedded_headers.c, which defines what runtime/compile/headers.h declares.
#   cmake -DROOT=<repository> -DOUT=<folder of generated headers> -P embed_headers.cmake

set(arrays "")
set(count 0)

# Appends to the table each header under base that matches a pattern, named relative to base.
function(embed table base)
    list(TRANSFORM ARGN PREPEND "${base}/")
    file(GLOB_RECURSE names RELATIVE "${base}" ${ARGN})
    foreach(name IN LISTS names)
        file(READ "${base}/${name}" bytes HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
        string(APPEND arrays "static const unsigned char text_${count}[] = {${bytes}0};\n")
        string(APPEND ${table} "    {\"${name}\", (const char *)text_${count}},\n")
        math(EXPR count "${count} + 1")
    endforeach()
    foreach(result arrays count ${table})
        set(${result} "${${result}}" PARENT_SCOPE)
    endforeach()
endfunction()

embed(headers "${ROOT}" state/*.h solver/*.h kernels/*.h)
embed(headers "${ROOT}/include" polysoda/*.h)
embed(headers "${OUT}" psoda_names*.h)
embed(headers "${ROOT}/runtime/compile" dialect/*.h)
embed(shims "${ROOT}/runtime/compile/shims" *.h)
string(SHA256 digest "${arrays}${headers}${shims}")

file(WRITE "${OUT}/embedded_headers.c" "\
#include \"runtime/compile/headers.h\"

${arrays}
const psoda_header psoda_unit_headers[] = {\n${headers}    {0, 0}};
const psoda_header psoda_nvrtc_shims[] = {\n${shims}    {0, 0}};
const char psoda_headers_digest[] = \"${digest}\";
")
