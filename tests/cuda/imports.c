/* interop_buffer_import. */
#include "other_side.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

CUDA_SUITE(imports);
CUDA_SUITE(provoking_imports);

static interop_buffer *import_words(interop_queue *queue, const interop_external_memory *memory) {
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_import(queue, memory, sizeof(uint32_t), INTEROP_READ_WRITE, &buffer));
  return buffer;
}

static void add_to(interop_queue *queue, interop_buffer *buffer, uint32_t value) {
  interop_kernel *add = test_kernel(interop_queue_get_context(queue), "add");
  ASSERT_OK(test_launch(queue, add, buffer, value));
  interop_kernel_release(add);
}

TEST_ON_BOTH(imports, of_an_export_are_the_same_memory) {
  interop_queue *owner = test_queue();
  interop_buffer *exported = buffer_of_kind(owner, COUNT, INTEROP_BUFFER_SHAREABLE, 40);
  interop_external_memory memory;
  ASSERT_OK(interop_buffer_export(exported, &memory));
  interop_buffer *imported = import_words(queue, &memory);
  CHECK_EQUAL(close(memory.descriptor), 0);
  CHECK(interop_buffer_get_size(imported) == SIZE && interop_buffer_get_element_size(imported) == sizeof(uint32_t));

  hand_over(owner, exported, INTEROP_READ_WRITE);
  take_back(queue, imported, INTEROP_WRITE);
  add_to(queue, imported, 2);
  hand_over(queue, imported, INTEROP_READ);
  take_back(owner, exported, INTEROP_READ_WRITE);
  if (fake) CHECK_EQUAL(fake->calls("cuMemcpyAsync"), 0);
  ASSERT_FILLED(owner, exported, 42);

  interop_buffer_release(exported);
  interop_queue_release(owner);
  ASSERT_FILLED(queue, imported, 42);
  interop_buffer_release(imported);
}

TEST_ON_BOTH(imports, start_at_any_element_and_touch_nothing_around_them) {
  static const size_t offsets[] = {SIZE, SIZE + sizeof(uint32_t)};
  for (size_t i = 0; i < COUNT_OF(offsets); i++) {
    interop_external_memory memory;
    const struct other_side other = other_side_allocate(4 * SIZE, 1, &memory);
    memory.offset = offsets[i];
    memory.size = SIZE;
    other_side_fill(other, memory.offset, 2);
    interop_buffer *buffer = import_words(queue, &memory);
    ASSERT_FILLED(queue, buffer, 2);
    interop_buffer *region = test_region(buffer, 0, SIZE); /* as an OpenCL kernel takes it at any offset */
    add_to(queue, region, 3);
    interop_buffer_release(region);
    hand_over(queue, buffer, INTEROP_READ);
    ASSERT_OTHER_SIDE_SEES(other, memory.offset - SIZE, 1);
    ASSERT_OTHER_SIDE_SEES(other, memory.offset, 5);
    ASSERT_OTHER_SIDE_SEES(other, memory.offset + SIZE, 1);
    interop_buffer_release(buffer);
    close(memory.descriptor);
    other_side_close(other);
  }
}

/* Those bytes may be another of Vulkan's buffers. */
TEST_ON_BOTH(imports, never_carry_the_bytes_before_them_away_and_back) {
  interop_external_memory memory;
  interop_queue *away = test_queue_elsewhere();
  const struct other_side other = other_side_allocate(2 * SIZE, 1, &memory);
  memory.offset = memory.size = SIZE;
  interop_buffer *buffer = import_words(queue, &memory);
  for (uint32_t on_host = 0; on_host < 2; on_host++) {
    if (on_host)
      fill_on_host(buffer, 4);
    else
      add_to(away, buffer, 2);
    ASSERT_OK(interop_queue_wait(away));
    other_side_fill(other, 0, 10 + on_host);
    add_to(queue, buffer, 1);
    hand_over(queue, buffer, INTEROP_READ);
    ASSERT_OTHER_SIDE_SEES(other, 0, 10 + on_host);
    ASSERT_OTHER_SIDE_SEES(other, SIZE, 4 + on_host);
  }
  stop_sharing(buffer, other);
  interop_queue_release(away);
  close(memory.descriptor);
}

