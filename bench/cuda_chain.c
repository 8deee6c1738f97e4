/* Plain launches of kernels that each need the one before, and are long enough for the device to set the pace. */
#include "busy.h"
#include "rows.h"

struct chain {
  struct busy busy;
  interop_buffer *words;
  CUdeviceptr address;
  size_t length, rounds;
};

static size_t library_chain(void *state) {
  struct chain *on = state;
  for (size_t i = 0; i < on->length; i++) busy_advance(&on->busy, on->words);
  CHECK(interop_queue_wait(on->busy.cuda.work.queue));
  on->rounds++;
  return on->length;
}

static size_t raw_chain(struct chain *on, const CUlaunchConfig *config) {
  for (size_t i = 0; i < on->length; i++) busy_advance_raw(&on->busy, config, on->address);
  CUDA_CALL(cuStreamSynchronize, config->hStream);
  on->rounds++;
  return on->length;
}

static size_t raw_plain_chain(void *state) {
  struct chain *on = state;
  return raw_chain(on, &on->busy.config);
}

static size_t raw_early_chain(void *state) {
  struct chain *on = state;
  CUlaunchAttribute start_early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                   .value.programmaticStreamSerializationAllowed = 1};
  CUlaunchConfig config = on->busy.config;
  config.attrs = &start_early;
  config.numAttrs = 1;
  return raw_chain(on, &config);
}

/* Before sm_90, a portable kernel doesn't wait for the one before it. */
static bool can_start_early(const struct cuda_workload *cuda) {
  int major;
  CUDA_CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, cuda->location.id);
  return major >= 9;
}

static void compare_with_plain_chain(round_function *round) {
  struct chain on = {.length = full_or_quick(128, 4)};
  busy_open(&on.busy, (struct busy_size){.blocks_per_unit = 4, .microseconds = 12});
  if (round == raw_early_chain && !can_start_early(&on.busy.cuda)) {
    busy_close(&on.busy);
    skip("only sm_90 and later start a kernel early");
  }
  interop_queue *queue = on.busy.cuda.work.queue;
  on.words = create_zeroed(queue, on.busy.bytes);
  on.address = cuda_address_of(on.words, queue);

  compare_rounds(round, raw_plain_chain, &on);
  uint32_t expected = 0;
  for (size_t i = 0; i < on.rounds * on.length; i++) expected = busy_advanced(&on.busy, expected);
  expect_words(queue, on.words, expected);
  interop_buffer_release(on.words);
  busy_close(&on.busy);
}

void row_chain(void) { compare_with_plain_chain(library_chain); }

void row_chain_by_hand(void) { compare_with_plain_chain(raw_early_chain); }
