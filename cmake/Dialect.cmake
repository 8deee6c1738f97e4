# The library carries the text that portable programs start with, and the standard headers that they can include.

# Gives a file's text without its comments, and with the dialect's parts in place of the lines that include them.
function(interop_read_for_devices file result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(REGEX REPLACE "/\\*([^*]|\\*+[^*/])*\\*+/" "" text "${text}")
  string(REGEX REPLACE " *\\\\\n *" " " text "${text}")
  string(REGEX REPLACE " *\n[ \n]*" "\n" text "${text}")
  while(text MATCHES "#include <(interop/detail/[a-z_]+\\.h)>")
    set(line "${CMAKE_MATCH_0}")
    interop_read_for_devices(${PROJECT_SOURCE_DIR}/include/${CMAKE_MATCH_1} part)
    string(REPLACE "${line}" "${part}" text "${text}")
  endwhile()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Writes generated/NAME.inc, which defines the array `packed_NAME` for code/inflate.h and `NAME` for it to fill.
function(interop_embed name text)
  set(file ${PROJECT_BINARY_DIR}/generated/${name})
  file(WRITE ${file}.txt "${text}")
  file(ARCHIVE_CREATE OUTPUT ${file}.gz PATHS ${file}.txt FORMAT raw COMPRESSION GZip COMPRESSION_LEVEL 9)
  file(READ ${file}.gz bytes HEX)
  # gzip's header has the time, so it goes. The trailer stays, as the reader looks a few bytes ahead.
  if(NOT bytes MATCHES "^1f8b0800............(.*)$")
    message(FATAL_ERROR "libinterop: ${file}.gz doesn't start with gzip's plain header")
  endif()
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${CMAKE_MATCH_1}")
  string(LENGTH "${text}" size)
  file(CONFIGURE OUTPUT ${file}.inc
       CONTENT "static const unsigned char packed_${name}[] = {${bytes}};\nstatic char ${name}[${size} + 1];\n")
endfunction()

function(interop_embed_dialect)
  # A form feed ends each name and each text, as CMake's strings can't hold a NUL.
  string(ASCII 12 end)
  set(headers "")
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/code/standard/*.h)
  foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME)
    interop_read_for_devices(${file} text)
    string(APPEND headers "${name}${end}${text}${end}")
  endforeach()
  interop_embed(standard_headers "${headers}")

  # With the hash, no cache of builds can take one version's headers for another's.
  string(MD5 hash "${headers}")
  interop_read_for_devices(${PROJECT_SOURCE_DIR}/include/interop/dialect.h dialect)
  interop_read_for_devices(${PROJECT_SOURCE_DIR}/src/code/additions.h additions)
  set(start "#line 1 \"<dialect>\"\nextern void INTEROP_DETAIL_headers_${hash}(void);\n")
  interop_embed(prelude "${start}${dialect}${additions}")
endfunction()

interop_embed_dialect()
