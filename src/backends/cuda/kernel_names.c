#include "backends/cuda/kernel_names.h"

#include "backends/cuda/cpp_name.h"
#include "backends/cuda/parameters.h"
#include "base/process.h"
#include "code/kernel_list.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

struct kernel_name {
  struct kernel_name *next;
  char *signature; /* NULL if the name isn't a mangled one */
  char *normal;
  char mangled[];
};

struct reading {
  struct kernel_name *names;
  char *(*demangle)(const char *mangled, char *buffer, size_t *size, int *status);
};

static const char *readable(const struct kernel_name *name) {
  return name->signature ? name->signature : name->mangled;
}

static interop_status demangle(struct reading *reading, struct kernel_name *name) {
  enum { NO_MEMORY = -1 };
  static const char *const files[] = {"libstdc++.so.6", NULL};
  if (!reading->demangle) {
    void *library;
    TRY(library_open(INTEROP_BACKEND_CUDA, files, "libstdc++ to name kernels as in C++", &library));
    if (!library_find(library, "__cxa_demangle", &reading->demangle))
      return FAIL(INTEROP_ERROR_UNAVAILABLE, "%s lacks __cxa_demangle", files[0]);
  }
  int code;
  name->signature = reading->demangle(name->mangled, NULL, NULL, &code);
  return code == NO_MEMORY ? FAIL_NO_MEMORY() : INTEROP_OK;
}

static interop_status add_name(const char *start, size_t length, void *data) {
  struct reading *reading = data;
  struct kernel_name *name = calloc(1, sizeof *name + length + 1);
  if (!name) return FAIL_NO_MEMORY();
  name->next = reading->names;
  reading->names = name;
  memcpy(name->mangled, start, length);
  if (strncmp(name->mangled, "_Z", 2) == 0) TRY(demangle(reading, name));
  return (name->normal = cpp_name_normalize(readable(name))) ? INTEROP_OK : FAIL_NO_MEMORY();
}

interop_status kernel_names_read(const char *image, size_t size, struct kernel_name **names) {
  struct reading reading = {0};
  TRY_ELSE(parameters_visit_kernels(image, size, add_name, &reading), kernel_names_free(reading.names));
  *names = reading.names;
  return INTEROP_OK;
}

void kernel_names_free(struct kernel_name *names) {
  for (struct kernel_name *name; (name = names); free(name)) {
    names = name->next;
    free(name->signature);
    free(name->normal);
  }
}

typedef bool name_filter(const char *wanted, const char *normal);

/* Up to any template arguments or parameters. */
static bool is_similar(const char *wanted, const char *normal) {
  return memmem(normal, strlen(normal), wanted, strcspn(wanted, "<(")) != NULL;
}

static void list(const struct kernel_name *name, name_filter *fits, const char *wanted, struct kernel_list *listing) {
  for (; name; name = name->next)
    if (fits(wanted, name->normal)) kernel_list_add(listing, readable(name));
}

static interop_status refuse(const struct kernel_name *names, const char *name, const char *wanted) {
  struct kernel_list listing = {0};
  list(names, cpp_name_matches, wanted, &listing);
  if (listing.count > 0)
    return FAIL_NATIVE(INTEROP_ERROR_INVALID_ARGUMENT, INTEROP_BACKEND_CUDA, CUDA_ERROR_NOT_FOUND,
                       "several kernels have the name \"%.200s\"; add the parameter list of one, or give its mangled "
                       "name:%s",
                       name, listing.text);
  list(names, is_similar, wanted, &listing);
  if (listing.count == 0) list(names, is_similar, "", &listing);
  return kernel_list_refuse(&listing, name, strchr(name, '<') ? " (the source must instantiate a template)" : "",
                            INTEROP_BACKEND_CUDA, CUDA_ERROR_NOT_FOUND);
}

static const char *only_match(const struct kernel_name *name, const char *wanted) {
  const char *found = NULL;
  for (; name; name = name->next) {
    if (!cpp_name_matches(wanted, name->normal)) continue;
    if (found && strcmp(found, name->mangled) != 0) return NULL; /* PTX may declare a kernel before defining it */
    found = name->mangled;
  }
  return found;
}

interop_status kernel_names_find(const struct kernel_name *names, const char *name, const char **mangled) {
  char *wanted = cpp_name_normalize(name);
  if (!wanted) return FAIL_NO_MEMORY();
  const interop_status status = (*mangled = only_match(names, wanted)) ? INTEROP_OK : refuse(names, name, wanted);
  free(wanted);
  return status;
}
