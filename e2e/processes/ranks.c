#include "ranks.h"

#include "../vendor_test.h"

#include <err.h>
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_LEFT_ALONE = 3 }; /* the other rank ended first, and has said why */

static int channel;

union rights {
  struct cmsghdr header;
  char bytes[CMSG_SPACE(sizeof(int))];
};

static int wait_for(pid_t process, const char *name) {
  int status;
  if (waitpid(process, &status, 0) < 0) err(EXIT_FAILURE, "waitpid");
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  warnx("the %s was ended by a signal: %s", name, strsignal(WTERMSIG(status)));
  return EXIT_FAILURE;
}

enum rank start_ranks(void) {
  int ends[2];
  pid_t processes[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) err(EXIT_FAILURE, "socketpair");
  for (enum rank rank = EXPORTER; rank <= IMPORTER; rank++) {
    processes[rank] = fork();
    if (processes[rank] < 0) err(EXIT_FAILURE, "fork");
    if (processes[rank] > 0) continue;
    close(ends[1 - rank]);
    channel = ends[rank];
    return rank;
  }
  close(ends[EXPORTER]);
  close(ends[IMPORTER]);

  const int exporter = wait_for(processes[EXPORTER], "exporter"), importer = wait_for(processes[IMPORTER], "importer");
  if (exporter == importer || importer == EXIT_LEFT_ALONE) exit(exporter);
  exit(exporter == EXIT_LEFT_ALONE ? importer : EXIT_FAILURE);
}

static void expect_whole(ssize_t moved, size_t size, const char *call) {
  if (moved == 0 || (moved < 0 && (errno == EPIPE || errno == ECONNRESET))) exit(EXIT_LEFT_ALONE);
  if (moved < 0) err(EXIT_FAILURE, "%s", call);
  if ((size_t)moved != size) errx(EXIT_FAILURE, "%s moved %zd bytes, not %zu", call, moved, size);
}

void exchange(const void *mine, void *theirs, size_t size) {
  expect_whole(send(channel, mine, size, MSG_NOSIGNAL), size, "send");
  expect_whole(recv(channel, theirs, size, 0), size, "recv");
}

void barrier(void) {
  char token = 0;
  exchange(&token, &token, sizeof token);
}

void send_memory(const interop_external_memory *memory) {
  union rights rights = {
      .header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
  memcpy(CMSG_DATA(&rights.header), &memory->descriptor, sizeof(int));
  struct iovec body = {(void *)memory, sizeof *memory};
  const struct msghdr message = {
      .msg_iov = &body, .msg_iovlen = 1, .msg_control = &rights, .msg_controllen = sizeof rights};
  expect_whole(sendmsg(channel, &message, MSG_NOSIGNAL), sizeof *memory, "sendmsg");
}

interop_external_memory receive_memory(void) {
  interop_external_memory memory;
  union rights rights = {0};
  struct iovec body = {&memory, sizeof memory};
  struct msghdr message = {.msg_iov = &body, .msg_iovlen = 1, .msg_control = &rights, .msg_controllen = sizeof rights};
  expect_whole(recvmsg(channel, &message, MSG_CMSG_CLOEXEC), sizeof memory, "recvmsg");
  expect(rights.header.cmsg_type == SCM_RIGHTS, "the message came without a descriptor");
  memcpy(&memory.descriptor, CMSG_DATA(&rights.header), sizeof(int));
  return memory;
}
