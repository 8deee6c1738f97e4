/* A program that knows nothing of the library: it calls a plug-in's function, once or across several unloads. */
#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static int count_library(struct dl_phdr_info *library, size_t size, void *count) {
  (void)library, (void)size;
  ++*(size_t *)count;
  return 0;
}

static size_t count_libraries(void) {
  size_t count = 0;
  dl_iterate_phdr(count_library, &count);
  return count;
}

int main(int argc, char **argv) {
  if (argc != 4) {
    puts("usage: conformance_host PLUGIN FUNCTION reload|keep");
    return 2;
  }
  const bool reload = strcmp(argv[3], "reload") == 0;
  for (int round = 0; round < (reload ? 3 : 1); round++) {
    void *plugin = dlopen(argv[1], RTLD_NOW);
    void *symbol = plugin ? dlsym(plugin, argv[2]) : NULL;
    if (!symbol) {
      puts(dlerror());
      return 1;
    }
    void (*function)(void) = NULL;
    memcpy((void *)&function, (const void *)&symbol, sizeof function);
    function();
    const void *in_library = dlsym(plugin, "interop_version");
    const size_t libraries = count_libraries();
    if (reload && (dlclose(plugin) != 0 || dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD))) {
      puts("the plug-in wasn't unloaded");
      return 1;
    }
    if (!dladdr(in_library, &(Dl_info){0})) {
      puts("the library was unloaded");
      return 1;
    }
    if (count_libraries() + 1 < libraries) {
      puts("a driver was unloaded");
      return 1;
    }
  }
  return 0;
}
