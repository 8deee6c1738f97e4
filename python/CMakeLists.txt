# The extension module of the Python package. pyproject.toml has pip build it.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
if(INTEROP_HAS_DLPACK)
  file(STRINGS ${INTEROP_DLPACK_INCLUDE_DIR}/dlpack/dlpack.h has_exchange REGEX DLPackExchangeAPIHeader)
endif()
if(NOT has_exchange)
  message(FATAL_ERROR "libinterop: the Python package needs dlpack.h 1.2 or later; pip install apache-tvm-ffi has it")
endif()
if(INTEROP_SKIPPED_PARTS)
  message(WARNING "libinterop: the package will lack ${INTEROP_SKIPPED_PARTS}, whose headers weren't found")
endif()

file(GLOB sources CONFIGURE_DEPENDS core/*.c)
add_library(_core MODULE ${sources})
set_target_properties(_core PROPERTIES PREFIX "" SUFFIX .abi3.so C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)
target_compile_definitions(_core PRIVATE Py_LIMITED_API=0x030B0000)
target_compile_options(_core PRIVATE -fno-plt)
target_include_directories(_core SYSTEM PRIVATE $<TARGET_PROPERTY:interop,INTEROP_VENDOR_INCLUDE_DIRS>)
target_link_libraries(_core PRIVATE interop::experimental Python::Module)

# A wheel can't hold links, so the library's file has the name that the module asks for.
set_property(TARGET interop PROPERTY VERSION ${PROJECT_VERSION_MAJOR})
install(TARGETS _core interop LIBRARY DESTINATION libinterop NAMELINK_SKIP)