TEST_ON_BOTH(imports, at_an_offset_are_mended_by_overwriting_them) {
  interop_external_memory memory;
  other_side_close(other_side_allocate(2 * SIZE, 1, &memory));
  memory.offset = memory.size = SIZE;
  interop_buffer *buffer = import_words(queue, &memory);
  gate_fail(gate_close(queue, buffer), 42);
  ASSERT_ERROR(CALLBACK, "42", interop_queue_wait(queue));
  ASSERT_OK(interop_queue_clear_error(queue));
  test_fill(queue, buffer, 2);
  add_to(queue, buffer, 1);
  ASSERT_FILLED(queue, buffer, 3);
  interop_buffer_release(buffer);
  close(memory.descriptor);
}

/* Only Vulkan makes such memory, and the double takes the flag for any. */
TEST_ON_BOTH(imports, take_dedicated_memory) {
  require_double();
  interop_external_memory memory;
  other_side_close(other_side_allocate(SIZE, 1, &memory));
  memory.flags = INTEROP_EXTERNAL_DEDICATED;
  interop_buffer *buffer = import_words(queue, &memory);
  ASSERT_FILLED(queue, buffer, 1);
  interop_buffer_release(buffer);
  close(memory.descriptor);
}

TEST_ON_BOTH(imports, have_views_and_regions) {
  interop_external_memory memory;
  const struct other_side other = other_side_allocate(4 * SIZE, 1, &memory);
  memory.offset = SIZE;
  memory.size = 3 * SIZE;
  interop_buffer *buffer = import_words(queue, &memory);
  interop_buffer *view = test_view(buffer, SIZE, SIZE), *region = test_region(buffer, 2 * SIZE, SIZE);
  interop_buffer_release(buffer);
  add_to(queue, view, 2);
  add_to(queue, region, 3);
  hand_over(queue, view, INTEROP_READ);
  hand_over(queue, region, INTEROP_READ);
  for (uint32_t i = 1; i < 4; i++) ASSERT_OTHER_SIDE_SEES(other, i * SIZE, i == 1 ? 1 : 1 + i);
  interop_buffer_release(view);
  interop_buffer_release(region);
  close(memory.descriptor);
  other_side_close(other);
}

TEST_ON_BOTH(imports, allow_only_their_access) {
  interop_external_memory memory;
  interop_buffer *buffer = NULL;
  const struct other_side other = other_side_allocate(SIZE, 1, &memory);
  ASSERT_OK(interop_buffer_import(queue, &memory, 1, INTEROP_READ, &buffer));
  CHECK(interop_buffer_get_access(buffer) == INTEROP_READ && interop_buffer_get_element_size(buffer) == 1);
  CHECK(interop_queue_fill(queue, buffer, "x", 1) != INTEROP_OK);
  ASSERT_FILLED(queue, buffer, 1);
  interop_buffer_release(buffer);
  close(memory.descriptor);
  other_side_close(other);
}

/* The access is that of the library's commands. The other side's is its own affair. */
TEST_ON_BOTH(imports, that_are_only_read_here_can_be_written_by_the_other_side) {
  interop_external_memory memory;
  interop_buffer *buffer = NULL;
  const struct other_side other = other_side_allocate(SIZE, 1, &memory);
  ASSERT_OK(interop_buffer_import(queue, &memory, sizeof(uint32_t), INTEROP_READ, &buffer));
  CHECK_EQUAL(first_word_on_host(buffer), 1);
  hand_over(queue, buffer, INTEROP_WRITE);
  other_side_fill(other, 0, 2);
  take_back(queue, buffer, INTEROP_WRITE);
  CHECK_EQUAL(first_word_on_host(buffer), 2);
  interop_buffer_release(buffer);
  close(memory.descriptor);
  other_side_close(other);
}

