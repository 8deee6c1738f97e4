add_executable(interop-info info.c info_json.c info_text.c inventory.c)
target_include_directories(interop-info PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(interop-info PRIVATE interop::interop)

add_executable(interop-check check.c check_child.c check_log.c)
target_link_libraries(interop-check PRIVATE interop::interop)

if(INTEROP_INSTALL)
  install(TARGETS interop-info interop-check)
endif()
