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

function(interop_spell_bytes text result)
  string(HEX "${text}" bytes)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  set(${result} "${bytes}" PARENT_SCOPE)
endfunction()

function(interop_embed_dialect)
  # Each name and each text ends in a NUL.
  set(headers "")
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/code/standard/*.h)
  foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME)
    interop_read_for_devices(${file} text)
    interop_spell_bytes("${name}" name)
    interop_spell_bytes("${text}" text)
    string(APPEND headers "${name}0,${text}0,\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/standard_headers.inc CONTENT "${headers}0\n")

  # With the hash, no cache of builds can take one version's headers for another's.
  string(MD5 hash "${headers}")
  interop_read_for_devices(${PROJECT_SOURCE_DIR}/include/interop/dialect.h dialect)
  interop_read_for_devices(${PROJECT_SOURCE_DIR}/src/code/additions.h additions)
  set(start "#line 1 \"<dialect>\"\nextern void INTEROP_DETAIL_headers_${hash}(void);\n")
  interop_spell_bytes("${start}${dialect}${additions}" prelude)
  file(CONFIGURE OUTPUT generated/prelude.inc CONTENT "${prelude}\n")
endfunction()

interop_embed_dialect()