TEST_ON_BOTH(imports, can_be_released_before_their_last_use_which_ends_the_mapping) {
  struct other_side other;
  atomic_int deleted = 0;
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  ASSERT_OK(interop_buffer_add_deleter(buffer, count_call, &deleted));
  struct gate *gate = gate_close(queue, NULL);
  test_fill(queue, buffer, 2);
  interop_buffer_release(buffer);
  CHECK_EQUAL(deleted, 0);
  gate_open(gate);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(deleted, 1);
  ASSERT_OTHER_SIDE_SEES(other, 0, 2);
  other_side_close(other);
  if (fake) CHECK_EQUAL(fake->live(CUDA_DOUBLE_EXTERNAL_MEMORY), 0);
}

Test(imports, stay_mapped_while_the_device_still_uses_them) {
  struct other_side other;
  interop_queue *queue = test_queue();
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  struct hold *hold = hold_queue(queue);
  test_fill(queue, buffer, 2);
  interop_buffer_release(buffer);
  if (fake) CHECK_EQUAL(fake->live(CUDA_DOUBLE_EXTERNAL_MEMORY), 2);
  let_go(hold);
  ASSERT_OK(interop_queue_wait(queue));
  if (fake) CHECK_EQUAL(fake->live(CUDA_DOUBLE_EXTERNAL_MEMORY), 1);
  ASSERT_OTHER_SIDE_SEES(other, 0, 2);
  other_side_close(other);
  interop_queue_release(queue);
}

Test(imports, work_in_a_context_of_the_users_own_and_leave_the_current_one_alone) {
  struct other_side other;
  interop_queue *queue = test_queue_elsewhere(), *primary = test_queue();
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  CHECK(current_context() == enter_primary());
  add_to(queue, buffer, 2);
  add_to(primary, buffer, 4);
  hand_over(queue, buffer, INTEROP_READ);
  ASSERT_OTHER_SIDE_SEES(other, 0, 7);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
  interop_queue_release(primary);
  other_side_close(other);
}

static void import_use_and_fail(interop_queue *queue) {
  interop_external_memory memory;
  interop_buffer *refused = NULL;
  other_side_close(other_side_allocate(SIZE, 1, &memory));
  interop_buffer *buffer = import_words(queue, &memory);
  ASSERT_FILLED(queue, buffer, 1);
  interop_buffer_release(buffer);
  ASSERT_OK(interop_queue_wait(queue));
  if (fake) {
    memory.allocation_size *= 2;
    CHECK(interop_buffer_import(queue, &memory, 1, INTEROP_READ, &refused) != INTEROP_OK);
  }
  CHECK_EQUAL(close(memory.descriptor), 0);
}

TEST_ON_BOTH(imports, neither_leak_nor_close_a_descriptor) { check_leaks_no_descriptor(import_use_and_fail, queue); }

TEST_ON_BOTH(imports, check_the_uuid_unless_it_is_all_zeros) {
  interop_external_memory memory;
  interop_buffer *buffer = NULL;
  other_side_close(other_side_allocate(SIZE, 1, &memory));
  memory.device_uuid[15] ^= 1;
  ASSERT_ERROR(CONTEXT_MISMATCH, "", interop_buffer_import(queue, &memory, 1, INTEROP_READ, &buffer));
  memset(memory.device_uuid, 0, sizeof memory.device_uuid);
  buffer = import_words(queue, &memory);
  ASSERT_FILLED(queue, buffer, 1);
  interop_buffer_release(buffer);
  CHECK_EQUAL(close(memory.descriptor), 0);
}

#define ASSERT_REFUSES(member, value)                                                                                  \
  do {                                                                                                                 \
    interop_external_memory changed = memory;                                                                          \
    changed.member = (value);                                                                                          \
    ASSERT_ERROR(INVALID_ARGUMENT, "", interop_buffer_import(queue, &changed, 1, INTEROP_READ, &buffer));              \
  } while (0)

