#include "check_child.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void *share_with_children(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) err(2, NULL);
  return memory;
}

static void read_last_words(int output, struct death *death) {
  const off_t size = lseek(output, 0, SEEK_END), most = sizeof death->words - 1;
  const ssize_t length = pread(output, death->words, (size_t)most, size > most ? size - most : 0);
  if (length < 0) err(2, "reading a compiler's output");
  death->words[length] = '\0';
}

bool run_in_child(void (*work)(void *data), void *data, struct death *death) {
  /* A compiler may exit with any status, so the status can't tell this. */
  bool *has_returned = share_with_children(sizeof *has_returned);
  if (fflush(stdout) != 0) err(2, "writing the output");
  const int output = memfd_create("output", MFD_CLOEXEC);
  const pid_t child = output >= 0 ? fork() : -1;
  if (child < 0) err(2, "starting a compiler");
  if (child == 0) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    work(data);
    *has_returned = true;
    exit(EXIT_SUCCESS);
  }
  if (waitpid(child, &death->status, 0) != child) err(2, "waiting for a compiler");
  read_last_words(output, death);
  const bool is_done = *has_returned;
  close(output);
  munmap(has_returned, sizeof *has_returned);
  return is_done;
}

void print_death(FILE *to, const struct death *death, const char *file) {
  fprintf(to, "%s: error: the compiler ended its process with ", file);
  if (WIFSIGNALED(death->status))
    fprintf(to, "signal %d (%s)\n", WTERMSIG(death->status), strsignal(WTERMSIG(death->status)));
  else
    fprintf(to, "exit status %d\n", WEXITSTATUS(death->status));
  const size_t length = strlen(death->words);
  if (length > 0) fprintf(to, death->words[length - 1] == '\n' ? "%s" : "%s\n", death->words);
}
