include_directories(..)
add_library(recipe_support STATIC support.c)
target_link_libraries(recipe_support PUBLIC interop::experimental)

add_executable(portable_recipes portable.c)
target_link_libraries(portable_recipes PRIVATE recipe_support)

foreach(backend IN LISTS raw_backends)
  add_raw_example(${backend}_recipes ${backend} ${backend}.c)
  target_link_libraries(${backend}_recipes PRIVATE recipe_support)
endforeach()
