/* fft [selector]: transforms two signals with one plan, and checks both against the definition. */
#include "../vendor_test.h"
#include "fft.h"

#include <complex.h>
#include <math.h>

enum { LENGTH = 256, SIGNALS = 2 };
static const struct fft fft = {LENGTH};
static float complex samples[SIGNALS][LENGTH], spectra[SIGNALS][LENGTH];

static double complex coefficient(const float complex *signal, int frequency) {
  const double turn = 2 * acos(-1);
  double complex sum = 0;
  for (int t = 0; t < LENGTH; t++) sum += signal[t] * cexp(-I * turn * frequency * t / LENGTH);
  return sum;
}

static void submit(interop_queue *queue, void *signal) { must(fft_forward(queue, &fft, signal)); }

int main(int argc, char **argv) {
  interop_queue *queue = open_queue_or_skip(argc > 1 ? argv[1] : NULL);
  interop_buffer *signals[SIGNALS];
  for (int s = 0; s < SIGNALS; s++) {
    for (int t = 0; t < LENGTH; t++) samples[s][t] = (float)((t * t + s) % 17 - 8) + I * (float)((t * 3 + s) % 7 - 3);
    must(interop_buffer_create(queue, LENGTH, sizeof(float complex), 0, &signals[s]));
    must(interop_queue_write(queue, signals[s], 0, sizeof samples[s], samples[s]));
    must(fft_forward(queue, &fft, signals[s]));
    must(interop_queue_read(queue, signals[s], 0, sizeof spectra[s], spectra[s]));
  }
  must(interop_queue_wait(queue));

  /* Coefficients reach several hundred, and a GPU's fast sine is good to about one part in a million. */
  for (int s = 0; s < SIGNALS; s++)
    for (int f = 0; f < LENGTH; f++)
      expect(cabs(spectra[s][f] - coefficient(samples[s], f)) < 0.01, "the spectrum is wrong");
  expect_no_host_sync(queue, submit, signals[0]);

  for (int s = 0; s < SIGNALS; s++) interop_buffer_release(signals[s]);
  interop_queue_release(queue);
  printf("%d transforms of length %d: within 0.01, with no host sync\n", SIGNALS, LENGTH);
  return 0;
}
