# What parent projects set for all their targets, all at once.
set(BUILD_SHARED_LIBS OFF)
set(BUILD_TESTING ON)
set(CMAKE_C_CLANG_TIDY false) # a linter that refuses every file
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_RELEASE_POSTFIX -release)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_BINARY_DIR}>)
add_compile_options(-std=c99 -fPIE -fvisibility=hidden -Werror -Wall -Wextra -Wpedantic -Wcast-qual -Wundef)
add_compile_definitions(_GNU_SOURCE=1 _FORTIFY_SOURCE=2 INTEROP_EXPERIMENTAL CL_TARGET_OPENCL_VERSION=120
                        CUDA_API_PER_THREAD_DEFAULT_STREAM)
add_link_options(-pie -fuse-ld=lld LINKER:--no-undefined LINKER:--gc-sections)

file(WRITE ${CMAKE_BINARY_DIR}/own/backend.h "#error This is the parent's header.\n")
include_directories(${CMAKE_BINARY_DIR}/own)
