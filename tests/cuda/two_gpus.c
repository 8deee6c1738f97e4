/* Contexts of two GPUs, and buffers that move between them. */
#include "suite.h"

CUDA_SUITE(two_gpus);

static interop_context *both_gpus(void) {
  interop_device *devices[] = {cuda_device(1), cuda_device(0)};
  interop_context *context = NULL;
  ASSERT_OK(interop_context_create(2, devices, &context));
  return context;
}

Test(two_gpus, a_context_lists_the_primary_context_of_each_in_its_own_order) {
  interop_context *context = both_gpus();
  CUcontext natives[2] = {0}, primary = NULL;
  size_t total = 0;
  ASSERT_OK(interop_cuda_context_get_native(context, 0, NULL, &total));
  CHECK_EQUAL(total, 2);
  ASSERT_OK(interop_cuda_context_get_native(context, 1, natives, &total));
  CHECK(total == 2 && natives[0] && !natives[1]);
  ASSERT_OK(interop_cuda_context_get_native(context, 2, natives, &total));
  for (CUdevice device = 0; device < 2; device++) {
    CU(cuDevicePrimaryCtxRetain(&primary, device));
    CHECK(natives[1 - device] == primary);
    CU(cuDevicePrimaryCtxRelease(device));
  }
  interop_context_release(context);
  if (fake) CHECK_EQUAL(fake->primary_retains(0) + fake->primary_retains(1), 0);
}

/* One kernel and one buffer of each sort take turns on both. */
static interop_route take_turns(void) {
  interop_context *context = both_gpus();
  interop_queue *queues[] = {queue_on(context, cuda_device(0)), queue_on(context, cuda_device(1))};
  interop_kernel *mix_in = test_kernel(context, "mix_in");
  interop_route route = INTEROP_ROUTE_SAME_MEMORY;
  ASSERT_OK(interop_queue_get_route(queues[0], queues[1], 0, &route));
  for (uint32_t flags = 0; flags <= INTEROP_BUFFER_SHAREABLE; flags = flags ? flags * 2 : 1) {
    interop_buffer *buffer = buffer_of_kind(queues[0], COUNT, flags, 1);
    uint32_t expected = 1;
    for (uint32_t step = 1; step <= 9; step++) {
      ASSERT_OK(test_launch(queues[step % 2], mix_in, buffer, step));
      expected = mixed(expected, step);
    }
    ASSERT_FILLED(queues[0], buffer, expected);
    interop_buffer_release(buffer);
  }
  interop_kernel_release(mix_in);
  interop_queue_release(queues[0]);
  interop_queue_release(queues[1]);
  interop_context_release(context);
  CHECK(!current_context());
  if (fake) CHECK_EQUAL(fake->live(CUDA_DOUBLE_MEMORY) + fake->abandoned(), 0);
  return route;
}

Test(two_gpus, peers_copy_buffers_directly) {
  int peers = 0;
  const interop_route route = take_turns();
  CU(cuDeviceCanAccessPeer(&peers, 1, 0));
  CHECK_EQUAL(route, peers ? INTEROP_ROUTE_PEER_COPY : INTEROP_ROUTE_STAGED);
  if (fake) CHECK(fake->calls("cuMemcpyPeerAsync") >= 10);
}

Test(two_gpus, that_are_not_peers_stage_buffers_through_the_host) {
  require_double();
  fake->set_peer_access(false);
  CHECK_EQUAL(take_turns(), INTEROP_ROUTE_STAGED);
  CHECK_EQUAL(fake->calls("cuMemcpyPeerAsync"), 0);
}

Test(two_gpus, each_has_its_own_module_function_and_address) {
  interop_context *context = both_gpus();
  interop_kernel *add = test_kernel(context, "add");
  interop_queue *queues[] = {queue_on(context, cuda_device(0)), queue_on(context, cuda_device(1))};
  interop_buffer *buffer = test_buffer(queues[0], COUNT, 0);
  for (int ordinal = 0; ordinal < 2; ordinal++) {
    CUfunction function = NULL;
    int owner = -1;
    ASSERT_OK(interop_cuda_kernel_get_native(add, cuda_device(ordinal), &function));
    const CUdeviceptr address = address_of(buffer, queues[ordinal], INTEROP_READ_WRITE);
    CU(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address));
    CHECK_EQUAL(owner, ordinal);
    raw()->launch(raw_queue_of(queues[ordinal]), function, (void *)address, COUNT, 21);
  }
  ASSERT_FILLED(queues[0], buffer, 42);
  interop_buffer_release(buffer);
  interop_kernel_release(add);
  interop_queue_release(queues[0]);
  interop_queue_release(queues[1]);
  interop_context_release(context);
}

Test(two_gpus, handles_of_one_are_refused_on_the_other) {
  interop_context *context = both_gpus();
  interop_queue *first = queue_on(context, cuda_device(0)), *second = queue_on(context, cuda_device(1)), *queue = NULL;
  interop_buffer *buffer = test_buffer(first, COUNT, 0), *wrapped = NULL;
  const char *pooled = (char *)address_of(buffer, first, INTEROP_READ);
  ASSERT_ERROR(CONTEXT_MISMATCH, "",
               interop_cuda_queue_make_from_native(context, cuda_device(1), stream_of(first), INTEROP_BORROW, &queue));
  ASSERT_ERROR(CONTEXT_MISMATCH, "device",
               interop_cuda_buffer_make_from_native(second, pooled, SIZE, INTEROP_READ, INTEROP_BORROW, &wrapped));

  const struct raw_place place = raw_queue_of(first).place;
  interop_program *program = NULL;
  interop_kernel *add = NULL;
  CUfunction function = NULL;
  ASSERT_OK(interop_cuda_program_make_from_native(context, place.device, raw()->program_create(place), INTEROP_TRANSFER,
                                                  &program));
  ASSERT_OK(interop_kernel_create(program, "add", &add));
  ASSERT_ERROR(CONTEXT_MISMATCH, "", interop_cuda_kernel_get_native(add, cuda_device(1), &function));
  ASSERT_ERROR(CONTEXT_MISMATCH, "", test_launch(second, add, buffer, 1));
  ASSERT_OK(test_launch(first, add, buffer, 2));
  ASSERT_FILLED(second, buffer, 2);

  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(first));
  test_fill(first, buffer, 3);
  ASSERT_OK(interop_queue_end_recording(first, &graph));
  ASSERT_ERROR(CONTEXT_MISMATCH, "device", interop_queue_replay(second, graph));
  interop_graph_release(graph);
  interop_kernel_release(add);
  interop_program_release(program);
  interop_buffer_release(buffer);
  interop_queue_release(second);
  interop_queue_release(first);
  interop_context_release(context);
}

Test(two_gpus, using_one_leaves_the_other_untouched) {
  unsigned flags = 0;
  int active = 1;
  interop_queue *queue = queue_on(NULL, cuda_device(1));
  interop_buffer *buffer = buffer_of_kind(queue, COUNT, INTEROP_BUFFER_PINNED_HOST, 3);
  ASSERT_FILLED(queue, buffer, 3);
  CU(cuDevicePrimaryCtxGetState(0, &flags, &active));
  CHECK(!active);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}
