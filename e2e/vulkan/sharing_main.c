/* sharing CASE DEVICE_SELECTOR binary|timeline: runs one case. `sharing list` names them. */
#include "cases.h"
#include "common/example.h"
#include "kinds.h"

#include <string.h>

#define CASE_ROW(name) {#name, name},
static const struct named_case {
  const char *name;
  void (*run)(struct scene *);
} cases[] = {CASES(CASE_ROW){NULL, NULL}};

static const struct named_case *find_case(const char *name) {
  for (const struct named_case *each = cases; each->name; each++)
    if (strcmp(each->name, name) == 0) return each;
  errx(EXIT_USAGE, "there is no case '%s'; `sharing list` names them", name);
}

static interop_semaphore_kind find_kind(const char *name) {
  for (interop_semaphore_kind kind = INTEROP_SEMAPHORE_BINARY; kind <= INTEROP_SEMAPHORE_TIMELINE; kind++)
    if (strcmp(kind_name(kind), name) == 0) return kind;
  errx(EXIT_USAGE, "the kind of semaphore is '%s', not binary or timeline", name);
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "list") == 0) {
    for (const struct named_case *each = cases; each->name; each++) puts(each->name);
    return 0;
  }
  if (argc != 4) errx(EXIT_USAGE, "usage: sharing CASE DEVICE_SELECTOR binary|timeline, or sharing list");
  setvbuf(stdout, NULL, _IOLBF, 0);
  const struct named_case *chosen = find_case(argv[1]);
  struct scene scene;
  scene_open(&scene, argv[2], find_kind(argv[3]), WIDTH, HEIGHT);
  chosen->run(&scene);
  printf("%s passed; cleaning up\n", chosen->name);
  scene_close(&scene);
  return 0;
}