TEST_ON_BOTH(imports, refuse_bad_arguments) {
  interop_external_memory memory;
  interop_buffer *buffer = NULL;
  other_side_close(other_side_allocate(SIZE, 1, &memory));
  ASSERT_ERROR(INVALID_ARGUMENT, "queue", interop_buffer_import(NULL, &memory, 1, INTEROP_READ, &buffer));
  ASSERT_ERROR(INVALID_ARGUMENT, "memory", interop_buffer_import(queue, NULL, 1, INTEROP_READ, &buffer));
  ASSERT_ERROR(INVALID_ARGUMENT, "", interop_buffer_import(queue, &memory, 1, INTEROP_READ, NULL));
  ASSERT_ERROR(INVALID_ARGUMENT, "element", interop_buffer_import(queue, &memory, 0, INTEROP_READ, &buffer));
  ASSERT_ERROR(INVALID_ARGUMENT, "element", interop_buffer_import(queue, &memory, 3, INTEROP_READ, &buffer));
  ASSERT_ERROR(INVALID_ARGUMENT, "access", interop_buffer_import(queue, &memory, 1, 0, &buffer));
  ASSERT_ERROR(INVALID_ARGUMENT, "access", interop_buffer_import(queue, &memory, 1, INTEROP_READ | 64, &buffer));
  ASSERT_REFUSES(descriptor, -1);
  ASSERT_REFUSES(descriptor, closed_descriptor());
  ASSERT_REFUSES(flags, 2);
  ASSERT_REFUSES(allocation_size, 0);
  ASSERT_REFUSES(size, memory.allocation_size + 1);
  ASSERT_REFUSES(offset, memory.allocation_size - SIZE + 1);
  ASSERT_REFUSES(offset, SIZE_MAX - 1);
  CHECK(!buffer);
  CHECK_EQUAL(close(memory.descriptor), 0);
}

TEST_ON_BOTH(provoking_imports, refuse_a_descriptor_of_another_file_and_leave_it_open) {
  interop_external_memory memory;
  interop_buffer *buffer = NULL;
  const int file = open("/dev/null", O_RDWR | O_CLOEXEC);
  other_side_close(other_side_allocate(SIZE, 1, &memory));
  ASSERT_REFUSES(descriptor, file);
  CHECK(interop_last_error()->native_code != 0);
  CHECK_EQUAL(close(file), 0);
  buffer = import_words(queue, &memory);
  ASSERT_FILLED(queue, buffer, 1);
  interop_buffer_release(buffer);
  close(memory.descriptor);
}

Test(provoking_imports, refuse_the_memory_of_another_gpu) {
  interop_queue *queue = queue_on(NULL, cuda_device(1));
  interop_external_memory memory;
  interop_buffer *buffer = NULL;
  other_side_close(other_side_allocate(SIZE, 1, &memory));
  ASSERT_ERROR(CONTEXT_MISMATCH, "", interop_buffer_import(queue, &memory, 1, INTEROP_READ, &buffer));
  close(memory.descriptor);
  interop_queue_release(queue);
}

Test(imports, are_unsupported_on_a_driver_without_them) {
  require_double();
  fake->hide_symbol("cuImportExternalMemory");
  interop_queue *queue = test_queue();
  interop_external_memory memory;
  interop_buffer *buffer = NULL;
  other_side_close(other_side_allocate(SIZE, 1, &memory));
  ASSERT_ERROR(UNSUPPORTED, "", interop_buffer_import(queue, &memory, 1, INTEROP_READ, &buffer));
  CHECK_EQUAL(close(memory.descriptor), 0);
  interop_queue_release(queue);
}

Test(provoking_imports, give_an_error_after_a_reset_and_the_descriptor_still_has_the_memory) {
  interop_queue *queue = test_queue();
  interop_buffer *exported = buffer_of_kind(queue, COUNT, INTEROP_BUFFER_SHAREABLE, 1), *refused = NULL;
  interop_external_memory memory, second;
  ASSERT_OK(interop_buffer_export(exported, &memory));
  interop_buffer *imported = import_words(queue, &memory);
  hand_over(queue, exported, INTEROP_READ);
  CU(cuDevicePrimaryCtxReset(0));
  ASSERT_ERROR(INVALID_STATE, "has been reset", interop_buffer_import(queue, &memory, 1, INTEROP_READ, &refused));
  ASSERT_ERROR(INVALID_STATE, "has been reset", interop_buffer_export(exported, &second));

  interop_queue *fresh = test_queue();
  ASSERT_ERROR(INVALID_STATE, "has been reset", interop_queue_fill(fresh, imported, "x", 1));
  interop_buffer_release(imported);
  interop_buffer_release(exported);
  interop_queue_release(queue);
  imported = import_words(fresh, &memory);
  ASSERT_FILLED(fresh, imported, 1);
  interop_buffer_release(imported);
  interop_queue_release(fresh);
  CHECK_EQUAL(close(memory.descriptor), 0);
}

