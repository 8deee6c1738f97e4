/* Runs a compiler in a process of its own, since some end their process on a source that they can't handle. */
#ifndef TOOLS_CHECK_CHILD_H
#define TOOLS_CHECK_CHILD_H

#include <stdbool.h>
#include <stdio.h>

/* Zeros that children can write to, for the life of the process. */
void *share_with_children(size_t size);

struct death {
  int status;       /* from waitpid */
  char words[2048]; /* the last that the child printed */
};

/* Gives whether `work` returned, and otherwise fills `death`. What the child prints goes nowhere else. */
bool run_in_child(void (*work)(void *data), void *data, struct death *death);
void print_death(FILE *to, const struct death *death, const char *file);

#endif
