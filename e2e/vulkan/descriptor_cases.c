/* Whatever an import is given, it leaks no descriptor, leaves the caller's alone, and the queue still works. */
#include "cases.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A leak costs a descriptor each time. The slack is for those that a driver opens once, or closes late. */
enum { REPETITIONS = 100, SLACK = 10 };

/* A set of statuses. A driver needn't notice a wrong descriptor, but if it does, the error is promised. */
#define ONLY(status) (1U << (status))
#define IF_NOTICED (ONLY(INTEROP_OK) | ONLY(INTEROP_ERROR_INVALID_ARGUMENT))

typedef interop_status attempt_function(const struct scene *scene, void *subject);

/* What the attempts' descriptor stands for, if it is one of Vulkan's. */
static struct vulkan_buffer spare_buffer;
static struct vulkan_semaphore spare_semaphore;

static int count_descriptors(void) {
  DIR *folder = opendir("/proc/self/fd");
  if (folder == NULL) err(EXIT_FAILURE, "/proc/self/fd");
  int count = 0;
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

/* The file that a descriptor is open on, or 0. */
static ino_t file_of(int descriptor) {
  struct stat file;
  return fstat(descriptor, &file) == 0 ? file.st_ino : 0;
}

/* `callers` is the descriptor that the attempt passes in, or -1. */
static void repeat(struct scene *scene, attempt_function *attempt, void *subject, int callers, uint32_t allowed) {
  const ino_t file = file_of(callers);
  int before = 0;
  for (int i = 0; i <= REPETITIONS; i++) {
    const interop_status status = attempt(scene, subject);
    const bool is_allowed = (allowed & ONLY(status)) != 0;
    if (i == 0 || !is_allowed)
      printf("%s: %s\n", interop_status_name(status), status ? interop_last_error()->message : "accepted");
    if (!is_allowed) errx(EXIT_FAILURE, "FAILED: attempt %d gave a status that the header doesn't promise", i + 1);
    if (file_of(callers) != file) errx(EXIT_FAILURE, "FAILED: attempt %d closed the caller's descriptor", i + 1);
    must(interop_queue_wait(scene->queue));
    if (i == 0) before = count_descriptors();
  }
  const int growth = count_descriptors() - before;
  printf("%+d descriptors after %d more attempts\n", growth, REPETITIONS);
  expect(growth < SLACK, "descriptors leak");
  expect(growth > -SLACK, "descriptors of others were closed");
  if (file) close(callers);
  vulkan_buffer_destroy(&spare_buffer);
  vulkan_semaphore_destroy(&spare_semaphore);

  scene_import(scene, 0, false);
  scene_round_trip(scene);
}

static interop_status import_memory(const struct scene *scene, void *memory) {
  interop_buffer *buffer = NULL;
  const interop_status status = interop_buffer_import(scene->queue, memory, 1, INTEROP_READ_WRITE, &buffer);
  if (status == INTEROP_OK) interop_buffer_release(buffer);
  expect((buffer != NULL) == (status == INTEROP_OK), "the import's output doesn't match its status");
  return status;
}

static interop_status import_semaphore(const struct scene *scene, void *external) {
  interop_semaphore *semaphore = NULL;
  const interop_status status = interop_semaphore_import(scene->queue, external, &semaphore);
  if (status == INTEROP_OK) interop_semaphore_release(semaphore);
  expect((semaphore != NULL) == (status == INTEROP_OK), "the import's output doesn't match its status");
  return status;
}

static void try_memory(struct scene *scene, interop_external_memory memory, uint32_t allowed) {
  repeat(scene, import_memory, &memory, memory.descriptor, allowed);
}

static void try_semaphore(struct scene *scene, interop_external_semaphore external, uint32_t allowed) {
  repeat(scene, import_semaphore, &external, external.descriptor, allowed);
}

static interop_external_memory good_memory(void) {
  spare_buffer = vulkan_buffer_exportable(0, FRAME_SIZE, false);
  return vulkan_buffer_export(&spare_buffer);
}

static interop_external_semaphore good_semaphore(interop_semaphore_kind kind) {
  spare_semaphore = vulkan_semaphore_exportable(kind);
  return vulkan_semaphore_export(&spare_semaphore);
}

static interop_external_memory memory_with(int descriptor) {
  return (interop_external_memory){.descriptor = descriptor, .allocation_size = FRAME_SIZE, .size = FRAME_SIZE};
}

static interop_external_semaphore semaphore_with(const struct scene *scene, int descriptor) {
  return (interop_external_semaphore){.descriptor = descriptor, .kind = scene->kind};
}

static int open_dev_null(void) {
  const int descriptor = open("/dev/null", O_RDWR | O_CLOEXEC);
  if (descriptor < 0) err(EXIT_FAILURE, "/dev/null");
  return descriptor;
}

/* A high number, since the next file that a driver opens would get a low one again. */
static int closed_descriptor(void) {
  const int low = open_dev_null(), high = fcntl(low, F_DUPFD, 900);
  if (high < 0) err(EXIT_FAILURE, "F_DUPFD");
  close(low);
  close(high);
  return high;
}

void repeated_memory_imports(struct scene *scene) { try_memory(scene, good_memory(), ONLY(INTEROP_OK)); }

void repeated_semaphore_imports(struct scene *scene) {
  try_semaphore(scene, good_semaphore(scene->kind), ONLY(INTEROP_OK));
}

static interop_status export_new_buffer(const struct scene *scene, void *unused) {
  (void)unused;
  interop_buffer *buffer;
  interop_external_memory memory;
  must(interop_buffer_create(scene->queue, FRAME_SIZE, 1, INTEROP_BUFFER_SHAREABLE, &buffer));
  must(interop_buffer_export(buffer, &memory));
  interop_buffer_release(buffer);
  expect(fcntl(memory.descriptor, F_GETFD) == FD_CLOEXEC, "the exported descriptor is closed, or would survive exec");
  close(memory.descriptor);
  return INTEROP_OK;
}

void repeated_exports(struct scene *scene) { repeat(scene, export_new_buffer, NULL, -1, ONLY(INTEROP_OK)); }

void closed_memory(struct scene *scene) {
  try_memory(scene, memory_with(closed_descriptor()), ONLY(INTEROP_ERROR_INVALID_ARGUMENT));
}

void closed_semaphore(struct scene *scene) {
  try_semaphore(scene, semaphore_with(scene, closed_descriptor()), ONLY(INTEROP_ERROR_INVALID_ARGUMENT));
}

void dev_null_as_memory(struct scene *scene) { try_memory(scene, memory_with(open_dev_null()), IF_NOTICED); }

void dev_null_as_semaphore(struct scene *scene) {
  try_semaphore(scene, semaphore_with(scene, open_dev_null()), IF_NOTICED);
}

void semaphore_as_memory(struct scene *scene) {
  try_memory(scene, memory_with(good_semaphore(scene->kind).descriptor), IF_NOTICED);
}

void memory_as_semaphore(struct scene *scene) {
  try_semaphore(scene, semaphore_with(scene, good_memory().descriptor), IF_NOTICED);
}

void memory_with_wrong_uuid(struct scene *scene) {
  interop_external_memory memory = good_memory();
  memory.device_uuid[15] ^= 1;
  try_memory(scene, memory, ONLY(INTEROP_ERROR_CONTEXT_MISMATCH));
}

void semaphore_with_wrong_uuid(struct scene *scene) {
  interop_external_semaphore external = good_semaphore(scene->kind);
  external.device_uuid[15] ^= 1;
  try_semaphore(scene, external, ONLY(INTEROP_ERROR_CONTEXT_MISMATCH));
}

void overstated_allocation(struct scene *scene) {
  interop_external_memory memory = good_memory();
  memory.size = memory.allocation_size *= 16;
  try_memory(scene, memory, IF_NOTICED);
}

void wrong_semaphore_kind(struct scene *scene) {
  const bool is_binary = scene->kind == INTEROP_SEMAPHORE_BINARY;
  interop_external_semaphore external =
      good_semaphore(is_binary ? INTEROP_SEMAPHORE_TIMELINE : INTEROP_SEMAPHORE_BINARY);
  external.kind = scene->kind;
  try_semaphore(scene, external, IF_NOTICED);
}
