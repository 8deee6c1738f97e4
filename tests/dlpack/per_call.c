/* A framework's way of calling, on the CUDA double: borrow the stream and a tensor, launch, hand a tensor back. */
#include "producer.h"

#include <cuda_double.h>

static struct consumer call(int64_t stream, interop_kernel *sum, struct producer *input) {
  interop_queue *queue = NULL;
  interop_buffer *x = NULL, *y = NULL;
  ASSERT_OK(interop_queue_from_dlpack_stream(NULL, test_device(), stream, &queue));
  ASSERT_OK(producer_import(input, VERSIONED, queue, &x));
  ASSERT_OK(interop_buffer_create(queue, WORDS, WORD, 0, &y));
  const interop_range range = {.dimensions = 1, .global = {WORDS}};
  const interop_arg args[] = {interop_arg_buffer(y, INTEROP_WRITE), interop_arg_buffer(x, INTEROP_READ),
                              interop_arg_buffer(x, INTEROP_READ)};
  ASSERT_OK(interop_queue_launch(queue, sum, &range, COUNT_OF(args), args));
  struct consumer output = {.form = VERSIONED};
  ASSERT_OK(consumer_export(&output, y, queue, INTEROP_READ, word_layout(1, NUMBERS(WORDS), NULL)));
  interop_buffer_release(x);
  interop_buffer_release(y);
  interop_queue_release(queue);
  return output;
}

/* The stream stands still, so any synchronization would never return. */
Test(per_call, nothing_waits_for_the_stream_and_the_tensor_is_kept_until_it_is_done, .timeout = 300) {
  if (test_backend() != INTEROP_BACKEND_CUDA || !cuda_double_find()) cr_skip_test("it needs the CUDA double");
  interop_queue *framework = test_queue();
  interop_kernel *sum = test_kernel(test_context(), "sum");
  struct producer *input = producer_create(framework);
  const int64_t stream = (intptr_t)input->queue.handle;

  struct cuda_double_gate *gate = cuda_double_find()->hold_stream(input->queue.handle);
  raw()->fill(input->queue, (struct raw_span){input->memory, 0}, WORDS * WORD, 21);
  const struct consumer dropped = call(stream, sum, input);
  consumer_delete(&dropped);
  const struct consumer output = call(stream, sum, input);
  CHECK(input->deletions == 0);
  cuda_double_find()->open_gate(gate);

  uint32_t words[WORDS];
  raw()->read(input->queue, (struct raw_span){consumer_tensor(&output)->data, 0}, sizeof words, words);
  ASSERT_WORDS(words, WORDS, 42);
  consumer_delete(&output);
  raw()->finish(input->queue);
  ASSERT_OK(interop_queue_wait(framework));
  CHECK(input->deletions == 2);
  producer_free(input);
  interop_kernel_release(sum);
  interop_queue_release(framework);
}
