if(NOT EXISTS ${PROJECT_SOURCE_DIR}/src/core/queue.c) # nothing links without the core
  return()
endif()
add_executable(interop-info info.c info_json.c info_text.c inventory.c)
target_include_directories(interop-info PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(interop-info PRIVATE interop::interop)
if(INTEROP_INSTALL)
  install(TARGETS interop-info)
endif()
