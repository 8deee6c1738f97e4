/** @file
 *  Record commands once and replay them as one submission. */
#ifndef INTEROP_GRAPH_H
#define INTEROP_GRAPH_H

#include <interop/types.h>

INTEROP_DETAIL_BEGIN

/** From now on the queue's launches, copies, fills and native commands are checked and kept instead of run.
 *
 *  Other commands, events and a buffer's get_native or get_pointer on this queue return INTEROP_ERROR_UNSUPPORTED, and
 * a wait returns INTEROP_ERROR_INVALID_STATE; the recording goes on. */
interop_status interop_queue_begin_recording(interop_queue *queue);

/** The flags of interop_queue_begin_recording_with(). */
enum interop_recording_flags {
  /** The commands depend on each other only through their declared buffers, so others may run side by side in a replay.
   *  Disjoint regions are independent. Native commands keep their order among themselves. */
  INTEROP_RECORD_BY_BUFFERS = 1
};

/** Like interop_queue_begin_recording(), with bits of interop_recording_flags. Since 1.1. */
interop_status interop_queue_begin_recording_with(interop_queue *queue, uint32_t flags);

/** Whether the queue is between interop_queue_begin_recording() and its end; false for NULL. Since 1.1. */
bool interop_queue_is_recording(const interop_queue *queue);

/** Flushes the queue and ends the recording, also when it fails, unless an argument is NULL. The graph holds its
 * buffers and kernels.
 *
 *  A native command's callback runs either once, now, with its work captured (a CUDA graph), or at every replay. So
 *  it must enqueue the same work each time, and do nothing else that matters. */
interop_status interop_queue_end_recording(interop_queue *queue, interop_graph **graph);

/** Submits the graph's commands as one, on any queue with the context and device that they were recorded on. */
interop_status interop_queue_replay(interop_queue *queue, interop_graph *graph);

/** Whether replays use the driver's own graphs, rather than a list of commands; false for NULL. */
bool interop_graph_is_native(const interop_graph *graph);

/** Adds a reference and returns `graph`. Accepts NULL. */
interop_graph *interop_graph_retain(interop_graph *graph);

/** Drops a reference. Accepts NULL. Replays already submitted are unaffected; if the graph holds anything borrowed,
 *  the last release waits for them to reach the driver. */
void interop_graph_release(interop_graph *graph);

INTEROP_DETAIL_END

#endif