/* The struct as it is, with its descriptor beside it. */
static void transmit(int socket, bool sends, interop_external_memory *memory) {
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
  struct iovec bytes = {memory, sizeof *memory};
  struct msghdr message = {
      .msg_iov = &bytes, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  struct cmsghdr *header = (struct cmsghdr *)control;
  *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  memcpy(CMSG_DATA(header), &memory->descriptor, sizeof(int));
  CHECK_EQUAL(sends ? sendmsg(socket, &message, 0) : recvmsg(socket, &message, 0), sizeof *memory);
  memcpy(&memory->descriptor, CMSG_DATA(header), sizeof(int));
}

/* Lends 40 until the other process hangs up, and gives what is there then. */
static uint32_t lend_to_another_process(int socket) {
  interop_queue *queue = test_queue();
  interop_buffer *buffer = buffer_of_kind(queue, 2 * COUNT, INTEROP_BUFFER_SHAREABLE, 0);
  interop_buffer *half = test_region(buffer, SIZE, SIZE);
  interop_external_memory memory;
  fill_on_host(half, 40);
  ASSERT_OK(interop_buffer_export(half, &memory));
  hand_over(queue, half, INTEROP_READ_WRITE);
  transmit(socket, true, &memory);
  CHECK_EQUAL(read(socket, &memory, 1), 0);
  take_back(queue, half, INTEROP_READ_WRITE);
  return first_word_on_host(half);
}

/* No driver survives a fork, so that comes first. */
Test(imports, take_an_export_of_another_process) {
  if (dlsym(RTLD_DEFAULT, "__tsan_init")) cr_skip_test("ThreadSanitizer allows no threads in the child of a fork");
  int sockets[2], status = 0;
  CHECK_EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
  const pid_t child = fork();
  CHECK(child >= 0);
  close(sockets[child != 0]);
  if (child == 0) _exit((int)lend_to_another_process(sockets[1]));

  interop_external_memory memory = {0};
  transmit(sockets[0], false, &memory);
  interop_queue *queue = test_queue();
  interop_buffer *buffer = import_words(queue, &memory);
  close(memory.descriptor);
  add_to(queue, buffer, 2);
  hand_over(queue, buffer, INTEROP_READ);
  close(sockets[0]);
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
  CHECK_EQUAL(WEXITSTATUS(status), 42);
  ASSERT_FILLED(queue, buffer, 42);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

TEST_ON_BOTH(imports, refuse_a_size_beyond_the_allocation) {
  require_double();
  interop_external_memory memory;
  interop_buffer *buffer = NULL;
  other_side_close(other_side_allocate(SIZE, 1, &memory));
  ASSERT_REFUSES(allocation_size, 2 * memory.allocation_size);
  CHECK_EQUAL(close(memory.descriptor), 0);
}

Test(imports, that_are_not_aligned_are_refused_by_an_opencl_kernel_and_load_no_vulkan) {
  interop_queue *queue = opencl_twin_queue();
  interop_kernel *add = test_kernel(interop_queue_get_context(queue), "add");
  interop_external_memory memory;
  other_side_close(other_side_allocate(2 * SIZE, 1, &memory));
  memory.offset = sizeof(uint32_t);
  memory.size = SIZE;
  interop_buffer *buffer = import_words(queue, &memory);
  ASSERT_ERROR(INVALID_ARGUMENT, "align", test_launch(queue, add, buffer, 1));
  ASSERT_FILLED(queue, buffer, 1);
  if (fake) CHECK(!dlopen("libvulkan.so.1", RTLD_NOW | RTLD_NOLOAD));
  close(memory.descriptor);
  interop_buffer_release(buffer);
  interop_kernel_release(add);
  interop_queue_release(queue);
}
